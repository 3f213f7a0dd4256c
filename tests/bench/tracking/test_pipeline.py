import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from faunabench import Prompt, Task, TrackerError, Tracks, open_frames
from faunabench.bench.core.records import Needs
from faunabench.bench.tracking.pipeline import run_task
from support.media import number_of, numbered_pictures


class Witness:
    """Insists on its restrictions. Answers x = the picture's number and y = the mark's y."""

    def __init__(self, needs):
        self.needs = needs
        self.pictures_read = 0

    def track(self, task):
        seen = [number_of(picture) for picture in task.frames]
        self.pictures_read += len(seen)
        starts, marks = task.prompt.queries()
        assert [seen[start] for start in starts] == pytest.approx(marks[:, 0])
        assert len(task.prompt.frames) == 1 or not self.needs.single_prompt
        for frame in task.wanted_frames:
            points = np.stack([np.full(len(marks), seen[frame]), marks[:, 1]], axis=-1)
            if self.needs.forward_only:
                points[starts > frame] = -999
            yield task.prompt.answer([frame], points, 0.5)


def task_with(count, marks, wanted=None):
    """`marks` is (frames, animals, keypoints). Each mark lies at x = y = its frame."""
    frames = np.flatnonzero(marks.any(axis=(1, 2)))
    points = np.where(marks[frames, ..., None], frames[:, None, None, None], [np.nan, np.nan])
    names = [tuple(map(str, range(length))) for length in marks.shape[1:]]
    return Task(
        open_frames(numbered_pictures(count, (8, 2))), Prompt(frames, points, *names), wanted
    )


@given(st.integers(1, 25), st.booleans(), st.booleans(), st.booleans(), st.integers(0, 10**6))
def test_every_wanted_point_is_answered_from_the_right_frame(count, forward, single, sparse, seed):
    rng = np.random.default_rng(seed)
    marks = rng.random((count, 2, 3)) < 1 / (count + 1)
    marks[rng.integers(count), 0, 0] = True
    wanted = np.unique(rng.integers(0, count, 4)) if sparse else None
    needs = Needs(forward_only=forward, single_prompt=single)
    steps = []
    task = task_with(count, marks, wanted)
    tracks = run_task(Witness(needs), needs, task, steps.append).tracks

    assert tracks.frames.tolist() == task.wanted_frames.tolist()
    assert sum(steps) == pytest.approx(len(tracks))
    for row, animal, keypoint in np.ndindex(tracks.visible.shape):
        frame, prompted = tracks.frames[row], np.flatnonzero(marks[:, animal, keypoint])
        x, y = tracks.points[row, animal, keypoint]
        if not prompted.size:
            assert np.isnan(x)
            continue
        nearest = prompted[np.abs(prompted - frame).argmin()]
        assert (x, y) == (frame, nearest if single or frame in prompted else prompted[0])
        assert tracks.confidence[row, animal, keypoint] == (1 if frame in prompted else 0.5)


@pytest.mark.parametrize(("wanted", "reversed_passes", "read"), [(None, 1, 16), ([13], 0, 2)])
def test_a_reversed_pass_is_made_and_recorded_only_when_needed(wanted, reversed_passes, read):
    marks = (np.arange(15) == 12)[:, None, None]
    tracker = Witness(Needs(forward_only=True))
    tracked = run_task(tracker, tracker.needs, task_with(15, marks, wanted and np.array(wanted)))
    assert (tracked.reversed_passes, tracker.pictures_read) == (reversed_passes, read)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (np.zeros((3, 2)), "must yield Tracks, not ndarray"),
        (Tracks.unanswered([0], 1, 5), r"answered for \(1, 5\)"),
        (Tracks.unanswered([3], 1, 1), "answered for frame 3"),
    ],
)
def test_an_answer_that_breaks_the_interface_is_named(answer, message):
    class Broken:
        def track(self, task):
            yield answer

    with pytest.raises(TrackerError, match=message):
        run_task(Broken(), Needs(), task_with(3, np.ones((3, 1, 1), bool)))


def test_a_tracker_cannot_spoil_the_prompt_for_others():
    class Vandal:
        def track(self, task):
            task.prompt.points[:] = 99
            task.wanted[:] = 0
            yield Tracks.unanswered([], 1, 1)

    task = task_with(3, np.array([[[True]], [[False]], [[False]]]), np.array([1, 2]))
    run_task(Vandal(), Needs(), task)
    assert (task.prompt.points.max(), task.wanted.tolist()) == (0, [1, 2])
