"""What is reported of sequences and of flights."""

import base64
import csv
import json
from html.parser import HTMLParser
from pathlib import Path

import cv2
import numpy as np
import pytest

from aerial_tracker import Box
from aerial_tracker.evaluation.report.text import headlines, problems
from aerial_tracker.media.opening import open_source
from support import bag_making as bags
from support.benchmarking import (
    FINDER,
    STILL,
    run_benchmark,
    square_box,
    square_image,
    write_sequence,
    write_text,
)

MARKUP = '=<img src="x" onerror="alert(1)">{{ 7 * 7 }} $é'


class Page(HTMLParser):
    def __init__(self, output):
        super().__init__()
        self.text, self.links = "", []
        self.feed((output / "report.html").read_text("utf-8"))

    def handle_data(self, data):
        self.text += data

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("src", "href")]


def read_table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_page_is_self_contained_and_names_stay_text(tmp_path):
    sequence = write_sequence(tmp_path / "set" / MARKUP)
    write_text(sequence / "attributes.txt", "<b>night</b>")
    run_benchmark(sequence, tmp_path / "out", [FINDER, f"<i>={STILL}"])
    page = Page(tmp_path / "out")
    for text in (MARKUP, "<b>night</b>", "<i>", "Success", "Accuracy against speed", "0.952"):
        assert text in page.text
    assert read_table(tmp_path / "out" / "scores.csv")[0]["sequence"] == f"'{MARKUP}"

    # Nine pixels on, a box of ten overlaps by 1/19.
    assert "<i>, frame 9" in page.text
    [(kind, jpeg)] = (link.split(",") for link in page.links)
    assert kind == "data:image/jpeg;base64"
    assert cv2.imdecode(np.frombuffer(base64.b64decode(jpeg), np.uint8), 1).shape[1] == 320


def test_scores_are_grouped_and_compared_in_pairs(tmp_path):
    write_text(write_sequence(tmp_path / "in" / "day" / "a", 2) / "attributes.txt", "short")
    write_sequence(tmp_path / "in" / "night" / "b", 20)
    summary = run_benchmark(tmp_path / "in", tmp_path / "out", [FINDER, STILL])
    still = summary["trackers"][1]
    # The IoUs of `a` are 1 and 9/11, which pass 20 and 17 thresholds.
    assert still["attributes"]["short"]["auc"] == still["datasets"]["day"]["auc"]
    assert still["datasets"]["day"]["auc"] == pytest.approx(37 / 42)
    assert still["auc"] == pytest.approx((37 / 42 + still["datasets"]["night"]["auc"]) / 2)
    assert still["against_first"]["auc"] == pytest.approx(still["auc"] - summary["auc"])


def test_confidence_is_judged_on_all_but_the_given_frame(tmp_path):
    sequence = write_sequence(tmp_path / "a", 11, absent=[2])
    finder, still = run_benchmark(sequence, tmp_path / "out", [FINDER, STILL])["trackers"]
    assert (finder["calibration"]["error"], finder["calibration"]["frames"]) == (0, 10)
    # It overlaps by half up to frame 3, and in frame 2 there is nothing to overlap.
    assert (still["calibration"]["error"], still["calibration"]["brier"]) == (0.8, 0.8)
    assert "Brier score" in Page(tmp_path / "out").text


def test_a_stored_summary_still_opens_and_all_its_fields_are_still_written(tmp_path):
    stored = json.loads(Path(__file__).with_name("summary_version_1.json").read_text())
    assert headlines(stored)[0].startswith("Still  AUC 0.810  precision 1.000")
    assert problems(stored) == []
    fresh = run_benchmark(write_sequence(tmp_path / "set" / "a", 3), tmp_path / "out", [STILL])
    assert fresh["version"] == stored["version"]
    assert set(fields(stored)) <= set(fields(fresh))


def fields(value, path=""):
    yield path
    if isinstance(value, dict | list):
        for name, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields(part, f"{path}/{name}")


def flight(folder, *selected):
    """Twelve frames at 8 Hz, without the target in 5 to 7 and 11."""
    size = {"height": 80, "width": 240, "step": 720}
    pictures = (square_image(index, absent=index in (5, 6, 7, 11)) for index in range(12))
    topics = {"/camera": [bags.image(i, data=p.ravel(), **size) for i, p in enumerate(pictures)]}
    if selected:
        selections = [bags.detection(index, *square_box(index)) for index in selected]
        topics["/aerial_tracker/selection"] = selections
    return bags.write(folder / "flight", topics)


def test_a_flight_starts_at_its_recorded_selection(tmp_path):
    output = tmp_path / "out"
    summary = run_benchmark(flight(tmp_path, 2), output)
    [row] = summary["flights"]
    assert (summary["auc"], summary["failures"]) == (None, [])
    assert row["states"] == {"idle": 2, "tracking": 6, "coasting": 0, "lost": 4}
    losses = [(loss["frame"], loss["seconds"], loss["regained"]) for loss in row["unseen"]]
    assert losses == [(5, 3 / 8, True), (11, 0, False)]
    assert sum(1 for _ in open_source(output / row["video"])) == 12
    assert row["video"] in Page(output).links
    frames = read_table(next(output.glob("frames/Finder/*/flight.csv")))
    assert [frame["x"] for frame in frames[:4]] == ["", "", "22.00", "23.00"]


@pytest.mark.parametrize(
    ("selected", "target", "last_x"), [((1, 9), None, "29.00"), ((1,), Box(3, 3, 9, 9), "3.00")]
)
def test_a_new_selection_restarts_and_a_given_box_overrules(tmp_path, selected, target, last_x):
    run_benchmark(flight(tmp_path, *selected), tmp_path / "out", [STILL], target)
    assert read_table(next(tmp_path.glob("out/frames/Still/*/flight.csv")))[-1]["x"] == last_x


@pytest.mark.parametrize("selected", [(), (-80,), (80,)])
def test_a_flight_with_no_usable_selection_asks_for_a_target(tmp_path, selected):
    [failure] = run_benchmark(flight(tmp_path, *selected), tmp_path / "out")["failures"]
    assert failure["cause"].endswith("give --box or --point")


def test_a_bag_cut_off_is_reported_as_far_as_it_goes(tmp_path):
    path, file = bags.camera_bag(tmp_path, 60)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    summary = run_benchmark(path, tmp_path / "out", [STILL], Box(1, 1, 9, 9))
    assert 0 < summary["flights"][0]["frames"] < 60
    [warning] = summary["warnings"]
    assert warning in Page(tmp_path / "out").text
