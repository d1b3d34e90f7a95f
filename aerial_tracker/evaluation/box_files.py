"""The text files of tracking benchmarks: a box for each frame, and a sequence's attributes."""

import re
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from aerial_tracker.errors import InputError

Boxes: TypeAlias = NDArray[np.float64]
"""(frames, 4): x, y, w, h in pixels. A row of NaN means that there is no box."""

NO_BOX = [np.nan] * 4
COLUMN_NAMES = (
    {"x", "left", "xmin", "x1"},
    {"y", "top", "ymin", "y1"},
    {"w", "width"},
    {"h", "height"},
)
CORNER_NAMES = tuple({f"{axis}{corner}"} for corner in "1234" for axis in "xy")
MOST_SKEW = 0.25
"""Between the middles of a box's diagonals, as a share of its extent. In a true box they meet."""
OTHER_FORMS = frozenset({"x2", "xmax", "right", "cx", "xc", "x_center", "center_x"})


def read_boxes(path: Path, origin: int = 0) -> Boxes:
    """A file's boxes, where the file calls the first pixel `origin`."""
    lines = _lines(path)
    while lines and not any(_cells(lines[-1])):
        lines.pop()
    rows: list[list[float]] = []
    header: list[str] = []
    for number, (line, cells) in enumerate(zip(lines, _table(lines), strict=True), 1):
        try:
            if not rows and _is_heading(line, cells) and (any(cells) or not _columns(header)):
                # A row of units may follow the names.
                if len(cells) >= 4 and (_columns(cells) or not _columns(header)):
                    header = cells
            elif line.strip(" ") and not line.startswith("#"):
                rows.append(_box(cells, header))
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}, in {line[:60]!r}") from error
    if not rows:
        raise InputError(f"{path} holds no boxes; each line should be x,y,w,h")
    return tidy(np.array(rows), origin)


def tidy(boxes: Boxes, origin: int = 0) -> Boxes:
    """Boxes in 0-based pixels, with NaN for those of no area, which is how some mark absence."""
    real = np.isfinite(boxes).all(1, keepdims=True) & (boxes[:, 2:] > 0).all(1, keepdims=True)
    # Rounding takes out the noise of other encodings, such as a message's centre and size.
    return np.where(real, np.round(boxes - [origin, origin, 0, 0], 6), np.nan)


def write_boxes(path: Path, boxes: Boxes, origin: int = 0) -> None:
    """Write boxes as benchmarks publish them."""
    np.savetxt(path, np.add(boxes, [origin, origin, 0, 0]), fmt="%.3f", delimiter=",")


def read_attribute_names(path: Path) -> tuple[str, ...]:
    """Attributes written out, with a line end or a comma between them."""
    names = (name.strip(' \t"').lower() for line in _lines(path) for name in re.split("[,;]", line))
    return tuple(dict.fromkeys(filter(None, names)))


def read_attribute_flags(path: Path, names: tuple[str, ...]) -> tuple[str, ...]:
    """Attributes written as a 0 or 1 for each of `names`."""
    flags = [cell for line in _lines(path) for cell in _cells(line) if cell]
    if len(flags) != len(names) or not set(flags) <= {"0", "1"}:
        raise InputError(f"{path} should hold {len(names)} attribute flags, each 0 or 1")
    return tuple(name for name, flag in zip(names, flags, strict=True) if flag == "1")


def _lines(path: Path) -> list[str]:
    try:
        return [line.strip(" ") for line in path.read_text("utf-8-sig").splitlines()]
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def _cells(line: str) -> list[str]:
    """A line split at the first kind of separator that it has, so that 1,5;2,5 stays two cells."""
    line = line.lstrip("#% ")
    separator = next((mark for mark in ";,\t" if mark in line), None)
    return [cell.strip().strip('"') for cell in line.split(separator)]


def _table(lines: list[str]) -> list[list[str]]:
    """Each line's cells, without the columns that a spreadsheet left empty throughout."""
    rows = [_cells(line) for line in lines]
    used = {index for cells in rows for index, cell in enumerate(cells) if cell}
    return [[cell for index, cell in enumerate(cells) if index in used] for cells in rows]


def _is_heading(line: str, cells: list[str]) -> bool:
    """A title, a header or a comment, as against a first box with a slip in it."""
    is_words = not re.match(r"-?\d", cells[0] if cells else "") and sum(map(_is_number, cells)) < 3
    return is_words or line.startswith("#")


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _names(header: list[str]) -> list[str]:
    """A header's names, without units as in `Width (px)`."""
    return [re.sub(r"\s*[(\[].*", "", name).lower() for name in header]


def _columns(header: list[str]) -> list[int]:
    """Where a header has four corners, or else x, y, w, h; nothing if it names neither."""
    names = _names(header)
    for kinds in (CORNER_NAMES, COLUMN_NAMES):
        found = [[index for index, name in enumerate(names) if name in kind] for kind in kinds]
        if all(len(places) == 1 for places in found):
            return [index for [index] in found]
    return []


def _box(cells: list[str], header: list[str]) -> list[float]:
    """One line's x, y, w, h: by the header's names where it has them, or else in that order."""
    columns = _columns(header) if header else []
    if columns and any(cells[len(header) :]):
        raise ValueError("it has more cells than the header; write numbers without commas")
    if columns and len(cells) > max(columns):
        cells = [cells[index] for index in columns]
    elif OTHER_FORMS.intersection(_names(header)):
        raise ValueError("the header names two corners or a centre, where x,y,w,h is expected")
    elif not any(cells[4:]):
        cells = cells[:4]
    if len(cells) in (4, 8) and not any(cells):
        return NO_BOX
    if len(cells) not in (4, 8) or not all(map(_is_number, cells)):
        raise ValueError("expected the four numbers x,y,w,h, with a point for decimals")
    numbers = [float(cell) for cell in cells]
    return numbers if len(numbers) == 4 else _upright(np.reshape(numbers, (4, 2)))


def _upright(corners: NDArray[np.float64]) -> list[float]:
    """The box around the (4, 2) corners of a turned one, as VOT labels them."""
    if not np.isfinite(corners).all():
        return NO_BOX
    low, size = corners.min(axis=0), np.ptp(corners, axis=0)
    # Eight columns may as well be a box with a score, a class and so on.
    middles = (corners[0] + corners[1:]) / 2
    skew = 2 * np.linalg.norm(middles - corners.mean(axis=0), axis=1).min()
    if skew > MOST_SKEW * np.linalg.norm(size):
        raise ValueError("eight numbers must be a box's corners; or name x,y,w,h in a header")
    return [*low.tolist(), *size.tolist()]
