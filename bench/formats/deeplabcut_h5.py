"""DeepLabCut's H5: a pandas frame, in either of its layouts, read and written without pandas.

pandas would run any code that is pickled in the file.
"""

import io
import pickle
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import h5py
import numpy as np

from faunabench.bench.core import InputError, Prompt, Tracks
from faunabench.bench.formats import hdf5
from faunabench.bench.formats.deeplabcut_sheet import (
    Column,
    Header,
    Sheet,
    tracks_header,
    tracks_values,
)
from faunabench.bench.formats.video_facts import VideoFacts

_KEY = "df_with_missing"
_Block = tuple[Sequence[Sequence[Any]], np.ndarray]
"""The names of some columns, each with a part for every header row, and (rows, columns) values."""


class _PlainValues(pickle.Unpickler):
    """Builds lists, tuples, text and numbers. Without globals, nothing can be called."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise ValueError(f"it holds pickled code, {module}.{name}, which is not run; use the CSV")


def read_sheet(path: Path) -> Sheet:
    """Read labels or predictions."""
    with hdf5.reading(path, "a DeepLabCut table") as file:
        frames = [key for key in file if "pandas_type" in file[key].attrs]
        if _KEY not in frames and len(frames) != 1:
            raise InputError(f"{path}: not a DeepLabCut table, for it has no {_KEY}")
        group = file[_KEY if _KEY in frames else frames[0]]
        hdf5.check_size(group)
        index, blocks = _read_table(group) if "table" in group else _read_fixed(group)
        names = [tuple(map(str, name)) for block, _ in blocks for name in block]
        if {len(name) for name in names} not in ({3}, {4}):
            raise InputError(f"{path}: expected columns by scorer, bodyparts and coords")
        columns = tuple(Column("".join(name[1:-2]), name[-2], name[-1].lower()) for name in names)
        values = np.hstack([block for _, block in blocks]).astype(float)
        rows = [name.replace("\\", "/") for name in index]
        return Sheet(
            path, Header(names[0][0], columns), rows, values.reshape(len(rows), len(names))
        )


def _read_table(group: h5py.Group) -> tuple[list[str], list[_Block]]:
    table, attributes = hdf5.load(group["table"]), group["table"].attrs
    fields = [name for name in table.dtype.names or () if name != "index"]
    blocks = [(_unpickle(attributes[f"{name}_kind"]), table[name]) for name in fields]
    return _texts(table["index"]), blocks


def _unpickle(content: bytes) -> Any:
    try:
        return _PlainValues(io.BytesIO(content), encoding="utf-8").load()
    except (pickle.UnpicklingError, EOFError) as error:
        raise ValueError("the names of its columns are damaged") from error


def _read_fixed(group: h5py.Group) -> tuple[list[str], list[_Block]]:
    blocks: list[_Block] = []
    for number in range(group.attrs["nblocks"]):
        values = group[f"block{number}_values"]
        if values.dtype.kind not in "fiu":
            raise ValueError("its values are pickled objects, which are not loaded; use the CSV")
        blocks.append((_read_axis(group, f"block{number}_items"), hdf5.load(values)))
    return ["/".join(parts) for parts in _read_axis(group, "axis1")], blocks


def _read_axis(group: h5py.Group, key: str) -> list[tuple[str, ...]]:
    if key in group:
        return [(name,) for name in _texts(hdf5.load(group[key]))]
    levels = (
        np.array(_texts(hdf5.load(group[f"{key}_level{n}"])))[hdf5.load(group[f"{key}_label{n}"])]
        for n in range(group.attrs[f"{key}_nlevels"])
    )
    return list(zip(*(level.tolist() for level in levels), strict=True))


def _texts(values: np.ndarray) -> list[str]:
    if values.dtype.kind not in "Siu":
        raise ValueError("its names are neither text nor whole numbers; use the CSV")
    return [each.decode() if isinstance(each, bytes) else str(each) for each in values.tolist()]


def write_labels(path: Path, sheet: Sheet) -> None:
    """Write a `CollectedData` file, whose rows are named by folder, video and image."""
    with hdf5.writing(path) as file:
        group = _start_frame(file, sheet.header, sheet.values)
        parts = zip(*(name.split("/") for name in sheet.index), strict=True)
        _write_axis(group, "axis1", [(None, level) for level in parts])


def write_tracks(path: Path, chunks: Iterable[Tracks], prompt: Prompt, video: VideoFacts) -> None:
    """Write predictions, with a row for every frame of the video."""
    header = tracks_header(prompt)
    with hdf5.writing(path) as file:
        group = _start_frame(file, header, np.empty((0, len(header.columns))))
        for frames, values in tracks_values(chunks, prompt, video.frame_count):
            hdf5.append(group, "axis1", frames)
            hdf5.append(group, "block0_values", values)
        _describe(group, axis1_variety="regular")
        _describe(group["axis1"], kind="integer")


def _start_frame(file: h5py.File, header: Header, values: np.ndarray) -> h5py.Group:
    """All of pandas' fixed layout but the rows' names."""
    group = file.create_group(_KEY)
    _describe(group, pandas_type="frame", pandas_version="0.15.2", encoding="UTF-8")
    _describe(group, errors="strict", ndim=2, nblocks=1)
    for key in ("axis0", "block0_items"):
        _write_axis(group, key, list(header.levels.items()))
    hdf5.append(group, "block0_values", values)
    _describe(group["block0_values"], transposed=1)
    return group


def _write_axis(
    group: h5py.Group, key: str, levels: Sequence[tuple[str | None, Sequence[str]]]
) -> None:
    _describe(group, **{f"{key}_variety": "multi"})
    _describe(group, **{f"{key}_nlevels": len(levels)})
    for number, (name, texts) in enumerate(levels):
        distinct, codes = np.unique([text.encode() for text in texts], return_inverse=True)
        group[f"{key}_label{number}"] = codes
        level = group.create_dataset(f"{key}_level{number}", data=distinct)
        _describe(level, kind="string", **({"name": name} if name else {}))


def _describe(node: h5py.HLObject, **attributes: str | int) -> None:
    """Text is marked as UTF-8 of a fixed length, which PyTables hands to pandas as a str."""
    for key, value in attributes.items():
        text = isinstance(value, str) and h5py.string_dtype("utf-8", len(value))
        node.attrs.create(key, value, dtype=text or np.int64)
