"""Read chosen frames of a source, forwards or backwards, in bounded memory."""

from collections.abc import Collection, Iterator

from aerial_tracker.errors import InputError
from aerial_tracker.media.folder import ImageFiles
from aerial_tracker.media.source import Source
from aerial_tracker.values import Frame, Image

REVERSE_BYTES = 512 * 2**20
"""Most that is held to play a video backwards. A longer one is decoded again for each part."""


def shown_frames(source: Source, numbers: range, total: int | None) -> Iterator[Frame]:
    """The frames with these numbers, from a source that must have `total`, if that is given."""
    if isinstance(source, ImageFiles):
        numbers = range(len(source.paths))[numbers.start :: numbers.step][: len(numbers)]
        files = ImageFiles([source.paths[number] for number in numbers])
        for number, frame in zip(numbers, files, strict=True):
            yield Frame(frame.image, number / source.rate)
    elif numbers.step > 0:
        yield from _forwards(source, numbers, total)
    else:
        held = max(REVERSE_BYTES // next(iter(source)).image.nbytes, 1)
        for start in range(0, len(numbers), held):
            yield from reversed(list(_forwards(source, numbers[start:][:held][::-1], total)))


def picked_images(source: Source, numbers: Collection[int]) -> Iterator[tuple[int, Image]]:
    """The pictures with these numbers, in one pass over the source."""
    if isinstance(source, ImageFiles):
        files = ImageFiles([source.paths[number] for number in numbers])
        yield from zip(numbers, (frame.image for frame in files), strict=True)
    elif numbers:
        wanted = range(max(numbers) + 1)
        for number, frame in zip(wanted, source, strict=False):
            if number in numbers:
                yield number, frame.image
            if number == wanted[-1]:
                return
        raise InputError(f"the ground truth has a box for frame {wanted[-1]}, which cannot be read")


def _forwards(source: Source, numbers: range, total: int | None) -> Iterator[Frame]:
    # A run to the end reads on, since a container may have understated its length.
    stops_early = total is None or numbers[-1] + numbers.step < total
    count = 0
    for count, frame in enumerate(source, 1):
        if count - 1 in numbers:
            yield frame
        if stops_early and count > numbers[-1]:
            return
    if total is not None and count != total:
        raise InputError(f"the ground truth has {total} boxes, but {count} frames can be read")
