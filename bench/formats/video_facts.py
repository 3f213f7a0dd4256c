"""What a file of tracks says about its pictures."""

from dataclasses import dataclass
from pathlib import Path

from faunabench.bench.core import Size

VIDEO_SUFFIXES = (
    *(".avi", ".h264", ".m4v", ".mkv", ".mov", ".mp4"),
    *(".mpeg", ".mpg", ".mts", ".webm", ".wmv"),
)


@dataclass(frozen=True)
class VideoFacts:
    """The source of some tracks.

    Attributes:
        path: The video file or the folder of images. None for frames in memory.
        size: The upright picture's width and height.
        frame_count: Of the whole source, even if only a range was tracked.
        fps: None if unknown.
        images: A folder's files, one for each frame.
    """

    path: Path | None
    size: Size
    frame_count: int
    fps: float | None = None
    images: tuple[Path, ...] = ()

    @property
    def name(self) -> str:
        """Without folders or a file's suffix."""
        if self.path is None:
            return "video"
        return self.path.resolve().name if self.images else self.path.stem
