"""A prompt from any supported file."""

from pathlib import Path

from faunabench.bench.core import Frames, Prompt
from faunabench.bench.formats.prompt_csv import read_prompt


def read_any_prompt(
    path: Path, frames: Frames, video: Path | None = None, frame: int | None = None
) -> Prompt:
    """Read the marks that a file has for these frames, which come from `video`."""
    return read_prompt(path)
