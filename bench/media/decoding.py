"""The calls to FFmpeg that indexing and reading a video share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import xxhash
from av.container import InputContainer
from av.video.stream import VideoStream

from faunabench.bench.core import InputError


class Landmark(NamedTuple):
    """What identifies a key frame after a seek. Timestamps alone can repeat or shift."""

    timestamp: int
    checksum: int


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The file and its main video stream."""
    try:
        # A playlist in the guise of a video must not make FFmpeg reach the network.
        with av.open(f"file:{path}", options={"protocol_whitelist": "file"}) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, VideoStream):
                raise InputError(f"{path}: there is no video in this file")
            stream.codec_context.thread_type = "AUTO"
            yield container, stream
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: cannot be read as video ({error.strerror}). "
            "A recording or a copy that was cut short often ends up so."
        ) from error


def decode_stream(
    container: InputContainer,
    stream: VideoStream,
    timestamp: int | None = None,
    on_loss: Callable[[], object] = lambda: None,
) -> Iterator[av.VideoFrame]:
    """The pictures from the start or from a seek. Like a player, it skips what does not decode."""
    if timestamp is not None:
        try:
            container.seek(timestamp, stream=stream)
        except av.FFmpegError:
            return
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            on_loss()


def landmark_of(frame: av.VideoFrame) -> Landmark | None:
    """None unless it is a key frame with a timestamp."""
    if not frame.key_frame or frame.pts is None:
        return None
    plane = frame.planes[0]
    rows = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)  # type: ignore[call-overload]
    return Landmark(frame.pts, xxhash.xxh3_64_intdigest(rows[::4, : plane.width].tobytes()))
