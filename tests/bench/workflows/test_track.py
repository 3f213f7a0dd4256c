import errno
import shutil
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest

import faunabench
from faunabench.bench.formats import tracks_csv
from faunabench.bench.media.video import VideoFrames
from faunabench.bench.workflows import outputs
from support.commands import bench
from support.media import number_of, numbered_pictures, sliding_texture, write_images, write_video
from support.trackers import write_tracker

PROMPT = "frame,individual,keypoint,x,y\n4,a,nose,60,50\n0,b,nose,90,40\n"


@pytest.fixture
def track(tmp_path, capsys, monkeypatch, own_cache):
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
    [
        ("9,a,tail,5,5", "prompt.csv: frame 9 is marked, but the last frame is 8"),
        ("1,a,tail,5,300", "prompt.csv: 'tail' on frame 1 is at (5, 300), outside the 160×112"),
        ("4,a,nose,5,5", "prompt.csv, line 4: 'nose' is marked twice on frame 4"),
    ],
)
def test_a_prompt_for_other_pictures_is_refused(track, row, message):
    result = track(prompt=PROMPT + row)
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--last", "9"], "--last is 9, but frames has frames 0 to 8"),
        (["--first", "5", "--last", "4"], "no frame from --first 5 to --last 4"),
        (["--prompt-frame", "2"], "nothing is marked on frame 2"),
        (["--overlay", "a.avi"], "end the overlay's name with .mp4"),
        (["--format", "sleap"], "end the name with .slp"),
        (["--labeled-frames", "1"], "needs --labeled-data"),
        (["--labeled-data", "p", "--labeled-frames", "1,9"], "9 is not among the frames"),
        (["frames"], "for several videos name a folder"),
    ],
)
def test_bad_options_are_refused_before_any_work(track, tmp_path, options, message):
    result = track(*options, method=write_tracker(tmp_path, "1 / 0"))
    assert (result.status, message in result.err) == (2, True), result.err


def test_a_prompt_from_excel_gives_the_same_tracks_and_an_empty_one_is_refused(track):
    excel = (
        "\ufeffMice;;;;\n\nFrame;Individual;Keypoint;X;Y\n4;a;nose;60,0;50\n;;;;\n0;b;Nose;90;40\n"
    )
    assert track().status == track(prompt=excel, out="excel.csv").status == 0
    assert Path("tracks.csv").read_text() == Path("excel.csv").read_text()
    assert "no keypoint is marked" in track(prompt="frame,keypoint,x,y\n", out="none.csv").err


def test_a_range_gives_its_rows_of_the_whole_and_chosen_frames_become_labels(track):
    prompt = PROMPT + "8,b,nose,20,20\n1,a,nose,54,47\n"
    assert track(prompt=prompt).status == 0
    options = "--first", 5, "--last", 7, "--labeled-data", "project", "--labeled-frames", "5,7"
    assert track(*options, prompt=prompt, out="part.csv").status == 0
    whole = pd.read_csv("tracks.csv").query("5 <= frame <= 7").reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv("part.csv"), whole)
    images = Path("project/labeled-data/frames").glob("*.png")
    assert sorted(each.name for each in images) == ["img5.png", "img7.png"]


@pytest.mark.parametrize("method", ["static", "lucas-kanade", "dis-flow"])
def test_an_array_and_whole_numbers_give_a_dataframe_in_original_pixels(method, own_cache):
    still = sliding_texture(3, (640, 480), (0, 0))
    whole, decimal = (
        faunabench.track(still, {"nose": position}, method=method)
        for position in ((421, 205), (421.0, 205.0))
    )
    table = whole.to_dataframe()
    assert tuple(table.columns) == tracks_csv.COLUMNS
    np.testing.assert_allclose(table[["x", "y"]], [(421, 205)] * 3, atol=0.1)
    pd.testing.assert_frame_equal(table, decimal.to_dataframe())
    assert isinstance(whole, faunabench.Tracks)
    assert whole.take([2]).to_dataframe().frame.tolist() == [2]


def test_images_of_mixed_sizes_are_found_before_tracking(track, tmp_path):
    write_images(tmp_path / "frames", sliding_texture(1, (80, 60)), "9{}.png")
    assert "90.png is 80×60 pixels, but 0.png is 160×112" in track(method="static").err


@pytest.mark.parametrize("name", ["cut.mp4", "cut.avi", "cut.mkv"])
def test_a_truncated_video_is_tracked_only_as_far_as_the_user_says(track, tmp_path, name):
    options = {"movflags": "faststart"} if name == "cut.mp4" else {}
    path = write_video(tmp_path / name, sliding_texture(60), options=options)
    path.write_bytes(path.read_bytes()[: int(0.7 * path.stat().st_size)])
    result, count = track(video=name), len(VideoFrames(path))
    assert (result.status, Path("tracks.csv").exists()) == (2, False)
    assert f"cut short after frame {count - 1}" in result.err
    assert name == "cut.mkv" or f"{name} announces 60 frames, but {count} can" in result.err
    assert track("--last", count - 1, video=name).status == 0
    assert pd.read_csv("tracks.csv").frame.max() == count - 1 < 50


