from pathlib import Path

import numpy as np
import pytest
import torch

from faunabench import InputError
from faunabench.bench.runtime.checkpoints import load_strictly, read_tensors
from faunabench.bench.runtime.weights import plain_copy

TENSORS = {"weight": torch.full((1, 2), 3.0), "bias": torch.ones(1)}


@pytest.mark.parametrize("zipped", [True, False])
def test_tensors_are_read_past_a_trainers_metadata(tmp_path, own_cache, zipped):
    content = {"state_dict": TENSORS, "meta": {"sigmas": np.ones(3), "best": np.float64(1)}}
    torch.save(content, tmp_path / "w.pth", _use_new_zipfile_serialization=zipped)
    for path in (tmp_path / "w.pth", plain_copy(tmp_path / "w.pth")):
        model = torch.nn.Linear(2, 1)
        load_strictly(model, path)
        assert model(torch.ones(2)).item() == 7


@pytest.mark.parametrize(
    ("tensors", "message"),
    [
        ({"weight": TENSORS["weight"]}, "1 missing, such as bias"),
        (TENSORS | {"extra": torch.ones(1)}, "1 surplus, such as extra"),
        (TENSORS | {"bias": torch.ones(5)}, "size mismatch for bias"),
        ([1, 2], "does not hold a model's tensors"),
    ],
)
def test_other_weights_are_refused(tmp_path, tensors, message):
    torch.save(tensors, tmp_path / "w.pth")
    with pytest.raises(InputError, match=message):
        load_strictly(torch.nn.Linear(2, 1), tmp_path / "w.pth")


def test_nothing_in_a_checkpoint_is_run(tmp_path):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"model": TENSORS, "meta": Toucher()}, tmp_path / "w.pth")
    (tmp_path / "page.pth").write_text("<html>Not found</html>")
    for name in ("w.pth", "page.pth"):
        with pytest.raises(InputError, match="damaged, or holds more than tensors"):
            read_tensors(tmp_path / name)
    assert not (tmp_path / "ran").exists()
