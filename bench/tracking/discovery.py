"""Finding methods by name, in files and through entry points, without importing any."""

import ast
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError
from faunabench.bench.core.records import MethodRecord
from faunabench.bench.runtime.configs import read_yaml, shipped, validate
from faunabench.bench.runtime.loading import split_loader
from faunabench.bench.runtime.source_digest import source_file
from faunabench.bench.tracking.methods import Method

ENTRY_POINT_GROUP = "faunabench.methods"


def known_methods() -> dict[str, Method]:
    """The methods that ship with the package, then those that other packages register."""
    methods = {
        name: Method.from_record(_from_yaml(path)) for name, path in shipped("methods").items()
    }
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            method = Method.from_record(_from_class(entry.value, entry.name))
        except InputError as error:
            method = Method(MethodRecord(name=entry.name, loader=entry.value), fault=str(error))
        methods.setdefault(entry.name, method)
    return methods


def find_methods(names: Sequence[str]) -> list[Method]:
    """Resolve names, `all`, `file.py:Class` and `file.yaml`, dropping repeats."""
    known = known_methods()
    found: dict[str, Method] = {}
    for name in names:
        for method in known.values() if name.lower() == "all" else [_find(name, known)]:
            if found.setdefault(method.name, method) != method:
                raise InputError(f"two different methods are named '{method.name}'")
    if not found:
        raise InputError("name at least one method, or `all`")
    return list(found.values())


def find_method(name: str) -> Method:
    """Resolve the name of exactly one method."""
    if name.lower() == "all":
        raise InputError("name one method, not `all`")
    return _find(name, known_methods())


def _find(name: str, known: dict[str, Method]) -> Method:
    module, class_name = split_loader(name)
    if module.endswith(".py"):
        return Method.from_record(_from_class(f"{Path(module).resolve()}:{class_name}"))
    if name.lower().endswith((".yaml", ".yml")):
        return Method.from_record(_from_yaml(Path(name)))
    if name.endswith(".py"):
        raise InputError(f"name the tracker's class too, as in {name}:MyTracker")
    if method := known.get(name) or known.get(name.lower()):
        return method
    similar = get_close_matches(name, known, n=1)
    hint = f"Did you mean {similar[0]}?" if similar else "`bench methods` lists them."
    raise InputError(f"unknown method '{name}'. {hint}")


def _from_yaml(path: Path) -> MethodRecord:
    return validate(MethodRecord, {"name": path.stem, **_fields(path)}, path)


def _own_fields(path: Path) -> dict[str, Any]:
    """A record's fields, with paths taken from the file's folder."""
    fields = read_yaml(path)
    module, class_name = split_loader(str(fields.get("loader", "")))
    if module.endswith(".py"):
        fields["loader"] = f"{(path.parent / module).resolve()}:{class_name}"
    if isinstance(fields.get("weights"), str):
        file = str((path.parent / Path(fields["weights"]).expanduser()).resolve())
        fields["weights"] = {"repository": "", "file": file, "megabytes": 0}
    if isinstance(training := fields.get("training"), dict):
        module, class_name = split_loader(str(training.get("learner", "")))
        if module.endswith(".py"):
            training["learner"] = f"{(path.parent / module).resolve()}:{class_name}"
        if isinstance(training.get("checkpoint"), str):
            training["checkpoint"] = str((path.parent / training["checkpoint"]).resolve())
    if isinstance(fields.get("settings"), dict):
        for key, value in fields["settings"].items():
            if isinstance(value, str) and value.startswith(("./", "../")):
                fields["settings"][key] = str((path.parent / value).resolve())
    return fields


def _fields(path: Path) -> dict[str, Any]:
    """A record's fields, laid over those of the shipped method that it `extends`."""
    fields = _own_fields(path)
    if "extends" not in fields:
        return fields
    parent = str(fields.pop("extends"))
    if parent not in shipped("methods"):
        raise InputError(f"{path}: extends '{parent}', which is not a built-in method")
    merged = dict(_parent_fields(parent))
    for key, value in fields.items():
        both_mappings = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both_mappings else value
    return merged


@cache
def _parent_fields(name: str) -> dict[str, Any]:
    return _fields(shipped("methods")[name])


def _from_class(loader: str, name: str | None = None) -> MethodRecord:
    """Read the class's `record = {...}` from its source."""
    module, class_name = split_loader(loader)
    file = source_file(module)
    if file is None:
        raise InputError(f"{module}: no such file or module")
    try:
        fields = _declared_record(ast.parse(file.read_bytes(), file), class_name)
    except (SyntaxError, ValueError, TypeError) as error:
        raise InputError(f"{file}: {error}") from error
    fields = {"name": class_name, **fields, "loader": loader} | ({"name": name} if name else {})
    return validate(MethodRecord, fields, f"{file}: {class_name}.record")


def _declared_record(tree: ast.Module, class_name: str) -> dict[str, Any]:
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
    if class_name not in classes:
        raise ValueError(f"no class {class_name} is defined here")
    for node in classes[class_name].body:
        match node:
            case ast.Assign([ast.Name("record")], value) | ast.AnnAssign(
                ast.Name("record"), _, ast.expr() as value
            ):
                try:
                    return dict(ast.literal_eval(value))
                except ValueError:
                    raise ValueError(f"{class_name}.record may hold only literal values") from None
    return {}
