import pytest
import torch

from support.training_data import document, write_set


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("stills"), document(8))
