import cv2
import numpy as np
import pytest

from aerial_tracker import InputError
from aerial_tracker.training import footage
from aerial_tracker.values import Frame
from support.benchmarking import square_image, write_images, write_sequence, write_truth
from support.clips import write_video
from support.training_data import read


def white_box(sighting):
    x, y, w, h = cv2.boundingRect((sighting.picture.read().min(2) > 180).astype(np.uint8))
    return [x + w / 2, y + h / 2, w, h]


def test_all_sequences_are_one_collection_with_boxes_on_their_targets(tmp_path):
    write_sequence(tmp_path / "mine/images", 14)
    write_images(tmp_path / "OTB/Square/img", 14)
    write_truth(tmp_path / "OTB/Square/groundtruth_rect.txt", range(14), origin=1)
    video = write_video(
        tmp_path / "flight.mp4", (Frame(square_image(i), i / 30) for i in range(14))
    )
    write_truth(tmp_path / "flight.txt", range(14))
    [collection] = read(tmp_path / "mine", tmp_path / "OTB", tmp_path / "OTB/Square", video)
    assert [len(track.sightings) for track in collection.tracks] == [3, 3, 3]
    assert len(collection.origins) == 3
    for track in collection.tracks:
        for sighting in track.sightings:
            assert white_box(sighting) == pytest.approx(sighting.box, abs=0.6)


def test_a_large_frame_leaves_a_small_window(tmp_path):
    image = np.zeros((2160, 3840), np.uint16)
    image[1000:1280, 2000:2448] = 4000
    cv2.imwrite(str(tmp_path / "1.png"), image)
    (tmp_path / "groundtruth.txt").write_text("2000,1000,448,280")
    [sighting] = read(tmp_path)[0].tracks[0].sightings
    assert sighting.picture.read().shape == (320, 320, 3)
    assert sighting.size == pytest.approx(56)
    assert white_box(sighting) == pytest.approx(sighting.box, abs=1.5)


def test_frames_without_the_target_are_passed_over(tmp_path):
    [track] = read(write_sequence(tmp_path, 12, absent=range(7)))[0].tracks
    assert [white_box(sighting)[2:] for sighting in track.sightings] == [[10, 10]]


def test_a_long_sequence_is_sampled_more_thinly(tmp_path, monkeypatch):
    monkeypatch.setattr(footage, "MOST_SIGHTINGS", 2)
    [track] = read(write_sequence(tmp_path, 30))[0].tracks
    assert len(track.sightings) == 2


def test_two_targets_of_one_recording_share_an_origin(tmp_path):
    write_images(tmp_path / "Pair/img", 2)
    for target in (1, 2):
        write_truth(tmp_path / f"Pair/groundtruth_rect.{target}.txt", range(2), origin=1)
    [collection] = read(tmp_path)
    assert (len(collection.tracks), len(collection.origins)) == (2, 1)


def test_footage_without_labels_is_refused(tmp_path, caplog):
    with pytest.raises(InputError, match="no sequence has ground truth"):
        read(write_images(tmp_path / "flight", 2))
    assert "flight has no ground truth" in caplog.text
