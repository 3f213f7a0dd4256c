"""The one spelling of each species, and its family."""

import re
from dataclasses import dataclass
from functools import cache

from faunabench.bench.core.records import Record
from faunabench.bench.datasets.clips import UNKNOWN
from faunabench.bench.runtime.configs import read_record, shipped


@dataclass(frozen=True)
class _Table(Record):
    name: str
    families: dict[str, tuple[str, ...]]
    synonyms: dict[str, str]


def species_name(text: str) -> str:
    """Lower case with spaces: "black bear" for `Black_Bear`, `black-bear` and `blackbear`."""
    spaced = " ".join(re.split(r"[\s_-]+", text.casefold())).strip()
    return _spellings().get(spaced.replace(" ", ""), spaced or UNKNOWN)


def family_of(species: str, stated: str = "") -> str:
    """The family in the table or, failing that, the stated one if it is a family's name."""
    known = (family for family, members in _table().families.items() if species in members)
    return next(known, stated.capitalize() if stated.lower().endswith("idae") else UNKNOWN)


@cache
def _table() -> _Table:
    return read_record(_Table, shipped("species")["mammals"])


@cache
def _spellings() -> dict[str, str]:
    names = {name: name for members in _table().families.values() for name in members}
    return {
        spelling.replace(" ", ""): name for spelling, name in (names | _table().synonyms).items()
    }
