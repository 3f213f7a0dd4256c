"""Regrouping chunks of tracks into blocks of a bounded size, for the writers."""

from collections.abc import Iterable, Iterator

import numpy as np

from faunabench.bench.core import Prompt, Tracks

_BLOCK_POINTS = 2**15


def in_blocks(chunks: Iterable[Tracks], prompt: Prompt) -> Iterator[Tracks]:
    """The same rows, however long or short the chunks are."""
    length = _block_length(prompt)
    held: list[Tracks] = []
    count = 0
    for chunk in chunks:
        for start in range(0, len(chunk), length):
            held.append(chunk.take(np.arange(start, min(start + length, len(chunk)))))
            count += len(held[-1])
            if count >= length:
                yield _joined(held)
                held, count = [], 0
    if held:
        yield _joined(held)


def every_frame(chunks: Iterable[Tracks], prompt: Prompt, frame_count: int) -> Iterator[Tracks]:
    """Blocks with a row for each frame of the video, since readers take row n for frame n."""
    return in_blocks(_with_gaps_filled(chunks, prompt, frame_count), prompt)


def scores(tracks: Tracks) -> np.ndarray:
    """(T, animals, keypoints) confidence; where a method gives none, 1 if visible and else 0."""
    given = np.where(np.isnan(tracks.confidence), tracks.visible, tracks.confidence)
    return np.where(np.isfinite(tracks.points).all(axis=-1), given.astype(float), np.nan)


def _with_gaps_filled(chunks: Iterable[Tracks], prompt: Prompt, count: int) -> Iterator[Tracks]:
    def blanks(start: int, end: int) -> Iterator[Tracks]:
        for first in range(start, end, length := _block_length(prompt)):
            yield Tracks.unanswered(np.arange(first, min(first + length, end)), *prompt.shape)

    done = 0
    for chunk in chunks:
        for rows in np.split(np.arange(len(chunk)), np.flatnonzero(np.diff(chunk.frames) != 1) + 1):
            if chunk.frames[rows[0]] < done:
                raise ValueError("tracks must come in frame order")
            yield from blanks(done, chunk.frames[rows[0]])
            yield chunk.take(rows)
            done = chunk.frames[rows[-1]] + 1
    yield from blanks(done, count)


def _block_length(prompt: Prompt) -> int:
    return max(1, _BLOCK_POINTS // (prompt.shape[0] * prompt.shape[1]))


def _joined(parts: list[Tracks]) -> Tracks:
    return Tracks(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
