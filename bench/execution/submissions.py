"""Predictions made elsewhere, kept in a run's folder: one Parquet file for each submission."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from faunabench.bench.core import InputError, Task, Tracks
from faunabench.bench.execution.store import (
    FORMAT_VERSION,
    METADATA_KEY,
    read_table,
    tracks_from_table,
    tracks_table,
)
from faunabench.bench.execution.units import task_key
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.files import atomic_path, file_name


@dataclass(frozen=True, eq=False)
class Submission:
    """Answers to a board's tasks.

    Attributes:
        boxes: Where its author says that its boxes came from.
        tracks: The wanted frames, by clip. A clip that it left out has no answers.
    """

    name: str
    description: str
    boxes: str
    tracks: dict[str, Tracks]


class SubmissionStore:
    """A submission belongs on every board whose frames, prompts and wanted frames it answered."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str, tasks: Mapping[str, Task]) -> Path:
        """Where the submission of that name for those tasks is, or will be."""
        return self._folder_for(tasks) / f"{file_name(name)}.parquet"

    def save(self, submission: Submission, tasks: Mapping[str, Task]) -> None:
        """Write it atomically, with a `clip` column before those of the tracks CSV."""
        tables = []
        for clip, task in tasks.items():
            table = tracks_table(submission.tracks[clip], task.prompt)
            tables.append(table.add_column(0, "clip", pa.repeat(clip, len(table))))
        facts = {name: value for name, value in vars(submission).items() if name != "tracks"}
        metadata = {METADATA_KEY: json.dumps({"format_version": FORMAT_VERSION, **facts})}
        with atomic_path(self.path(submission.name, tasks)) as scratch:
            whole = pa.concat_tables(tables).replace_schema_metadata(metadata)
            pq.write_table(whole, scratch, write_page_checksum=True)

    def load(self, tasks: Mapping[str, Task]) -> list[Submission]:
        """All that answer those tasks."""
        if not self.folder.is_dir():
            return []
        return [
            _read(path, tasks) for path in sorted(self._folder_for(tasks).glob("[!.]*.parquet"))
        ]

    def _folder_for(self, tasks: Mapping[str, Task]) -> Path:
        keys = [(clip, task_key(task)) for clip, task in tasks.items()]
        return self.folder / digest_values(keys)[:16]


def _read(path: Path, tasks: Mapping[str, Task]) -> Submission:
    try:
        table, facts = read_table(path)
        if facts.pop("format_version") != FORMAT_VERSION:
            raise ValueError("it is from another version of faunabench")
        tracks, start = {}, 0
        for clip, task in tasks.items():
            tracks[clip] = tracks_from_table(table.slice(start), task)
            start += tracks[clip].visible.size
        return Submission(**facts, tracks=tracks)
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read ({error}). Delete it and submit again.") from error
