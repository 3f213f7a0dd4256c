"""Both diffusion backbones against their authors' code, with the same random weights.

That code is run on the CPU at fp32, and takes the autoencoder's mean instead of a sample.
"""

import importlib
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch.nn import functional

from support.backbones import SAVED_STEPS, build, write_aggregation, write_cleandift
from support.media import sliding_texture
from support.peers import Peer, located

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("own_cache")]

PICTURES = np.stack(sliding_texture(1, (224, 224)))
PIXELS = torch.tensor(PICTURES).permute(0, 3, 1, 2) / 127.5 - 1
# Upstream imports these for training, plotting, configuration and annotations.
UNUSED = (
    *("fvcore", "fvcore.nn", "fvcore.nn.weight_init", "jaxtyping", "omegaconf"),
    "archs.correspondence_utils",
)


@pytest.fixture
def upstream(monkeypatch):
    def load(variable, module):
        monkeypatch.syspath_prepend(located(Peer("", variable))["source"])
        from diffusers.models.autoencoders.vae import DiagonalGaussianDistribution

        monkeypatch.setattr(DiagonalGaussianDistribution, "sample", lambda self, **_: self.mean)
        for name in UNUSED:
            monkeypatch.setitem(sys.modules, name, mock.MagicMock())
        return importlib.import_module(module)

    return load


def pipeline(folder, unet):
    """Loaded by the libraries' own means."""
    from diffusers import AutoencoderKL, DDIMScheduler, StableDiffusionPipeline
    from transformers import CLIPTextModel, CLIPTokenizer

    return StableDiffusionPipeline(
        AutoencoderKL.from_pretrained(folder / "vae"),
        CLIPTextModel.from_pretrained(folder / "text_encoder"),
        CLIPTokenizer.from_pretrained(folder / "tokenizer"),
        unet,
        DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )


def compare(name, backbone, theirs):
    """Prints the disagreement, which `-s` shows."""
    expected = theirs.permute(0, 2, 3, 1)
    dog, cat = (backbone.uncached.for_species([each]).features(PICTURES) for each in ("dog", "cat"))
    error, captions = ((each - expected).abs().max() / expected.std() for each in (dog, cat))
    print(f"\n{name}: differs by {error:.1e} deviations; with another caption, by {captions:.1e}")
    assert error < 1e-3
    assert captions > 100 * error, "a mistake in the caption would go unseen"


@pytest.mark.parametrize(
    ("steps", "saved", "flip"), [(50, SAVED_STEPS, False), (1, [0], False), (3, [2, 0], True)]
)
def test_hyperfeatures_agree_with_upstream(upstream, weights_of, tmp_path, steps, saved, flip):
    extraction = upstream("HYPERFEATURES", "extract_hyperfeatures")
    from diffusers import StableDiffusionPipeline, UNet2DConditionModel

    folder = weights_of("hyperfeatures")
    checkpoint = folder / f"{tmp_path.name}.pt"
    write_aggregation(checkpoint, steps, saved, flip_timesteps=flip, prompt="dog")
    theirs = pipeline(folder, UNet2DConditionModel.from_pretrained(folder / "unet"))
    with (
        mock.patch.object(extraction, "OmegaConf") as settings,
        mock.patch.object(StableDiffusionPipeline, "from_pretrained", return_value=theirs),
        torch.no_grad(),
    ):
        settings.to_container.return_value = {"weights_path": checkpoint}
        _, extractor, aggregator = extraction.load_models("", "cpu")
        expected = aggregator(extractor.forward(PIXELS)[0].view(1, -1, 64, 64))
    compare(f"{steps} steps", build("hyperfeatures-species", checkpoint, steps=steps), expected)


def test_cleandift_agrees_with_upstream(upstream, tmp_path):
    """Upstream's U-Net comes only at full size, so this needs 10 GB of memory."""
    extraction = upstream("CLEANDIFT", "src.sd_feature_extraction")
    torch.manual_seed(0)
    write_cleandift(tmp_path, (320, 640, 1280, 1280), 1024, [5, 10, 20, 20])
    with torch.device("meta"):
        unet = extraction.SD21UNetFeatureExtractor()
    unet.load_state_dict(load_file(tmp_path / "cleandift_sd21_unet.safetensors"), assign=True)
    encode_prompt = pipeline(tmp_path, None).encode_prompt
    # Its constructor needs a GPU, and builds what only training uses.
    aligner = extraction.StableFeatureAligner.__new__(extraction.StableFeatureAligner)
    vars(aligner).update(
        unet_feature_extractor_cleandift=unet,
        pipe=SimpleNamespace(
            encode_prompt=lambda device, **rest: encode_prompt(device="cpu", **rest)
        ),
        timestep=torch.tensor(261.0),
        use_text_condition=True,
    )
    with mock.patch.object(torch.nn.Module, "compile"):
        vars(aligner)["ae"] = importlib.import_module("src.ae").AutoencoderKL(repo=tmp_path)
    pixels = functional.interpolate(PIXELS, 256, mode="bilinear")
    expected = aligner.get_features(pixels, ["dog"], t=None, feat_key="us6")
    compare("cleandift", build("cleandift-species", tmp_path, size=256), expected)
