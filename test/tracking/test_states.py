"""What holds of the states whatever the frames show, and whenever they come."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aerial_tracker import State, Tracker, TrackerSettings
from support.clips import scene_frame, true_box

FIRST = scene_frame(0).image
PICTURES = {
    "same": FIRST,
    "later": scene_frame(6).image,
    "shifted": np.roll(FIRST, 200, axis=1),
    "halved": cv2.resize(FIRST, None, fx=0.5, fy=0.5),
    "thermal": FIRST[..., 1].astype(np.uint16) + 9000,
    "black": np.zeros_like(FIRST),
    "white": np.full_like(FIRST, 255),
}
STEPS = st.sampled_from([None, 0, -5, 1e-6, 1 / 60, 0.1, 0.2, 0.7, 1e6, 1e300])


@pytest.fixture(scope="module", params=["default", "fast"])
def tracker(request):
    return Tracker("cpu", settings=TrackerSettings.from_preset(request.param, threads=1))


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(
    frames=st.lists(st.tuples(st.sampled_from(sorted(PICTURES)), STEPS), min_size=4, max_size=12)
)
def test_states_are_honest_and_boxes_sane(tracker, frames):
    last, time = tracker.init(FIRST, true_box(0), 0), 0
    shape = FIRST.shape[:2]
    for name, step in frames:
        image, time = PICTURES[name], time + (step or 0)
        result = tracker.update(image, None if step is None else time)
        x, y = result.box.centre

        assert all(map(math.isfinite, (*result.box, *result.velocity)))
        assert -1e-6 <= x <= image.shape[1] + 1e-6
        assert -1e-6 <= y <= image.shape[0] + 1e-6
        assert 0 <= result.confidence <= 1
        assert (result.state is State.TRACKING) == (result.time_since_seen == 0)
        assert (result.state is State.LOST) == (
            result.time_since_seen > tracker.settings.coast_time
        )
        if name in ("black", "white"):
            assert result.state is not State.TRACKING
        if result.state is not State.TRACKING:
            assert result.time_since_seen > last.time_since_seen
            if last.state is not State.TRACKING and image.shape[:2] == shape:
                assert result.box[2:] == pytest.approx(last.box[2:])
        last, shape = result, image.shape[:2]
