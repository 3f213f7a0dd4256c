"""Decoding, exports and overlays, through the Python API and the command line."""

import subprocess
import sys

import numpy as np
import pytest

import faunabench
from faunabench import Prompt
from faunabench.bench.formats.registry import TRACK_FORMATS, export_tracks, suffix_of
from faunabench.bench.formats.video_facts import VideoFacts
from support.media import sliding_texture, write_video

SIZE = (640, 480)


@pytest.fixture(scope="module", params=[100, 1000])
def video(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "clip.mp4"
    write_video(path, list(sliding_texture(20, SIZE)) * (request.param // 20))
    return path


def test_decoding(benchmark, video):
    benchmark.pedantic(lambda: sum(1 for _ in faunabench.open_frames(video)))


def test_tracks_and_an_overlay_from_the_command_line(benchmark, video, tmp_path):
    (prompt := tmp_path / "prompt.csv").write_text("frame,keypoint,x,y\n0,nose,100,100\n")
    options = "--prompt", prompt, "--method", "static", "--overlay", tmp_path / "overlay.mp4"
    command = [sys.executable, "-m", "faunabench", "track", video, *options, "--out", tmp_path]
    benchmark.pedantic(subprocess.check_output, [command])


@pytest.mark.parametrize("frames", [2000, 20000])
@pytest.mark.parametrize("format", TRACK_FORMATS)
def test_exporting_twenty_points(benchmark, tmp_path, format, frames):
    points = np.random.default_rng(0).uniform(0, 400, (frames, 20, 2))
    prompt = Prompt([0], points[:1, None], ("animal",), tuple(f"point{n}" for n in range(20)))
    chunks = [prompt.answer(rows, points[rows], 0.5) for rows in np.arange(frames).reshape(-1, 500)]
    facts = VideoFacts(tmp_path / "clip.mp4", SIZE, frames, 30)
    path = tmp_path / f"tracks{suffix_of(format)}"
    benchmark.pedantic(export_tracks, [path, format, chunks, prompt, facts])
