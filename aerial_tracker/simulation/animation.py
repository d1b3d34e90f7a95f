"""A small looping animation of a demo, for a web page: `python -m` this with VIDEO and OUT.webp."""

from fractions import Fraction
from pathlib import Path

import av
import typer

from aerial_tracker.cli.console import run
from aerial_tracker.media.drawing import displayable
from aerial_tracker.media.opening import open_source

WIDTH, RATE = 640, 10
OPTIONS = {"quality": "40", "compression_level": "6", "preset": "photo"}


def animate(video: str, output: Path) -> None:
    """Shrink and thin a video into an animated WebP. A GIF of moving ground is far larger."""
    source = open_source(video)
    stride = max(round(source.rate / RATE), 1)
    pictures = [displayable(one.image, WIDTH) for i, one in enumerate(source) if i % stride == 0]
    with av.open(str(output.absolute()), "w", "webp", options={"loop": "0"}) as container:
        rate = Fraction(round(source.rate), stride)
        stream = container.add_stream("libwebp_anim", rate, OPTIONS)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        container.mux(stream.encode())


if __name__ == "__main__":
    run(lambda: typer.run(animate))
