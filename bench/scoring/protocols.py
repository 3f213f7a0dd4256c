"""The rules under which a dataset is scored."""

from dataclasses import dataclass
from typing import Literal

from faunabench.bench.core import InputError, Size

EACH = "each"
"""The reference under which each labelled frame is prompted, and the next is scored."""
NO_REFERENCE = "none"
"""Under a protocol whose prompts have names and no positions."""
REFERENCES = ("first", "middle", EACH)


@dataclass(frozen=True)
class Metric:
    """The share of points whose error is at most `factor` times a length on the scored frame.

    The length is the frame's longer side (`img`), the animal's (`box`), the square root of its
    mask's area (`seg`), or one pixel (`px`).
    """

    factor: float
    length: Literal["img", "box", "seg", "px"]

    @property
    def name(self) -> str:
        return f"pck@{self.factor:g}{self.length}"


_PCK = (
    Metric(0.1, "box"),
    Metric(0.05, "box"),
    Metric(0.1, "img"),
    Metric(0.05, "img"),
    Metric(0.01, "img"),
    Metric(0.2, "seg"),
)


@dataclass(frozen=True)
class Protocol:
    """How errors are measured and averaged.

    Attributes:
        ranked_by: Metrics in order of preference; the first that the labels allow is used.
        canvas: Distances are taken on the frame stretched to this size, or as it is if None.
        pooled: Whether all points weigh the same, rather than all source videos.
        prompts_hidden: Whether a point that is hidden on the reference frame is tracked and scored.
        split: The split that the protocol calls for, in a dataset that has one of this name.
        boxes: If it prompts nothing, where the animals' boxes come from by default.
    """

    name: str
    description: str
    metrics: tuple[Metric, ...] = _PCK
    ranked_by: tuple[str, ...] = ("pck@0.1box", "pck@0.05img")
    canvas: Size | None = None
    pooled: bool = False
    prompts_hidden: bool = False
    split: str | None = None
    boxes: str | None = None

    @property
    def prompts(self) -> bool:
        """Whether trackers are given keypoints to follow, rather than boxes to find them in."""
        return self.boxes is None


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("standard", "distances in the frames' own pixels, averaged over source videos"),
        Protocol(
            "squashed",
            "distances on the frame squashed to a square, pooled over all points",
            ranked_by=("pck@0.05img",),
            canvas=(224, 224),
            pooled=True,
        ),
        Protocol(
            "badja-cotracker",
            "distances at 512×384, with points hidden in the prompt, averaged over source videos",
            metrics=(*_PCK, Metric(3, "px")),
            canvas=(512, 384),
            prompts_hidden=True,
            split="davis",
        ),
        Protocol(
            "single-frame",
            "keypoints found in each animal's box without a prompt, on every labelled frame",
            ranked_by=("ap", "pck@0.1box", "pck@0.05img"),
            boxes="truth",
        ),
        Protocol(
            "tracking",
            "keypoints found without a prompt, in boxes tracked from each animal's first true one",
            ranked_by=("ap", "pck@0.1box", "pck@0.05img"),
            boxes="follow@first-box",
        ),
    )
}


def find_protocol(name: str) -> Protocol:
    """Look a protocol up by name."""
    if name.lower() not in PROTOCOLS:
        raise InputError(f"unknown protocol '{name}'; choose {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name.lower()]
