import cv2
import pytest

from aerial_tracker.media.drawing import displayable
from aerial_tracker.ros.tracking.squeeze import Squeeze
from support.rig import picture_at


def settle(squeeze, budget):
    """The scales and the loads of the last few pictures, with so many bytes for each."""
    steps = []
    for _ in range(40):
        picture = displayable(picture_at(0), round(640 * squeeze.scale))
        load = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, squeeze.quality])[1].size
        steps.append((squeeze.scale, load / budget))
        squeeze.adapt(load / budget)
    return zip(*steps[-15:], strict=True)


@pytest.mark.parametrize("budget", [6000, 8000, 10_000, 11_250, 13_000, 16_000, 30_000])
def test_pictures_settle_at_one_size_near_their_budget(budget):
    scales, loads = settle(Squeeze(), budget)
    assert len(set(scales)) == 1
    assert 0.7 < min(loads) <= max(loads) <= 1.3


def test_the_full_size_returns_with_the_room_for_it():
    squeeze = Squeeze()
    assert set(next(settle(squeeze, 1000))) == {0.5}
    assert set(next(settle(squeeze, 50_000))) == {1}
