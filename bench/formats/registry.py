"""The formats in which tracks are written. Each one's libraries are imported only on use."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from faunabench.bench.core import InputError, Prompt, Tracks
from faunabench.bench.formats.video_facts import VideoFacts as VideoFacts


@dataclass(frozen=True)
class _Format:
    """`module` has a `write_tracks(path, chunks, prompt, video)`, and needs `library`."""

    suffixes: tuple[str, ...]
    module: str
    library: str = "numpy"


# A suffix stands for the first format that has it.
_FORMATS = {
    "csv": _Format((".csv",), "tracks_csv"),
    "parquet": _Format((".parquet",), "tracks_parquet", "pyarrow"),
    "deeplabcut-csv": _Format((".csv",), "deeplabcut_csv"),
    "deeplabcut-h5": _Format((".h5", ".hdf5"), "deeplabcut_h5", "h5py"),
    "sleap": _Format((".slp",), "sleap_tracks", "h5py"),
    "coco": _Format((".json",), "coco_tracks"),
    "poseinterface": _Format((".json",), "poseinterface"),
}
TRACK_FORMATS = tuple(_FORMATS)


def suffix_of(format: str) -> str:
    """The usual ending of a format's files, with its dot."""
    return _find(format).suffixes[0]


def format_for(path: Path, name: str | None = None) -> str:
    """The format in which to write a file: the one named, or else the one that its suffix implies.

    Raises:
        InputError: If neither settles it, they disagree, or the format's library is missing.
    """
    suffix = path.suffix.lower()
    fitting = [each for each, format in _FORMATS.items() if suffix in format.suffixes]
    if name is None and not fitting:
        suffixes = ", ".join(dict.fromkeys(map(suffix_of, _FORMATS)))
        raise InputError(f"{path}: to tell the format, end the name with one of {suffixes}")
    if name is None and suffix == ".json":
        raise InputError(f"{path}: say which JSON with --format {' or '.join(fitting)}")
    name = (name or fitting[0]).lower()
    if suffix not in _find(name).suffixes:
        raise InputError(f"{path}: for the format {name}, end the name with {suffix_of(name)}")
    if not find_spec(library := _find(name).library):
        raise InputError(f"the format {name} needs {library}; run `pip install {library}`")
    return name


def export_tracks(
    path: Path, format: str, chunks: Iterable[Tracks], prompt: Prompt, video: VideoFacts
) -> None:
    """Write tracks, leaving either the old file or the whole new one.

    Args:
        format: One of `TRACK_FORMATS`.
        chunks: In frame order, with any gaps. They are gone through once.
        prompt: Gives the names.
    """
    module = import_module(f"faunabench.bench.formats.{_find(format).module}")
    try:
        module.write_tracks(path, (chunk for chunk in chunks if len(chunk)), prompt, video)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def _find(name: str) -> _Format:
    if name.lower() not in _FORMATS:
        raise InputError(f"unknown format '{name}'; choose {', '.join(_FORMATS)}")
    return _FORMATS[name.lower()]
