import os
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch import fx, nn
from torch.nn import functional

from aerial_tracker import InputError
from aerial_tracker.network.loading import SHIPPED_WEIGHTS, freeze, load_network, weights_of
from aerial_tracker.network.matcher import CROP_SIDE, KEY_LENGTH, PARTS
from aerial_tracker.network.passes import CropPass, Maps, OffsetPass, ViewPass
from aerial_tracker.network.quantising import calibration_crops, measure_ranges
from aerial_tracker.network.runtime import Compiled
from support.clips import scene_frame, true_box

WATCH_THE_IMPORT = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"], flush=True)
        os._exit(0)

sys.addaudithook(watch)
import aerial_tracker.network.runtime
"""


@pytest.fixture(scope="module")
def network():
    return freeze(load_network())


@pytest.fixture(scope="module")
def inputs():
    x, y = (max(round(at) - CROP_SIDE // 2, 0) for at in true_box(0).centre)
    crop = scene_frame(0).image[y : y + CROP_SIDE, x : x + CROP_SIDE, ::-1]
    views = torch.randn(1, 2 * PARTS, KEY_LENGTH, generator=torch.Generator().manual_seed(0))
    return torch.from_numpy(crop.copy())[None], functional.normalize(views, dim=2)


def test_the_float_graph_equals_torch(network, inputs):
    module = CropPass(network, CROP_SIDE)
    torch.testing.assert_close(
        Compiled(module, inputs)(*inputs), module(*inputs), atol=1e-3, rtol=1e-3
    )


def test_the_box_graph_equals_torch_on_boxes_that_it_was_not_traced_with(network, inputs):
    maps, module = Maps(*CropPass(network, CROP_SIDE)(*inputs)), OffsetPass(network.iou)
    gains = (torch.stack([level, level.flip(1)], 1) for level in network.iou.no_instance)
    fixed = maps.adapted_fine, maps.adapted_coarse, *gains
    compiled = Compiled(module, [*fixed, torch.ones(1, 2, 4)])
    boxes = torch.tensor([[[64.0, 60, 40, 25], [10, 120, 30, 70]]])
    torch.testing.assert_close(compiled(*fixed, boxes), module(*fixed, boxes), atol=1e-3, rtol=1e-3)


def test_the_view_graph_equals_torch_on_a_box_that_it_was_not_traced_with(network, inputs):
    keys, box = Maps(*CropPass(network, CROP_SIDE)(*inputs)).keys, torch.tensor([50.0, 70, 40, 25])
    compiled = Compiled(ViewPass(), [keys, torch.ones(4)])
    torch.testing.assert_close(compiled(keys, box), ViewPass()(keys, box), atol=1e-4, rtol=1e-3)


def test_the_eight_bit_graph_is_close(network, inputs):
    module = CropPass(network, CROP_SIDE)
    outputs = Compiled(module, inputs, module.coarse_layers())(*inputs)
    for coarse, exact in zip(outputs, module(*inputs), strict=True):
        assert (coarse - exact).norm() / exact.norm() < 0.2
    assert len(outputs[0].unique()) <= 256


def test_only_the_chosen_layers_are_held_and_a_relu_is_part_of_its_convolution():
    class Pair(nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.second = nn.Conv2d(1, 1, 1), nn.Conv2d(1, 1, 1)

        def forward(self, values):
            return self.second(self.first(values).relu())

    pair = Pair().requires_grad_(False)
    pair.first.weight.fill_(2)
    pair.first.bias.fill_(1)
    ranges = measure_ranges(fx.symbolic_trace(pair), [torch.tensor([[[[-3.0, 4]]]])], [pair.first])
    assert {node.name: span for node, span in ranges.items()} == {"values": (-3, 4), "relu": (0, 9)}


def test_calibration_is_the_same_every_time_and_draws_none_of_the_callers_numbers():
    before = torch.get_rng_state()
    assert torch.equal(calibration_crops(32), calibration_crops(32))
    assert torch.equal(torch.get_rng_state(), before)


def test_telemetry_is_off_before_the_library_loads():
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    said = subprocess.check_output([sys.executable, "-c", WATCH_THE_IMPORT], env=environment)
    assert said == b"1\n"


def test_weights_without_a_matcher_load_but_not_those_with_half_of_one(tmp_path):
    shipped = load_file(SHIPPED_WEIGHTS)
    bare = {name: tensor for name, tensor in shipped.items() if not name.startswith("matcher.")}
    save_file(bare, path := tmp_path / "weights.safetensors")
    network = load_network(path)
    assert not network.has_matcher
    assert torch.equal(network.iou.output.bias, shipped["iou.output.bias"].float())

    save_file(bare | {"matcher.output.bias": torch.zeros(6)}, path)
    with pytest.raises(InputError, match="another network"):
        load_network(path)


def test_written_weights_load_again(tmp_path):
    network = load_network()
    (path := tmp_path / "weights.safetensors").write_bytes(weights_of(network))
    again = load_network(path)
    assert again.has_matcher
    torch.testing.assert_close(again.state_dict(), network.state_dict(), atol=1e-3, rtol=1e-3)
