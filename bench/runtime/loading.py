"""Building a tracker from plain data, with nothing but the standard library."""

from __future__ import annotations

import hashlib
import importlib
import inspect
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from faunabench.bench import core
from faunabench.bench.runtime.devices import Compute


@dataclass(frozen=True)
class Blueprint:
    """A class and all that its constructor is given.

    Attributes:
        loader: `package.module:Class` or `path/to/file.py:Class`.
        settings: Keyword arguments.
        weights: Passed on as the Path `weights`, if there are any.
        backbone: Built first and passed on as `backbone`, if there is one.
        base: Passed on as the Path `base`, if the weights build on another model.
        checkpoint: Passed on as the Path `checkpoint`, if the method is trained.
    """

    loader: str
    settings: dict[str, Any]
    weights: str | None = None
    backbone: Blueprint | None = None
    base: str | None = None
    checkpoint: str | None = None

    def build(self, compute: Compute) -> Any:
        """Call the class, adding `compute` if it has a parameter of that name."""
        module, name = split_loader(self.loader)
        factory = getattr(_import(module), name)
        arguments = dict(self.settings)
        paths = {"weights": self.weights, "base": self.base, "checkpoint": self.checkpoint}
        arguments |= {name: Path(path) for name, path in paths.items() if path}
        if self.backbone:
            arguments["backbone"] = self.backbone.build(compute)
        if "compute" in inspect.signature(factory).parameters:
            arguments["compute"] = compute
        return factory(**arguments)


def build_tracker(blueprint: Blueprint, compute: Compute) -> core.Tracker:
    """Build, and insist on the interface."""
    tracker = blueprint.build(compute)
    if not isinstance(tracker, core.Tracker):
        raise core.TrackerError("its class has no method `track(self, task)`")
    return tracker


def split_loader(loader: str) -> tuple[str, str]:
    """The module or file, and the class. A Windows path has a colon of its own."""
    module, _, name = loader.rpartition(":")
    return module, name


def _import(module: str) -> ModuleType:
    if not module.endswith(".py"):
        return importlib.import_module(module)
    file = Path(module).resolve()
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    name = f"_tracker_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    loaded = sys.modules[name] = ModuleType(name)
    loaded.__file__ = str(file)
    # Compiled afresh: cached bytecode misses an edit of equal length made within the second.
    exec(compile(file.read_bytes(), file, "exec"), vars(loaded))
    return loaded
