"""What a method is trained on before it is scored on a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from faunabench.bench.core import InputError
from faunabench.bench.datasets.catalogue import DEFAULT_DATASET, locate, read_dataset, split_names
from faunabench.bench.datasets.clips import Dataset, DatasetRecord
from faunabench.bench.datasets.families import can_hold_out, families_in
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.training.material import Material, Source


@dataclass(frozen=True, eq=False)
class Course:
    """One model of a method on one board.

    Attributes:
        material: What it is trained on. None if nothing needs training.
        family: The one that it must not have seen, and answers for.
        tracks_all: Whether it also tracks the other families' clips, not having trained on them.
    """

    material: Material | None = None
    family: str | None = None
    tracks_all: bool = True


class Syllabus:
    """Reads each training set once.

    Args:
        extra: Further datasets that every training also learns from.
    """

    def __init__(self, extra: Sequence[str | Path], progress: Progress) -> None:
        self.extra, self._progress = [locate(each) for each in extra], progress
        self._datasets: dict[tuple[Path, str], Dataset] = {}
        self._material = cache(Material)
        self._source = cache(Source)

    def courses(self, scored: Dataset, *, holdout: bool, split: str | None = None) -> list[Course]:
        """Its training split; without one, its other families; without those, generated clips.

        Args:
            scored: The board's clips.
            holdout: Whether to leave each family out even where there is a training split.
            split: The split to train on, if not the one that goes with the scored one.
        """
        families = sorted(families_in(scored.clips))
        present = split_names(scored.record, scored.folder)
        kind, dash, subset = scored.split.partition("-")
        split = split if split in present else f"train{dash}{subset}"
        if kind in ("test", "val") and split in present:
            source = self.source(scored.record, scored.folder, split, unless=kind)
            held_out: Sequence[str | None] = families if holdout else [None]
            return [Course(self.material([source], family), family) for family in held_out]
        whole = self._read(scored.record, scored.folder, scored.split)
        if can_hold_out(whole):
            source = self._source(whole)
            return [Course(self.material([source], x), x, tracks_all=False) for x in families]
        if scored.record.synthetic:
            raise InputError(
                f"{scored.name} has too few families to train on some and score others"
            )
        held_out = families if holdout else [None]
        return [Course(self.generated(family), family) for family in held_out]

    def generated(self, without: str | None = None) -> Material:
        """The generated dataset's training split."""
        return self.material([self.source(*locate(DEFAULT_DATASET))], without)

    def source(
        self, record: DatasetRecord, folder: Path, split: str | None = None, unless: str = ""
    ) -> Source:
        """A split (by default `train`, or else all) and the `val` that goes with it.

        Args:
            unless: "val" if that is to be scored, so that it must not choose the best epoch.
        """
        present = split_names(record, folder)
        split = split.lower() if split else "train" if "train" in present else "all"
        partner = split.replace("train", "val")
        validates = partner != split and partner in present and unless != "val"
        return self._source(
            self._read(record, folder, split),
            self._read(record, folder, partner) if validates else None,
        )

    def material(self, sources: Sequence[Source], without: str | None) -> Material:
        """These sources and the extra ones."""
        return self._material((*sources, *self._extra_sources), without)

    @cached_property
    def _extra_sources(self) -> list[Source]:
        return [self.source(*each) for each in self.extra]

    def _read(self, record: DatasetRecord, folder: Path, split: str) -> Dataset:
        key = folder.resolve(), split
        if key not in self._datasets:
            self._datasets[key] = read_dataset(record, folder, split, self._progress)
        return self._datasets[key]
