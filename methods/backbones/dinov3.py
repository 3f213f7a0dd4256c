"""DINOv3 through timm, from a checkpoint in the layout of `timm/vit_base_patch16_dinov3`."""

from collections.abc import Sequence
from pathlib import Path

import timm
import torch

from faunabench.bench.core import InputError
from faunabench.bench.runtime.checkpoints import load_strictly
from faunabench.bench.runtime.devices import Compute
from faunabench.methods.backbones.configuration import read_configuration
from faunabench.methods.backbones.interface import Recipe
from faunabench.methods.backbones.transformer import (
    IMAGENET_DEVIATION,
    IMAGENET_MEAN,
    LibraryTransformer,
    choose_layers,
)

# With other arguments, a configuration could make timm open files or use the network.
_ARGUMENTS = {
    "embed_dim",
    "depth",
    "num_heads",
    "img_size",
    "in_chans",
    "num_classes",
    "global_pool",
}


class Dinov3(LibraryTransformer):
    """Any of timm's DINOv3 transformers. The final norm is applied to each chosen block."""

    def __init__(self, weights: Path, compute: Compute, layers: Sequence[int | str]) -> None:
        config_file = weights.with_name("config.json")
        config = read_configuration(config_file)
        name, arguments = config.get("architecture"), config.get("model_args", {})
        if name not in timm.list_models("vit_*_dinov3*") or set(arguments) - _ARGUMENTS:
            raise InputError(f"{config_file} does not describe one of timm's DINOv3 transformers")
        model = timm.create_model(name, pretrained=False, **arguments)
        load_strictly(model, weights)
        chosen = choose_layers(layers, len(model.blocks))
        recipe = Recipe([weights, config_file], {"layers": chosen}, compute)
        super().__init__(recipe, chosen, IMAGENET_MEAN, IMAGENET_DEVIATION)
        self.stride = model.patch_embed.patch_size[0]
        self._model = model.eval().requires_grad_(False).to(self.device)

    def _outputs(self, pixels: torch.Tensor, blocks: list[int]) -> list[torch.Tensor]:
        return self._model.forward_intermediates(
            pixels, indices=blocks, norm=True, stop_early=True, intermediates_only=True
        )
