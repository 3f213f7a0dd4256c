"""A file of DeepLabCut's or Lightning Pose's, within its project."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError
from faunabench.bench.formats import deeplabcut_csv, deeplabcut_h5
from faunabench.bench.formats.deeplabcut_sheet import Sheet, pose_tables
from faunabench.bench.formats.poses import PoseTable
from faunabench.bench.formats.tables import within_limit
from faunabench.bench.runtime.configs import read_yaml

LABELED_DATA = "labeled-data"
H5_SUFFIXES = (".h5", ".hdf5")


def read_sheet(path: Path) -> Sheet:
    """Read a CSV or H5 file as it stands."""
    return (deeplabcut_h5 if path.suffix.lower() in H5_SUFFIXES else deeplabcut_csv).read_sheet(
        path
    )


def read_poses(path: Path) -> list[PoseTable]:
    """The poses of each video. Several animals keep their names only under `identity: true`."""
    sheet, folder = read_sheet(path), path.absolute().parent
    if folder.parent.name != LABELED_DATA:
        return pose_tables(sheet)
    # A folder that was renamed, with its video, still has the old name in its rows.
    images = [name.rpartition("/")[2] for name in sheet.index]
    sheet = replace(sheet, index=[n if n.isdecimal() else f"{folder.name}/{n}" for n in images])
    tables = pose_tables(sheet)
    trusted = not tables[0].identified and read_config(folder.parents[1]).get("identity") is True
    return [replace(table, identified=True) for table in tables] if trusted else tables


def read_config(project: Path) -> dict[str, Any]:
    """The project's settings. Empty if it has none."""
    files = sorted(project.glob("config*.yaml"), key=lambda x: (x.name != "config.yaml", x))
    return read_yaml(within_limit(files[0])) if files else {}


def label_files(folder: Path) -> list[Path]:
    """The folder's `CollectedData` as CSV and as H5, in that order, or whichever it has."""
    files = sorted(
        path for path in folder.iterdir() if path.name.lower().startswith("collecteddata")
    )
    kinds = [[path for path in files if path.suffix.lower() == end] for end in (".csv", ".h5")]
    if len(rivals := kinds[0] or kinds[1]) > 1:
        raise InputError(f"{folder}: keep one of {', '.join(path.name for path in rivals)}")
    return rivals + [path for path in kinds[1] if kinds[0] and path.stem == rivals[0].stem]
