import cv2
import numpy as np
import pytest
import torch

from aerial_tracker import InputError
from aerial_tracker.settings.training import TrainingSettings
from aerial_tracker.training import camera, props, scenes
from aerial_tracker.training.batches import Batches
from aerial_tracker.training.canvas import Canvas
from aerial_tracker.training.collection import Collection, Origin, Picture, Sighting, Track
from aerial_tracker.training.layers import Layer, Pose
from aerial_tracker.training.scenes import SHOTS, draw_scene
from aerial_tracker.training.split import split
from support.training_data import document, read, write_set, zipped

RED, BLUE = (255, 0, 0), (0, 0, 255)


def ellipse(colour=(255, 255, 255)):
    image = cv2.ellipse(
        np.zeros((200, 240, 3), np.uint8), (130, 90), (30, 18), 0, 0, 360, colour, -1
    )
    return Sighting(Picture(lambda: image, np.array([[130.5, 90.5, 61, 37]])), 0)


def collection(name, count, colour=RED):
    sighting = ellipse(colour)
    tracks = [Track("car", Origin(name, str(index)), [sighting]) for index in range(count)]
    return Collection(name, tracks)


def origins(collections):
    return {origin for each in collections for origin in each.origins}


@pytest.mark.parametrize(
    ("size", "pose", "error"),
    [
        (36, Pose(0, 0, 0, False), 1),
        (16, Pose(0, 0, 0, True), 1),
        (60, Pose(0, 0.4, 0, True), 1),
        (36, Pose(np.pi / 2, 0, 0, False), 1),
        # A box is that of a shape between an ellipse and a rectangle, so it has some slack.
        (36, Pose(0.3, -0.2, 0, True), 3),
        (36, Pose(0, 0, 0.11, False), 3),
    ],
)
def test_a_box_and_a_mask_follow_the_pixels(size, pose, error):
    sighting = ellipse()
    layer = Layer(sighting, np.array([55.0, 70]), size, pose, np.random.default_rng(0))
    white = layer.pixels()[..., 0] > 127
    x, y, w, h = cv2.boundingRect(white.astype(np.uint8))
    [box] = layer.boxes(sighting.picture.boxes)
    assert box == pytest.approx([x + w / 2, y + h / 2, w, h], abs=error)
    assert layer.mask[white].mean() > 0.85


