"""What a benchmark is asked to do, defined once for the command and the node."""

from dataclasses import dataclass

from aerial_tracker.errors import InputError
from aerial_tracker.settings.schema import Settings, setting
from aerial_tracker.settings.tracker import DEVICES


@dataclass(frozen=True, kw_only=True)
class Protocol(Settings):
    """How sequences are shown to a tracker. The defaults are the one-pass evaluation."""

    starts: int = setting(1, "Runs for each sequence, from evenly spaced frames.", (1, 100))
    reverse: bool = setting(False, "Also run each sequence backwards.")
    every: int = setting(1, "Show only every Nth frame.", (1, 1000))
    camera_rate: float = setting(
        0.0,
        "Drop the frames that a camera at this rate in Hz would outrun; 0 drops none.",
        (0, 1e4),
    )
    click: bool = setting(False, "Start from a click near the target's centre, not from its box.")
    clicks: int = setting(
        0, "Track nothing: score the boxes from clicks in up to N frames a sequence.", (0, 10_000)
    )
    pan_away: int = setting(
        0, "Run on clips in which the view pans off the target for this many frames.", (0, 1000)
    )
    occlude: int = setting(
        0, "Run on clips in which scenery covers the target for this many frames.", (0, 1000)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pan_away and self.occlude:
            raise InputError("give --pan-away or --occlude, not both")
        others = [name for name, rule in self.rules().items() if vars(self)[name] != rule.default]
        if self.clicks and others != ["clicks"]:
            raise InputError("--clicks tracks nothing, so it takes no other option of the protocol")

    @property
    def hidden_frames(self) -> int:
        return self.pan_away or self.occlude

    @property
    def needs_truth(self) -> bool:
        """Whether the runs are laid out by the ground truth."""
        return bool(
            self.starts > 1 or self.reverse or self.click or self.clicks or self.hidden_frames
        )


@dataclass(frozen=True, kw_only=True)
class Options(Settings):
    """All else that a benchmark takes, beside its paths and trackers."""

    results: str = setting("", "A folder of published results, with a folder for each tracker.")
    results_only: bool = setting(False, "Score the published results, and run no tracker.")
    ablations: bool = setting(False, "Add the first preset with each stage and feature taken out.")
    device: str = setting("auto", f"One of {', '.join(DEVICES)}.", choices=DEVICES)
    only: str = setting("", "Keep the sequences whose DATASET/NAME or NAME fits this pattern.")
    topic: str = setting("", "The image topic of a bag with several.")
    truth: str = setting("", "The ground truth: a text file, a bag's topic, or 'none'.")
    origin: str = setting(
        "auto",
        "What text files call the first pixel: 0, 1, or auto, which is 1 in the public benchmarks.",
        choices=("auto", "0", "1"),
    )
    video: bool = setting(False, "Write annotated videos even where there is ground truth.")
    jobs: int = setting(1, "Runs at a time. Timings are only fair with 1.", (1, 1024))
    cluster: str = setting("", "The address of a Dask scheduler to run on.")
    fresh: bool = setting(False, "Run everything again, and reuse no stored run.")


@dataclass(frozen=True, kw_only=True)
class NodeOptions(Settings):
    """The command's arguments as the node takes them, and how it shows the replay."""

    paths: str = setting("", "A bag, a video, a data set or a folder of them; or a list.")
    output: str = setting("", "The folder to write to, or to resume in.")
    trackers: str = setting("", "A tracker as the command's --tracker takes it, or a list.")
    box: str = setting("", "X,Y,W,H: the target's box in the first frame.")
    point: str = setting("", "X,Y: a pixel on the target in the first frame.")
    publish: bool = setting(False, "Publish the replay on the tracker node's topics.")
    speed: float = setting(1.0, "Most pace of a published replay; 1 is real time.", (0.01, 1000))
