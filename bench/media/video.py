"""Frames from a video file. Frame n is the nth picture decoded, whatever the timestamps say."""

from bisect import bisect_right
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import av
import numpy as np

from faunabench.bench.core import InputError, Size
from faunabench.bench.media.decoding import Landmark, decode_stream, landmark_of, open_video
from faunabench.bench.media.reader import Reader, frames_within, stretch
from faunabench.bench.media.video_index import index_video
from faunabench.bench.runtime.digests import digest_files
from faunabench.bench.runtime.progress import Advance, ignore

_REORDER_BYTES = 256 * 2**20


class VideoFrames(Reader):
    """A video, decoded once when first opened to count its pictures and note its key frames."""

    def __init__(self, path: Path, advance: Advance = ignore) -> None:
        self.path, self._key = path, digest_files([path])
        self.index = index_video(path, self._key, advance)
        self._landmarks = {number: Landmark(*mark) for number, *mark in self.index.landmarks}
        self._numbers = {mark: number for number, mark in self._landmarks.items()}
        self._key_frames = list(self._landmarks)

    @property
    def size(self) -> Size:
        width, height = self.index.width, self.index.height
        return (height, width) if self.index.quarter_turns % 2 else (width, height)

    @property
    def key(self) -> str:
        return self._key

    @property
    def shortfall(self) -> str | None:
        """What a user should know if the pictures are not those that the file promises."""
        announced, damage = self.index.announced, self.index.damage
        if announced in (0, len(self)):
            return damage and f"{self.path}: {damage}."
        counts = f"{self.path} announces {announced} frames, but {len(self)} can be decoded"
        return f"{counts}: {damage}." if damage else f"{counts}."

    def __len__(self) -> int:
        return self.index.count

    def timed(self, numbers: np.ndarray, size: Size) -> Iterator[tuple[np.ndarray, float | None]]:
        """Ascending frames, each with its timestamp in seconds if it has one."""
        for frame in self._ascending(numbers):
            yield self._picture(frame, size), frame.time

    def _decode(self, numbers: np.ndarray, size: Size) -> Generator[np.ndarray, None, None]:
        if np.all(np.diff(numbers) > 0):
            yield from self._pictures(numbers, size)
            return
        # Video decodes only forwards, so any other order is served a block at a time.
        length = frames_within(_REORDER_BYTES, size)
        for start in range(0, len(numbers), length):
            block = numbers[start : start + length]
            distinct = np.unique(block)
            pictures = dict(zip(distinct, self._pictures(distinct, size), strict=True))
            yield from (pictures[number].copy() for number in block)

    def _pictures(self, numbers: np.ndarray, size: Size) -> Iterator[np.ndarray]:
        return (self._picture(frame, size) for frame in self._ascending(numbers))

    def _ascending(self, numbers: np.ndarray) -> Iterator[av.VideoFrame]:
        position = 0
        while position < len(numbers):
            with closing(self._decode_from(numbers[position])) as numbered:
                for number, frame in numbered:
                    if number != numbers[position]:
                        continue
                    yield frame
                    position += 1
                    if position == len(numbers) or self._worth_seeking(number, numbers[position]):
                        break
                else:
                    raise InputError(f"{self.path}: frame {numbers[position]} no longer decodes")

    def _worth_seeking(self, current: int, target: int) -> bool:
        frames_per_seek = 32
        return self._key_frame_before(target) - current > frames_per_seek

    def _key_frame_before(self, number: int) -> int:
        index = bisect_right(self._key_frames, number)
        return self._key_frames[index - 1] if index else 0

    def _decode_from(self, target: int) -> Generator[tuple[int, av.VideoFrame], None, None]:
        """Yield numbered frames, starting at or before the target."""
        if key_frame := self._key_frame_before(target):
            with open_video(self.path) as (container, stream):
                frames = decode_stream(container, stream, self._landmarks[key_frame].timestamp)
                first = next((frame for frame in frames if frame.key_frame), None)
                landmark = landmark_of(first) if first else None
                number = self._numbers.get(landmark) if landmark else None
                if first and number is not None and number <= target:
                    yield number, first
                    yield from enumerate(frames, number + 1)
                    return
        with open_video(self.path) as (container, stream):
            yield from enumerate(decode_stream(container, stream))

    def _picture(self, frame: av.VideoFrame, size: Size) -> np.ndarray:
        stored = frame.to_ndarray(format="rgb24", width=self.index.width, height=self.index.height)
        return stretch(np.ascontiguousarray(np.rot90(stored, self.index.quarter_turns)), size)
