"""`bench report`: rebuild the site from stored predictions, merging runs."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from faunabench.bench.core import InputError, MethodUnavailableError
from faunabench.bench.execution.submissions import Submission
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.files import atomic_path
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.workflows.boards import Sources, listed
from faunabench.bench.workflows.occupying import occupying
from faunabench.bench.workflows.publishing import Run, Standing, publish
from faunabench.bench.workflows.run_folder import RunFolder
from faunabench.bench.workflows.stored_runs import BoardKey, StoredRun, open_runs
from faunabench.reports.cards import MethodCard


def report(
    runs: Sources,
    out: str | Path | None = None,
    *,
    datasets: Sources = (),
    publish_media: bool = False,
    progress: Progress = SILENT,
) -> Run:
    """Score stored predictions again and write the summary and the site. Nothing is tracked.

    Args:
        runs: Folders that `run` wrote. Their methods and submissions are ranked together.
        out: A folder, which becomes a run of its own. One run is rebuilt in place by default.
        datasets: Where the runs' data is, if it has moved.
        publish_media: Whether footage that is not generated goes into the site's folder too.

    Raises:
        InputError: If the runs' data or protocols differ. Nothing is written then.
    """
    paths = [Path(each) for each in listed(runs)]
    if out is None and len({path.resolve() for path in paths}) > 1:
        raise InputError("name a folder for the merged runs with --out")
    stored = open_runs(paths, listed(datasets))
    merger = _Merger(RunFolder(paths[0] if out is None else Path(out)), progress)
    with occupying(merger.folder):
        # What is in the folder already keeps its names.
        for run in sorted(stored, key=lambda run: not merger.holds(run)):
            merger.add(run)
        return publish(
            merger.folder,
            list(merger.standings.values()),
            [method.card for method in merger.methods.values()],
            stored[0].provenance | {"methods": merger.provenance},
            next((run.suite for run in stored if run.suite), None),
            publish_media=publish_media,
        )


@dataclass
class _Method:
    """A card, and the names of its prediction files on each board, which are digests."""

    card: MethodCard
    files: dict[BoardKey, set[str]] = field(default_factory=dict)

    def agrees_with(self, other: "_Method") -> bool:
        if not (self.files and other.files):
            return True
        shared = self.files.keys() & other.files.keys()
        same_files = all(self.files[key] == other.files[key] for key in shared)
        return same_files and self.card.settings == other.card.settings


class _Merger:
    """Gathers runs in one folder. Another method of a name that is taken gets a number."""

    def __init__(self, folder: RunFolder, progress: Progress) -> None:
        self.folder, self._progress = folder, progress
        self.standings: dict[BoardKey, Standing] = {}
        self.methods: dict[str, _Method] = {}
        self.provenance: dict[str, Any] = {}
        self._submitted: dict[Path, str] = {}

    def holds(self, run: StoredRun) -> bool:
        return run.folder.path.resolve() == self.folder.path.resolve()

    def add(self, run: StoredRun) -> None:
        names = {card.name: self._admit(run, card) for card in run.cards}
        for key, standing in run.boards.items():
            empty = Standing(standing.evaluator, holdout=standing.holdout)
            self._join(self.standings.setdefault(key, empty), run, standing, names)
            self._add_submissions(run, standing)

    def _admit(self, run: StoredRun, card: MethodCard) -> str:
        method = _Method(card)
        for key, standing in run.boards.items():
            if any(entry.method == card.name for entry in standing.entries):
                method.files[key] = {PurePosixPath(x).name for x in _files(standing, card.name)}
        name = next(
            each
            for each in _numbered(card.name)
            if each not in self.methods or self.methods[each].agrees_with(method)
        )
        self._note_renaming(run, card.name, name)
        known = self.methods.setdefault(name, _Method(replace(card, name=name)))
        if method.files and not known.files:
            known.card = replace(card, name=name)
            if own := run.provenance.get("methods", {}).get(card.name):
                shared = {key: run.provenance.get(key) for key in ("finished", "versions")}
                self.provenance[name] = shared | own
        known.files |= method.files
        return name

    def _join(
        self, merged: Standing, run: StoredRun, standing: Standing, names: dict[str, str]
    ) -> None:
        ran = {entry.method for entry in merged.entries}
        for entry in standing.entries:
            old, name = entry.method, names[entry.method]
            if name in ran:
                continue
            ran.add(name)
            baseline = entry.baseline and names.get(entry.baseline, entry.baseline)
            merged.entries.append(replace(entry, method=name, baseline=baseline))
            if old in standing.predictions:
                merged.predictions[name] = standing.predictions[old]
            else:
                merged.fold_predictions[name] = standing.fold_predictions[old]
            for file in () if self.holds(run) else _files(standing, old):
                with atomic_path(self.folder.store.folder / file) as scratch:
                    shutil.copyfile(run.folder.store.folder / file, scratch)
        absent = {names[each.method]: each for each in standing.unavailable}
        absent |= {each.method: each for each in merged.unavailable}
        merged.unavailable[:] = [
            MethodUnavailableError(name, each.cause, each.remedy)
            for name, each in absent.items()
            if name not in ran
        ]

    def _add_submissions(self, run: StoredRun, standing: Standing) -> None:
        store, tasks = self.folder.submissions, standing.evaluator.tasks
        for own in store.load(tasks):
            self._submitted.setdefault(store.path(own.name, tasks), _digest_of(own))
        for submission in run.folder.submissions.load(tasks):
            digest = _digest_of(submission)
            name = next(
                each
                for each in _numbered(submission.name)
                if self._submitted.setdefault(store.path(each, tasks), digest) == digest
            )
            self._note_renaming(run, submission.name, name)
            if not self.holds(run):
                store.save(replace(submission, name=name), tasks)

    def _note_renaming(self, run: StoredRun, old: str, new: str) -> None:
        if old != new:
            self._progress.note(f"{old} in {run.folder.path} is another {old}; shown as {new}.")


def _digest_of(submission: Submission) -> str:
    return digest_values([each.points for each in submission.tracks.values()])


def _numbered(name: str) -> Iterator[str]:
    return (name if number == 1 else f"{name} ({number})" for number in count(1))


def _files(standing: Standing, method: str) -> list[str]:
    folds = standing.fold_predictions.get(method, {}).values()
    return [
        file for each in (standing.predictions.get(method, {}), *folds) for file in each.values()
    ]
