import subprocess
import sys
import tracemalloc
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import faunabench
from faunabench import Compute, Prompt, Task, open_frames
from faunabench.bench.execution import resuming
from faunabench.bench.media import video_index
from faunabench.bench.tracking import bookmarks
from faunabench.bench.tracking.discovery import find_method
from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.follow.tracker import Follow
from support.commands import Notes
from support.media import sliding_texture, write_video
from support.trackers import write_tracker

PICTURES = sliding_texture(60, step=(1, 0))
MARKS = np.array([[[[40.0, 40], [60, 70]]], [[[72, 41], [np.nan, np.nan]]]])
PROMPT = Prompt([10, 40], MARKS, ("a",), ("nose", "tail"))


class Interrupter(Notes):
    """Counts the frames that are tracked, and stops after so many."""

    def __init__(self, limit=np.inf):
        super().__init__()
        self.limit, self.frames = limit, 0

    @contextmanager
    def stage(self, description, total):
        def advance(amount):
            self.frames += amount
            if self.frames > self.limit:
                raise KeyboardInterrupt

        yield advance if total else lambda amount: None


@pytest.fixture
def track(own_cache, monkeypatch):
    monkeypatch.setattr(resuming, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(bookmarks, "WINDOW_FRAMES", 8)
    monkeypatch.setattr(bookmarks, "_BATCH_FRAMES", 8)

    def track(pictures=PICTURES, prompt=PROMPT, stop=None, method="lucas-kanade", **options):
        progress = Interrupter(stop or np.inf)
        try:
            progress.tracks = faunabench.track(
                pictures, prompt, method=method, progress=progress, **options
            )
        except KeyboardInterrupt:
            return None
        assert not stop
        return progress

    return track


@pytest.mark.parametrize("method", ["lucas-kanade", "static", "with boxes"])
def test_finished_work_is_skipped_and_the_tracks_are_the_same(track, own_cache, tmp_path, method):
    options = {"method": method}
    if method == "with boxes":
        body = """
        for frame in task.wanted_frames:
            yield task.prompt.answer([frame], task.boxes.corners[frame, 0, :2])
        return
        """
        needs = {"needs": {"boxes": True, "frames_between": False}}
        options = {"method": write_tracker(tmp_path, body, needs), "boxes": "lucas-kanade"}
    whole = track(**options)
    for _ in range(2):
        track(stop=0.45 * whole.frames, **options)
    rest = track(**options)
    assert "Resuming" in rest.text
    assert rest.frames < 0.4 * whole.frames
    pd.testing.assert_frame_equal(
        rest.tracks.to_dataframe(), whole.tracks.to_dataframe(), check_exact=True
    )
    assert np.isfinite(rest.tracks.points).all()
    assert not list(own_cache.glob("tracking/*/*"))


def test_windows_leave_optical_flow_as_it_was(track, monkeypatch):
    windowed = track()
    monkeypatch.setattr(bookmarks, "WINDOW_FRAMES", 1000)
    assert "windows of 8" in windowed.text
    np.testing.assert_allclose(windowed.tracks.points, track().tracks.points, atol=1e-3)


def test_stale_or_damaged_work_is_never_reused(track, own_cache, tmp_path):
    track(stop=50)
    other = PICTURES.copy()
    other[59, 0, 0] += 1
    moved = Prompt(PROMPT.frames, MARKS + 0.01, PROMPT.individuals, PROMPT.keypoints)
    for change in (
        {"pictures": other},
        {"prompt": moved},
        {"settings": {"window": 15}},
        {"last": 58},
        {"method": "static"},
    ):
        assert "Resuming" not in track(**change).text
    assert "Resuming" in track().text
    for name in ("place", "answers"):
        track(stop=50)
        (file,) = own_cache.glob(f"tracking/*/{name}")
        file.write_bytes(file.read_bytes()[:-1])
        assert "Resuming" not in track().text


def test_a_killed_command_leaves_no_output_and_is_resumed(own_cache, tmp_path, monkeypatch):
    body = """
    open('calls', 'a').write('x')
    if len(open('calls').read()) == 3:
        os._exit(9)
    """
    monkeypatch.chdir(tmp_path)
    method = write_tracker(tmp_path, body, {"needs": {"frames_between": False}}, "import os")
    write_video(tmp_path / "a.mp4", np.zeros((1000, 16, 16, 3), np.uint8))
    (tmp_path / "a.prompt.csv").write_text("frame,keypoint,x,y\n0,nose,3,4\n")
    code = (
        f"import {resuming.__name__} as resuming; resuming.SECONDS_BETWEEN_SAVES = 0;"
        "from faunabench.bench.cli.app import main; main()"
    )
    command = "track", "a.mp4", "--out", "a.csv", "--method", method
    assert subprocess.run([sys.executable, "-c", code, *command]).returncode == 9
    assert not (tmp_path / "a.csv").exists()

    monkeypatch.delattr(video_index, "_scan")  # Nor are the frames counted again.
    faunabench.track_videos("a.mp4", None, "a.csv", method=method)
    assert (tmp_path / "calls").read_text() == "xxx" + "xx"
    assert pd.read_csv("a.csv").x.tolist() == [3] * 1000


def test_answers_do_not_pile_up_in_memory(own_cache, tmp_path, monkeypatch):
    monkeypatch.setattr("faunabench.bench.workflows.outputs.export_tracks", lambda *_: None)
    rows = "".join(f"0,k{n},3,4\n" for n in range(100))
    (tmp_path / "a.prompt.csv").write_text("frame,keypoint,x,y\n" + rows)
    video = write_video(tmp_path / "a.mp4", np.zeros((3000, 16, 16, 3), np.uint8))

    def peak(count):
        tracemalloc.start()
        faunabench.track_videos(video, None, tmp_path / "a.csv", method="static", last=count - 1)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    faunabench.track_videos(video, None, tmp_path / "a.csv", method="static", last=0)
    assert peak(3000) < 1.1 * peak(600)


@pytest.mark.parametrize("batch", [1, 3])
def test_follow_goes_on_exactly_as_one_unbroken_sweep(batch):
    class ColourPatches(Backbone):
        stride, device = 6, torch.device("cpu")

        def features(self, pictures):
            return (
                torch.as_tensor(pictures).float().unfold(1, 6, 6).unfold(2, 6, 6).flatten(3) - 127
            )

    def outcome(steps):
        return [each.points.tobytes() + each.confidence.tobytes() for each in steps]

    settings = find_method("follow").record.settings | {"patches": 64, "batch": batch}
    task = Task(open_frames(PICTURES), replace(PROMPT, frames=[25, 40]))
    steps = Follow(ColourPatches(), Compute(), **settings).resume(task, None)
    chunks, states = zip(*((tracks, next(steps)()) for tracks in steps), strict=True)
    other = Follow(ColourPatches(), Compute(), **settings)
    assert sum(map(len, chunks)) == other.workload(task)
    assert len(states) == 4  # Within each sweep, and after it.
    for done, state in enumerate(states, 1):
        rest = [step for step in other.resume(task, state) if not callable(step)]
        assert outcome(rest) == outcome(chunks[done:])
