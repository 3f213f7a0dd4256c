"""Frames from a video file. Frame n is the nth picture decoded, whatever the timestamps say."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import xxhash
from av.container import InputContainer
from av.video.stream import VideoStream

from faunabench.bench.core import InputError, Size
from faunabench.bench.core.limits import MAX_FRAMES
from faunabench.bench.media.reader import Reader, frames_within, refuse_oversize, stretch
from faunabench.bench.runtime.digests import digest_files
from faunabench.bench.runtime.progress import Advance, ignore

_REORDER_BYTES = 256 * 2**20


class _Landmark(NamedTuple):
    """What identifies a key frame after a seek. Timestamps alone can repeat or shift."""

    timestamp: int
    checksum: int


class VideoFrames(Reader):
    """A video, decoded once when opened to count its pictures and note its key frames.

    Attributes:
        announced: The number of frames that the file claims to hold, or 0 if it claims none.
    """

    def __init__(self, path: Path, advance: Advance = ignore) -> None:
        self.path = path
        self._count = 0
        landmarks: dict[int, _Landmark] = {}
        with self._open() as (container, stream):
            self.announced = stream.frames
            refuse_oversize((stream.codec_context.width, stream.codec_context.height), path)
            for frame in _decode_stream(container, stream):
                if self._count == 0:
                    self._stored_size = frame.width, frame.height
                    self._quarter_turns = round(frame.rotation / 90) % 4
                if landmark := _landmark(frame):
                    landmarks[self._count] = landmark
                self._count += 1
                advance(1)
                if max(self._count, self.announced) > MAX_FRAMES:
                    raise InputError(f"{path}: over the limit of {MAX_FRAMES:,} frames")
        if not self._count:
            raise InputError(f"{path}: no picture in it can be decoded")
        seen = Counter(landmarks.values())
        self._landmarks = {number: mark for number, mark in landmarks.items() if seen[mark] == 1}
        self._numbers = {mark: number for number, mark in self._landmarks.items()}
        self._key_frames = list(self._landmarks)

    @property
    def size(self) -> Size:
        width, height = self._stored_size
        return (height, width) if self._quarter_turns % 2 else (width, height)

    @cached_property
    def key(self) -> str:
        return digest_files([self.path])

    def __len__(self) -> int:
        return self._count

    def _decode(self, numbers: np.ndarray, size: Size) -> Generator[np.ndarray, None, None]:
        if np.all(np.diff(numbers) > 0):
            yield from self._ascending(numbers, size)
            return
        # Video decodes only forwards, so any other order is served a block at a time.
        length = frames_within(_REORDER_BYTES, size)
        for start in range(0, len(numbers), length):
            block = numbers[start : start + length]
            distinct = np.unique(block)
            pictures = dict(zip(distinct, self._ascending(distinct, size), strict=True))
            yield from (pictures[number].copy() for number in block)

    def _ascending(self, numbers: np.ndarray, size: Size) -> Iterator[np.ndarray]:
        position = 0
        while position < len(numbers):
            with closing(self._decode_from(numbers[position])) as numbered:
                for number, frame in numbered:
                    if number != numbers[position]:
                        continue
                    yield stretch(self._upright(frame), size)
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
            with self._open() as (container, stream):
                frames = _decode_stream(container, stream, self._landmarks[key_frame].timestamp)
                first = next((frame for frame in frames if frame.key_frame), None)
                landmark = _landmark(first) if first else None
                number = self._numbers.get(landmark) if landmark else None
                if first and number is not None and number <= target:
                    yield number, first
                    yield from enumerate(frames, number + 1)
                    return
        with self._open() as (container, stream):
            yield from enumerate(_decode_stream(container, stream))

    def _upright(self, frame: av.VideoFrame) -> np.ndarray:
        width, height = self._stored_size
        picture = frame.to_ndarray(format="rgb24", width=width, height=height)
        return np.ascontiguousarray(np.rot90(picture, self._quarter_turns))

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, VideoStream]]:
        try:
            # A playlist in the guise of a video must not make FFmpeg reach the network.
            with av.open(
                f"file:{self.path}",
                options={"protocol_whitelist": "file"},
                metadata_errors="ignore",
            ) as container:
                stream = container.streams.best("video")
                if not isinstance(stream, VideoStream):
                    raise InputError(f"{self.path}: there is no video in this file")
                stream.thread_type = "AUTO"
                yield container, stream
        except av.FFmpegError as error:
            raise InputError(f"{self.path}: cannot be read as video ({error.strerror})") from error


def _decode_stream(
    container: InputContainer, stream: VideoStream, timestamp: int | None = None
) -> Iterator[av.VideoFrame]:
    if timestamp is not None:
        try:
            container.seek(timestamp, stream=stream)
        except av.FFmpegError:
            return
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            continue  # As players do. The count then falls short of `announced`.


def _landmark(frame: av.VideoFrame) -> _Landmark | None:
    if not frame.key_frame or frame.pts is None:
        return None
    plane = frame.planes[0]
    rows = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)  # type: ignore[call-overload]
    return _Landmark(frame.pts, xxhash.xxh3_64_intdigest(rows[::4, : plane.width].tobytes()))
