"""Package metadata. It lives here, not in pyproject.toml, because colcon reads it from here."""

from glob import glob

from setuptools import find_packages, setup

PACKAGE = "aerial_tracker"
NODES = ["tracker_node", "viewer_node", "camera_node", "benchmark_node"]
NODES += ["gimbal_node", "locator_node", "follow_node", "mavlink_node"]
MAVLINK = ["pymavlink>=2.4.42"]

setup(
    name=PACKAGE,
    version="0.1.0",
    description="Track one clicked target in drone video, with or without ROS 2",
    maintainer="Aerialtracker maintainers",
    maintainer_email="maintainers@users.noreply.aerialtracker.example",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={
        PACKAGE: [
            "py.typed",
            "network/weights/*",
            *(f"**/*.{suffix}" for suffix in ["html", "j2", "css", "js", "xml"]),
        ],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        (f"share/{PACKAGE}/launch", glob("launch/*.launch.py")),
        (f"share/{PACKAGE}/config", glob("config/*")),
    ],
    zip_safe=False,
    install_requires=[
        "av>=12",
        "jinja2>=3.0",
        "numpy>=1.26",
        "onnx>=1.15",
        "onnxruntime>=1.17",
        "opencv-python-headless>=4.5",
        "pyyaml>=5.4",
        "rich>=13",
        "rosbags>=0.11.9",
        "safetensors>=0.4",
        "scipy>=1.11",
        "torch>=2.1",
        "typer>=0.16",
    ],
    extras_require={
        "cuda12": ["cupy-cuda12x>=13"],
        "cuda13": ["cupy-cuda13x>=13.6"],
        "cluster": ["dask[distributed]>=2024.1"],
        "mavlink": MAVLINK,
        "dev": [
            *MAVLINK,
            "got10k",
            "hypothesis",
            "mavsdk>=4",
            "mypy",
            "psutil",
            "pytest-timeout",
            "pytest>=8.4",
            "ruff",
            "six",  # got10k needs it without saying so.
            "types-PyYAML",
        ],
    },
    entry_points={
        "console_scripts": [
            f"aerial-tracker = {PACKAGE}.cli:main",
            *(f"{node} = {PACKAGE}.ros.{node}:main" for node in NODES),
        ],
    },
)
