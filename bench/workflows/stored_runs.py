"""Opening several finished runs, and checking that they can be set side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError
from faunabench.bench.datasets.catalogue import locate
from faunabench.bench.scoring.results import SuiteReport
from faunabench.bench.workflows.publishing import Standing
from faunabench.bench.workflows.reopening import Shelf, reopen
from faunabench.bench.workflows.run_folder import RunFolder
from faunabench.reports.cards import MethodCard


@dataclass(frozen=True)
class BoardKey:
    """Equal for the boards whose scores can be compared.

    Attributes:
        copy: Tells apart boards of one run that are otherwise alike, such as two of a suite.
    """

    fingerprint: str
    protocol: str
    reference: str
    holdout: bool
    copy: int = 0

    @classmethod
    def of(cls, standing: Standing) -> "BoardKey":
        """A standing's."""
        each = standing.evaluator
        return cls(each.dataset.fingerprint, each.protocol.name, each.reference, standing.holdout)


@dataclass(frozen=True, eq=False)
class StoredRun:
    """A run's folder, reopened."""

    folder: RunFolder
    standings: list[Standing]
    cards: list[MethodCard]
    provenance: dict[str, Any]
    suite: SuiteReport | None

    @cached_property
    def boards(self) -> dict[BoardKey, Standing]:
        boards: dict[BoardKey, Standing] = {}
        for standing in self.standings:
            key = BoardKey.of(standing)
            while key in boards:
                key = replace(key, copy=key.copy + 1)
            boards[key] = standing
        return boards


def open_runs(paths: Sequence[Path], datasets: Sequence[str | Path]) -> list[StoredRun]:
    """Each folder once.

    Args:
        datasets: Where their data may be, if it has moved.

    Raises:
        InputError: If a run shares no board with the others, or a board's name means two things.
    """
    if not paths:
        raise InputError("name at least one folder that `bench run` wrote")
    for path in paths:
        if not (path / "run.json").is_file():
            raise InputError(f"{path} has no run.json; name a folder that `bench run` wrote")
    folders = [RunFolder(path) for path in {path.resolve(): path for path in paths}.values()]
    shelf = Shelf([locate(source)[1] for source in datasets])
    for folder in folders:
        shelf.add_sources_of(folder)
    runs = [StoredRun(folder, *reopen(folder, shelf)) for folder in folders]
    for first, second in combinations(runs, 2):
        _refuse_namesakes(first, second)
    for run in runs:
        others = [each for each in runs if each is not run]
        if others and not any(run.boards.keys() & each.boards.keys() for each in others):
            raise _unlike(run, run.standings, others[0], others[0].standings)
    return runs


def _refuse_namesakes(first: StoredRun, second: StoredRun) -> None:
    for (key, own), (other_key, other) in product(first.boards.items(), second.boards.items()):
        matched = key in second.boards and other_key in first.boards
        if _place(own) == _place(other) and not matched:
            raise _unlike(first, [own], second, [other])


def _place(standing: Standing) -> tuple[str, str, str]:
    evaluator = standing.evaluator
    return evaluator.dataset.name, evaluator.protocol.name, evaluator.reference


def _unlike(
    first: StoredRun, own: Sequence[Standing], second: StoredRun, others: Sequence[Standing]
) -> InputError:
    data = [{BoardKey.of(standing).fingerprint for standing in each} for each in (own, others)]
    what = "protocols" if data[0] & data[1] else "data"
    sides = (
        f"{run.folder.path} has {'; '.join(map(_describe, standings)) or 'no board'}"
        for run, standings in ((first, own), (second, others))
    )
    return InputError(
        f"the runs differ in their {what}: {', but '.join(sides)}. "
        "Repeat one of them with the other's data and options."
    )


def _describe(standing: Standing) -> str:
    key, dataset = BoardKey.of(standing), standing.evaluator.dataset
    return (
        f"{dataset.name} ({dataset.split}, {len(dataset.clips)} clips, "
        f"fingerprint {key.fingerprint[:8]}) under {key.protocol}, reference {key.reference}"
        f"{', families held out' * key.holdout}"
    )
