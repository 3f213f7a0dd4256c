"""Diffusion Hyperfeatures: a learned sum of a U-Net's layers over the steps of a DDIM inversion."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import nn
from torch.nn import functional

from faunabench.bench.core import InputError
from faunabench.bench.runtime.checkpoints import load_strictly, read_checkpoint
from faunabench.bench.runtime.configs import validate
from faunabench.bench.runtime.devices import Compute
from faunabench.methods.backbones.cache import CachedBackbone
from faunabench.methods.backbones.interface import Recipe
from faunabench.methods.backbones.stable_diffusion import DiffusionBackbone

_TRAINING_STEPS = 1000
_BETAS = 0.00085, 0.012
_GROUPS = 32


@dataclass(frozen=True)
class _Training:
    """What we use of a checkpoint's `config`, under upstream's names.

    Attributes:
        save_timestep: The steps that are summed, counted back from the inversion's last.
        idxs: The layers that are summed, as rising block and layer within it. None means all.
    """

    model_id: str
    num_timesteps: Annotated[int, Field(ge=1, le=_TRAINING_STEPS)]
    save_timestep: Annotated[list[int], Field(min_length=1)]
    projection_dim: Annotated[int, Field(gt=0, multiple_of=4 * _GROUPS)]
    flip_timesteps: bool = False
    idxs: list[tuple[int, int]] | None = None

    def __post_init__(self) -> None:
        if not all(0 <= label < self.num_timesteps for label in self.save_timestep):
            raise ValueError("save_timestep must lie below num_timesteps")

    @property
    def summed_steps(self) -> list[int]:
        """Counted from the inversion's first, in the order of the mixing weights."""
        steps = [self.num_timesteps - 1 - label for label in self.save_timestep]
        return steps[::-1] if self.flip_timesteps else steps


class _NormedConvolution(nn.Conv2d):
    def __init__(self, inputs: int, outputs: int, side: int) -> None:
        super().__init__(inputs, outputs, side, padding=side // 2, bias=False)
        self.norm = nn.GroupNorm(_GROUPS, outputs)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return self.norm(super().forward(maps))


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        narrow = outputs // 4
        self.shortcut = (
            _NormedConvolution(inputs, outputs, 1) if inputs != outputs else nn.Identity()
        )
        self.conv1 = _NormedConvolution(inputs, narrow, 1)
        self.conv2 = _NormedConvolution(narrow, narrow, 3)
        self.conv3 = _NormedConvolution(narrow, outputs, 1)

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return (self.conv3(self.conv2(self.conv1(maps).relu()).relu()) + self.shortcut(maps)).relu()


class _Aggregator(nn.Module):
    def __init__(self, widths: list[int], steps: int, channels: int) -> None:
        super().__init__()
        self.mixing_weights = nn.Parameter(torch.empty(steps * len(widths)))
        self.bottleneck_layers = nn.ModuleList(
            nn.Sequential(_Bottleneck(width, channels)) for width in widths
        )

    def forward(self, layers: list[torch.Tensor], place: int, shape: torch.Size) -> Any:
        """One step's share of the sum, given its place among the summed steps."""
        shares = self.mixing_weights.softmax(0).view(-1, len(layers))[place]
        return sum(
            share * bottleneck(functional.interpolate(layer, shape, mode="bilinear")).float()
            for share, bottleneck, layer in zip(shares, self.bottleneck_layers, layers, strict=True)
        )


class Hyperfeatures(DiffusionBackbone):
    """Its grid is the latent's. The checkpoint must have been trained with that many `steps`."""

    def __init__(
        self, weights: Path, base: Path, compute: Compute, size: int, caption: str, steps: int
    ) -> None:
        self._training, tensors = _read_aggregation(weights)
        if self._training.num_timesteps != steps:
            raise InputError(
                f"{weights} was trained with steps={self._training.num_timesteps}, not {steps}"
            )
        unet = base / "unet" / "diffusion_pytorch_model.safetensors"
        super().__init__(base, unet, Recipe([weights], {}, compute), size, caption)
        # Both versions have layers of the same widths, so the wrong one would load.
        version = "2" if self._unet.config.use_linear_projection else "v1"
        other = "v1" if version == "2" else "2"
        if f"stable-diffusion-{other}" in self._training.model_id:
            raise InputError(
                f"{weights} was trained on {self._training.model_id}, "
                f"but {base} holds Stable Diffusion {version}"
            )
        # Each is a residual branch's last layer, so its output lacks the skip connection.
        self._taps = [
            resnet.conv2
            for number, block in enumerate(self._unet.up_blocks)
            for layer, resnet in enumerate(block.resnets)
            if self._training.idxs is None or (number, layer) in self._training.idxs
        ]
        widths, summed = [tap.out_channels for tap in self._taps], self._training.summed_steps
        with torch.device("meta"):
            aggregator = _Aggregator(widths, len(summed), self._training.projection_dim)
        load_strictly(aggregator, weights, tensors)
        self._aggregator = aggregator.requires_grad_(False).to(self.device, torch.float32)

    def _read(self, latents: torch.Tensor, text: torch.Tensor) -> torch.Tensor:
        summed, total = self._training.summed_steps, latents.new_zeros(())
        schedule = _schedule(self._training.num_timesteps)[: max(summed) + 2]
        for step, ((time, signal), (_, next_signal)) in enumerate(pairwise(schedule)):
            noise, layers = self._tapped(latents, time, text)
            for place in (place for place, each in enumerate(summed) if each == step):
                with self.recipe.compute.autocast():
                    total = total + self._aggregator(layers, place, latents.shape[2:])
            clean = (latents - (1 - signal) ** 0.5 * noise) / signal**0.5
            latents = next_signal**0.5 * clean + (1 - next_signal) ** 0.5 * noise
        return total

    def _tapped(
        self, latents: torch.Tensor, time: int, text: torch.Tensor
    ) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The predicted noise, and the outputs of the summed layers."""
        layers: list[torch.Tensor] = []
        hooks = [
            tap.register_forward_hook(lambda _tap, _inputs, output: layers.append(output))
            for tap in self._taps
        ]
        try:
            return self._predict_noise(latents, time, text), layers
        finally:
            for hook in hooks:
                hook.remove()


def load(compute: Compute, **arguments: Any) -> CachedBackbone:
    """`Hyperfeatures` behind the feature cache."""
    return CachedBackbone(Hyperfeatures(compute=compute, **arguments))


def _schedule(steps: int) -> list[tuple[int, float]]:
    """The inversion's times, each with the signal's share of the variance.

    Upstream gives the clean latent the time -1, which diffusers' inverse scheduler does not.
    """
    betas = torch.linspace(_BETAS[0] ** 0.5, _BETAS[1] ** 0.5, _TRAINING_STEPS) ** 2
    signal = (1 - betas).cumprod(0).tolist()
    times = range(0, _TRAINING_STEPS, _TRAINING_STEPS // steps)[:steps]
    return [(-1, 1.0), *((time, signal[time]) for time in times)]


def _read_aggregation(path: Path) -> tuple[_Training, dict[str, torch.Tensor]]:
    match read_checkpoint(path):
        case {"config": config, "aggregation_network": dict(tensors)}:
            return validate(_Training, config, f"{path}: config"), tensors
    raise InputError(f"{path} is not an aggregation network of Diffusion Hyperfeatures")
