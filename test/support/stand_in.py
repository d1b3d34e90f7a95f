"""`aerial-tracker`, with a tracker that never moves its box in place of the real one."""

import aerial_tracker
from aerial_tracker import Result, State
from aerial_tracker.cli import main


class StandIn:
    def __init__(self, device, settings):
        pass

    def init(self, frame, box, stamp):
        self.result = Result(box, 1.0, State.TRACKING)
        return self.result

    def update(self, frame, stamp):
        return self.result


if __name__ == "__main__":
    aerial_tracker.Tracker = StandIn
    main()
