"""Telling when two skeletons name the same keypoint."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

# Only words that mean the same everywhere: skeletons disagree on where a knee or an elbow is.
_SYNONYMS = {
    "l": "left",
    "r": "right",
    "f": "front",
    "fore": "front",
    "b": "back",
    "hind": "back",
    "rear": "back",
    "foot": "paw",
    "hoof": "paw",
    "forepaw": "front paw",
    "hindpaw": "back paw",
    "base": "root",
    "tailbase": "tail root",
    "snout": "nose",
    "of": "",
}


def keypoint_meaning(name: str) -> str:
    """The same text for `L_F_Paw`, `frontLeftPaw` and `left front foot`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    words = re.findall(r"[^\W_]+", spaced.casefold())
    return " ".join(sorted(" ".join(_SYNONYMS.get(word, word) for word in words).split())) or name


def match_keypoints(wanted: Sequence[str], offered: Sequence[str]) -> dict[int, int]:
    """For each wanted keypoint that is on offer, its position there. An exact name comes first."""
    exact = {name: index for index, name in enumerate(offered)}
    alike = {keypoint_meaning(name): index for name, index in exact.items()}
    found = (exact.get(name, alike.get(keypoint_meaning(name))) for name in wanted)
    return {index: position for index, position in enumerate(found) if position is not None}
