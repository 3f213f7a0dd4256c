"""BioCLIP through open_clip, from a checkpoint in the layout of `imageomics/bioclip`."""

from collections.abc import Sequence
from pathlib import Path

import open_clip
import torch

from faunabench.bench.core import InputError
from faunabench.bench.runtime.checkpoints import load_strictly
from faunabench.bench.runtime.devices import Compute
from faunabench.methods.backbones.configuration import read_configuration
from faunabench.methods.backbones.interface import Recipe
from faunabench.methods.backbones.transformer import (
    LibraryTransformer,
    choose_layers,
    resample_positions,
)


class Bioclip(LibraryTransformer):
    """The image tower of an open_clip transformer. The blocks' outputs are not normed."""

    def __init__(self, weights: Path, compute: Compute, layers: Sequence[int | str]) -> None:
        config_file = weights.with_name("open_clip_config.json")
        config = read_configuration(config_file)
        towers = config.get("model_cfg", {})
        vision, text = towers.get("vision_cfg", {}), towers.get("text_cfg", {})
        # Towers from other libraries would be fetched from the hub.
        is_foreign = vision.get("timm_model_name") or text.get("hf_model_name")
        if is_foreign or not vision.get("patch_size"):
            raise InputError(f"{config_file} does not describe one of open_clip's own transformers")
        with torch.device("meta"):
            model = open_clip.CLIP(**towers)
        load_strictly(model, weights)
        chosen = choose_layers(layers, len(model.visual.transformer.resblocks))
        colours = config.get("preprocess_cfg", {})
        super().__init__(
            Recipe([weights, config_file], {"layers": chosen}, compute),
            chosen,
            colours.get("mean", open_clip.OPENAI_DATASET_MEAN),
            colours.get("std", open_clip.OPENAI_DATASET_STD),
        )
        self._tower = model.visual.eval().requires_grad_(False).to(self.device, torch.float32)
        self._positions = self._tower.positional_embedding.data
        self.stride = self._tower.patch_size[0]

    def _outputs(self, pixels: torch.Tensor, blocks: list[int]) -> list[torch.Tensor]:
        rows, columns = (side // self.stride for side in pixels.shape[2:])
        patches = resample_positions(self._positions[1:], rows, columns)
        positions = torch.cat([self._positions[:1], patches])
        self._tower.positional_embedding = torch.nn.Parameter(positions, requires_grad=False)
        outputs = self._tower.forward_intermediates(
            pixels, indices=blocks, stop_early=True, intermediates_only=True
        )
        return outputs["image_intermediates"]
