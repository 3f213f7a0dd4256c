"""What decoding a video from end to end reveals. A long video's is kept in the cache."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from faunabench.bench.core import InputError
from faunabench.bench.core.limits import MAX_FRAMES
from faunabench.bench.media.decoding import decode_stream, landmark_of, open_video
from faunabench.bench.media.reader import refuse_oversize
from faunabench.bench.runtime.digests import digest_files, digest_values
from faunabench.bench.runtime.files import cache_folder, write_text
from faunabench.bench.runtime.progress import Advance

_CACHED_FROM = 1000  # frames
_SLACK_FRAMES, _SLACK_SECONDS = 1.5, 0.5


@dataclass(frozen=True)
class VideoIndex:
    """The facts of one video.

    Attributes:
        announced: The number of frames that the file claims to hold, or 0 if it claims none.
        width: As stored, before `quarter_turns` anticlockwise.
        fps: The average rate, if the file states one.
        landmarks: The number, timestamp and checksum of each key frame that is unlike the others.
        damage: Where and how frames are missing, if they are.
    """

    count: int
    announced: int
    width: int
    height: int
    quarter_turns: int
    fps: float | None
    landmarks: list[tuple[int, int, int]]
    damage: str | None


def index_video(path: Path, key: str, advance: Advance) -> VideoIndex:
    """The index of the file whose content has this key."""
    name = digest_values(key, av.__version__, digest_files(_own_files()))
    kept = cache_folder() / "videos" / f"{name}.json"
    with suppress(OSError, ValueError, TypeError):
        return VideoIndex(**json.loads(kept.read_bytes()))
    index = _scan(path, advance)
    if index.count >= _CACHED_FROM:
        with suppress(OSError):  # It would only have saved time.
            write_text(kept, json.dumps(vars(index)))
    return index


def _own_files() -> list[Path]:
    return [Path(__file__), Path(__file__).with_name("decoding.py")]


def _scan(path: Path, advance: Advance) -> VideoIndex:
    count, landmarks, losses = 0, {}, []

    def note_loss() -> None:
        losses.append(count)

    with open_video(path) as (container, stream):
        refuse_oversize((stream.codec_context.width, stream.codec_context.height), path)
        for frame in decode_stream(container, stream, on_loss=note_loss):
            if count == 0:
                shape = frame.width, frame.height, round(frame.rotation / 90) % 4
            if landmark := landmark_of(frame):
                landmarks[count] = landmark
            count += 1
            advance(1)
            if max(count, stream.frames) > MAX_FRAMES:
                raise InputError(f"{path}: over the limit of {MAX_FRAMES:,} frames")
        announced, rate = stream.frames, stream.average_rate or stream.guessed_rate
    if not count:
        raise InputError(f"{path}: no picture in it can be decoded")
    seen = Counter(landmarks.values())
    unique = [(number, *mark) for number, mark in landmarks.items() if seen[mark] == 1]
    damage = None
    if count != announced:
        with open_video(path) as opened:
            damage = f"it is cut short after frame {count - 1}" if _ends_early(*opened) else None
        # A recording that starts between key frames loses only what comes before frame 0.
        if not damage and (place := next(filter(None, losses), None)):
            damage = f"pictures are lost near frame {place}, which lowers all later numbers"
    return VideoIndex(count, announced, *shape, float(rate) if rate else None, unique, damage)


def _ends_early(container: InputContainer, stream: VideoStream) -> bool:
    """Whether the data stops before the header says.

    Counts cannot tell: a trimmed phone video and a camera that dropped frames also hold fewer
    than they announce.
    """
    if stream.frames and stream.time_base and stream.average_rate:
        # FFmpeg scales the duration of a truncated AVI down, but its frames are its time units.
        ticks = stream.frames if container.format.name == "avi" else stream.duration or 0
        promised = float(ticks * stream.time_base) - _SLACK_FRAMES / float(stream.average_rate)
        streams = [stream.index]
    elif "matroska" in container.format.name:
        promised = (container.duration or 0) / av.time_base - _SLACK_SECONDS
        streams = [each.index for each in container.streams]  # The sound may last longer.
    else:
        return False
    ends = (
        ((packet.pts or packet.dts or 0) + (packet.duration or 0)) * packet.time_base
        for packet in container.demux(tuple(streams))
        if packet.size and packet.time_base
    )
    return max(ends, default=0) < promised
