"""Tiny random models, saved under the published files' and tensors' names."""

import json
import socket
import string
from contextlib import contextmanager
from functools import cache
from unittest import mock

import torch
from safetensors.torch import save_file

from faunabench import Compute, Progress
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.methods import apply_settings
from faunabench.bench.tracking.preparation import prepare

WIDTHS = (32, 32, 64, 64)
SAVED_STEPS = [49, 45, 40, 35, 30, 25, 20, 15, 10, 5, 0]
DINOV3 = {
    "architecture": "vit_base_patch16_dinov3",
    "model_args": {"embed_dim": 64, "depth": 3, "num_heads": 2},
}
BIOCLIP = {
    "embed_dim": 16,
    "vision_cfg": {"image_size": 224, "layers": 5, "width": 64, "patch_size": 16},
    "text_cfg": {"context_length": 77, "vocab_size": 50, "width": 16, "heads": 2, "layers": 1},
}


def prepared(method, weights=None, compute=None, **settings):
    """`settings` are the backbone's, apart from `backbone` itself."""
    changes = {key if key == "backbone" else f"backbone.{key}": settings[key] for key in settings}
    changes |= {"weights": weights} if weights else {}
    (chosen,) = apply_settings([find_method(method)], changes)
    return prepare(chosen, compute or Compute(), Progress(), named=True, download=False)


def build(name, weights, compute=None, **settings):
    """The backbone of `match-NAME`. Loading it must not use the network."""
    method = prepared(f"match-{name}", weights, compute, **settings)
    with _offline():
        return method.blueprint.backbone.build(method.compute)


@contextmanager
def _offline():
    with (
        mock.patch.object(socket.socket, "connect", side_effect=OSError) as connect,
        mock.patch.object(socket, "getaddrinfo", side_effect=OSError) as look_up,
    ):
        yield
    assert not connect.called and not look_up.called


def tiny_weights(root, name):
    """A backbone's folder, written once in each process. Tests that change it must take a copy."""
    return _written(root / name.removesuffix("-one-step"))


@cache
def _written(folder):
    folder.mkdir()
    torch.manual_seed(0)
    writers = {
        "dinov3": _write_dinov3,
        "bioclip": _write_bioclip,
        "cleandift": write_cleandift,
        "hyperfeatures": _write_hyperfeatures,
    }
    writers[folder.name](folder)
    return folder


def _shaken(model):
    """Norms and layer scales start as constants, which would hide a mistake in using them."""
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data += 0.1 * torch.randn_like(parameter)
    return model


def _write_dinov3(folder):
    import timm

    model = timm.create_model(DINOV3["architecture"], **DINOV3["model_args"])
    timm.models.save_for_hf(
        _shaken(model), folder, model_args=DINOV3["model_args"], safe_serialization=True
    )


def _write_bioclip(folder):
    import open_clip

    tensors = _shaken(open_clip.CLIP(**BIOCLIP)).state_dict()
    torch.save(tensors, folder / "open_clip_pytorch_model.bin")
    colours = {"mean": open_clip.OPENAI_DATASET_MEAN, "std": open_clip.OPENAI_DATASET_STD}
    config = {"model_cfg": BIOCLIP, "preprocess_cfg": colours}
    (folder / "open_clip_config.json").write_text(json.dumps(config))


def write_cleandift(folder, widths=WIDTHS, text_width=32, heads=2):
    _write_stable_diffusion(folder, 2, widths, text_width, heads)
    unet = folder / "unet" / "diffusion_pytorch_model.safetensors"
    unet.rename(folder / "cleandift_sd21_unet.safetensors")


def _write_hyperfeatures(folder):
    _write_stable_diffusion(folder, 1, WIDTHS, 32, 2)
    write_aggregation(folder / "aggregation_network.pt", 50, SAVED_STEPS)
    write_aggregation(folder / "aggregation_network_one-step.pt", 1, [0])


