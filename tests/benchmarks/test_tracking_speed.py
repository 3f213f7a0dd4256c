from dataclasses import replace

import numpy as np
import pytest

import faunabench
from faunabench.bench.datasets.catalogue import locate, read_dataset
from faunabench.bench.runtime.devices import choose_compute
from faunabench.bench.scoring.protocols import PROTOCOLS
from faunabench.bench.scoring.trials import make_trials
from faunabench.bench.tracking.discovery import known_methods
from faunabench.bench.tracking.pipeline import run_task
from faunabench.bench.tracking.preparation import prepare
from support.media import sliding_texture, write_video


@pytest.mark.parametrize(
    "name", ["lucas-kanade", "dis-flow", "match-dinov2", "follow", "follow-fast"]
)
def test_every_frame_of_badja(per_frame, real_data, name):
    trials = make_trials(read_dataset(*locate(real_data / "badja")), PROTOCOLS["standard"], "first")
    tasks = [replace(trial.task, wanted=None) for trial in trials]
    method = prepare(known_methods()[name], choose_compute(), faunabench.Progress(), named=True)
    tracker, needs = method.load(), method.record.needs
    per_frame(lambda: sum(len(run_task(tracker, needs, task).tracks) for task in tasks))


def video_and_prompt(folder, count, frame):
    """With the path of the tracks to write."""
    there = sliding_texture(20, (640, 480))
    video = write_video(folder / "a.mp4", np.resize([*there, *there[::-1]], (count, 480, 640, 3)))
    rows = "".join(f"{frame},k{n},{100 + 20 * n},{200 + n % 3 * 40}\n" for n in range(17))
    (folder / "prompt.csv").write_text("frame,keypoint,x,y\n" + rows)
    return video, folder / "prompt.csv", folder / "tracks.csv"


@pytest.mark.parametrize("start", ["first", "last"])
@pytest.mark.parametrize("count", [200, 2000])
def test_a_video_file_to_a_csv(per_frame, tmp_path, count, start):
    files = video_and_prompt(tmp_path, count, 0 if start == "first" else count - 1)
    per_frame(lambda: len(faunabench.track(*files, method="lucas-kanade", overwrite=True)))
