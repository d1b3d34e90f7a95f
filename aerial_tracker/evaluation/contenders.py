"""The trackers that a benchmark compares, from the words that name them."""

import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from threading import get_ident
from typing import Any, TypeAlias

from aerial_tracker.errors import InputError
from aerial_tracker.evaluation.fingerprints import digest, file_marks
from aerial_tracker.evaluation.options import Options
from aerial_tracker.evaluation.peers import OPENCV, OpenCVTracker, UserTracker, import_tracker
from aerial_tracker.evaluation.published import SUFFIXES, ResultFolder
from aerial_tracker.settings.files import load_settings
from aerial_tracker.settings.tracker import PRESETS, TrackerSettings

ABLATIONS: dict[str, dict[str, Any]] = {
    "detection stage only": {"box_method": "none"},
    "no instance vector": {"instance_aware": False},
    "no matcher": {"matcher_weight": 0},
    "deep features only": {"hog_weight": 0, "colour_weight": 0},
    "hand-crafted features only": {
        "hog_weight": 1,
        "fine_weight": 0,
        "middle_weight": 0,
        "coarse_weight": 0,
        "matcher_weight": 0,
    },
    "no HOG": {"hog_weight": 0},
    "no colour": {"colour_weight": 0},
    "no layer1": {"fine_weight": 0},
    "no layer2": {"middle_weight": 0},
    "no layer3": {"coarse_weight": 0},
    "no glances": {"glance_time": 0},
    "full precision": {"reduced_precision": False},
}


@dataclass(frozen=True)
class Ours:
    """This package's tracker."""

    name: str
    settings: TrackerSettings
    device: str

    def build(self) -> Any:
        return _our_tracker(self.settings, self.device, get_ident())

    def fingerprint(self) -> str:
        weights = Path(self.settings.weights).expanduser()
        return digest(self, weights.read_bytes() if self.settings.weights else None)

    def describe(self) -> dict[str, Any]:
        return {"kind": "aerial_tracker", "settings": asdict(self.settings)}


@dataclass(frozen=True)
class Peer:
    """One of OpenCV's trackers."""

    name: str
    kind: str
    files: tuple[Path, ...]

    def build(self) -> Any:
        return OpenCVTracker(self.kind, self.files)

    def fingerprint(self) -> str:
        return digest(self, *(file.read_bytes() for file in self.files))

    def describe(self) -> dict[str, Any]:
        return {"kind": "opencv", "files": [file.name for file in self.files]}


@dataclass(frozen=True)
class Imported:
    """A user's own tracker."""

    name: str
    address: str

    def build(self) -> Any:
        return UserTracker(self.address)

    def fingerprint(self) -> str:
        """Covers the tracker's module, or all of its package."""
        top = sys.modules[import_tracker(self.address).__module__.partition(".")[0]]
        places = getattr(top, "__path__", None) or [getattr(top, "__file__", None)]
        return digest(self, [file_marks(Path(place)) for place in places if place])

    def describe(self) -> dict[str, Any]:
        return {"kind": "imported", "address": self.address}


@dataclass(frozen=True)
class Published:
    """A tracker that ran elsewhere."""

    name: str
    folder: ResultFolder

    def fingerprint(self) -> str:
        return digest(self.name, file_marks(self.folder.path))

    def describe(self) -> dict[str, Any]:
        return {"kind": "published"}


Contender: TypeAlias = Ours | Peer | Imported | Published


def choose_contenders(specs: Iterable[str], options: Options) -> list[Contender]:
    """The trackers asked for, in order. The rest are compared with the first."""
    specs = list(specs)
    if options.results_only and (specs or not options.results):
        raise InputError("--results-only takes --results, and no --tracker")
    specs = specs or ([] if options.results_only else ["default"])
    contenders = [_named(spec, options.device) for spec in specs]
    if options.ablations:
        contenders += _ablations(contenders)
    if options.results:
        taken = {contender.name for contender in contenders}
        contenders += [
            replace(each, name=f"{each.name} (published)") if each.name in taken else each
            for each in _published(Path(options.results).expanduser())
        ]
    name, count = Counter(contender.name for contender in contenders).most_common(1)[0]
    if count > 1:
        raise InputError(f"two trackers are called {name}: rename one, as in --tracker NAME=SPEC")
    return contenders


@lru_cache(maxsize=1)
def _our_tracker(settings: TrackerSettings, device: str, thread: int) -> Any:
    """Kept between runs, since a GPU takes seconds to prepare, but not shared between threads."""
    from aerial_tracker import Tracker

    return Tracker(device, settings=settings)


def _named(spec: str, device: str) -> Contender:
    name, renamed, rest = spec.partition("=")
    if not renamed or "/" in name or Path(spec).exists():
        return _contender(spec, device)
    if not name.strip(". "):
        raise InputError(f"{spec!r} has no name before its '='")
    return replace(_contender(rest, device), name=name)


def _contender(spec: str, device: str) -> Contender:
    kind, colon, rest = spec.partition(":")
    path = Path(spec).expanduser()
    if spec in PRESETS:
        return Ours(spec, TrackerSettings.from_preset(spec), device)
    if kind.lower() in OPENCV:
        files = tuple(Path(file).expanduser().absolute() for file in rest.split(",") if file)
        peer = Peer(OPENCV[kind.lower()][0], kind.lower(), files)
        peer.build()
        return peer
    if spec and path.is_dir():
        return Published(path.resolve().name, ResultFolder(path.resolve()))
    if path.is_file():
        return Ours(path.stem, load_settings(path), device)
    if colon:
        import_tracker(spec)
        return Imported(spec.rpartition(":")[2], spec)
    raise InputError(
        f"there is no tracker {spec!r}: name one of {', '.join([*PRESETS, *OPENCV])}, "
        "a settings file, a folder of results, or module:Class"
    )


def _ablations(contenders: list[Contender]) -> list[Ours]:
    base = next((contender for contender in contenders if isinstance(contender, Ours)), None)
    if base is None:
        raise InputError("--ablations needs a preset or a settings file among the trackers")
    variants = []
    for name, changes in ABLATIONS.items():
        try:
            settings = replace(base.settings, **changes)
        except InputError:
            # The base has already turned off all that this would leave.
            continue
        if settings != base.settings:
            variants.append(Ours(f"{base.name}, {name}", settings, base.device))
    return variants


def _published(root: Path) -> list[Published]:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder of results")
    root = root.resolve()
    folders = [path for path in sorted(root.glob("[!.]*")) if path.is_dir()]
    if not folders and not any(path.suffix in SUFFIXES for path in root.iterdir()):
        raise InputError(f"{root} holds no results")
    return [Published(folder.name, ResultFolder(folder)) for folder in folders or [root]]
