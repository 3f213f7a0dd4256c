"""A DeepLabCut or Lightning Pose project, or a file of DeepLabCut's predictions."""

from pathlib import Path, PureWindowsPath

from faunabench.bench.core import InputError
from faunabench.bench.datasets.clips import Dataset
from faunabench.bench.datasets.finder import Finder
from faunabench.bench.datasets.moved_files import Surroundings
from faunabench.bench.datasets.recordings import Recording, Request, build_dataset, with_images
from faunabench.bench.formats.deeplabcut import (
    H5_SUFFIXES,
    LABELED_DATA,
    label_files,
    read_config,
    read_poses,
)
from faunabench.bench.formats.poses import PoseTable
from faunabench.bench.formats.problems import Problem


def is_project(root: Path) -> bool:
    """Whether the folder has this layout."""
    return _find_project(root) is not None


def _find_project(root: Path) -> Path | None:
    """The folder itself if it is a project, or the one project directly inside it."""
    if (root / LABELED_DATA).is_dir():
        return root
    inside = list(root.glob(f"*/{LABELED_DATA}"))
    return inside[0].parent if len(inside) == 1 else None


def project_of(file: Path) -> Path | None:
    """The project whose settings or labels a file is."""
    if not file.name.lower().startswith(("config", "collecteddata")):
        return None
    return next((each for each in file.absolute().parents[:3] if _find_project(each) == each), None)


def read_project(root: Path, request: Request) -> Dataset:
    """One clip for each folder of `labeled-data`."""
    project = _find_project(root) or root
    finder, around = Finder(project / LABELED_DATA), Surroundings(project)
    tables = _project_tables(project)
    if not tables:
        raise InputError(f"{project}: no CollectedData file is here or in {LABELED_DATA}'s folders")
    listed = _listed_videos(project) if request.split != "all" else {}
    problems: list[Problem] = []
    recordings = []
    for table in tables:
        images = [finder.find((table.video, PureWindowsPath(name).name)) for name in table.images]
        elsewhere = around.find(listed[table.video]) if table.video in listed else []
        videos = list(dict.fromkeys([*around.videos_named(table.video), *elsewhere]))
        recordings.append(with_images(table, images, videos, problems))
    return build_dataset(request, root, recordings, problems)


def _project_tables(project: Path) -> list[PoseTable]:
    """Those of each folder and, for folders without any, those of Lightning Pose's one file."""
    folders = sorted(path for path in (project / LABELED_DATA).iterdir() if path.is_dir())
    tables = [
        each for folder in folders for file in label_files(folder)[:1] for each in read_poses(file)
    ]
    named = {table.video for table in tables}
    # Beside it there may be CollectedData_new.csv, with frames held out, or a file for each view.
    for file in sorted(project.glob("[cC]ollected[dD]ata*.csv")):
        if len(named) < len(folders) or not tables:
            tables += [table for table in read_poses(file) if table.video not in named]
            named = {table.video for table in tables}
    return tables


def _listed_videos(project: Path) -> dict[str, str]:
    """The paths in the settings, by name. They are only hints, so unreadable settings give none."""
    try:
        paths = read_config(project).get("video_sets")
    except InputError:
        return {}
    return {PureWindowsPath(str(p)).stem: str(p) for p in paths} if isinstance(paths, dict) else {}


def prediction_files(source: Path) -> list[Path]:
    """The file, or a folder's files, whose names DeepLabCut made from a video's and a model's."""
    found = [source] if source.is_file() else sorted(source.glob("[!.]*"))
    named = [each for each in found if "DLC_" in each.stem or "DeepCut_" in each.stem]
    kinds = {each.stem: each for each in named if each.suffix.lower() == ".csv"}
    kinds |= {each.stem: each for each in named if each.suffix.lower() in H5_SUFFIXES}
    return list(kinds.values())


def read_predictions(source: Path, request: Request) -> Dataset:
    """One clip for each file, whose video is beside it."""
    files = prediction_files(source)
    around, recordings = Surroundings(files[0].parent), {}
    for table in (table for file in files for table in read_poses(file)):
        if table.video in recordings:
            raise InputError(f"{source} has several predictions for {table.video}; name one file")
        recordings[table.video] = Recording(table, None, around.videos_named(table.video))
    return build_dataset(request, source, list(recordings.values()))
