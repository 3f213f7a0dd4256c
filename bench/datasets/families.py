"""Dividing a dataset by its animals' families."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from faunabench.bench.core import InputError
from faunabench.bench.datasets.clips import UNKNOWN, Clip, Dataset


def families_in(clips: Iterable[Clip]) -> set[str]:
    """Of all their animals."""
    return {animal.family for clip in clips for animal in clip.animals}


def of_families(dataset: Dataset, families: Sequence[str]) -> Dataset:
    """The clips that show only these families, under another name if that leaves any out."""
    clips = tuple(clip for clip in dataset.clips if families_in([clip]) <= set(families))
    if not families or len(clips) == len(dataset.clips):
        return dataset
    notes = *dataset.notes, f"Only the clips of {', '.join(families)}."
    alias = f"{dataset.name}+{len(families)}-families"
    return replace(dataset, clips=clips, alias=alias, notes=notes, only_families=tuple(families))


def can_hold_out(dataset: Dataset) -> bool:
    """Whether every animal's family is known, and there are several."""
    families = families_in(dataset.clips)
    return len(families) > 1 and UNKNOWN not in families


def check_holdout(holdout: str | None, datasets: Sequence[Dataset]) -> bool:
    """Whether families are to be left out, if they can be."""
    if holdout is None:
        return False
    if holdout.lower() != "family":
        raise InputError(f"unknown holdout '{holdout}'; only family is offered")
    for dataset in datasets:
        if UNKNOWN in families_in(dataset.clips):
            raise InputError(f"--holdout family: {dataset.name} has animals of unknown family")
    return True
