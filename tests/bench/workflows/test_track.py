import numpy as np
import pandas as pd
import pytest

from support.commands import bench
from support.media import sliding_texture, write_images, write_video
from support.trackers import write_tracker

PROMPT = "frame,individual,keypoint,x,y\n4,a,nose,60,50\n0,b,nose,90,40\n"


@pytest.fixture
def track(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_images(tmp_path / "frames", sliding_texture(9))

    def track(*options, video="frames", prompt=PROMPT, out="tracks.csv", method="lucas-kanade"):
        (tmp_path / "prompt.csv").write_text(prompt)
        files = video, "--prompt", "prompt.csv", "--out", out
        return bench(capsys, "track", *files, "--method", method, *options)

    return track


@pytest.mark.parametrize("video", ["frames", "clip 1.mp4"])
def test_every_frame_is_tracked_in_both_directions(track, tmp_path, video):
    write_video(tmp_path / "clip 1.mp4", sliding_texture(9))
    assert track(video=video).status == 0
    table = pd.read_csv("tracks.csv")
    for name, start in [("a", (52, 46)), ("b", (90, 40))]:
        own = table[table.individual == name]
        assert own.frame.tolist() == list(range(9))
        np.testing.assert_allclose(own[["x", "y"]], start + np.outer(range(9), (2, 1)), atol=0.7)


def test_nothing_is_overwritten_unasked(track, tmp_path):
    (tmp_path / "tracks.csv").write_text("precious")
    assert "--overwrite" in track().err
    assert (tmp_path / "tracks.csv").read_text() == "precious"
    assert "one of the inputs" in track("--overwrite", out="prompt.csv").err
    assert track("--overwrite").status == 0
    assert len(pd.read_csv("tracks.csv")) == 18


def test_a_tracker_that_fails_leaves_the_old_output(track, tmp_path):
    (tmp_path / "tracks.csv").write_text("precious")
    result = track("--overwrite", method=write_tracker(tmp_path, "1 / 0"))
    assert (result.status, (tmp_path / "tracks.csv").read_text()) == (1, "precious")
    assert "ZeroDivisionError" in result.err


@pytest.mark.parametrize(
    ("row", "message"),
    [("9,a,tail,5,5", "frame 9 is marked, but the last frame is 8"), ("1,a,tail,5,300", "160×112")],
)
def test_a_prompt_for_other_pictures_is_refused(track, row, message):
    result = track(prompt=PROMPT + row)
    assert result.status == 2
    assert message in result.err
