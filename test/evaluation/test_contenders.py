"""Each kind of tracker that can be compared."""

import cv2
import numpy as np
import pytest
from scipy.io import savemat

from aerial_tracker import InputError, TrackerSettings
from aerial_tracker.evaluation.contenders import choose_contenders
from aerial_tracker.evaluation.options import Options
from support.benchmarking import (
    FINDER,
    STILL,
    run_benchmark,
    square_box,
    write_sequence,
    write_text,
    write_truth,
)


@pytest.fixture(scope="module")
def sequence(tmp_path_factory):
    return write_sequence(tmp_path_factory.mktemp("input") / "UAV123_10fps" / "Car-1")


def test_trackers_are_named_by_what_they_are(tmp_path):
    settings = write_text(tmp_path / "wary.yaml", "peaks: 2\n")
    specs = ["paper", str(settings), f"Mine={FINDER}", STILL]
    (tmp_path / "Mine").mkdir()
    chosen = choose_contenders(specs, Options(results=str(tmp_path)))
    assert [each.name for each in chosen] == ["paper", "wary", "Mine", "Still", "Mine (published)"]
    assert chosen[1].settings.peaks == 2


def test_ablations_change_only_what_they_name():
    base, *variants = choose_contenders([], Options(ablations=True))
    settings = {variant.name: variant.settings for variant in variants}
    assert (base.name, len(set(settings.values()))) == ("default", 9)
    assert settings["default, no layer2"] == TrackerSettings.from_preset(middle_weight=0)
    assert "default, no HOG" not in settings
    assert settings["default, detection stage only"].box_method == "none"


@pytest.mark.parametrize(
    ("specs", "cause"),
    [
        (["defualt"], "there is no tracker 'defualt'"),
        (["default", "default"], "two trackers are called default"),
        (["..=default"], "no name before"),
        (["nanotrack"], "nanotrack:BACKBONE.onnx,NECKHEAD.onnx"),
        ([f"vittrack:{__file__}"], "VitTrack"),
        (["no_such_module:Mine"], "No module named 'no_such_module'"),
    ],
)
def test_a_tracker_that_cannot_run_is_refused(specs, cause):
    with pytest.raises(InputError, match=cause):
        choose_contenders(specs, Options())


def test_new_weights_under_an_old_name_change_the_fingerprint(tmp_path):
    weights = write_text(tmp_path / "weights.safetensors", "one")
    [ours] = choose_contenders(
        [str(write_text(tmp_path / "s.yaml", f"weights: {weights}"))], Options()
    )
    before = ours.fingerprint()
    weights.write_text("two")
    assert ours.fingerprint() != before


@pytest.mark.skipif(not hasattr(cv2, "TrackerCSRT"), reason="needs OpenCV's contrib modules")
def test_opencvs_trackers_run(sequence, tmp_path):
    summary = run_benchmark(sequence, tmp_path, ["csrt", "kcf"])
    assert [tracker["precision"] for tracker in summary["trackers"]] == [1, 1]
    with pytest.raises(InputError, match="CSRT cannot start from a click"):
        run_benchmark(sequence, tmp_path, ["csrt"], click=True)


@pytest.mark.parametrize(
    "name", ["UAV123@10fps/Car-1.txt", "car_1.txt", "other/uav_car.1.txt", "Car-1_ECO.mat"]
)
def test_published_results_are_found(sequence, tmp_path, name):
    folder = tmp_path / "results" / "ECO"
    write_truth(folder / "UAV123" / "Car-1.txt", range(36))
    if name.endswith(".mat"):
        cell = np.array([{"res": [square_box(index) for index in range(12)], "type": "rect"}])
        savemat(folder / name, {"results": cell})
    else:
        write_truth(folder / name, range(12))
    summary = run_benchmark(
        sequence, tmp_path / "out", [], results=str(folder.parent), results_only=True
    )
    assert (summary["tracker"], summary["auc"]) == ("ECO", pytest.approx(20 / 21))


def test_our_results_are_read_back_as_published_ones(sequence, tmp_path):
    first = run_benchmark(sequence, tmp_path / "a", [STILL], origin="1")
    again = run_benchmark(sequence, tmp_path / "b", [tmp_path / "a/results/Still"], origin="1")
    assert again["trackers"][0]["curves"] == first["trackers"][0]["curves"]


def test_published_results_must_fit(sequence, tmp_path):
    folder = write_truth(tmp_path / "ECO" / "Car-1.txt", range(11)).parent
    [failure] = run_benchmark(sequence, tmp_path / "out", [folder])["failures"]
    assert failure["cause"].endswith("has 11 boxes, for 12 frames")
    with pytest.raises(InputError, match="one plain pass"):
        run_benchmark(sequence, tmp_path / "out", [folder], every=2)
