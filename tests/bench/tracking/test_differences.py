"""What the harness makes up for: long and short clips, one animal, a fixed skeleton."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from faunabench import Boxes, Prompt, Task, Tracks, open_frames
from faunabench.bench.core.names import match_keypoints
from faunabench.bench.core.records import Needs
from faunabench.bench.datasets.catalogue import dataset_record
from faunabench.bench.tracking.boxes import boxes_around
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.pipeline import run_task
from support.media import number_of, numbered_pictures, write_video


class Counter:
    """Insists on its needs. A point's x moves as the picture's number does."""

    def __init__(self, needs, hidden=()):
        self.needs, self.hidden, self.starts = needs, hidden, []

    def track(self, task):
        needs = self.needs
        assert needs.min_frames <= len(task.frames) <= (needs.max_frames or len(task.frames))
        assert task.prompt.shape[0] == 1 or not needs.single_animal
        assert len(task.prompt.frames) == 1 or not needs.single_prompt
        seen = np.array([number_of(picture) for picture in task.frames])
        assert task.boxes is None or task.boxes.corners[:, 0, 0].tolist() == seen.tolist()
        starts, marks = task.prompt.queries()
        self.starts.append(seen[starts].tolist())
        for frame in task.wanted_frames:
            points = marks + np.outer(seen[frame] - seen[starts], (1, 0))
            if needs.forward_only:
                points[starts > frame] = -999
            visible = seen[frame] not in self.hidden
            yield task.prompt.answer([frame], points + 500 * (not visible), visible=visible)


def numbered_task(count, marked, wanted=None):
    """`marked` is (frames, animals, keypoints). Each point has x = its frame, and its own y."""
    frames = np.flatnonzero(marked.any(axis=(1, 2)))
    x, y = np.broadcast_arrays(
        np.arange(count)[:, None, None], np.arange(marked[0].size).reshape(marked.shape[1:])
    )
    truth = np.where(marked.any(axis=0)[..., None], np.stack([x, y], -1), np.nan)
    names = [tuple(map(str, range(length))) for length in marked.shape[1:]]
    prompt = Prompt(frames, np.where(marked[..., None], truth, np.nan)[frames], *names)
    boxes = Boxes("file", np.tile(np.arange(count)[:, None, None], (1, marked.shape[1], 4)))
    return Task(open_frames(numbered_pictures(count, (8, 2))), prompt, wanted, boxes), truth


@given(
    st.integers(1, 40),
    st.integers(2, 12),
    st.lists(st.booleans(), min_size=5, max_size=5),
    st.integers(0, 10**6),
)
def test_any_mix_of_needs_gives_the_same_tracks(count, window, flags, seed):
    forward, single, alone, padded, sparse = flags
    rng = np.random.default_rng(seed)
    marked = rng.random((count, 2, 3)) < 1 / (count + 1)
    marked[rng.integers(count), 0, 0] = True
    wanted = np.unique(rng.integers(0, count, 4)) if sparse else None
    lengths = {"min_frames": min(3, window) if padded else 1, "max_frames": window}
    needs = Needs(forward_only=forward, single_prompt=single, single_animal=alone, **lengths)
    task, truth = numbered_task(count, marked, wanted)
    steps = []
    tracks = run_task(Counter(needs), needs, task, steps.append).tracks
    np.testing.assert_array_equal(tracks.points, truth[task.wanted_frames])
    assert sum(steps) <= len(tracks) + 1e-6


@pytest.mark.parametrize("single", [False, True])
def test_a_point_is_handed_over_where_it_was_last_visible(single):
    needs = Needs(max_frames=12, single_prompt=single)
    task, truth = numbered_task(20, (np.arange(20) == 0)[:, None, None])
    tracker = Counter(needs, hidden=(10, 11))
    tracked = run_task(tracker, needs, task)
    assert (tracker.starts, tracked.windowed_passes) == ([[0], [9]], 1)
    np.testing.assert_array_equal(tracked.tracks.points[12:], truth[12:])


def test_memory_stays_flat_however_long_the_clip():
    class Hungry:
        def track(self, task):
            ((numbers, _),) = task.frames.chunks(len(task.frames))
            yield task.prompt.answer(numbers, task.prompt.queries()[1] + 1)

    def peak(count):
        frames = open_frames(np.broadcast_to(np.uint8(0), (count, 96, 128, 3)))
        task = Task(frames, Prompt([0], np.ones((1, 1, 1, 2)), ("a",), ("p",)))
        tracemalloc.start()
        tracks = run_task(Hungry(), Needs(max_frames=200), task).tracks
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert tracks.points[-1, 0, 0, 0] == 1 + np.ceil((count - 1) / 199)
        return used

    assert peak(3000) < 1.2 * peak(400)


def test_the_last_frame_of_a_short_video_is_repeated(tmp_path):
    frames = open_frames(write_video(tmp_path / "a.mp4", numbered_pictures(2)))
    needs = Needs(min_frames=5)
    task = Task(frames, Prompt([0], np.zeros((1, 1, 1, 2)), ("a",), ("p",)))
    assert run_task(Counter(needs), needs, task).tracks.points[:, 0, 0, 0].tolist() == [0, 1]


def test_a_fixed_skeleton_is_mapped_by_name():
    class Estimator:
        def track(self, task):
            assert task.prompt.keypoints == ("Nose", "horn", "L_F_Paw")
            tracks = Tracks.unanswered(task.wanted_frames, *task.prompt.shape)
            tracks.points[:] = np.arange(3)[:, None]
            yield tracks

    prompt = Prompt([0], np.ones((1, 2, 3, 2)), ("a", "b"), ("left front foot", "ear", "nose"))
    task = Task(open_frames(numbered_pictures(2)), prompt)
    tracks = run_task(Estimator(), Needs(keypoints=("Nose", "horn", "L_F_Paw")), task).tracks
    np.testing.assert_array_equal(tracks.points[1, ..., 0], [[2, np.nan, 0]] * 2)


def test_mmposes_names_reach_the_shipped_skeletons():
    theirs = find_method("mmpose-rtmpose-m").record.needs.keypoints

    def matches(dataset):
        names = [each.name for each in dataset_record(dataset).read_skeleton().keypoints]
        return {names[a]: theirs[b] for a, b in match_keypoints(names, theirs).items()}

    assert tuple(matches("synthetic").values()) == theirs
    assert matches("badja") == {
        **{"neck": "Neck", "nose": "Nose", "tail_base": "Root of tail"},
        **{"left_front_foot": "L_F_Paw", "right_front_foot": "R_F_Paw"},
        **{"left_hind_foot": "L_B_Paw", "right_hind_foot": "R_B_Paw"},
    }


def test_a_box_leaves_out_strays_and_is_never_empty():
    gap = (np.nan, np.nan)
    body = [(100, 100), (200, 100), (100, 150), (200, 150), (900, 900)]
    boxes = boxes_around(np.array([body, [(50, 60)] + [gap] * 4, [gap] * 5]), (400, 300))
    np.testing.assert_array_equal(boxes, [(90, 90, 210, 160), (30, 40, 70, 80), gap * 2])
