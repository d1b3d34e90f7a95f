import json

import cv2
import numpy as np
import pytest

from aerial_tracker import InputError
from aerial_tracker.training.inputs import fingerprint
from support.training_data import HEIGHT, WIDTH, document, picture, read, write_set, zipped

CENTRED = [[25, 32, 30, 24], [82, 60, 24, 40]]


def first_sighting(path, **options):
    [collection] = read(path, **options)
    return collection.tracks[0].sightings[0]


def changed(part, **values):
    content = document()
    content[part][0].update(values)
    return content


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read(write_set(tmp_path_factory.mktemp("clean")))


def test_each_object_of_a_still_is_a_track(clean):
    [collection] = clean
    assert [track.sightings[0].box.tolist() for track in collection.tracks] == CENTRED * 3
    assert {origin.name for origin in collection.origins} == {"0.png", "1.png", "2.png"}
    assert np.array_equal(collection.tracks[2].sightings[0].picture.read(), picture(1)[..., ::-1])


@pytest.mark.parametrize(
    ("labels", "images"),
    [
        ("annotations.json", "images"),
        ("train/_annotations.coco.json", "train"),
        ("annotations/instances_train2017.json", "train2017"),
        ("annotations/instances_default.json", "images"),
        ("annotations/instances_Train.json", "images/Train"),
        ("labels.json", "data"),
    ],
)
def test_a_layout_reads_the_same_as_a_folder_a_file_and_a_zip(tmp_path, clean, labels, images):
    folder = write_set(tmp_path / "set", labels=labels, images=images)
    for stray in ("._labels.json", "person_keypoints_train2017.json"):
        (folder / labels).with_name(stray).write_text("not for us")
    (folder / "about.json").write_text("{}")
    for path in (folder, folder / labels, zipped(folder)):
        assert fingerprint(read(path)) == fingerprint(clean)


@pytest.mark.parametrize(
    "content",
    [
        changed("annotations", bbox=["10", "20.0", "30", "24"], image_id="0", category_id=1.0),
        changed("annotations", iscrowd="0", segmentation=None, track_id=-1),
        changed("annotations", segmentation={"counts": "abc", "size": [HEIGHT, WIDTH]}),
        changed("annotations", segmentation=[[1, 2, 3, 4]]),
        changed("images", width=None, height=None, video_id=None, frame_id=None),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_spellings_read_as_the_clean_one(tmp_path, clean, content, encoding):
    (write_set(tmp_path) / "annotations.json").write_text(json.dumps(content), encoding)
    assert fingerprint(read(tmp_path)) == fingerprint(clean)


@pytest.mark.parametrize("name", ["images\\0.png", "C:\\Users\\me\\0.png", "../../upload/0.png"])
def test_an_image_is_found_by_a_name_from_another_computer(tmp_path, name):
    sighting = first_sighting(write_set(tmp_path, changed("images", file_name=name)))
    assert np.array_equal(sighting.picture.read(), picture(0)[..., ::-1])


@pytest.mark.parametrize(
    "values", [{"iscrowd": 1}, {"bbox": [10, 20, 0, 24]}, {"bbox": [500, 20, 30, 24]}]
)
def test_what_is_no_object_is_left_out(tmp_path, values):
    sighting = first_sighting(write_set(tmp_path, changed("annotations", **values)))
    assert sighting.picture.boxes.tolist() == CENTRED[1:]


def test_polygons_are_outlines(tmp_path):
    content = changed("annotations", segmentation=[[10, 20, 40, 20, 25, 44]])
    [outline] = first_sighting(write_set(tmp_path, content)).outline
    assert outline.tolist() == [[10, 20], [40, 20], [25, 44]]


@pytest.mark.parametrize("as_cvat", [False, True])
def test_a_videos_objects_are_tracks_in_order_of_time(tmp_path, as_cvat):
    content = document()
    for image, frame in zip(content["images"], (10, "9", 11), strict=True):
        image.update({"frame_id": frame} if as_cvat else {"frame_id": frame, "video_id": 0})
    for annotation in content["annotations"]:
        track = {"track_id": annotation["id"] % 2}
        annotation.update({"attributes": track} if as_cvat else track)
    [collection] = read(write_set(tmp_path, content))
    assert (len(collection.tracks), len(collection.origins)) == (2, 1)
    seen = [sighting.picture.read()[..., ::-1] for sighting in collection.tracks[1].sightings]
    assert np.array_equal(seen, [picture(1), picture(0), picture(2)])


@pytest.mark.parametrize(("kind", "dark", "bright"), [(np.uint8, 0, 255), (np.uint16, 7000, 7510)])
def test_grey_and_thermal_pictures_fill_eight_bits_of_rgb(tmp_path, kind, dark, bright):
    grey = np.full((HEIGHT, WIDTH), dark, kind)
    grey[20:44, 10:40] = bright
    cv2.imwrite(str(write_set(tmp_path) / "images/0.png"), grey)
    image = first_sighting(tmp_path).picture.read()
    assert (image.dtype, image[0, 0].tolist(), image[30, 20].tolist()) == ("u1", [0] * 3, [255] * 3)


def test_pictures_past_the_budget_are_decoded_again(tmp_path):
    [collection] = read(write_set(tmp_path), budget=1.5 * picture(0).nbytes)
    kept, other = (collection.tracks[index].sightings[0].picture for index in (0, 2))
    assert kept.read() is kept.read()
    assert other.read() is not other.read()
    assert np.array_equal(other.read(), picture(1)[..., ::-1])


def test_a_set_named_twice_is_read_once(tmp_path):
    assert len(read(write_set(tmp_path), tmp_path / "images/..")) == 1


def in_shares():
    content = document()
    for annotation in content["annotations"]:
        annotation["bbox"] = [0.1, 0.2, 0.3, 0.3]
    return content


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (changed("annotations", bbox=[1, 2, 3]), r"annotations\[0\]: bbox must be"),
        (changed("annotations", bbox=[1, 2, 3, "wide"]), "bbox has 'wide'"),
        (changed("annotations", bbox=[1, 2, 3, float("nan")]), "not a finite number"),
        (changed("annotations", image_id=9), "no image has the id 9"),
        (changed("annotations", segmentation=[[1, 2, 3, 4, 5, 6, 7]]), "pairs of finite"),
        (changed("images", id=1), r"images\[1\]: another image has the id 1"),
        (changed("images", file_name=None), "it has no file_name"),
        (changed("images", file_name="gone.png"), "the image gone.png is neither"),
        (changed("images", width=HEIGHT, height=WIDTH), "0.png is 128 x 96, not"),
        (in_shares(), "in pixels"),
    ],
)
def test_bad_labels_are_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(write_set(tmp_path, content))


@pytest.mark.parametrize(
    ("file", "given", "cause"),
    [
        ("set/images/1.png", "set", "annotations.json: 1.png: .* not a picture"),
        ("set/annotations.json", "set", "annotations.json: it is not valid JSON"),
        ("set.zip", "set.zip", "is not a zip, or is cut short"),
        ("set.zip", "other.zip", "other.zip does not exist"),
    ],
)
def test_a_file_that_is_cut_short_or_missing_is_named(tmp_path, file, given, cause):
    zipped(write_set(tmp_path / "set"))
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:100])
    with pytest.raises(InputError, match=cause):
        read(tmp_path / given)


def test_a_zip_without_annotations_is_refused(tmp_path):
    (write_set(tmp_path / "set") / "annotations.json").unlink()
    with pytest.raises(InputError, match="has no COCO annotations"):
        read(zipped(tmp_path / "set"))
