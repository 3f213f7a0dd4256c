"""Boxes CSV: `frame,left,top,right,bottom`, with `clip` and `individual` if there are several."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from faunabench.bench.formats.places import ClipOutline, Places
from faunabench.bench.formats.tables import read_rows

_CORNERS = ("left", "top", "right", "bottom")


def read_boxes(path: Path, clips: Sequence[ClipOutline]) -> dict[str, np.ndarray]:
    """(frames, animals, 4) corners for each clip that has a box. A blank row gives none."""
    places = Places(clips)
    boxes: dict[str, np.ndarray] = {}
    for row in read_rows(path, ("frame", *_CORNERS)):
        clip, frame, animal = places.of_row(row)
        left, top, right, bottom = corners = [row.number(name) for name in _CORNERS]
        if np.isnan(corners).all():
            continue
        if not (left < right and top < bottom):
            raise row.error("a box needs four edges, with left < right and top < bottom")
        if clip.name not in boxes:
            boxes[clip.name] = np.full((len(clip.frames), len(clip.individuals), 4), np.nan)
        slot = boxes[clip.name][frame, animal]
        if not np.isnan(slot[0]) and slot.tolist() != corners:
            raise row.error(f"{clip.individuals[animal]} has a second box on frame {frame}")
        slot[:] = corners
    return boxes
