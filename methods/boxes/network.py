"""ViTPoseTrack's tracking head (section IV of the APTv2 paper), on a ViT's features.

Boxes here are left, top, right and bottom as shares of the search region's side.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import nn
from torch.nn import functional

from faunabench.bench.core.records import Record
from faunabench.methods.topdown.crops import Window
from faunabench.methods.topdown.networks import Side
from faunabench.methods.topdown.vit import Vit

_HEAD_WIDTH = 32
Count = Annotated[int, Field(ge=1, le=64)]


@dataclass(frozen=True)
class HeadDesign(Record):
    """The tracking head, and the squares that it looks at.

    Attributes:
        template: The side in pixels of the square around the animal's first box.
        search: Likewise around its last box, on the present frame.
        template_factor: The template's side in the picture, over the root of the box's area.
        search_factor: Likewise.
        history: The number of motion tokens, one for each of the last boxes.
    """

    template: Side
    search: Side
    template_factor: Annotated[float, Field(ge=1, le=16)]
    search_factor: Annotated[float, Field(gt=1, le=16)]
    width: Annotated[int, Field(ge=_HEAD_WIDTH, le=2048, multiple_of=_HEAD_WIDTH)]
    encoders: Count
    decoders: Count
    history: Count


def square_around(box: np.ndarray, factor: float, *, mirrored: bool = False) -> Window:
    """The template's or the search region's window, for a box in the picture's pixels."""
    side = factor * np.sqrt(np.maximum(box[2:] - box[:2], 1).prod())
    return Window((box[:2] + box[2:]) / 2, np.full(2, side), mirrored=mirrored)


def within(window: Window, boxes: np.ndarray) -> np.ndarray:
    """(..., 4) boxes from the picture's pixels to shares of the window."""
    corners = window.to_grid(boxes.reshape(-1, 2, 2), (1, 1)) + 0.5
    return np.sort(corners, axis=1).reshape(boxes.shape)


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.mix = _perceptron(width, 4 * width, width)

    def forward(self, tokens: torch.Tensor, queries: int) -> torch.Tensor:
        """The first so many tokens attend to all. The others stay as they are."""
        normed = self.norm(tokens)
        query, key, value = (
            each.unflatten(-1, (-1, _HEAD_WIDTH)).transpose(1, 2)
            for each in (self.query(normed[:, :queries]), *self.key_value(normed).chunk(2, -1))
        )
        attended = functional.scaled_dot_product_attention(query, key, value)
        changed = tokens[:, :queries] + self.output(attended.transpose(1, 2).flatten(2))
        return torch.cat([changed + self.mix(changed), tokens[:, queries:]], dim=1)


class TrackingHead(nn.Module):
    """Each patch of the search region proposes a box, and says how well it will overlap."""

    centres: torch.Tensor

    def __init__(self, design: HeadDesign, channels: int, patch: int) -> None:
        super().__init__()
        if design.template % patch or design.search % patch:
            raise ValueError(f"template and search must be multiples of {patch}")
        width, cells = design.width, design.search // patch
        self.design, self.cells = design, cells
        self.project = nn.Linear(channels, width)
        tokens = cells**2 + (design.template // patch) ** 2
        self.positions = nn.Parameter(0.02 * torch.randn(tokens, width))
        self.lags = nn.Parameter(0.02 * torch.randn(design.history, width))
        self.place = nn.Sequential(nn.Linear(2, width), nn.GELU(), nn.Linear(width, width))
        self.motion = nn.Sequential(nn.Linear(4, width), nn.GELU(), nn.Linear(width, width))
        self.encoder = nn.ModuleList(_Layer(width) for _ in range(design.encoders))
        self.decoder = nn.ModuleList(_Layer(width) for _ in range(design.decoders))
        self.predict = _perceptron(width, width, 5)
        steps = (torch.arange(cells) + 0.5) / cells
        self.register_buffer("centres", torch.cartesian_prod(steps, steps).flip(1), False)

    def forward(
        self, template: torch.Tensor, search: torch.Tensor, history: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """(B, patches) logits and (B, patches, 4) boxes.

        Args:
            template: (B, its patches, channels).
            search: (B, patches, channels).
            history: (B, history, 4) the last boxes, the latest first.
        """
        patches, factor = search.shape[1], self.design.search_factor
        located = self.project(search) + self.place(2 * factor * (self.centres - 0.5))
        tokens = torch.cat([located, self.project(template)], dim=1) + self.positions
        for layer in self.encoder:
            tokens = layer(tokens, tokens.shape[1])
        tokens = torch.cat([tokens, self.motion(2 * factor * (history - 0.5)) + self.lags], dim=1)
        for layer in self.decoder:
            tokens = layer(tokens, patches)
        outputs = self.predict(tokens[:, :patches]).float()
        # An output of 0 is half of the last box's side.
        reach = outputs[..., 1:].clamp(max=5).exp() / (2 * factor)
        boxes = torch.cat([self.centres - reach[..., :2], self.centres + reach[..., 2:]], dim=-1)
        return outputs[..., 0], boxes

    def choose(self, logits: torch.Tensor, boxes: torch.Tensor) -> torch.Tensor:
        """(B, 5) a box and its confidence: the vote of the best proposal and those like it."""
        scores = logits.sigmoid()
        nearness = torch.sin(torch.pi * self.centres).square().prod(dim=-1)
        best = (scores * (1 + nearness)).argmax(dim=1)
        rows = torch.arange(len(best), device=best.device)
        agreement = overlap(boxes, boxes[rows, best, None])[0]
        votes = (scores.square() * agreement.clamp(min=0) ** 4 + 1e-12)[..., None]
        return torch.cat([(votes * boxes).sum(1) / votes.sum(1), scores[rows, best, None]], dim=1)


class TrackingNetwork(nn.Module):
    """A ViT with the tracking head and, in ViTPoseTrack, the pose head that it was trained with."""

    def __init__(self, backbone: Vit, design: HeadDesign, keypoint_head: nn.Module | None) -> None:
        super().__init__()
        self.backbone, self.keypoint_head = backbone, keypoint_head
        self.tracking_head = TrackingHead(design, backbone.shape.width, backbone.shape.patch)


def overlap(first: torch.Tensor, second: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The IoU and the generalised IoU of (..., 4) boxes."""

    def area(low: torch.Tensor, high: torch.Tensor) -> torch.Tensor:
        sides = (high - low).clamp(min=0)
        return sides[..., 0] * sides[..., 1]

    (low, high), (other_low, other_high) = first.chunk(2, -1), second.chunk(2, -1)
    shared = area(low.maximum(other_low), high.minimum(other_high))
    union = area(low, high) + area(other_low, other_high) - shared + 1e-9
    hull = area(low.minimum(other_low), high.maximum(other_high)) + 1e-9
    return shared / union, shared / union - (hull - union) / hull


def _perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(inputs), nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs)
    )
