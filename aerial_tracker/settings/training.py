"""The settings of a training run."""

from dataclasses import dataclass

from aerial_tracker.settings.schema import Settings, setting
from aerial_tracker.settings.tracker import DEVICES


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(Settings):
    """With the data and the first weights, these decide a run's outcome."""

    parts: str = setting(
        "matcher",
        "What learns: the matcher, both heads, the trunk's last two layers too, or everything.",
        choices=("matcher", "heads", "most", "all"),
    )
    steps: int = setting(2000, "Batches to learn from.", (1, 100_000_000))
    scenes: int = setting(8, "Scenes in a batch, each of four crops.", (2, 4096))
    repeats: int = setting(
        4, "Times that a batch is used. Higher is faster, and shows fewer scenes.", (1, 16)
    )
    rate: float = setting(3e-4, "The highest learning rate. Higher forgets more.", (1e-7, 0.1))
    held_apart: float = setting(
        0.04, "Share of stills and videos kept for validation.", (0.001, 0.9)
    )
    seed: int = setting(0, "Decides every random draw.", (0, 2**31 - 1))

    @property
    def trains_trunk(self) -> bool:
        """Whether any of the trunk learns."""
        return self.parts in ("most", "all")


@dataclass(frozen=True, kw_only=True)
class TrainingResources(Settings):
    """What a run may use of the computer. These may change when it is resumed."""

    device: str = setting(
        "auto", "Where to train; auto takes a GPU if torch finds one.", choices=DEVICES
    )
    memory: float = setting(
        3.0, "Gigabytes of decoded pictures to keep. Higher decodes less often.", (0, 4096)
    )
    workers: int = setting(8, "Most processes that draw scenes for a GPU.", (0, 256))
