"""poseinterface's labelled clips and frames, in any folder of its tree."""

from pathlib import Path, PureWindowsPath

from faunabench.bench.datasets.clips import Dataset
from faunabench.bench.datasets.finder import Finder
from faunabench.bench.datasets.moved_files import Surroundings
from faunabench.bench.datasets.recordings import Recording, Request, build_dataset, with_images
from faunabench.bench.formats.poseinterface import FILE_NAME, read_poseinterface
from faunabench.bench.formats.problems import Problem

_SESSIONS = ("", "sub-*/", "*/sub-*/", "Train/*/sub-*/")
_PLACES = [f"{a}{b}sub-*labels.json" for a in _SESSIONS for b in ("", "Frames/", "Clips/")]


def label_files(source: Path) -> list[Path]:
    """The file, or those below the folder. Start labels have nothing to score."""
    found = [source] if source.is_file() else (p for at in _PLACES for p in source.glob(at))
    names = {path: FILE_NAME.fullmatch(path.name) for path in found}
    return sorted(path for path, name in names.items() if name and name["kind"] != "start")


def read_tree(source: Path, request: Request) -> Dataset:
    """One clip for each file. A session's clips and frames count as one video."""
    recordings: list[Recording] = []
    problems: list[Problem] = []
    for file in label_files(source):
        table, folder = read_poseinterface(file), file.absolute().parent
        videos = Surroundings(folder.parent if folder.name == "Frames" else folder)
        finder = Finder(folder)
        images = [finder.find((PureWindowsPath(name).name,)) for name in table.images]
        found = with_images(table, images, videos.videos_named(table.video), problems)
        session = table.video.partition("_start-")[0]
        recordings.append(Recording(found.table, found.pictures, found.videos, session))
    return build_dataset(request, source, recordings, problems)