def write_aggregation(path, steps, saved, widths=WIDTHS, channels=128, **changes):
    tensors, narrow = {"mixing_weights": torch.randn(12 * len(saved))}, channels // 4
    for layer in range(12):
        width = widths[::-1][layer // 3]
        shapes = {
            "shortcut": (channels, width, 1, 1),
            "conv1": (narrow, width, 1, 1),
            "conv2": (narrow, narrow, 3, 3),
            "conv3": (channels, narrow, 1, 1),
        }
        for name, shape in shapes.items():
            prefix = f"bottleneck_layers.{layer}.0.{name}"
            tensors[f"{prefix}.weight"] = 0.1 * torch.randn(shape)
            tensors[f"{prefix}.norm.weight"] = 1 + 0.1 * torch.randn(shape[0])
            tensors[f"{prefix}.norm.bias"] = 0.1 * torch.randn(shape[0])
    config = {
        "model_id": "runwayml/stable-diffusion-v1-5",
        "num_timesteps": steps,
        "save_timestep": saved,
        "projection_dim": channels,
        "diffusion_mode": "inversion",
        "output_resolution": 64,
        "prompt": "",
    }
    torch.save({"step": 5000, "config": config | changes, "aggregation_network": tensors}, path)


def _write_stable_diffusion(folder, version, widths, text_width, heads):
    from diffusers import AutoencoderKL, UNet2DConditionModel

    unet = UNet2DConditionModel(
        block_out_channels=widths,
        cross_attention_dim=text_width,
        attention_head_dim=heads,
        use_linear_projection=version == 2,
    )
    _shaken(unet).save_pretrained(folder / "unet")
    vae = AutoencoderKL(
        down_block_types=["DownEncoderBlock2D"] * 4,
        up_block_types=["UpDecoderBlock2D"] * 4,
        block_out_channels=[8] * 4,
        norm_num_groups=4,
    )
    vae.save_config(folder / "vae")
    tensors = _shaken(vae).state_dict()
    # Latents that are as large as real ones, so that the picture outweighs the biases.
    tensors["quant_conv.weight"] *= 20
    old_names = {"to_q": "query", "to_k": "key", "to_v": "value", "to_out.0": "proj_attn"}
    for new, old in old_names.items():
        tensors = {name.replace(new, old): tensor for name, tensor in tensors.items()}
    save_file(tensors, folder / "vae" / "diffusion_pytorch_model.safetensors", {"format": "pt"})
    _write_text_encoder(folder, version, text_width)


def _write_text_encoder(folder, version, width):
    from transformers import CLIPTextConfig, CLIPTextModel

    start, end = "<|startoftext|>", "<|endoftext|>"
    letters = "!" + string.ascii_lowercase
    words = [*letters, *(f"{letter}</w>" for letter in letters), "do", start, end]
    special = {"bos_token": start, "eos_token": end, "unk_token": end, "pad_token": end}
    texts = {
        "vocab.json": json.dumps({word: number for number, word in enumerate(words)}),
        "merges.txt": "#version: 0.2\nd o\n",
        "tokenizer_config.json": json.dumps(
            {"tokenizer_class": "CLIPTokenizer", "model_max_length": 77, **special}
        ),
        # Version 2 overrides its padding here.
        "special_tokens_map.json": json.dumps(special | {"pad_token": [end, "!"][version - 1]}),
    }
    (folder / "tokenizer").mkdir()
    for name, text in texts.items():
        (folder / "tokenizer" / name).write_text(text)
    config = CLIPTextConfig(
        vocab_size=len(words),
        hidden_size=width,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        bos_token_id=0,
        eos_token_id=2,
    )
    config.save_pretrained(folder / "text_encoder")
    tensors = _shaken(CLIPTextModel(config)).state_dict()
    tensors["embeddings.position_ids"] = torch.arange(77)[None]
    tensors = {f"text_model.{name.removeprefix('text_model.')}": tensors[name] for name in tensors}
    save_file(tensors, folder / "text_encoder" / "model.safetensors", {"format": "pt"})
