"""A user's prompt, checked against the pictures that it is meant for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from faunabench.bench.core import InputError, Prompt, Size
from faunabench.bench.formats.any_prompt import read_any_prompt
from faunabench.bench.formats.prompt_csv import DEFAULT_INDIVIDUAL, read_prompt
from faunabench.bench.workflows.footage import Footage

PromptSource = str | Path | Prompt | Mapping[str, Sequence[float]]
PROMPT_SUFFIX = ".prompt.csv"


def open_prompt(prompt: PromptSource, frame: int | None = None) -> tuple[Prompt, str]:
    """The prompt, and what to call it in messages. Positions by name are on `frame`, or on 0."""
    if isinstance(prompt, str | Path):
        return read_prompt(Path(prompt)), str(prompt)
    if isinstance(prompt, Prompt):
        return prompt, "the prompt"
    try:
        points = np.array([[list(prompt.values())]], float)
        return Prompt(
            np.array([frame or 0]), points, (DEFAULT_INDIVIDUAL,), (*prompt,)
        ), "the prompt"
    except (ValueError, TypeError) as error:
        raise InputError("the prompt must give each keypoint's name an x and a y") from error


def prompt_for(footage: Footage, prompt: PromptSource, frame: int | None = None) -> Prompt:
    """The marks that any supported source has for this footage, on one frame or on all."""
    if isinstance(prompt, str | Path):
        marks = read_any_prompt(Path(prompt), footage.frames, footage.facts.path, frame)
        origin = str(prompt)
    else:
        marks, origin = open_prompt(prompt, frame)
    if frame is not None:
        if frame not in marks.frames:
            raise InputError(f"{origin}: nothing is marked on frame {frame}")
        chosen = marks.frames == frame
        marks = replace(marks, frames=marks.frames[chosen], points=marks.points[chosen])
    check_fit(marks, footage.frames.size, len(footage.frames), origin)
    return marks


def prompt_beside(video: Path) -> Path:
    """Where `bench prompt` saves by default, and so where `bench track` looks."""
    video = video.resolve() if video.name in ("", "..") else video
    return video.with_name((video.name if video.is_dir() else video.stem) + PROMPT_SUFFIX)


def marks_near(prompt: Prompt, first: int, last: int) -> Prompt:
    """Only the marks that are nearest to some frame of a range, so as not to track to the rest."""
    frames = prompt.frames[:, None, None]
    kept = prompt.marked & (first <= frames) & (frames <= last)
    for end in (first, last):
        distances = np.where(prompt.marked, abs(frames - end), np.inf)
        kept |= prompt.marked & (distances == distances.min(axis=0))
    rows = kept.any(axis=(1, 2))
    points = np.where(kept[..., None], prompt.points, np.nan)
    return replace(prompt, frames=prompt.frames[rows], points=points[rows])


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
