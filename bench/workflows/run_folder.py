"""The folder that `bench run` writes."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from faunabench.bench.core import InputError
from faunabench.bench.execution.store import FORMAT_VERSION, ResultStore
from faunabench.bench.execution.submissions import SubmissionStore
from faunabench.bench.runtime.configs import read_json
from faunabench.bench.runtime.files import atomic_path, write_json, write_text
from faunabench.bench.runtime.owned_folder import replacing_files
from faunabench.bench.scoring.evaluator import Entry, Evaluator
from faunabench.bench.scoring.protocols import PROTOCOLS
from faunabench.bench.scoring.results import Board, SuiteReport
from faunabench.bench.workflows.stills import MEDIA, Stills

_MARKER = ".faunabench.json"
_OUTPUTS = ("summary.json", "run.json", "points.parquet", "site", "predictions", "submissions")
_METRICS = tuple({metric.name: None for each in PROTOCOLS.values() for metric in each.metrics})


class RunFolder:
    """Refuses a folder in which it would overwrite something that it did not write."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = ResultStore(path / "predictions")
        self.submissions = SubmissionStore(path / "submissions")
        self.provenance = path / "run.json"
        self.summary = path / "summary.json"
        self.page = path / "site" / "index.html"
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file; the output needs a folder")
        if (path / _MARKER).exists():
            if read_json(path / _MARKER) != {"format_version": FORMAT_VERSION}:
                raise InputError(f"{path} was written by a newer faunabench; name another folder")
        elif foreign := [name for name in _OUTPUTS if (path / name).exists()]:
            raise InputError(
                f"{path / foreign[0]} exists and is not from an earlier run; name another folder"
            )

    def claim(self) -> None:
        """Create the folder and mark it as ours."""
        write_json(self.path / _MARKER, {"format_version": FORMAT_VERSION})

    def write_summary(self, boards: Sequence[Board], suite: SuiteReport | None) -> None:
        """Write every board's rows and comparisons, and a suite's tables."""
        rows = [asdict(row) for board in boards for row in board.rows + board.fold_rows]
        comparisons = [asdict(each) for board in boards for each in board.comparisons]
        content = {"format_version": FORMAT_VERSION, "rows": rows, "comparisons": comparisons}
        if families := [asdict(matrix) for board in boards for matrix in board.families]:
            content["families"] = families
        write_json(self.summary, content | ({"suite": asdict(suite)} if suite else {}))

    def write_provenance(self, provenance: dict[str, Any]) -> None:
        """Write how the run was made."""
        write_json(self.provenance, {"format_version": FORMAT_VERSION, **provenance})

    def write_site(self, files: dict[str, str], stills: Stills) -> None:
        """Write rendered files, by name, and the viewer's pictures, in place of earlier ones."""
        site = self.page.parent
        with (
            replacing_files(self.path / MEDIA, stills.private),
            replacing_files(site, [*files, *stills.public]),
        ):
            stills.write(site)
            for name, text in files.items():
                write_text(site / name, text)

    def write_points(self, boards: Sequence[tuple[Evaluator, Sequence[Entry]]]) -> None:
        """Write a row for each method and scored point, one method at a time to bound memory."""
        destination = self.path / "points.parquet"
        tables = (table for board in boards for table in _point_tables(*board))
        first = next(tables, None)
        if first is None:
            destination.unlink(missing_ok=True)
            return
        # Positions seldom repeat, so trying a dictionary on them only costs time.
        repeating = [each.name for each in first.schema if not pa.types.is_floating(each.type)]
        with (
            atomic_path(destination) as scratch,
            pq.ParquetWriter(scratch, first.schema, use_dictionary=repeating) as writer,
        ):
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)


def _point_tables(evaluator: Evaluator, entries: Sequence[Entry]) -> Iterator[pa.Table]:
    table = evaluator.table

    def categories(names: Sequence[str], codes: np.ndarray | None = None) -> pa.Array:
        codes = np.zeros(len(table), np.int32) if codes is None else codes
        return pa.DictionaryArray.from_arrays(codes, list(names))

    for entry in entries:
        errors = table.errors(entry.predicted)
        verdicts = {
            metric: pa.array(table.correct(errors, metric), mask=np.isnan(table.thresholds[metric]))
            if metric in table.thresholds
            else pa.nulls(len(table), pa.bool_())
            for metric in _METRICS
        }
        yield pa.table(
            {
                "dataset": categories([evaluator.dataset.name]),
                "protocol": categories([evaluator.protocol.name]),
                "reference": categories([evaluator.reference]),
                "method": categories([entry.method]),
                **{by: categories(each.names, each.codes) for by, each in table.groups.items()},
                "frame": table.frames,
                "frame_distance": table.distances,
                "true_x": table.truth[:, 0].astype(np.float32),
                "true_y": table.truth[:, 1].astype(np.float32),
                "x": entry.predicted[:, 0].astype(np.float32),
                "y": entry.predicted[:, 1].astype(np.float32),
                "error": errors.astype(np.float32),
                **verdicts,
            }
        )
