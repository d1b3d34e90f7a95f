"""Image messages laid out byte by byte from the encodings' definitions, without OpenCV."""

from types import SimpleNamespace

import numpy as np

HEIGHT, WIDTH = 12, 20
CHANNELS = {"b": 0, "g": 1, "r": 2}
ORDERS = {
    **{f"{order}{bits}": order for order in ("bgr", "rgb", "bgra", "rgba") for bits in (8, 16)},
    "8UC3": "bgr",
    "8UC4": "bgra",
    "16UC3": "bgr",
}
GREYS = ["mono8", "mono16", "8UC1", "16UC1"]
BAYERS = [f"bayer_{cell}{bits}" for cell in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)]
PACKED_YUV = {"uyvy": "uyvy", "yuv422": "uyvy", "yuyv": "yuyv", "yuv422_yuy2": "yuyv"}
PLANAR_YUV = {"nv12": "uv", "nv21": "vu"}
ENCODINGS = [*ORDERS, *GREYS, *BAYERS, *PACKED_YUV, *PLANAR_YUV]


def sample_type(encoding):
    return np.uint16 if "16" in encoding else np.uint8


def expected_picture(encoding):
    """Ramps that differ in each channel, and in both bytes of a 16-bit sample."""
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    if encoding in PACKED_YUV | PLANAR_YUV:
        # Colour is shared by two pixels each way, so it may change only that often.
        rows, columns = rows // 2 * 2, columns // 2 * 2
    picture = np.dstack([30 + 4 * columns, 100 + 6 * rows, 220 - 2 * columns - 4 * rows])
    picture = picture * 250 if "16" in encoding else picture
    return (picture[..., 2] if encoding in GREYS else picture).astype(sample_type(encoding))


def samples(encoding, picture=None):
    """A picture, by default `expected_picture`, as the rows of samples that a camera would send."""
    picture = expected_picture(encoding) if picture is None else picture
    height, width = picture.shape[:2]
    if encoding in GREYS:
        return picture
    if encoding in ORDERS:
        alpha = np.full((height, width), 77)
        planes = [
            alpha if name == "a" else picture[..., CHANNELS[name]] for name in ORDERS[encoding]
        ]
        return np.dstack(planes).reshape(height, -1)
    if encoding in BAYERS:
        mosaic = np.empty((height, width), int)
        for place, name in enumerate(encoding[6:10]):
            row, column = divmod(place, 2)
            mosaic[row::2, column::2] = picture[row::2, column::2, CHANNELS[name]]
        return mosaic
    yuv = bt601(picture)
    if encoding in PACKED_YUV:
        halves = iter([yuv["y"][:, 0::2], yuv["y"][:, 1::2]])
        order = PACKED_YUV[encoding]
        planes = [next(halves) if name == "y" else yuv[name][:, ::2] for name in order]
        return np.dstack(planes).reshape(height, -1)
    colour = np.dstack([yuv[name][::2, ::2] for name in PLANAR_YUV[encoding]])
    return np.vstack([yuv["y"], colour.reshape(height // 2, width)])


def bt601(picture):
    blue, green, red = np.moveaxis(picture / 255, -1, 0)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    return {
        "y": np.rint(16 + 219 * luma),
        "u": np.rint(128 + 224 * (blue - luma) / 1.772),
        "v": np.rint(128 + 224 * (red - luma) / 1.402),
    }


def raw_message(encoding, padding=0, big_endian=False, picture=None):
    kind = np.dtype(sample_type(encoding)).newbyteorder(">" if big_endian else "<")
    rows = [row.astype(kind).tobytes() + b"\xee" * padding for row in samples(encoding, picture)]
    height, width = (HEIGHT, WIDTH) if picture is None else picture.shape[:2]
    return SimpleNamespace(
        height=height,
        width=width,
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=len(rows[0]),
        data=b"".join(rows),
    )
