"""The objects in a scene: its target, and the strangers around it."""

import numpy as np
from numpy.random import Generator

from aerial_tracker.training.collection import Collection, Sighting, Track

OUTLINED_SHARE = 0.3
"""Of draws, those made among objects with an outline, which paste best."""
TARGET_DRAWS = 2
"""The clearest of so many objects is the target. Many in stills are specks, or cut off."""
KIN_DRAWS = 6
NEARBY_FRAMES = 5
"""How many sightings apart the crops of a video are, at most, from a common one."""


class Cast:
    """Draws one target from a collection, and then as many others as are asked for."""

    def __init__(self, collection: Collection, rng: Generator) -> None:
        self._extras, self._rng = collection.extras or collection, rng
        drawn = [self._any_track(collection) for _ in range(TARGET_DRAWS)]
        self._track = max(drawn, key=lambda track: track.sightings[0].clarity)
        self._moment = rng.integers(len(self._track.sightings))
        self.target = self._track.sightings[self._moment]

    def sighting(self) -> Sighting:
        """The target again: in a video, a little earlier or later."""
        sightings = self._track.sightings
        moment = self._moment + self._rng.integers(-NEARBY_FRAMES, NEARBY_FRAMES + 1)
        return sightings[np.clip(moment, 0, len(sightings) - 1)]

    def stranger(self, alike: bool = True, apart: bool = False) -> Sighting:
        """Another object: of the target's kind if `alike`, and of another origin if `apart`."""
        if alike and (kin := self._extras.kinds.get(self._track.kind)):
            indices = self._rng.integers(len(kin), size=KIN_DRAWS)
            drawn: list[Track] = [kin[index] for index in indices]
            # One with an outline pastes best.
            track = max(drawn, key=lambda each: bool(each.sightings[0].outline))
        else:
            track = self._any_track(self._extras)
        while track is self._track or (apart and track.origin == self._track.origin):
            track = self._any_track(self._extras)
        return track.sightings[self._rng.integers(len(track.sightings))]

    def _any_track(self, collection: Collection) -> Track:
        outlined = collection.outlined if self._rng.random() < OUTLINED_SHARE else []
        tracks = outlined or collection.tracks
        return tracks[self._rng.integers(len(tracks))]
