"""Opening whatever a user points at."""

from pathlib import Path

import numpy as np

from faunabench.bench.core import Frames, InputError
from faunabench.bench.media.images import IMAGE_SUFFIXES, ImageFrames, list_images
from faunabench.bench.media.reader import ArrayFrames
from faunabench.bench.media.video import VideoFrames
from faunabench.bench.runtime.progress import SILENT, Progress


def open_frames(source: str | Path | np.ndarray | Frames, progress: Progress = SILENT) -> Frames:
    """Frames from a video, a folder of images, or a (T, height, width, 3) uint8 RGB array."""
    if isinstance(source, Frames):
        return source
    if isinstance(source, np.ndarray):
        return ArrayFrames(source)
    path = Path(source)
    if path.is_dir():
        images = list_images(path)
        if not images:
            raise InputError(f"{path}: no images in this folder ({', '.join(IMAGE_SUFFIXES)})")
        return ImageFrames(images)
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    with progress.stage("Counting frames", None) as advance:
        video = VideoFrames(path, advance)
    if video.shortfall:
        progress.note(f"{video.shortfall} Frames are numbered as they decode.")
    return video
