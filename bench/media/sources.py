"""Opening whatever a user points at."""

from pathlib import Path

import numpy as np

from faunabench.bench.core import Frames, InputError
from faunabench.bench.core.limits import MAX_FRAMES
from faunabench.bench.media.images import IMAGE_SUFFIXES, ImageFrames, list_images
from faunabench.bench.media.reader import ArrayFrames, refuse_oversize
from faunabench.bench.media.video import VideoFrames
from faunabench.bench.runtime.progress import SILENT, Progress


def open_frames(source: str | Path | np.ndarray | Frames, progress: Progress = SILENT) -> Frames:
    """Frames from a video, a folder of images, or a (T, height, width, 3) uint8 RGB array."""
    if isinstance(source, Frames):
        return source
    if isinstance(source, np.ndarray):
        frames = ArrayFrames(source)
        refuse_oversize(frames.size, "the frames")
        return _counted(frames, "the frames")
    path = Path(source)
    if path.is_dir():
        images = list_images(path)
        if not images:
            raise InputError(f"{path}: no images in this folder ({', '.join(IMAGE_SUFFIXES)})")
        return _counted(ImageFrames(images), path)
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    with progress.stage("Counting frames", None) as advance:
        video = VideoFrames(path, advance)
    if video.shortfall:
        progress.note(f"{video.shortfall} Frames are numbered as they decode.")
    return video


def _counted(frames: Frames, origin: object) -> Frames:
    if len(frames) > MAX_FRAMES:
        raise InputError(f"{origin}: over the limit of {MAX_FRAMES:,} frames")
    return frames
