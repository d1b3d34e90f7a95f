"""How hard to compress the preview, learnt from the size of the last picture."""

LOWEST_QUALITY, HIGHEST_QUALITY, QUALITY_STEP = 30, 85, 5
SCALES = (1.0, 0.75, 0.5)
"""A picture is lost with any one of its packets, so a weak link needs small ones, not rare ones."""
SHRINK_LOAD, GROW_QUALITY = 1.3, 70
"""Far enough apart that the size does not flicker: quality 70 takes twice the bytes of 30."""


class Squeeze:
    """The JPEG quality falls first, and then the size."""

    def __init__(self) -> None:
        self.quality = LOWEST_QUALITY
        self._step = 0

    @property
    def scale(self) -> float:
        """Of the widest preview that is allowed."""
        return SCALES[self._step]

    def adapt(self, load: float) -> None:
        """Take the last picture's bytes, as a share of what the link has for one."""
        if self.quality == LOWEST_QUALITY and load > SHRINK_LOAD:
            self._step = min(self._step + 1, len(SCALES) - 1)
        elif self._step and self.quality >= GROW_QUALITY and load < 1:
            self._step, self.quality = self._step - 1, LOWEST_QUALITY
        else:
            change = QUALITY_STEP if load < 1 else -QUALITY_STEP
            self.quality = min(max(self.quality + change, LOWEST_QUALITY), HIGHEST_QUALITY)
