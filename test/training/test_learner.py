import pytest
import torch

from aerial_tracker import DeviceError, InputError
from aerial_tracker.network.loading import load_network
from aerial_tracker.network.matcher import Matcher
from aerial_tracker.settings.training import TrainingSettings
from aerial_tracker.training.batches import Batches
from aerial_tracker.training.learner import Learner, choose_device
from aerial_tracker.training.losses import Batch, iou_net_loss, matcher_loss, overlap
from aerial_tracker.training.optimiser import rate_share
from support.training_data import read

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def batches(stills):
    return Batches(read(stills), TrainingSettings(scenes=2))


def test_the_loss_falls_on_scenes_that_were_not_learned_from(batches):
    torch.manual_seed(0)
    network = load_network()
    network.matcher = Matcher()
    learner = Learner(network, TrainingSettings(steps=48, rate=3e-3), CPU)
    unseen = [learner.prepare(batches[number]) for number in (100, 101)]
    before = learner.judge(unseen)
    for number in range(48):
        learner.learn(learner.prepare(batches[number]))
    after = learner.judge(unseen)
    assert after["loss"] < 0.9 * before["loss"]
    assert after["box_iou"] > before["box_iou"]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ("matcher", "matcher"),
        ("heads", "matcher attention iou"),
        ("most", "matcher attention iou layer3 layer2"),
        ("all", "matcher attention iou layer3 layer2 layer1 conv1"),
    ],
)
def test_only_the_chosen_parts_learn(batches, parts, expected):
    before = load_network().state_dict()
    learner = Learner(load_network(), TrainingSettings(parts=parts, steps=1), CPU)
    learner.learn(learner.prepare(batches[0]))
    after = learner.network.state_dict()
    moved = {name for name in after if not torch.equal(after[name], before[name])}
    assert {name.removeprefix("trunk.").partition(".")[0] for name in moved} == {*expected.split()}
    outside = {name for name in moved if not name.startswith("matcher.")}
    assert not any("running" in name or ".bn" in name for name in outside)


@pytest.mark.parametrize("loss_of", [matcher_loss, iou_net_loss])
def test_bfloat16_leaves_boxes_in_float32(batches, loss_of):
    network, (pixels, *truth) = load_network(), batches[0]
    losses = []
    with torch.no_grad():
        batch = Batch(network.trunk(pixels[:4]), *(each[:4] for each in truth))
        for halved in (False, True):
            torch.manual_seed(0)
            with torch.autocast("cpu", torch.bfloat16, enabled=halved):
                loss, measures = loss_of(network, batch)
            losses.append(loss.item())
    assert {each.dtype for each in (loss, *measures.values())} <= {torch.float32, torch.bool}
    assert losses[1] == pytest.approx(losses[0], rel=0.05)


def test_a_loss_that_is_not_finite_stops_the_run(batches):
    learner = Learner(load_network(), TrainingSettings(parts="all"), CPU)
    learner.network.matcher.output.bias.data.fill_(1e4)
    with pytest.raises(InputError, match="try a lower rate"):
        learner.learn(learner.prepare(batches[0]))


def test_cuda_is_refused_where_there_is_none(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto") == CPU
    with pytest.raises(DeviceError, match="finds no CUDA device"):
        choose_device("cuda")


def test_the_rate_rises_holds_and_falls():
    shares = [rate_share(step, 1000) for step in (0, 9, 150, 575, 999)]
    assert shares == pytest.approx([0.1, 1, 1, 0.5, 1 / 850])


def test_overlap_is_intersection_over_union():
    boxes = torch.tensor([[10.0, 10, 4, 4], [12, 10, 4, 4], [10, 10, 2, 2], [20, 10, 4, 4]])
    assert overlap(boxes, boxes[0]).tolist() == pytest.approx([1, 1 / 3, 1 / 4, 0])
