"""One frame's search: near the prediction first, and elsewhere with the crops that are left."""

from aerial_tracker.tracking.candidates import Candidate
from aerial_tracker.tracking.engine import Engine
from aerial_tracker.tracking.inputs import bounds_of, confined
from aerial_tracker.tracking.scout import Lead
from aerial_tracker.tracking.stopwatch import Stopwatch
from aerial_tracker.tracking.survey import LookBack
from aerial_tracker.tracking.target import Target
from aerial_tracker.values import Box, Image, Result

LEAD_SPREAD = 2.0
"""How far off a lead may be, in target sizes."""
HOPELESS = -0.3
"""The margin below which a lead may have a frame's first crop, but is not worth a second."""
AS_GOOD = 0.95
"""The share of the first look's score with which a closer one replaces it."""
CHALLENGE_SCORE = 0.72
"""What another object needs, to take the place of one on probation."""
REMNANT_MARGIN = 0.15
"""By how much a find's portrait must pass better than that of what is left where the target was."""


class Search:
    """Made anew for each frame."""

    def __init__(self, engine: Engine, target: Target, image: Image, watch: Stopwatch) -> None:
        self._engine, self._target, self._image, self._watch = engine, target, image, watch
        self._predicted = target.box
        self._looks_left = engine.settings.looks
        self._found: list[Candidate] = []
        self._latest: Candidate | None = None
        """The best of the last crop, which is the only one that the engine can learn from."""

    def result(self) -> Result:
        """Search, and tell the target the outcome."""
        target = self._target
        near = self._near() if target.leads.starts_near(target.box) else None
        if near and target.is_sudden(near):
            again = target.identity.best_of(self._image, self._found, target.box, Lead(target.box))
            near = again._replace(expected=near.expected)
            if target.accepts(near, jump=True):
                return self._seen(near, jump=True)
            near = None
        if near and target.accepts(near):
            better = self._better_than(near)
            return self._seen(better, jump=True) if better else self._seen(near)
        far = self._far(near)
        if far:
            return self._seen(far, jump=True)
        target.identity.note_rivals(self._found, None)
        return target.missed(near)

    def _near(self) -> Candidate:
        target = self._target
        near = self._look(target.box, target.spread)
        target.doubt.weigh(near)
        can_spare = self._looks_left and not target.doubt.is_overdue
        closer = target.leads.closer(near) if can_spare else None
        if closer is None:
            return near
        again = self._look(
            confined(closer, bounds_of(self._image)), self._engine.settings.prior_sigma
        )
        # Its size may still change only so fast: a sudden growth is often a neighbour.
        again = self._latest = again._replace(expected=near.expected)
        return again if again.score >= AS_GOOD * near.score else near

    def _better_than(self, near: Candidate) -> Candidate | None:
        target = self._target
        if not target.doubt.lasts:
            return None
        opinion = self._looks_left and target.doubt.second_opinion(self._image, near.refined)
        if isinstance(opinion, LookBack):
            self._look_back(opinion)
        elif opinion:
            self._look(confined(opinion.box, bounds_of(self._image)), LEAD_SPREAD, opinion)
        challengers = target.doubt.challengers(self._found, near)
        if not challengers:
            return None
        best = target.identity.best_of(self._image, challengers, near.refined, Lead(near.refined))
        if best.score < max(near.score, CHALLENGE_SCORE):
            return None
        target.doubt.overturn()
        return best

    def _far(self, near: Candidate | None) -> Candidate | None:
        self._target.leads.glimpsed(self._found)
        if self._looks_left and (look_back := self._target.leads.look_back()):
            self._look_back(look_back)
        leads = self._target.leads_elsewhere(self._image, self._predicted, self._looks_left)
        self._watch.lap("scouting")
        for lead in leads:
            if self._looks_left <= 0:
                break
            if self._looks_left < self._engine.settings.looks and lead.margin < HOPELESS:
                continue
            found = self._look(lead.box, LEAD_SPREAD, lead)
            if self._passes(found, near):
                found = self._vetted(found, lead)
                if self._passes(found, near):
                    return found
            self._target.passed_over(found)
        return None

    def _passes(self, found: Candidate, near: Candidate | None) -> bool:
        # A half-hidden target scores badly, but still has the target's look.
        is_outshone = (
            near
            and found.refined.is_apart_from(near.refined)
            and found.verdict < near.verdict + REMNANT_MARGIN
        )
        return not is_outshone and self._target.accepts(found, jump=True)

    def _vetted(self, found: Candidate, lead: Lead) -> Candidate:
        """A find, judged again in the light of what was at its place while the target was seen."""
        target = self._target
        look_back = target.leads.past_of(self._image, found.refined)
        if look_back is None:
            return found
        self._look_back(look_back)
        return target.identity.best_of(
            self._image, target.identity.judged([found]), target.box, lead
        )

    def _look(self, box: Box, spread: float, lead: Lead | None = None) -> Candidate:
        self._looks_left -= 1
        found = self._engine.search(self._image, box, spread)
        candidates = self._target.identity.judged(list(map(self._target.framing.corrected, found)))
        self._found += candidates
        self._latest = self._target.identity.best_of(
            self._image, candidates, self._target.box, lead
        )
        return self._latest

    def _look_back(self, look_back: LookBack) -> None:
        self._looks_left, self._latest = self._looks_left - 1, None
        image, place, target = look_back
        found = self._engine.search(image, place, self._engine.settings.prior_sigma)
        self._target.identity.note_strangers(found, target)

    def _seen(self, candidate: Candidate, jump: bool = False) -> Result:
        result = self._target.seen(self._image, candidate, jump, candidate is self._latest)
        identity = self._target.identity
        if self._target.doubt.lasts:
            # If it has been swapped, the target is one of the others.
            others = [each for each in self._found if each.refined.is_apart_from(result.box)]
            identity.note_rivals(others, None)
        elif not jump:
            identity.note_rivals(self._found, result.box)
            if candidate.score >= self._engine.settings.sure_confidence:
                identity.note_strangers(self._found, result.box)
        self._watch.lap("state")
        return result
