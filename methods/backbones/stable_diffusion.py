"""Stable Diffusion's parts through diffusers, and what the backbones on them have in common."""

import copy
import re
from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from diffusers import AutoencoderKL, UNet2DConditionModel
from torch.nn import functional
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

from faunabench.bench.core import InputError
from faunabench.bench.runtime.checkpoints import load_strictly, read_tensors
from faunabench.methods.backbones.configuration import read_configuration
from faunabench.methods.backbones.interface import Backbone, Recipe

_SPECIES = "{species}"
_VAE_WEIGHTS = "vae/diffusion_pytorch_model.safetensors"
_TEXT_WEIGHTS = "text_encoder/model.safetensors"
_COARSEST_CELL = 64  # pixels, at the bottom of the U-Net
_GPU_BATCH = 4
# The published autoencoders' attention has the names of an early diffusers.
_ATTENTION_NAMES = {"query": "to_q", "key": "to_k", "value": "to_v", "proj_attn": "to_out.0"}


class DiffusionBackbone(Backbone):
    """Reads features from a U-Net that is shown a picture's latent and a caption.

    Args:
        base: A folder in the layout of Stable Diffusion on the hub.
        unet: The U-Net's checkpoint.
        recipe: The subclass's own files and settings.
        size: A square picture is resized to this side; any other to about the same area.
        caption: `{species}` in it stands for the animals' species. Without any it is all left out.
    """

    stride = 16

    def __init__(self, base: Path, unet: Path, recipe: Recipe, size: int, caption: str) -> None:
        if not 0 < size <= 2048 or size % _COARSEST_CELL:
            raise ValueError(f"size must be a multiple of {_COARSEST_CELL}, up to 2048")
        self.device = torch.device(recipe.compute.device)
        self._type = recipe.compute.dtype
        self._size, self._template = size, caption
        self.caption = _fill(caption, ())
        self._unet = self._frozen(_load_unet(base, unet))
        self._vae = self._frozen(_load_vae(base))
        self._embedding = lru_cache(maxsize=64)(_TextEncoder(base))
        parts = [base / part / "config.json" for part in ("unet", "vae", "text_encoder")]
        parts += [unet, base / _VAE_WEIGHTS, base / _TEXT_WEIGHTS]
        parts += sorted(filter(Path.is_file, (base / "tokenizer").glob("[!.]*")))
        settings = recipe.settings | {"size": size}
        self.recipe = Recipe([*recipe.files, *parts], settings, recipe.compute)

    def for_species(self, species: Sequence[str]) -> Backbone:
        view = copy.copy(self)
        view.caption = _fill(self._template, species)
        return view

    def features(self, pictures: np.ndarray | torch.Tensor) -> torch.Tensor:
        text = self._embedding(self.caption).to(self.device, self._type)
        batch = _GPU_BATCH if self.device.type == "cuda" else 1
        maps = [
            self._read(self._latents(part), text.expand(len(part), -1, -1))
            for part in torch.as_tensor(pictures, device=self.device).split(batch)
        ]
        grids = torch.cat(maps).permute(0, 2, 3, 1).float().contiguous()
        if not grids.isfinite().all():
            raise FloatingPointError("the features overflowed; try --precision fp32")
        return grids

    @abstractmethod
    def _read(self, latents: torch.Tensor, text: torch.Tensor) -> torch.Tensor:
        """From (B, 4, h, w) float32 and (B, tokens, width) to (B, channels, rows, columns)."""

    def _predict_noise(self, latents: torch.Tensor, time: float, text: torch.Tensor) -> Any:
        times = torch.full((len(latents),), float(time), device=self.device)
        return self._unet(latents.to(self._type), times, text).sample.float()

    def _latents(self, pictures: torch.Tensor) -> torch.Tensor:
        sides = np.array(pictures.shape[1:3])
        cells = (sides * self._size / np.sqrt(sides.prod()) / _COARSEST_CELL).round().clip(1)
        shape = [int(count) * _COARSEST_CELL for count in cells]
        pixels = pictures.permute(0, 3, 1, 2).float() / 127.5 - 1
        shrinks = bool((sides > shape).any())
        pixels = functional.interpolate(pixels, shape, mode="bilinear", antialias=shrinks)
        # The mean, where upstream draws a sample: the same picture must give the same features.
        mean = self._vae.encode(pixels.to(self._type)).latent_dist.mean
        return mean.float() * self._vae.config.scaling_factor

    def _frozen(self, model: torch.nn.Module) -> Any:
        # Diffusers' own `to` logs a warning at every change of type.
        return torch.nn.Module.to(model.eval().requires_grad_(False), self.device, self._type)


class _TextEncoder:
    """Stays on the CPU at fp32, since it runs once for each caption."""

    def __init__(self, base: Path) -> None:
        config = CLIPTextConfig.from_dict(read_configuration(base / "text_encoder" / "config.json"))
        with torch.device("meta"):
            model = CLIPTextModel(config)
        # Releases of transformers differ in this prefix, and in whether they save the positions.
        tower = getattr(model, "text_model", model)
        tensors = read_tensors(base / _TEXT_WEIGHTS)
        tensors = {name.removeprefix("text_model."): each for name, each in tensors.items()}
        tensors.pop("embeddings.position_ids", None)
        load_strictly(tower, base / _TEXT_WEIGHTS, tensors)
        self._length = config.max_position_embeddings
        tower.embeddings.position_ids = torch.arange(self._length)[None]
        self._model = model.eval().requires_grad_(False).float()
        try:
            self._tokenizer = CLIPTokenizer.from_pretrained(
                base / "tokenizer", local_files_only=True
            )
        except Exception as error:  # The tokenizers library raises nothing narrower.
            raise InputError(f"{base / 'tokenizer'} is damaged ({error})") from error

    def __call__(self, caption: str) -> torch.Tensor:
        tokens = self._tokenizer(
            caption, padding="max_length", max_length=self._length, truncation=True
        )
        return self._model(torch.tensor([tokens.input_ids])).last_hidden_state


def _fill(template: str, species: Sequence[str]) -> str:
    names = {" ".join(name.replace("_", " ").lower().split()) for name in species}
    known = " and ".join(sorted(names - {"", "unknown"}))
    return template.replace(_SPECIES, known) if known or _SPECIES not in template else ""


def _load_unet(base: Path, weights: Path) -> torch.nn.Module:
    with torch.device("meta"):
        unet = UNet2DConditionModel.from_config(read_configuration(base / "unet" / "config.json"))
    load_strictly(unet, weights)
    return unet


def _load_vae(base: Path) -> torch.nn.Module:
    with torch.device("meta"):
        vae = AutoencoderKL.from_config(read_configuration(base / "vae" / "config.json"))
    old_name = re.compile(rf"(?<=\.attentions\.0\.)({'|'.join(_ATTENTION_NAMES)})(?=\.)")
    tensors = {
        old_name.sub(lambda found: _ATTENTION_NAMES[found[0]], name): tensor
        for name, tensor in read_tensors(base / _VAE_WEIGHTS).items()
    }
    load_strictly(vae, base / _VAE_WEIGHTS, tensors)
    vae.decoder = None
    return vae
