"""Which of a crop's candidates is most likely the target, and how likely."""

from collections.abc import Sequence

from aerial_tracker.settings.tracker import TrackerSettings
from aerial_tracker.tracking.candidates import Candidate, ramp
from aerial_tracker.tracking.continuity import Continuity
from aerial_tracker.tracking.gallery import Gallery, Portrait
from aerial_tracker.tracking.inputs import bounds_of, confined, is_whole
from aerial_tracker.tracking.memory import Memory
from aerial_tracker.tracking.presence import Presence
from aerial_tracker.tracking.rivals import Rival, Rivals
from aerial_tracker.tracking.scout import Lead
from aerial_tracker.tracking.stir import Stir
from aerial_tracker.values import Box, Image

CLEAR_MARGIN = 0.3
"""By which a lead must beat the impostors to earn the whole bonus."""
COLOUR_SAY = 0.25
"""What doubtful colours cost, since the light may change. On a cold trail, wrong ones cost all."""
CUT_OFF_SHARE = 0.8
"""Of its score, what a find at the picture's edge keeps: by half of it, a stranger may pass."""


class Identity:
    """Gives candidates their score."""

    def __init__(
        self, settings: TrackerSettings, presence: Presence, memory: Memory, portrait: Portrait
    ) -> None:
        self._settings, self._presence, self._memory = settings, presence, memory
        self.rivals, self.gallery = Rivals(), Gallery(portrait)
        self.stir, self.continuity = Stir(settings.stir_size), Continuity(portrait)

    def forget_places(self) -> None:
        """The picture's resolution has changed."""
        self.rivals, self.stir = Rivals(), Stir(self._settings.stir_size)

    def judged(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Those of this frame, with their verdicts and sameness."""
        judged = []
        for each in candidates:
            freedom = 1 - self.stir.stuckness(each.refined)
            verdict = freedom * self.gallery.judge(each.portrait)
            sameness = freedom * self.continuity.sameness(each.portrait)
            judged.append(each._replace(verdict=verdict, sameness=sameness))
        return judged

    def note_strangers(self, candidates: Sequence[Candidate], target: Box) -> None:
        """Learn the look of those that are apart from the target, which is surely in this box."""
        for each in candidates:
            if each.refined.is_apart_from(target):
                self.gallery.add_other(each.portrait)

    def best_of(
        self,
        image: Image,
        candidates: Sequence[Candidate],
        predicted: Box,
        lead: Lead | None = None,
    ) -> Candidate:
        """The one most like the target in look, place and size, that is no known rival."""
        coldness = 1.0 if lead else self._presence.coldness
        scored = []
        for each in candidates:
            claim = self.rivals.claim_on(each.refined, predicted)
            scored.append(
                each._replace(
                    score=self._presence.resemblance(each, coldness) * (1 - claim),
                    claimed=claim > 0,
                )
            )
        best = max(scored, key=lambda each: each.score * each.prior * _size_likeness(each))
        if not coldness and best.score >= self._settings.sure_confidence:
            return best
        return best._replace(score=min(best.score * self._checks(image, best, coldness, lead), 1.0))

    def note_rivals(self, candidates: Sequence[Candidate], target: Box | None) -> None:
        """Keep track of those that are not the target, which is surely in this box, if any."""
        others = [Rival(each.refined, self._presence.likeness(each)) for each in candidates]
        if target:
            self.rivals.beside(others, target)
        else:
            self.rivals.follow(others)

    def _checks(
        self, image: Image, candidate: Candidate, coldness: float, lead: Lead | None
    ) -> float:
        """What the memory's views make of it: 0 for a stranger, 1 for no objection, or more."""
        settings, bounds = self._settings, bounds_of(image)
        likeness = self._memory.likeness(image, confined(candidate.refined, bounds))
        strangeness = 1 - ramp(likeness, settings.strange_colours, settings.own_colours)
        factor = 1 - strangeness * max(coldness * strangeness, COLOUR_SAY)
        if not self._presence.is_unbroken and not is_whole(candidate.refined, bounds):
            factor *= CUT_OFF_SHARE
        if lead and lead.box.iou(candidate.refined):
            # Not at once: a newcomer is the likelier cause of a good lead just after a loss.
            waited = ramp(self._presence.time_since_seen, 0, settings.coast_time)
            factor *= 1 + settings.lead_bonus * waited * ramp(lead.margin, 0, CLEAR_MARGIN)
        return factor


def _size_likeness(candidate: Candidate) -> float:
    smaller, larger = sorted((candidate.matched.size, candidate.expected.size))
    return smaller / larger
