import logging
import shutil
from pathlib import Path

import cv2
import pytest
import torch

from aerial_tracker import InputError
from aerial_tracker.network.loading import load_network
from aerial_tracker.settings.training import TrainingResources, TrainingSettings
from aerial_tracker.training import rounds, run
from aerial_tracker.training.outputs import Output
from support.benchmarking import write_sequence
from support.training_data import ignore_progress, picture


@pytest.fixture(autouse=True, scope="module")
def short_rounds():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rounds, "NEW_BATCHES", 1)
        patch.setattr(run, "VALIDATION_BATCHES", 1)
        yield


def train(data, output, start=None, progress=ignore_progress, device="cpu", **values):
    settings = TrainingSettings(**{"steps": 5, "scenes": 2, "repeats": 2} | values)
    resources = TrainingResources(device=device)
    return run.Training([data], output, start, settings, resources, progress).run()


def stop_at_step_three(stage, done, total):
    if (stage, done) == ("training", 3):
        raise KeyboardInterrupt


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def finished(stills, tmp_path_factory):
    return train(stills, tmp_path_factory.mktemp("run")).parent


def test_a_resumed_run_gives_the_weights_of_an_unbroken_one(stills, finished, tmp_path):
    whole = finished / "weights.safetensors"
    with pytest.raises(KeyboardInterrupt):
        train(stills, tmp_path / "broken", progress=stop_at_step_three)
    assert (tmp_path / "broken" / whole.name).read_bytes() != whole.read_bytes()
    moved = shutil.copytree(stills, tmp_path / "moved")
    assert train(moved, tmp_path / "broken").read_bytes() == whole.read_bytes()
    assert "2 of 5 steps are done already" in (tmp_path / "broken/training.log").read_text()


def test_the_log_has_verdicts_before_and_after(finished):
    assert set(contents(finished)) == {"weights.safetensors", "checkpoint.pt", "training.log"}
    log = (finished / "training.log").read_text()
    assert "step 0; held apart: loss" in log
    assert "step 5; training loss" in log
    assert load_network(finished / "weights.safetensors").has_matcher


def test_a_finished_run_writes_its_weights_again(stills, finished, tmp_path):
    weights = shutil.copytree(finished, tmp_path / "copy") / "weights.safetensors"
    weights.unlink()
    assert train(stills, weights.parent).read_bytes() == (finished / weights.name).read_bytes()


def test_other_settings_weights_or_data_are_refused(stills, finished, tmp_path):
    before = contents(finished)
    with pytest.raises(InputError, match="has steps 5, not 6"):
        train(stills, finished, steps=6)
    with pytest.raises(InputError, match="other first weights"):
        train(stills, finished, finished / "weights.safetensors")
    other = shutil.copytree(stills, tmp_path / "other")
    cv2.imwrite(str(other / "images/3.png"), picture(99))
    with pytest.raises(InputError, match="other data"):
        train(other, finished)
    assert contents(finished) == before


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("weights.safetensors", lambda path: path.write_text("mine"), "no run to resume"),
        ("training.log", lambda path: path.write_text("mine"), "has its own training.log"),
        ("checkpoint.pt", lambda path: path.write_text("mine"), "is damaged"),
        ("checkpoint.pt", lambda path: torch.save({"epoch": 1}, path), "not a checkpoint of this"),
        ("checkpoint.pt", lambda path: torch.save({"format": Path()}, path), "not a checkpoint"),
        ("checkpoint.pt", lambda path: torch.save({"format": 99}, path), "has format 99"),
    ],
)
def test_other_files_are_left_alone(stills, tmp_path, name, write, cause):
    write(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=cause):
        train(stills, tmp_path)
    assert contents(tmp_path) == before


def test_two_runs_cannot_share_a_folder(stills, tmp_path):
    held = Output(tmp_path).claimed(logging.getLogger(__name__))
    with held, pytest.raises(InputError, match="another run is using"):
        train(stills, tmp_path)


def test_two_sequences_train_without_validation(tmp_path, caplog):
    for name in ("first", "second"):
        write_sequence(tmp_path / "flights" / name)
    assert train(tmp_path / "flights", tmp_path / "run", steps=1).exists()
    assert "there is no validation" in caplog.text


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
@pytest.mark.parametrize("parts", ["matcher", "all"])
def test_it_trains_and_resumes_on_a_gpu(stills, tmp_path, parts):
    with pytest.raises(KeyboardInterrupt):
        train(stills, tmp_path, progress=stop_at_step_three, device="cuda", parts=parts)
    trained = load_network(train(stills, tmp_path, device="cuda", parts=parts))
    assert not torch.equal(trained.matcher.output.weight, load_network().matcher.output.weight)
