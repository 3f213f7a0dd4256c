"""DeepLabCut's label CSV, for one animal (three header rows) or several (four)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from faunabench.bench.core import InputError
from faunabench.bench.formats.prompt_csv import DEFAULT_INDIVIDUAL, Names
from faunabench.bench.formats.tables import Row, read_cells


@dataclass(frozen=True, eq=False)
class LabelledImages:
    """The labels of one `CollectedData` file.

    Attributes:
        images: File names, without folders.
        points: (images, individuals, keypoints, 2) x and y, NaN where there is no label.
    """

    images: tuple[str, ...]
    individuals: tuple[str, ...]
    keypoints: tuple[str, ...]
    points: np.ndarray


def read_labels(path: Path) -> LabelledImages:
    """Read labels by the names in the header, whatever the order of the columns."""
    separator, lines = read_cells(path, "bodyparts")
    header = _read_header(path, lines)
    individuals, keypoints = Names(), Names()
    columns = _columns(path, header, individuals, keypoints)
    first_value = min(min(axes.values()) for axes in columns.values())
    poses: dict[str, np.ndarray] = {}
    for line, cells in lines:
        row = Row(path, line, separator, {})
        if any(cells[len(header["coords"]) :]):
            raise row.error(f"{len(cells)} values under {len(header['coords'])} columns")
        cells += [""] * (len(header["coords"]) - len(cells))
        pose = np.full((len(individuals.spellings), len(keypoints.spellings), 2), np.nan)
        for place, axes in columns.items():
            values = {axis: cells[column] for axis, column in axes.items()}
            pose[place] = Row(path, line, separator, values).position() or np.nan
        image = PureWindowsPath(cells[first_value - 1]).name
        if not np.array_equal(poses.setdefault(image, pose), pose, equal_nan=True):
            raise row.error(f"{image} is labelled twice")
    if not poses:
        raise InputError(f"{path}: no image is labelled")
    names = tuple(individuals.spellings), tuple(keypoints.spellings)
    return LabelledImages(tuple(poses), *names, np.stack(list(poses.values())))


def _columns(
    path: Path, header: dict[str, list[str]], individuals: Names, keypoints: Names
) -> dict[tuple[int, int], dict[str, int]]:
    """The x and y columns of each individual's keypoints, whose names are added as they come."""
    columns: dict[tuple[int, int], dict[str, int]] = {}
    for column, axis in enumerate(header["coords"][1:], 1):
        if axis.lower() == "likelihood":
            raise InputError(f"{path}: has likelihoods, so it holds predictions and not labels")
        if axis.lower() in ("x", "y"):
            animal = header["individuals"][column] if "individuals" in header else None
            place = (
                individuals.index(animal or DEFAULT_INDIVIDUAL),
                keypoints.index(header["bodyparts"][column]),
            )
            if columns.setdefault(place, {}).setdefault(axis.lower(), column) != column:
                raise InputError(f"{path}: '{header['bodyparts'][column]}' has two {axis} columns")
    if not columns or any(len(axes) != 2 for axes in columns.values()):
        raise InputError(f"{path}: every body part needs an x and a y in the coords row")
    return columns


def _read_header(path: Path, lines: Iterator[tuple[int, list[str]]]) -> dict[str, list[str]]:
    """The rows down to `coords`, by their first cell and padded to one length."""
    header = {}
    for _, cells in lines:
        header[cells[0].lower()] = cells
        if {"bodyparts", "coords"} <= header.keys():
            return {name: row + [""] * (len(cells) - len(row)) for name, row in header.items()}
    raise InputError(f"{path}: expected header rows that start with bodyparts and coords")
