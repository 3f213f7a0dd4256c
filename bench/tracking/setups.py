"""What `bench setup` remembers: one small file for each method, upstream and backbone."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

from faunabench.bench.core import InputError
from faunabench.bench.core.records import MethodRecord, Record
from faunabench.bench.runtime.configs import read_json, validate
from faunabench.bench.runtime.files import file_name, settings_folder, write_json
from faunabench.bench.runtime.loading import split_loader

FORMAT_VERSION = 1
# A method's own file may name weights of this backbone, and of no other.
_FIRST_BACKBONE = "dinov2"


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
    setup = _read(_files(record))
    is_for_it = record.weights or record.backbone in (None, _FIRST_BACKBONE)
    return setup if is_for_it else replace(setup, weights=None)


def read_backbone_weights(backbone: str) -> str | None:
    """The user's own copy, which serves every method on that backbone."""
    return _read([_backbone_file(backbone)]).weights


def write_backbone_weights(backbone: str, weights: str | None) -> None:
    """Remember the user's own copy or, given None, forget it."""
    if weights is None:
        _backbone_file(backbone).unlink(missing_ok=True)
    else:
        _write(_backbone_file(backbone), Setup(weights=weights))


def write_setup(record: MethodRecord, setup: Setup) -> None:
    """Remember a setup. Methods with the same upstream get its checkout and interpreter."""
    for path, content in zip(_files(record), (setup, replace(setup, weights=None)), strict=False):
        _write(path, content)


def forget_setup(record: MethodRecord) -> None:
    """Forget the paths. Nothing that they lead to is touched."""
    for path in _files(record):
        path.unlink(missing_ok=True)
    if record.backbone and not record.weights:
        write_backbone_weights(record.backbone, None)


def _read(paths: list[Path]) -> Setup:
    path = next((path for path in paths if path.exists()), None)
    if path is None:
        return Setup()
    content = read_json(path)
    if not isinstance(content, dict) or content.pop("format_version", None) != FORMAT_VERSION:
        raise InputError(f"{path} was written by another version of faunabench")
    return validate(Setup, content, path)


def _write(path: Path, setup: Setup) -> None:
    write_json(path, {"format_version": FORMAT_VERSION, **asdict(setup)})


def _backbone_file(backbone: str) -> Path:
    return settings_folder() / "setup" / "backbones" / f"{file_name(backbone)}.json"


def _files(record: MethodRecord) -> list[Path]:
    # Trackers in different files may have one name.
    in_a_file = split_loader(record.loader)[0].endswith(".py")
    own = f"{record.name} {record.loader}" if in_a_file else record.name
    folder = settings_folder() / "setup"
    shared = [folder / "upstreams" / f"{record.upstream}.json"] if record.upstream else []
    return [folder / f"{file_name(own)}.json", *shared]
