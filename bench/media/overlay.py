"""A video with tracks drawn on it, as H.264 in MP4, which every browser plays."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import repeat
from pathlib import Path

import av
import numpy as np

from faunabench.bench.core import Frames, Size, Tracks, Transform, shrink_to_fit
from faunabench.bench.media.drawing import animal_colour, draw_caption, draw_pose
from faunabench.bench.media.video import VideoFrames
from faunabench.bench.runtime.progress import Advance, ignore

DEFAULT_FPS = 25.0
_LONGEST_SIDE = 1920
_TICKS_PER_SECOND = 90_000
_BT601 = 6  # The colour matrix that FFmpeg converts with. Unless told, a player guesses.


def write_overlay(
    path: Path,
    frames: Frames,
    numbers: np.ndarray,
    chunks: Iterable[Tracks],
    advance: Advance = ignore,
) -> None:
    """Draw on these ascending frames, which the chunks answer in turn, keeping their timing."""
    size = shrink_to_fit(frames.size, _LONGEST_SIDE)
    to_overlay = Transform.resize(frames.size, size)
    fps = (isinstance(frames, VideoFrames) and frames.index.fps) or DEFAULT_FPS
    poses = (
        pose
        for chunk in chunks
        for pose in zip(chunk.frames, to_overlay(chunk.points), chunk.visible, strict=True)
    )
    options = {"movflags": "faststart"}
    with av.open(f"file:{path}", "w", format="mp4", options=options) as container:
        rate = Fraction(fps).limit_denominator(1001)
        stream = container.add_stream("libx264", rate, {"crf": "20", "preset": "veryfast"})
        codec = stream.codec_context
        # Browsers play only 4:2:0, which needs even sides.
        codec.width, codec.height = (side + side % 2 for side in size)
        codec.pix_fmt, codec.colorspace = "yuv420p", _BT601
        codec.time_base = time_base = Fraction(1, _TICKS_PER_SECOND)
        pictures = _with_ticks(frames, numbers, size, fps)
        for (picture, tick), (number, points, visible) in zip(pictures, poses, strict=True):
            _draw(picture, points, visible)
            draw_caption(picture, str(number))
            if size[0] % 2 or size[1] % 2:
                picture = np.pad(picture, [(0, size[1] % 2), (0, size[0] % 2), (0, 0)], "edge")
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = tick, time_base
            container.mux(stream.encode(frame))
            advance(1)
        container.mux(stream.encode())


def _with_ticks(
    frames: Frames, numbers: np.ndarray, size: Size, fps: float
) -> Iterator[tuple[np.ndarray, int]]:
    """Pictures and when to show them. Where timestamps lack or go back, the rate stands in."""
    timed = (
        frames.timed(numbers, size)
        if isinstance(frames, VideoFrames)
        else zip(frames.read(numbers, size), repeat(None))
    )
    tick, before = None, None
    for picture, now in timed:
        gap = now - before if now is not None and before is not None and now > before else 1 / fps
        tick = 0 if tick is None else tick + max(1, round(gap * _TICKS_PER_SECOND))
        before = now
        yield picture, tick


def _draw(picture: np.ndarray, points: np.ndarray, visible: np.ndarray) -> None:
    """Colours tell the animals apart or, if there is only one, its keypoints."""
    own = [animal_colour(index) for index in range(points.shape[1])] if len(points) == 1 else None
    for animal, (pose, shown) in enumerate(zip(points, visible, strict=True)):
        draw_pose(picture, pose, animal_colour(animal), visible=shown, point_colours=own)
