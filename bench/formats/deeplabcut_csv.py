"""DeepLabCut's CSV, for one animal (three header rows) or several (four)."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError, Prompt, Tracks
from faunabench.bench.formats.deeplabcut_sheet import (
    AXES,
    Column,
    Header,
    Sheet,
    tracks_header,
    tracks_values,
)
from faunabench.bench.formats.tables import Row, read_cells, unguarded, write_rows
from faunabench.bench.formats.video_facts import VideoFacts


def read_sheet(path: Path) -> Sheet:
    """Read labels or predictions. A row that is repeated as it is counts once."""
    separator, lines = read_cells(path, "coords")
    levels = _read_levels(path, lines)
    axes = [axis.lower() for axis in levels["coords"]]
    kept = [column for column, axis in enumerate(axes) if column and axis]
    if not kept:
        raise InputError(f"{path}: every body part needs an x and a y in the coords row")
    names = [levels.get(level, [""] * len(axes)) for level in ("individuals", "bodyparts")]
    columns = tuple(Column(unguarded(names[0][n]), unguarded(names[1][n]), axes[n]) for n in kept)
    rows: dict[str, np.ndarray] = {}
    for line, cells in lines:
        row = Row(path, line, separator, {})
        if any(cells[len(axes) :]):
            raise row.error(f"{len(cells)} values under {len(axes)} columns")
        if cells[0].lower() in levels or (len(cells) == 1 and cells[0].startswith("#")):
            continue
        cells += [""] * (len(axes) - len(cells))
        name = "/".join(map(unguarded, filter(None, cells[: kept[0]]))).replace("\\", "/")
        if not name:
            raise row.error("the row names neither an image nor a frame")
        values = np.array(_numbers(row, columns, [cells[column] for column in kept]))
        if name in rows and not np.array_equal(rows[name], values, equal_nan=True):
            raise row.error(f"{name.rpartition('/')[2]} is labelled twice")
        rows[name] = values
    header = Header(unguarded(levels.get("scorer", [""] * len(axes))[kept[0]]), columns)
    return Sheet(path, header, list(rows), np.array(list(rows.values())).reshape(-1, len(kept)))


def _read_levels(path: Path, lines: Iterator[tuple[int, list[str]]]) -> dict[str, list[str]]:
    """The rows down to `coords`, by their first cell and padded to one length."""
    levels = {}
    for _, cells in lines:
        levels[cells[0].lower()] = cells
        if {"bodyparts", "coords"} <= levels.keys():
            return {name: row + [""] * (len(cells) - len(row)) for name, row in levels.items()}
    raise InputError(f"{path}: expected a header with rows that start with bodyparts and coords")


def _numbers(row: Row, columns: tuple[Column, ...], cells: list[str]) -> list[float]:
    # Predictions run to millions of plain numbers, which need none of a spreadsheet's spellings.
    if row.separator != ";":
        with suppress(ValueError):
            values = [float(cell or "nan") for cell in cells]
            if not any(map(math.isinf, values)):
                return values
    return [_number(row, column.axis, cell) for column, cell in zip(columns, cells, strict=True)]


def _number(row: Row, axis: str, cell: str) -> float:
    try:
        return Row(row.path, row.line, row.separator, {axis: cell}).number(axis)
    except InputError:
        if axis in AXES:
            raise
        return math.nan  # A column of remarks.


def write_labels(path: Path, sheet: Sheet) -> None:
    """Write a `CollectedData` file, with every digit of its values."""
    rows = (
        [
            *name.split("/"),
            *(value if math.isnan(value) else Decimal(repr(value)) for value in values),
        ]
        for name, values in zip(sheet.index, sheet.values.tolist(), strict=True)
    )
    _write(path, sheet.header, rows, index_columns=3)


def write_tracks(path: Path, chunks: Iterable[Tracks], prompt: Prompt, video: VideoFacts) -> None:
    """Write predictions, with a row for every frame of the video."""
    rows = (
        [frame, *row]
        for frames, values in tracks_values(chunks, prompt, video.frame_count)
        for frame, row in zip(frames.tolist(), values.tolist(), strict=True)
    )
    _write(path, tracks_header(prompt), rows, index_columns=1)


def _write(path: Path, header: Header, rows: Iterator[list], index_columns: int) -> None:
    blanks = [""] * (index_columns - 1)
    first, *others = ([level, *blanks, *names] for level, names in header.levels.items())
    # pandas would take a blank first row for part of the header, and lose it.
    top = [["NaN" if cell != cell else cell for cell in row] for row in islice(rows, 1)]
    write_rows(path, first, chain(others, top, rows))
