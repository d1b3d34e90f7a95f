"""Pictures for people: a frame with the tracker's result drawn on it."""

import cv2
import numpy as np

from aerial_tracker.pictures import stretched
from aerial_tracker.values import Box, Image, Result, State

COLOURS = {
    State.TRACKING: (80, 230, 80),
    State.COASTING: (0, 200, 255),
    State.LOST: (70, 70, 255),
}
"""BGR."""
WHITE, BLACK = (255, 255, 255), (0, 0, 0)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def displayable(image: Image, max_width: int | None = None) -> Image:
    """A copy as 8-bit BGR, shrunk to at most `max_width`. 16-bit values are stretched."""
    given, (height, width) = image, image.shape[:2]
    if max_width and width > max_width:
        size = max_width, max(round(height * max_width / width), 1)
        # Averaging is fast only by whole factors, so go through twice the size.
        if (width, height) != (twice := (2 * size[0], 2 * size[1])):
            image = cv2.resize(image, twice)
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    if image.dtype != np.uint8:
        image = stretched(image)
    if image.ndim == 2:
        return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
    return image.copy() if image is given else image


def annotate(image: Image, result: Result | None, max_width: int | None = None) -> Image:
    """A displayable copy of a frame with the box and state, or a prompt if there is no target."""
    canvas = displayable(image, max_width)
    if result is None:
        draw_caption(canvas, "no target: click one", WHITE)
        return canvas
    colour = COLOURS[result.state]
    if result.state is not State.LOST:
        scale = canvas.shape[1] / image.shape[1]
        draw_box(canvas, result.box.scaled(scale, scale), colour)
    draw_caption(canvas, f"{result.state.value} {result.confidence:.2f}", colour)
    return canvas


def draw_box(canvas: Image, box: Box, colour: tuple[int, int, int]) -> None:
    """Outline a box, just outside it so that a small target stays visible."""
    line = max(round(canvas.shape[1] / 640), 1) + 1
    corner = round(box.x) - line, round(box.y) - line
    opposite = round(box.x + box.w) + line - 1, round(box.y + box.h) + line - 1
    cv2.rectangle(canvas, corner, opposite, colour, line)


def draw_caption(canvas: Image, text: str, colour: tuple[int, int, int]) -> None:
    """Write on a dark strip in the top-left corner."""
    scale = max(canvas.shape[1] / 1400, 0.45)
    line = max(round(1.5 * scale), 1)
    (width, height), _ = cv2.getTextSize(text, FONT, scale, line)
    margin = height // 2
    cv2.rectangle(canvas, (0, 0), (width + 2 * margin, height + 2 * margin), BLACK, cv2.FILLED)
    cv2.putText(canvas, text, (margin, height + margin), FONT, scale, colour, line, cv2.LINE_AA)
