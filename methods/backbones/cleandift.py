"""CleanDIFT: one pass of a tuned Stable Diffusion U-Net over a latent without noise."""

from pathlib import Path
from typing import Any

import torch

from faunabench.bench.runtime.devices import Compute
from faunabench.methods.backbones.cache import CachedBackbone
from faunabench.methods.backbones.interface import Recipe
from faunabench.methods.backbones.stable_diffusion import DiffusionBackbone


class _Reached(Exception):
    """Carries a block's output out of the U-Net, so that the later blocks do not run."""


def _stop(_block: torch.nn.Module, _inputs: Any, output: torch.Tensor) -> None:
    raise _Reached(output)


class CleanDift(DiffusionBackbone):
    """Its features are upstream's `us6`: the second rising block's output, after its upsampler."""

    def __init__(
        self, weights: Path, base: Path, compute: Compute, size: int, caption: str, timestep: int
    ) -> None:
        if not 0 <= timestep < 1000:
            raise ValueError("timestep must be from 0 to 999")
        super().__init__(base, weights, Recipe([], {"timestep": timestep}, compute), size, caption)
        self._timestep = timestep
        del self._unet.up_blocks[2:]
        self._unet.up_blocks[1].register_forward_hook(_stop)

    def _read(self, latents: torch.Tensor, text: torch.Tensor) -> torch.Tensor:
        try:
            self._predict_noise(latents, self._timestep, text)
        except _Reached as reached:
            return reached.args[0]
        raise AssertionError("the U-Net skipped a block")


def load(compute: Compute, **arguments: Any) -> CachedBackbone:
    """`CleanDift` behind the feature cache."""
    return CachedBackbone(CleanDift(compute=compute, **arguments))
