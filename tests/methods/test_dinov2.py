import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import Dinov2Config, Dinov2Model

from faunabench import Compute
from faunabench.methods.backbones.dinov2 import Dinov2
from faunabench.methods.backbones.interface import Backbone

needs_openvino = pytest.mark.skipif(not find_spec("openvino"), reason="x86 only")
RUNTIMES = ["torch", pytest.param("openvino", marks=needs_openvino)]
PICTURES = np.random.default_rng(0).integers(0, 256, (2, 56, 84, 3), np.uint8)


def library_features(model, layers):
    pixels = (PICTURES / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    with torch.inference_mode():
        outputs = model(torch.tensor(pixels).permute(0, 3, 1, 2).float(), output_hidden_states=True)
        taps = [model.layernorm(outputs.hidden_states[1:][layer]) for layer in layers]
    return torch.cat(taps, dim=-1)[:, 1:].unflatten(1, (4, 6))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    torch.manual_seed(0)
    config = Dinov2Config(
        hidden_size=128, num_hidden_layers=3, num_attention_heads=2, image_size=70
    )
    model = Dinov2Model(config).eval()
    for parameter in model.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    folder = tmp_path_factory.mktemp("tiny")
    model.save_pretrained(folder)
    return model, folder / "model.safetensors"


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("layers", [[-1], [1, 0]])
def test_features_equal_those_of_transformers(tiny, runtime, layers):
    features = Dinov2(tiny[1], Compute(runtime=runtime), layers).features(PICTURES)
    torch.testing.assert_close(features, library_features(tiny[0], layers), atol=1e-4, rtol=0)


def test_so_do_they_with_the_real_weights(dinov2_weights):
    config = Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    model = Dinov2Model.from_pretrained(None, config=config, state_dict=load_file(dinov2_weights))
    features = Dinov2(dinov2_weights, Compute(), [-1]).features(PICTURES)
    torch.testing.assert_close(features, library_features(model.eval(), [-1]), atol=2e-3, rtol=0)


def test_reduced_precision_in_torch_stays_close(tiny):
    features = Dinov2(tiny[1], Compute(precision="bf16"), [-1]).features(PICTURES)
    assert 0 < (features - library_features(tiny[0], [-1])).abs().mean() < 0.02


def test_cells_are_picked_in_any_order_and_can_be_left_out(tiny):
    backbone = Dinov2(tiny[1], Compute(), [-1])
    cells = np.stack([np.random.default_rng(seed).permutation(24) for seed in range(2)])
    picked = Backbone.sparse_features(backbone, PICTURES, cells)
    torch.testing.assert_close(backbone.sparse_features(PICTURES, cells), picked, atol=1e-4, rtol=0)
    mixed = backbone.sparse_features([PICTURES[0], PICTURES[1, :28]], cells[:, :5] % 12)
    assert mixed.shape == (2, 5, 128)


def test_partial_weights_are_refused(tiny, tmp_path):
    state = load_file(tiny[1])
    del state["encoder.layer.1.mlp.fc1.bias"]
    save_file(state, tmp_path / "partial.safetensors")
    with pytest.raises(RuntimeError, match="Missing key"):
        Dinov2(tmp_path / "partial.safetensors", Compute(), [-1])


@needs_openvino
def test_openvinos_telemetry_is_never_loaded(tiny):
    code = (
        "import sys; from faunabench import Compute;"
        "from faunabench.methods.backbones.dinov2 import Dinov2;"
        "Dinov2(sys.argv[1], Compute(runtime='openvino'), [0]);"
        "print(sys.modules['openvino.tools.ovc.telemetry_utils'].tm.__name__,"
        "any(name.startswith('openvino_telemetry.') for name in sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, tiny[1]], text=True)
    assert output.split() == ["openvino.tools.ovc.telemetry_stub", "False"]
