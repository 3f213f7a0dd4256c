"""What `bench setup` remembers: one small file for each method, and one for each upstream."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

from faunabench.bench.core import InputError
from faunabench.bench.core.records import MethodRecord, Record
from faunabench.bench.runtime.configs import read_json, validate
from faunabench.bench.runtime.files import file_name, settings_folder, write_json
from faunabench.bench.runtime.loading import split_loader

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Setup(Record):
    """Absolute paths on this machine.

    Attributes:
        source: A checkout to import from.
        python: An interpreter to run under.
        weights: The user's own copy of the weights.
    """

    source: str | None = None
    python: str | None = None
    weights: str | None = None


def read_setup(record: MethodRecord) -> Setup:
    """The method's own setup or, failing that, the latest of a method with the same upstream."""
    path = next((path for path in _files(record) if path.exists()), None)
    if path is None:
        return Setup()
    content = read_json(path)
    if not isinstance(content, dict) or content.pop("format_version", None) != FORMAT_VERSION:
        raise InputError(f"{path} was written by another version of faunabench")
    return validate(Setup, content, path)


def write_setup(record: MethodRecord, setup: Setup) -> None:
    """Remember a setup. Methods with the same upstream get its checkout and interpreter."""
    for path, content in zip(_files(record), (setup, replace(setup, weights=None)), strict=False):
        write_json(path, {"format_version": FORMAT_VERSION, **asdict(content)})


def forget_setup(record: MethodRecord) -> None:
    """Forget the paths. Nothing that they lead to is touched."""
    for path in _files(record):
        path.unlink(missing_ok=True)


def _files(record: MethodRecord) -> list[Path]:
    # Trackers in different files may have one name.
    in_a_file = split_loader(record.loader)[0].endswith(".py")
    own = f"{record.name} {record.loader}" if in_a_file else record.name
    folder = settings_folder() / "setup"
    shared = [folder / "upstreams" / f"{record.upstream}.json"] if record.upstream else []
    return [folder / f"{file_name(own)}.json", *shared]
