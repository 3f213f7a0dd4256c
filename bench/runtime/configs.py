"""Reading and validating records."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from faunabench.bench.core import InputError
from faunabench.bench.core.limits import MAX_LABEL_BYTES

T = TypeVar("T")

_adapter: Any = cache(TypeAdapter)


@cache
def shipped(kind: str) -> dict[str, Path]:
    """The YAML files of one kind ("methods", "datasets", …) in the package, by name."""
    folder = Path(str(files("faunabench.configs"))) / kind
    return {path.stem: path for path in sorted(folder.glob("*.yaml"), key=lambda path: path.stem)}


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a YAML mapping. No tag in it can run code."""
    try:
        content = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of the form `key: value`")
    return content


def read_json(path: Path) -> Any:
    """Read a JSON file of labels."""
    try:
        if path.stat().st_size > MAX_LABEL_BYTES:
            raise InputError(f"{path}: over the limit of {MAX_LABEL_BYTES // 2**20} MB")
        return json.loads(path.read_bytes())
    except (OSError, json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: cannot be read as JSON ({error})") from error


def validate(kind: type[T], content: Any, origin: object) -> T:
    """Turn plain data into `kind`, or name the origin and each field that is wrong."""
    try:
        return _adapter(kind).validate_python(content)
    except ValidationError as error:
        problems = [
            ": ".join(filter(None, (".".join(map(str, problem["loc"])), problem["msg"])))
            for problem in error.errors()[:5]
        ]
        text = "; ".join(problems).replace("Unexpected keyword argument", "unknown key")
        raise InputError(f"{origin}: {text}") from error


def read_record(kind: type[T], path: Path) -> T:
    """Read a YAML file as `kind`, whose name is the file's."""
    return validate(kind, {"name": path.stem, **read_yaml(path)}, path)
