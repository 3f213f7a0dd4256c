"""The marks that set a row apart, and the colour and shape that a method keeps throughout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from faunabench.bench.scoring.results import NO_BOXES, Row
from faunabench.reports.cards import MethodCard

# Petroff's ten colours, chosen to stay apart under each kind of colour blindness.
_COLOURS = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#94a4a2"),
    *("#a96b59", "#e76300", "#b9ac70", "#92dadd", "#717581"),
)
_SHAPES = ("circle", "square", "diamond", "triangle-up")

MEANINGS = {
    "true boxes": "was given the labelled boxes, which a user would not have",
    "boxes": "had boxes from a file or a box tracker; IoU is their overlap with the true ones",
    "incomplete": "failed on some clips, which count as wrong",
    "tuned here": "had its settings chosen on part of this dataset, which its page names",
    "tuned": "had its settings chosen on other data",
    "trained here": "was trained on part of this dataset, which its page names",
    "trained": "has weights that were trained on other data",
    "later frames": "looks ahead, so it cannot run live",
    "non-commercial": "has a licence that forbids commercial use",
    "submitted": "was run elsewhere, and is not timed",
}
_TAINTS = ("true boxes", "incomplete")
_WARNINGS = (*_TAINTS, "tuned here", "trained here")


@dataclass(frozen=True)
class Style:
    """A colour, and a shape by Plotly's name. Beyond ten methods the colours come round again."""

    colour: str
    shape: str

    @classmethod
    def nth(cls, index: int) -> "Style":
        """That of the method at this place."""
        turn, colour = divmod(index, len(_COLOURS))
        return cls(_COLOURS[colour], _SHAPES[turn % len(_SHAPES)])


@dataclass(frozen=True)
class Mark:
    """One of `MEANINGS`, with its particulars."""

    kind: str
    detail: str = ""

    @property
    def label(self) -> str:
        return f"boxes: {self.detail}" if self.kind == "boxes" else self.kind

    @property
    def warns(self) -> bool:
        return self.kind in _WARNINGS

    @property
    def taints(self) -> bool:
        """Whether it must stand beside every figure of the row, on whichever page."""
        return self.kind in _TAINTS


def marks_of(row: Row, card: MethodCard) -> Iterator[Mark]:
    """In the order of `MEANINGS`."""
    if row.boxes != NO_BOXES:
        overlap = row.box_overlap and row.box_overlap.value
        quality = "" if overlap is None else f" ({overlap:.0f}% IoU)"
        yield Mark("true boxes") if row.uses_true_boxes else Mark("boxes", row.boxes + quality)
    if row.failures:
        yield Mark("incomplete", f"{len(row.failures)} of {row.clips} clips")
    for kind, sources in (("tuned", card.tuned_on), ("trained", card.training_data)):
        if sources:
            yield Mark(f"{kind} here" if _names(sources, row.dataset) else kind, "; ".join(sources))
    if card.later_frames:
        yield Mark("later frames")
    if card.non_commercial:
        yield Mark("non-commercial", card.licence)
    if row.submitted:
        yield Mark("submitted")


def _names(sources: Sequence[str], dataset: str) -> bool:
    """Whether any of the descriptions names the dataset, as "AP-10K" does ap10k."""
    layout = re.sub(r"(-\d+)?(\+.*)?$", "", dataset).replace("-", "")
    # A lab's project shares only its format with other DeepLabCut data.
    if layout == "deeplabcut":
        sources = [each for each in sources if each.startswith(layout)]
    return any(layout in re.findall(r"\w+", each.lower().replace("-", "")) for each in sources)
