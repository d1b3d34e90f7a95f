"""What property tests share: the same examples on every run, and boxes to draw from."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from aerial_tracker import Box

SEEDED = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

boxes = st.builds(Box, *[st.floats(-100, 4000)] * 2, *[st.floats(0.5, 4000)] * 2)
