"""The script that another interpreter runs. It starts with the standard library alone.

It is called as `python bootstrap.py survey|serve JSON`.
"""

from __future__ import annotations

import json
import os
import platform
import sys
from importlib import import_module, metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

GREETING = b"faunabench-channel-1\n"
"""Ends whatever the interpreter printed while it started."""


def locate(modules: list[str], source: str | None) -> dict[str, list[str]]:
    """The folders or file of each top-level module that exists, without importing any."""
    found = {}
    for name in modules:
        spec = (source and PathFinder.find_spec(name, [source])) or find_spec(name)
        if spec:
            found[name] = list(spec.submodule_search_locations or filter(None, [spec.origin]))
    return found


def survey(modules: list[str], source: str | None, device: str) -> dict[str, Any]:
    """What this interpreter has. torch is imported only to ask about a device besides the CPU."""
    found = locate(modules, source)
    versions = {name: each.version for name in found for each in metadata.distributions(name=name)}
    has_device = device == "cpu"
    if not has_device and "torch" in found:
        torch = import_module("torch")
        has_device = (torch.backends.mps if device == "mps" else torch.cuda).is_available()
    return {
        "modules": found,
        "versions": {"python": platform.python_version(), **versions},
        "has_device": has_device,
    }


def _mount(name: str, file: str) -> None:
    """Import by location, since the folder around it holds libraries built for another Python."""
    spec = spec_from_file_location(name, file)
    assert spec
    assert spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)


def _main(job: str, request: dict[str, Any]) -> None:
    # The channel moves to descriptors of its own, out of the reach of print() and input().
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    outgoing.write(GREETING)
    outgoing.flush()
    sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(__file__).resolve().parent]
    if job == "survey":
        with outgoing:
            outgoing.write(json.dumps(survey(**request)).encode())
        return
    sys.path[:] = request.get("path", sys.path)
    if request["source"]:
        sys.path.insert(0, request["source"])
    for name, file in request["packages"].items():
        _mount(name, file)
    import_module(request["server"]).serve(incoming, outgoing)


if __name__ == "__main__":
    _main(sys.argv[1], json.loads(sys.argv[2]))
