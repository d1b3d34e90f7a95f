"""A virtual environment on disk."""

from dataclasses import dataclass
from pathlib import Path

from bootstrap.machine import Machine
from bootstrap.process import run

DEFAULT_ROS = "jazzy"


@dataclass(frozen=True)
class Environment:
    """The virtual environment at `path`, made from the machine's Python."""

    path: Path
    machine: Machine
    ros: str = DEFAULT_ROS
    """The release whose wheels it gets, if the machine has no ROS."""

    @property
    def python(self) -> Path:
        return self.path / "bin" / "python"

    @property
    def site_packages(self) -> Path:
        return self.path / "lib" / f"python{self.machine.version}" / "site-packages"

    def create(self) -> None:
        """Make the environment. It sees the machine's packages only if it needs some of them."""
        sharing = ["--system-site-packages"] if self.machine.kept else []
        run(f"create {self.path}", self.machine.python, "-m", "venv", *sharing, self.path)
        # When the machine's Python is itself a venv, its packages are not the system's.
        folders = {_import_root(Path(file)) for file in self.machine.kept.values()}
        if folders:
            lines = (f"import site; site.addsitedir({str(folder)!r})\n" for folder in folders)
            (self.site_packages / "machine.pth").write_text("".join(sorted(lines)))


def _import_root(module_file: Path) -> Path:
    return module_file.parents[1] if module_file.name == "__init__.py" else module_file.parent