def test_lost_pictures_are_refused_but_a_cameras_dropped_frames_are_not(track, tmp_path):
    times = [n + 25 * (n > 19) for n in range(30)]
    path = write_video(tmp_path / "gap.avi", sliding_texture(30), "mjpeg", times=times)
    result = track(video="gap.avi")
    assert (result.status, "announces 55 frames, but 30" in result.out) == (0, True)
    with av.open(str(path)) as container:
        packet = [bytes(each) for each in container.demux(video=0)][12]
    path.write_bytes(path.read_bytes().replace(packet, bytes(len(packet))))
    assert "pictures are lost near frame 12" in track("--overwrite", video="gap.avi").err


@pytest.mark.parametrize("victim", ["tracks.csv", "seen.mp4"])
def test_a_full_disk_leaves_no_file_and_loses_no_work(track, tmp_path, monkeypatch, victim):
    def fill(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    method = write_tracker(tmp_path, "open('calls', 'a').write('x')")
    with monkeypatch.context() as patch:
        if victim == "tracks.csv":
            patch.setattr("faunabench.bench.formats.tables._cell", fill)
        else:
            patch.setattr(outputs, "write_overlay", lambda path, *_: fill(path.write_text("half")))
        result = track("--overlay", "out/seen.mp4", out="out/tracks.csv", method=method)
    assert (result.status, list(Path("out").iterdir())) == (2, [])
    assert f"{victim}: No space left on device" in result.err
    assert track("--overlay", "out/seen.mp4", out="out/tracks.csv", method=method).status == 0
    assert Path("calls").read_text() == "x"


def test_several_videos_go_on_past_a_failure_and_past_what_is_up_to_date(track, capsys, tmp_path):
    Path("videos").mkdir()
    for name in "abc":
        write_video(tmp_path / f"videos/{name}.mp4", sliding_texture(9))
        Path(f"videos/{name}.prompt.csv").write_text(PROMPT)
    Path("videos/b.mp4").write_text("not a video")

    def run(*options):
        return bench(capsys, "track", "videos", "--out", "out", "--method", "static", *options)

    first = run()
    assert (first.status, sorted(each.name for each in Path("out").iterdir())) == (
        1,
        ["a.csv", "c.csv"],
    )
    assert "b.mp4: cannot be read as video" in first.out
    shutil.copy("videos/a.mp4", "videos/b.mp4")
    second = run()
    assert (second.status, second.out.count("up to date"), second.out.count("Wrote")) == (0, 2, 1)

    Path("videos/a.prompt.csv").write_text(PROMPT.replace("60", "61"))
    Path("out/c.csv").write_text("edited")
    assert run().out.count("exists; add --overwrite") == 2
    assert Path("out/c.csv").read_text() == "edited"
    assert run("--overwrite").out.count("Wrote") == 2
    assert pd.read_csv("out/a.csv").x[0] == 61
    shutil.copy("videos/a.mp4", "videos/a.mov")
    assert "separate folders" in run().err


def test_an_overlay_of_phone_video_is_upright_and_keeps_its_timing(tmp_path, own_cache):
    times = np.array([n + 25 * (n > 19) for n in range(30)])
    video = write_video(
        tmp_path / "a.mp4", numbered_pictures(30, (320, 200)), times=times, rotation=90
    )
    options = {"method": "static", "first": 10, "overlay": tmp_path / "seen.mp4"}
    faunabench.track(video, {"nose": (150, 20)}, **options)
    overlay = VideoFrames(tmp_path / "seen.mp4")
    pictures, seconds = zip(*overlay.timed(overlay.numbers, overlay.size), strict=True)
    assert overlay.size == (200, 320)
    assert [number_of(np.rot90(each, -1)) for each in pictures] == list(range(10, 30))
    np.testing.assert_allclose(seconds, (times[10:] - 10) / 25, atol=1e-3)
    np.testing.assert_allclose(pictures[15][20, 150], (240, 228, 66), atol=30)


def test_an_overlay_of_an_odd_size_plays_in_chromium(browser, tmp_path, own_cache):
    options = {"method": "static", "overlay": tmp_path / "seen.mp4"}
    faunabench.track(sliding_texture(5, (161, 113)), {"nose": (50, 50)}, **options)
    (tmp_path / "page.html").write_text('<video src="seen.mp4" autoplay muted></video>')
    with browser.new_page() as page:
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_function("document.querySelector('video').ended")
        facts = "v => [v.videoWidth, v.videoHeight, v.duration]"
        assert page.eval_on_selector("video", facts) == [162, 114, pytest.approx(0.2)]


def test_labels_made_before_a_video_was_turned_are_refused(track, tmp_path, capsys):
    write_video(tmp_path / "a.mp4", sliding_texture(9))
    assert track("--format", "coco", video="a.mp4", out="labels.json").status == 0
    write_video(tmp_path / "a.mp4", sliding_texture(9), rotation=90)
    result = bench(capsys, "track", "a.mp4", "--prompt", "labels.json", "--out", "turned.csv")
    assert result.status == 2
    assert all(each in result.err for each in ("labels.json", "160×112", "112×160")), result.err


def test_a_tracker_that_runs_out_of_memory_finishes_in_the_windows_suggested(tmp_path, own_cache):
    method = write_tracker(tmp_path, "if len(task.frames) > 200: raise MemoryError")
    video, prompt = np.zeros((3000, 4, 4, 3), np.uint8), {"nose": (1, 2)}
    with pytest.raises(faunabench.TrackerError, match="--set max_frames="):
        faunabench.track(video, prompt, method=method)
    tracks = faunabench.track(video, prompt, method=method, settings={"max_frames": 200})
    assert tracks.points.reshape(-1, 2).tolist() == [[1, 2]] * 3000
