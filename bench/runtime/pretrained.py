"""The published checkpoints that a training can start from."""

from dataclasses import dataclass
from functools import cache

from faunabench.bench.core.records import Record, Weights
from faunabench.bench.runtime.configs import read_yaml, shipped, validate


@dataclass(frozen=True)
class Pretrained(Record):
    """Without weights or a page, the checkpoint was never released.

    Attributes:
        page: Where it can be had by hand, if there is no direct link.
        animals: Whether it has learned animals' poses, so that no family is unseen to it.
    """

    weights: Weights | None = None
    page: str = ""
    animals: bool = False


@cache
def pretrained_checkpoints() -> dict[str, Pretrained]:
    """By name."""
    path = shipped("pretrained")["checkpoints"]
    return validate(dict[str, Pretrained], read_yaml(path), path)
