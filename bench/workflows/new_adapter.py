"""`bench new-adapter`: a working tracker to start from."""

import keyword
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from faunabench.bench.core import InputError
from faunabench.bench.runtime.files import write_text
from faunabench.bench.tracking.discovery import known_methods


def new_adapter(name: str, folder: str | Path = ".") -> str:
    """Write `NAME.py`, and return the `file.py:Class` that names its tracker."""
    name = name.removesuffix(".py")
    if not re.fullmatch(r"[A-Za-z][\w-]{0,63}", name, re.ASCII):
        raise InputError(f"'{name}': start the name with a letter; use letters, digits, - and _")
    if name.lower() in ("all", *known_methods()):
        raise InputError(f"there is a method named {name.lower()} already; choose another name")
    path = Path(folder) / f"{name}.py"
    if path.exists():
        raise InputError(f"{path} exists; choose another name")
    class_name = "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", name))
    if keyword.iskeyword(class_name) or class_name == "Task":
        class_name += "Tracker"
    template = files("faunabench.bench.workflows").joinpath("adapter_template.txt")
    text = Template(template.read_text("utf-8")).substitute(name=name, class_name=class_name)
    write_text(path, text)
    return f"{path}:{class_name}"
