"""Tracking a long clip in overlapping windows, each prompted with the answers of the last."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from faunabench.bench.core import Prompt, Task, Tracks
from faunabench.bench.core.records import Needs

_OVERLAP_SHARE = 0.25


@dataclass(frozen=True)
class Handover:
    """All that one window leaves to the next: how many frames are done, and marks among them."""

    done: int
    carried: Prompt


def track_in_windows(
    follow: Callable[[Task], Iterator[Tracks]],
    needs: Needs,
    task: Task,
    after: Handover | None = None,
) -> Iterator[Tracks | Handover]:
    """Call `follow` on at most `needs.max_frames` frames at a time, from frame 0 or a handover."""
    total = len(task.frames)
    if needs.max_frames is None or total <= needs.max_frames:
        yield from follow(task)
        return
    overlap = max(1, int(needs.max_frames * _OVERLAP_SHARE))
    prompt, wanted = task.prompt, task.wanted_frames
    after = after or Handover(
        0, replace(prompt, frames=prompt.frames[:0], points=prompt.points[:0])
    )
    done, carried = after.done, after.carried
    while done < total:
        start = int(carried.frames[0]) if len(carried.frames) else done
        stop = min(start + needs.max_frames, total)
        fresh = (done <= prompt.frames) & (prompt.frames < stop)
        marks = replace(
            prompt,
            frames=np.append(carried.frames, prompt.frames[fresh]) - start,
            points=np.concatenate([carried.points, prompt.points[fresh]]),
        )
        if marks.marked.any():
            asked = wanted[np.searchsorted(wanted, done) : np.searchsorted(wanted, stop)]
            if stop < total:
                asked = np.union1d(asked, np.arange(stop - overlap, stop))
            given = replace(marks, points=marks.points.copy())
            seen = Tracks.unanswered(np.arange(start, stop), *prompt.shape)
            for chunk in follow(task.on_frames(seen.frames, given, asked - start)):
                seen.points[chunk.frames], seen.visible[chunk.frames] = chunk.points, chunk.visible
                renumbered = replace(chunk, frames=chunk.frames + start)
                yield renumbered.take(renumbered.frames >= done)
            carried = _hand_over(seen, marks, overlap, together=needs.single_prompt)
        done = stop
        yield Handover(done, carried)


def _hand_over(seen: Tracks, marks: Prompt, overlap: int, *, together: bool) -> Prompt:
    """Mark each point on the last frame of the overlap where it was visible.

    A point taken from a frame where it is hidden would stick to whatever hides it. One that is
    hidden throughout goes on from its last known place.

    Args:
        seen: The answers for all of a window's frames.
        marks: That window's prompt, with frames counted from its start.
        overlap: How many of its last frames may be used.
        together: Whether all marks must be on one frame: the one where most points were visible.
    """
    row, animal, keypoint = np.nonzero(marks.marked)
    marked = np.zeros_like(seen.visible)
    marked[marks.frames[row], animal, keypoint] = True
    seen.points[marked] = marks.points[marks.marked]
    known = np.isfinite(seen.points).all(axis=-1) & np.logical_or.accumulate(marked)
    rows = np.arange(len(seen))[:, None, None]
    latest_known = np.maximum.accumulate(np.where(known, rows, -1))

    quality = (known.astype(int) + (known & (seen.visible | marked)))[-overlap:]
    if together:
        quality = np.broadcast_to(quality.sum(axis=(1, 2), keepdims=True), quality.shape)
    anchors = len(seen) - 1 - quality[::-1].argmax(axis=0)
    animal, keypoint = np.nonzero(known.any(axis=0))
    anchors = anchors[animal, keypoint]
    used, row = np.unique(anchors, return_inverse=True)
    points = np.full((len(used), *marks.shape, 2), np.nan)
    sources = latest_known[anchors, animal, keypoint]
    points[row, animal, keypoint] = seen.points[sources, animal, keypoint]
    return replace(marks, frames=seen.frames[used], points=points)
