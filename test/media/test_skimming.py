"""A video bag's stamps come from its packets' headers, and must be those of its frames."""

from fractions import Fraction
from random import Random

import av
import pytest

from aerial_tracker.media.bags import Bag
from aerial_tracker.media.bags.bag import UNIT_HEADER_BYTES
from support import bag_making as bags


def noisy_packets(codec):
    coder = av.CodecContext.create(f"libx{codec[1:]}", "w")
    coder.width, coder.height, coder.pix_fmt, coder.time_base = 256, 256, "yuv420p", Fraction(1, 8)
    shape = "keyint=6:bframes=2:b-adapt=0:repeat-headers=1"
    shape += ":log-level=none" if codec == "h265" else ""
    coder.options = {"preset": "ultrafast", f"x{codec[1:]}-params": shape}
    packets = []
    for index in range(16):
        frame = av.VideoFrame.from_ndarray(bags.picture(index), format="bgr24")
        frame.pts = index
        packets += coder.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in [*packets, *coder.encode(None)]]


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_a_late_start_and_lost_or_damaged_packets(tmp_path, codec):
    packets = noisy_packets(codec)
    assert len(packets[0][1]) > 2 * UNIT_HEADER_BYTES
    for seed in range(6):
        random, sent = Random(seed), packets[seed:]
        del sent[random.randrange(7, len(sent))]
        index, data = sent[place := random.randrange(7, len(sent))]
        sent[place] = index, data[: random.choice([3, 6, 50])] + random.randbytes(2000)
        messages = [bags.compressed(index, codec, data) for index, data in sent]
        bag = Bag(bags.write(tmp_path / str(seed), {"/camera": messages}))
        assert bag.stamps() == [frame.stamp for frame in bag]
