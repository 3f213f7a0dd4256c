"""A user's own video, folder of images or array, checked before any work is spent on it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from faunabench.bench.core import Frames, InputError
from faunabench.bench.formats.registry import VideoFacts
from faunabench.bench.media.images import ImageFrames
from faunabench.bench.media.sources import open_frames
from faunabench.bench.media.video import VideoFrames
from faunabench.bench.runtime.progress import Progress

Source = str | Path | np.ndarray | Frames


@dataclass(frozen=True, eq=False)
class Footage:
    """The pictures, and what files of tracks say about them."""

    frames: Frames
    facts: VideoFacts

    @property
    def damage(self) -> str | None:
        """A sentence on the frames that the file has lost, if it has."""
        frames = self.frames
        return frames.shortfall if isinstance(frames, VideoFrames) and frames.index.damage else None

    def span(self, first: int | None, last: int | None) -> np.ndarray:
        """The frames from `first` to `last`. A damaged video has no last frame by default."""
        end, name = len(self.frames) - 1, self.facts.path or "the video"
        if last is None and self.damage:
            raise InputError(
                f"{self.damage} Copy it again, or track what is there with --last {end}."
            )
        first, last = first or 0, end if last is None else last
        for option, number in (("--first", first), ("--last", last)):
            if not 0 <= number <= end:
                raise InputError(f"{option} is {number}, but {name} has frames 0 to {end}")
        numbers = self.frames.numbers
        if not (chosen := numbers[(first <= numbers) & (numbers <= last)]).size:
            raise InputError(f"there is no frame from --first {first} to --last {last}")
        return chosen


def open_footage(source: Source, progress: Progress) -> Footage:
    """Open whatever `open_frames` does."""
    frames = open_frames(source, progress)
    path = Path(source) if isinstance(source, str | Path) else None
    if isinstance(frames, VideoFrames):
        return Footage(frames, VideoFacts(frames.path, frames.size, len(frames), frames.index.fps))
    images: tuple[Path, ...] = ()
    if isinstance(frames, ImageFrames):
        frames.check_sizes()
        images = tuple(frames.paths)
        path = path or images[0].parent
    return Footage(frames, VideoFacts(path, frames.size, len(frames), images=images))
