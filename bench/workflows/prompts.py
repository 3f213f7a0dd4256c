"""A user's prompt, checked against the pictures that it is meant for."""

from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError, Prompt, Size
from faunabench.bench.formats.prompt_csv import read_prompt


def open_prompt(prompt: str | Path | Prompt) -> tuple[Prompt, str]:
    """The prompt, and what to call it in messages."""
    if isinstance(prompt, Prompt):
        return prompt, "the prompt"
    return read_prompt(Path(prompt)), str(prompt)


def check_fit(prompt: Prompt, size: Size, length: float, origin: str) -> None:
    """Refuse a prompt that was evidently made for other pictures."""
    if not prompt.marked.any():
        raise InputError(f"{origin}: no keypoint is marked")
    for frame in prompt.frames[[0, -1]]:
        if not 0 <= frame < length:
            raise InputError(
                f"{origin}: frame {frame} is marked, but the last frame is {length - 1}"
            )
    outside = ((prompt.points < -1) | (prompt.points > size)).any(axis=-1)
    for row, animal, keypoint in np.argwhere(outside)[:1]:
        x, y = prompt.points[row, animal, keypoint]
        raise InputError(
            f"{origin}: '{prompt.keypoints[keypoint]}' on frame {prompt.frames[row]} is at "
            f"({x:g}, {y:g}), outside the {size[0]}×{size[1]} picture"
        )
