"""The software that a result was made with."""

import platform
from functools import cache
from importlib.metadata import distributions

_LIBRARIES = ("faunabench", "av", "numpy", "opencv-python-headless", "openvino", "scipy", "torch")


@cache
def library_versions() -> dict[str, str]:
    """Of the system, Python, and those of the libraries behind the answers that are installed."""
    found = {name: each.version for name in _LIBRARIES for each in distributions(name=name)}
    system = f"{platform.system()} {platform.machine()}"
    return {"system": system, "python": platform.python_version(), **found}