def test_an_outline_makes_the_box_of_a_turned_object_exact():
    corners = np.array([[100, 40], [110, 40], [160, 140], [150, 140]])
    image = cv2.fillPoly(np.zeros((200, 240, 3), np.uint8), [corners], (255, 255, 255))
    picture = Picture(lambda: image, np.array([[130.5, 90.5, 61, 101]]))
    sighting, pose = Sighting(picture, 0, [corners + 0.5]), Pose(0.5, 0, 0, False)
    layer = Layer(sighting, np.array([64.0, 64]), sighting.size, pose, np.random.default_rng(0))
    x, y, w, h = cv2.boundingRect(layer.pixels()[..., 0] // 128)
    assert layer.own_box(sighting.box) == pytest.approx([x + w / 2, y + h / 2, w, h], abs=3)
    assert layer.boxes(picture.boxes)[0, 2] > 2 * w


@pytest.mark.parametrize(
    ("covered", "in_front", "expected"),
    [
        (np.s_[:, 64:], True, [48.75, 64, 30.5, 37]),
        (np.s_[:56], True, [64, 69.25, 61, 26.5]),
        (np.s_[:, 60:66], True, [64, 64, 61, 37]),
        (np.s_[:], True, [64, 64, 61, 37]),
        (np.s_[:, 64:], False, [64, 64, 61, 37]),
    ],
    ids=["one side", "the top", "the middle", "all", "behind it"],
)
def test_the_box_of_what_shows_loses_only_hidden_ends(covered, in_front, expected):
    sighting, rng = ellipse(), np.random.default_rng(0)
    layer = Layer(sighting, np.array([64.0, 64]), sighting.size, Pose(0, 0, 0, False), rng)
    canvas, mask = Canvas(layer, sighting.picture.boxes), np.zeros((128, 128), np.float32)
    mask[covered] = 1
    canvas.cover(np.zeros_like(canvas.pixels), mask)
    row = 0 if in_front else canvas.paste(layer, sighting.box)
    assert canvas.shown(row, canvas.boxes[row], layer.mask) == pytest.approx(expected, abs=1)


def test_a_lone_video_borrows_strangers_and_its_truth_tells_them_apart(monkeypatch):
    monkeypatch.setattr(camera, "GREY_SHARE", 0)
    for name in "TWINNED_SHARE", "OBSTRUCTED_SHARE":
        monkeypatch.setattr(scenes, name, 0)
    # The two have one name, as exports of one video each do.
    mine, _ = split([collection("mine", 1, RED), collection("other", 1, BLUE)], 0.04).training
    looks, visible = [], []
    for seed in range(40):
        scene = draw_scene([mine], np.random.default_rng(seed))
        x, y = scene.boxes[:, 0, :2].astype(int).T
        red, _, blue = scene.pixels[np.arange(SHOTS), y, x].astype(int).T
        looks += list(red - blue > 20)
        visible += list(scene.visible[:, 0])
    looks, visible = np.array(looks), np.array(visible)
    assert looks[visible > 0.9].all()
    assert (visible < 0.02).sum() > 5
    assert not looks[visible < 0.02].any()


def test_the_split_is_disjoint_and_more_data_moves_nothing():
    training, validation = map(origins, split([collection("a", 500)], 0.2))
    assert (len(training | validation), training & validation) == (500, set())
    assert 70 < len(validation) < 130
    assert validation < origins(split([collection("a", 900)], 0.2).validation)


@pytest.mark.parametrize(
    ("count", "share", "held"), [(2, 0.04, 0), (2, 0.9, 0), (3, 0.001, 1), (5, 0.9, 3)]
)
def test_a_few_videos_leave_two_to_train_on(count, share, held):
    training, validation = split([collection("a", count)], share)
    assert (len(origins(training)), len(origins(validation))) == (count - held, held)
    for part in (*training, *validation):
        assert draw_scene([part], np.random.default_rng(0)).pixels.shape == (4, 128, 128, 3)
        assert not (part.extras and part.extras.origins & origins(validation))


def test_one_video_alone_is_refused():
    with pytest.raises(InputError, match="one still or video"):
        split([collection("a", 1)], 0.04)


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_workers_draw_the_same_batches_from_a_zip(tmp_path):
    collections = read(zipped(write_set(tmp_path / "set", document(4))), budget=0)
    batches = Batches(collections, TrainingSettings(scenes=2), workers=2)
    before = torch.get_rng_state()
    for numbers in ([3, 0, 5], [], [7, 3]):
        torch.testing.assert_close(list(batches.drawn(numbers)), [batches[n] for n in numbers])
    assert torch.equal(torch.get_rng_state(), before)
    assert not torch.equal(batches[0][0], batches[1][0])


def test_a_dye_takes_on_the_main_colour_of_the_object_alone():
    sighting = ellipse(RED)
    cv2.circle(sighting.picture.read(), (150, 90), 5, BLUE, -1)
    pose = Pose(0, 0, 0, False, dye=(-200, 150, 0))
    layer = Layer(sighting, np.array([64.0, 64]), sighting.size, pose, np.random.default_rng(0))
    body, spot, ground = layer.pixels()[[64, 64, 10], [60, 84, 10]]
    assert body == pytest.approx([55, 150, 0], abs=3)
    assert spot == pytest.approx(BLUE, abs=3)
    assert not ground.any()


@pytest.mark.parametrize(("shape", "least", "most"), [("wall", -1e-6, 0.3), ("pole", 0.6, 0.97)])
def test_an_obstacle_hides_the_share_of_the_target_that_it_covers(shape, least, most):
    sighting, rng, centre = ellipse(), np.random.default_rng(0), np.array([45.0, 80])
    layer = Layer(sighting, centre, 40, Pose(0, 0, 0, False), rng)
    canvas = Canvas(layer, sighting.picture.boxes)
    canvas.cover(np.zeros_like(canvas.pixels), props.placed(getattr(props, shape)(rng), centre))
    assert least <= canvas.visible[0] <= most
    assert canvas.pixels[80, 45].max() < 100


def test_a_shadow_starts_at_the_foot_and_falls_away_from_the_sun():
    upright = np.zeros((128, 128), np.float32)
    upright[20:60, 62:66] = 1
    shadow = props.shadow(upright, np.array([64.0, 60]), np.array([1.0, 0.5]))
    assert cv2.boundingRect((shadow > 0.5).astype(np.uint8)) == pytest.approx(
        (62, 60, 44, 20), abs=3
    )
