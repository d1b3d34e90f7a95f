"""The tracker's settings and presets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from aerial_tracker.errors import InputError
from aerial_tracker.settings.schema import Settings, Value, refuse_unknown, setting

DEVICES = ("auto", "cpu", "cuda")
FILTER_WEIGHTS = ("hog_weight", "colour_weight", "fine_weight", "middle_weight", "coarse_weight")
CROP_STEP = 16
"""Pixels. The heads' maps must halve evenly."""

PRESETS: dict[str, dict[str, Value]] = {
    "default": {},
    "fast": {
        "glance_time": 0.45,
        "glance_confidence": 0.6,
        "glance_size": 0.0,
        "glance_match": 0.6,
        "crop_side": 112,
        "target_size": 36.0,
        "stir_size": 0.0,
        "probation_time": 0.0,
        "matcher_weight": 0.5,
        "looks": 1,
        "peaks": 1,
        "middle_weight": 0.0,
    },
    "paper": {
        "box_method": "ascent",
        "peaks": 1,
        "proposals": 16,
        "averaged": 3,
        "steps": 5,
        "crop_side": 192,
        "target_size": 48.0,
        "max_zoom": 2.2,
        "reduced_precision": False,
        "matcher_weight": 0.0,
        "framing": 0.0,
        "hog_weight": 1.0,
        "fine_weight": 0.6,
        "middle_weight": 0.0,
        "glance_time": 0.0,
        "learn_time": 0.0,
    },
}


