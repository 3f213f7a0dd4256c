"""Reading the JSON files that describe published models."""

from pathlib import Path
from typing import Any

from faunabench.bench.runtime.configs import read_json, validate


def read_configuration(path: Path) -> dict[str, Any]:
    """The mapping that the model's library takes."""
    return validate(dict[str, Any], read_json(path), path)
