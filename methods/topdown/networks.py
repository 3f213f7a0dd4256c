"""The pose networks: a backbone, deconvolutions, and a heatmap for each keypoint."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import timm
import torch
from pydantic import Field
from timm.models.hrnet import HighResolutionNet, cfg_cls
from torch import nn

from faunabench.bench.core import Size
from faunabench.bench.core.records import Record
from faunabench.methods.backbones.transformer import IMAGENET_DEVIATION, IMAGENET_MEAN
from faunabench.methods.topdown.crops import Alignment
from faunabench.methods.topdown.hrformer import put_in_transformers
from faunabench.methods.topdown.vit import Vit, VitShape

VITS = {
    "vit-b": VitShape(768, 12, 12, drop_path=0.3),
    "vit-l": VitShape(1024, 24, 16, drop_path=0.5),
    "dinov2-s": VitShape(384, 12, 6, patch=14, dinov2=True),
}
_HRFORMERS = {"hrformer-s": (32, 1, 0.1), "hrformer-b": (78, 2, 0.2)}  # width, heads, drop path

Side = Annotated[int, Field(ge=28, le=2048)]
NetworkName = Literal[
    "resnet18", "resnet50", "resnet101", "hrnet-w32", "hrnet-w48", "hrformer-s", "hrformer-b",
    "vit-b", "vit-l", "dinov2-s",
]  # fmt: skip


@dataclass(frozen=True)
class PoseDesign(Record):
    """All that is needed to build a pose network and to read its answers.

    Attributes:
        size: Width and height of the crop.
        deconvolutions: The channels of each, which doubles the resolution.
        sigma: Of the target Gaussians, in cells.
        softmax: Whether a heatmap is a distribution, learned by cross-entropy. The paper's are
            regressed, which takes many more steps.
        flip_order: For each keypoint, the position of its mirror image.
        skips: Whether a ResNet's earlier stages are added to the deconvolutions. The paper's have
            to learn to carry all detail through the last stage.
    """

    network: NetworkName
    size: tuple[Side, Side]
    deconvolutions: tuple[Annotated[int, Field(ge=1, le=2048)], ...]
    alignment: Alignment
    sigma: Annotated[float, Field(gt=0, le=16)]
    softmax: bool
    keypoints: tuple[str, ...]
    flip_order: tuple[int, ...]
    skips: bool = False

    def __post_init__(self) -> None:
        if self.skips and not (self.network.startswith("resnet") and len(self.deconvolutions) == 3):
            raise ValueError("skips needs a ResNet and three deconvolutions")
        multiple = VITS[self.network].patch if self.network in VITS else 32
        if any(side % multiple for side in self.size):
            raise ValueError(f"the size of {self.network}'s crops must be a multiple of {multiple}")


class PoseNetwork(nn.Module):
    """From (B, height, width, 3) uint8 crops to (B, keypoints, rows, columns) heatmaps."""

    def __init__(self, design: PoseDesign) -> None:
        super().__init__()
        self.design = design
        self.backbone, channels = _backbone(design.network, design.size)
        layers: list[nn.Module] = []
        for width in design.deconvolutions:
            enlarge = nn.ConvTranspose2d(channels, width, 4, 2, 1, bias=False)
            nn.init.normal_(enlarge.weight, std=0.02 if design.softmax else 0.001)
            layers += [enlarge, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
            channels = width
        final = nn.Conv2d(channels, len(design.keypoints), 1)
        nn.init.normal_(final.weight, std=0.001)
        nn.init.zeros_(final.get_parameter("bias"))
        self.keypoint_head = nn.Sequential()
        self.keypoint_head.add_module("deconv_layers", nn.Sequential(*layers))
        self.keypoint_head.add_module("final_layer", final)
        self.skips = nn.ModuleList()
        if design.skips:
            earlier = self.backbone.feature_info[-2:0:-1]
            for stage, width in zip(earlier, design.deconvolutions, strict=True):
                link = nn.Conv2d(stage["num_chs"], width, 1, bias=False)
                self.skips.append(nn.Sequential(link, nn.BatchNorm2d(width)))

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        return self.as_heatmaps(self.outputs(crops))

    def outputs(self, crops: torch.Tensor) -> torch.Tensor:
        """The heatmaps, or with `softmax` their logits."""
        pixels = normalised(crops)
        if not self.skips:
            return self.keypoint_head(self.backbone(pixels)).float().contiguous()
        maps, earlier = self.backbone.forward_intermediates(pixels, [1, 2, 3])
        layers, final = self.keypoint_head
        for index, skip in enumerate(self.skips):
            enlarge, norm, activate = list(layers.children())[3 * index : 3 * index + 3]
            maps = activate(norm(enlarge(maps)) + skip(earlier.pop()))
        return final(maps).float().contiguous()

    def as_heatmaps(self, outputs: torch.Tensor) -> torch.Tensor:
        """A peak as sharp as the targets has the height 1."""
        if not self.design.softmax:
            return outputs
        return outputs.flatten(2).softmax(-1).view_as(outputs) * 2 * math.pi * self.design.sigma**2


def normalised(crops: torch.Tensor) -> torch.Tensor:
    """From (B, height, width, 3) uint8 to ImageNet's range, as (B, 3, height, width)."""
    mean, deviation = 255 * torch.tensor([IMAGENET_MEAN, IMAGENET_DEVIATION], device=crops.device)
    return ((crops - mean) / deviation).permute(0, 3, 1, 2)


def stages(backbone: nn.Module) -> list[list[nn.Module]]:
    """A backbone's parts from first to last: a ViT's blocks, or another network's four stages."""
    if isinstance(backbone, Vit):
        return [[backbone.patch_embed], *([block] for block in backbone.blocks)]
    parts: list[list[nn.Module]] = [[]]
    for name, child in backbone.named_children():
        if name.startswith(("layer", "transition")):
            parts.append([])
        parts[-1].append(child)
    return parts


class _HighResolution(HighResolutionNet):
    """timm's HRNet without its head. Only the finest branch is fused at the end."""

    def __init__(self, name: str) -> None:
        is_transformer = name in _HRFORMERS
        plan: dict[str, Any] = dict(cfg_cls["hrnet_w48" if name == "hrnet-w48" else "hrnet_w32"])
        if is_transformer:
            plan["stage1"] = plan["stage1"] | {"num_blocks": (2,)}
            plan["stage4"] = plan["stage4"] | {"num_modules": 2}
            for branches in (2, 3, 4):
                widths = [_HRFORMERS[name][0] << level for level in range(branches)]
                stage = f"stage{branches}"
                plan[stage] = plan[stage] | {"num_channels": widths, "num_blocks": [1] * branches}
        super().__init__(plan, head="none")
        if is_transformer:
            put_in_transformers([*self.stage2, *self.stage3, *self.stage4], *_HRFORMERS[name])
        del self.stage4[-1].fuse_layers[1:]
        self.width: int = plan["stage4"]["num_channels"][0]

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.forward_features(pixels)[0]


def _backbone(name: str, size: Size) -> tuple[Any, int]:
    """With its number of channels."""
    if name in VITS:
        return Vit(VITS[name], size), VITS[name].width
    if name.startswith("resnet"):
        resnet = timm.create_model(name, num_classes=0, global_pool="")
        return resnet, resnet.num_features
    network = _HighResolution(name)
    return network, network.width
