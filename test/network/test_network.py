from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from aerial_tracker import InputError
from aerial_tracker.network.iou_net import apply_offsets, predicted_iou
from aerial_tracker.network.loading import SHIPPED_WEIGHTS, freeze, load_network

CHECK = Path(__file__).parents[3] / "shared" / "model" / "check.safetensors"


def outputs_of(network, reference, box, search, proposals):
    with torch.no_grad():
        modulation = network.attention(network.trunk(reference[None]), box[None])
        adapted = network.iou.adapt(network.trunk(search[None]))
        return {
            "modulation_fine": modulation.fine[0],
            "modulation_coarse": modulation.coarse[0],
            "output": network.iou(adapted, modulation, proposals[None])[0],
            "output_no_instance": network.iou(adapted, network.iou.no_instance, proposals[None])[0],
        }


@pytest.mark.skipif(
    not CHECK.exists(), reason="the reference outputs are not beside the repository"
)
def test_the_reference_weights_give_the_reference_outputs():
    check = load_file(CHECK)
    inputs = [check[name] for name in ("reference_rgb", "reference_box", "search_rgb", "proposals")]
    network = freeze(load_network(CHECK.with_name("warm-start.safetensors")))
    for name, values in outputs_of(network, *inputs).items():
        torch.testing.assert_close(values, check[name], atol=1e-3, rtol=0)


def test_freezing_changes_no_output():
    crop = torch.randint(256, (192, 192, 3), generator=torch.Generator().manual_seed(0))
    boxes = torch.tensor([[96.0, 96, 60, 40], [70, 110, 30, 80]])
    inputs = crop, boxes[0], crop.flip(0), boxes
    plain, frozen = outputs_of(load_network(), *inputs), outputs_of(freeze(load_network()), *inputs)
    torch.testing.assert_close(frozen, plain, atol=1e-4, rtol=0)


def test_outputs_mean_an_overlap_and_a_move():
    outputs = torch.tensor([[0.5, 1, -1, 0, 1], [3, 0, 0, 0, 0]])
    assert predicted_iou(outputs).tolist() == [0.75, 1]
    moved = apply_offsets(torch.tensor([[100.0, 100, 50, 20]]), outputs[:1])
    assert moved[0].tolist() == pytest.approx([110, 96, 50, 26.997], abs=1e-3)


def test_loading_leaves_the_callers_random_numbers_alone():
    before = torch.get_rng_state()
    load_network()
    assert torch.equal(torch.get_rng_state(), before)


def with_nan(path):
    weights = load_file(SHIPPED_WEIGHTS)
    save_file(weights | {"iou.output.bias": torch.full((5,), torch.nan)}, path)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: None, "cannot read the weights"),
        (lambda path: path.write_bytes(SHIPPED_WEIGHTS.read_bytes()[:99_999]), "cannot read"),
        (lambda path: save_file({"other": torch.ones(1)}, path), "another network"),
        (with_nan, "not finite"),
    ],
)
def test_damaged_weights_are_named(tmp_path, damage, cause):
    damage(path := tmp_path / "weights.safetensors")
    with pytest.raises(InputError, match=cause):
        load_network(path)