@dataclass(frozen=True, kw_only=True)
class TrackerSettings(Settings):
    """All that decides how a target is tracked. Sizes are in target sizes, sqrt(w h)."""

    weights: str = setting("", "A safetensors file to use in place of the shipped weights.")
    threads: int = setting(
        0,
        "CPU threads for the network, and for torch in the whole process; 0 is torch's choice.",
        (0, 256),
    )
    frame_rate: float = setting(
        30.0, "The rate in Hz assumed of frames with no stamp.", (0.1, 1000)
    )
    reduced_precision: bool = setting(
        True, "Run the trunk in 8 bits on a CPU and 16 on a GPU, which is twice as fast."
    )

    # Search
    crop_side: int = setting(
        128,
        "Pixels across a crop, a multiple of 16. Higher searches further, and is slower.",
        (96, 256),
    )
    target_size: float = setting(
        42.0, "Pixels that the target measures in it. Higher shows less context.", (16, 96)
    )
    max_zoom: float = setting(
        3.0,
        "Most that a crop is enlarged. Higher shows small targets larger, in less context.",
        (1, 8),
    )
    looks: int = setting(
        2,
        "Most crops searched in a frame, besides one that vets a find. Higher regains sooner, in "
        "slower frames.",
        (1, 8),
    )
    velocity_gain: float = setting(
        0.85, "Share of the velocity used to place the next search. Higher leads further.", (0, 1)
    )
    velocity_time: float = setting(
        0.1, "Seconds over which velocity is smoothed. Higher is steadier and later.", (0.001, 10)
    )
    prior_sigma: float = setting(
        0.4,
        "Spread of the preference for the predicted place. Higher allows longer jumps.",
        (0.1, 10),
    )
    prior_growth: float = setting(
        2.0, "What each second without a trace of the target adds to that spread.", (0, 100)
    )
    glance_time: float = setting(
        0.12,
        "Seconds after a sure frame in which its pixels may stand in for both stages. Higher is "
        "faster, and slower to follow a change of size; 0 runs them on every frame.",
        (0, 1),
    )
    glance_confidence: float = setting(0.8, "Score that this frame needs.", (0, 1))
    glance_size: float = setting(
        16.0,
        "Pixels that its target must measure. A smaller box is mostly background, which a glance "
        "may follow.",
        (0, 1000),
    )
    glance_match: float = setting(
        0.75,
        "Correlation with its pixels that a later one needs, and 0.1 more for glances to go on. "
        "Higher runs the stages more.",
        (0, 1),
    )

    # Detection stage
    hog_weight: float = setting(0.0, "Say of the HOG filter; 0 turns it off.", (0, 10))
    colour_weight: float = setting(0.4, "Say of the colour filter; 0 turns it off.", (0, 10))
    fine_weight: float = setting(0.0, "Say of the filter on layer1; 0 turns it off.", (0, 10))
    middle_weight: float = setting(1.0, "Say of the filter on layer2; 0 turns it off.", (0, 10))
    coarse_weight: float = setting(1.0, "Say of the filter on layer3; 0 turns it off.", (0, 10))
    label_sigma: float = setting(
        0.09,
        "Width of the peak that filters learn. Higher is more tolerant, less exact.",
        (0.02, 1),
    )
    middle_label_sigma: float = setting(0.135, "The same for the filter on layer2.", (0.02, 1))
    coarse_label_sigma: float = setting(0.2, "The same for the filter on layer3.", (0.02, 1))
    ridge: float = setting(0.01, "Penalty on large filters. Higher fits less closely.", (1e-4, 10))
    filter_memory: float = setting(
        9.0, "Weight of the last filter against a new view. Higher adapts more slowly.", (0, 1000)
    )
    colour_rate: float = setting(
        0.04, "Share of a new view in the colour histograms. Higher adapts sooner.", (0, 1)
    )
    matcher_weight: float = setting(
        0.6, "Say of the matcher against all the filters together; 0 ignores it.", (0, 1)
    )
    view_rate: float = setting(
        0.07, "Share of the matcher's recent view renewed in 0.1 s. Higher may drift.", (0, 1)
    )
    peaks: int = setting(
        3, "Response peaks that the box stage judges. Higher survives more clutter.", (1, 8)
    )

    # Box stage
    box_method: str = setting(
        "offsets",
        "How boxes are refined: by the network's offsets, by gradient ascent on its predicted "
        "IoU, or not at all, which keeps the first size.",
        choices=("offsets", "ascent", "none"),
    )
    instance_aware: bool = setting(
        True, "Give the IoU-Net the first view, so that it boxes this target and not any object."
    )
    proposals: int = setting(
        2,
        "Boxes tried at each peak, the last the matcher's. If all are averaged, half are fitted "
        "without the first view. Higher is slower.",
        (1, 64),
    )
    proposal_spread: float = setting(
        0.1, "How far proposals stray from the last box, as a share of its sides.", (0, 0.5)
    )
    steps: int = setting(1, "Refinement steps for each proposal. Higher is slower.", (1, 20))
    ascent_rate: float = setting(0.25, "Length of a gradient step. Higher may overshoot.", (0, 2))
    averaged: int = setting(3, "Best proposals averaged into a peak's box.", (1, 64))
    framing: float = setting(
        0.5,
        "Share kept of how the first box differs from the network's own. Higher keeps to a box "
        "around a part of an object, and to a careless one.",
        (0, 1),
    )
    doubted_iou: float = setting(
        0.3, "Predicted IoU at which a refined box starts to count. Higher is warier.", (0, 1)
    )
    trusted_iou: float = setting(0.65, "Predicted IoU at which it counts in full.", (0, 1))
    size_rate: float = setting(
        0.55,
        "Share of a change of size that the next crop takes, at 10 Hz. Higher is quicker.",
        (0, 1),
    )
    max_size_change: float = setting(
        0.3, "Most that a side may change in one frame, as a share of itself.", (0, 1)
    )

    # State. A candidate's score is 0..1, and its calibrated form is a result's confidence.
    seen_confidence: float = setting(
        0.24, "Score from which a followed target counts as seen. Higher gives up sooner.", (0, 1)
    )
    regain_confidence: float = setting(
        0.35, "Score that a lost target needs just where it should be. Higher waits longer.", (0, 1)
    )
    stray_confidence: float = setting(
        0.62, "Score that it needs far from there. Higher takes fewer look-alikes.", (0, 2)
    )
    sure_confidence: float = setting(0.7, "Score that a view needs to be remembered.", (0, 1))
    continuity: float = setting(
        0.5,
        "Share of a low score that is made up by looking like the target of a moment ago. Higher "
        "follows faster change, and notices an occlusion later.",
        (0, 1),
    )
    strange_colours: float = setting(
        0.1, "Likeness of colours up to which a find is a stranger. Higher is warier.", (0, 1)
    )
    own_colours: float = setting(0.7, "Likeness from which they cast no doubt on it.", (0, 1))
    lead_bonus: float = setting(
        0.15, "Share added to the score of a find that nothing in the scene resembled.", (0, 5)
    )
    trace_response: float = setting(
        0.2, "Response that a coasting box still follows. Higher relies more on motion.", (0, 1)
    )
    learn_confidence: float = setting(
        0.65, "Score from which the filters learn. Higher drifts and adapts less.", (0, 1)
    )
    learn_iou: float = setting(0.5, "Predicted IoU that learning needs as well.", (0, 1))
    learn_time: float = setting(
        0.25, "Seconds between lessons while the target looks as usual. Higher is faster.", (0, 10)
    )
    coast_time: float = setting(
        1.0, "Seconds that an unseen target is predicted before it counts as lost.", (0.01, 60)
    )
    probation_time: float = setting(
        0.8,
        "Seconds after a poor sight in which spare crops check for a swap. Higher is slower; 0 "
        "never checks.",
        (0, 10),
    )
    stir_size: float = setting(
        20.0,
        "Pixels up to which a target's box is checked for sticking to scenery. Higher is slower.",
        (0, 1000),
    )
    freeze_time: float = setting(
        0.25, "Seconds of identical pictures after which the target is unseen; 0 is never.", (0, 60)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(getattr(self, name) for name in FILTER_WEIGHTS):
            raise InputError(f"{', '.join(FILTER_WEIGHTS)} are all 0")
        if self.crop_side % CROP_STEP:
            raise InputError(f"crop_side must be a multiple of {CROP_STEP}, not {self.crop_side}")
        for low, high in (("doubted_iou", "trusted_iou"), ("strange_colours", "own_colours")):
            if getattr(self, low) >= getattr(self, high):
                raise InputError(f"{low} must be less than {high}")

    @classmethod
    def from_preset(cls, preset: str = "default", /, **changes: Any) -> TrackerSettings:
        """A preset's settings, with any changes."""
        if preset not in PRESETS:
            raise InputError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}")
        refuse_unknown(changes, cls.rules())
        return cls(**{**PRESETS[preset], **changes})
