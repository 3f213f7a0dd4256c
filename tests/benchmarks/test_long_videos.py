"""A video ten times as long, through the command line: peak memory, and processor time a frame."""

import subprocess
import sys

import numpy as np
import pytest

from support.media import sliding_texture, write_video

COMMAND = """
import atexit, time
from faunabench.bench.cli.app import main
peak = lambda: open('/proc/self/status').read().split('VmHWM:')[1].split()[0]
atexit.register(lambda: print(peak(), time.process_time()))
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("method", "size"), [("lucas-kanade", (160, 112)), ("follow-fast", (640, 480))]
)
def test_ten_times_the_frames(dinov2_weights, tmp_path, capsys, method, size):
    there = sliding_texture(20, size, (1, 1))
    loop = np.array([*there, *there[::-1]])
    places = np.column_stack([0.2 + np.arange(17) / 34, 0.3 + np.arange(17) % 3 / 10]) * size
    rows = "".join(f"0,k{n},{x},{y}\n" for n, (x, y) in enumerate(places))
    (tmp_path / "prompt.csv").write_text("frame,keypoint,x,y\n" + rows)

    def measure(frames):
        pictures = [loop[n % len(loop)] for n in range(frames)]
        video = write_video(tmp_path / f"{frames}.mp4", pictures)
        files = video, "--prompt", tmp_path / "prompt.csv", "--out", video.with_suffix(".csv")
        command = sys.executable, "-c", COMMAND, "track", *files, "--method", method, "--overwrite"
        kilobytes, seconds = subprocess.check_output(command, text=True).split()[-2:]
        return int(kilobytes) / 1024, float(seconds)

    start_up = min(measure(2)[1] for _ in range(2))
    with capsys.disabled():
        for frames in (2000, 20_000):
            megabytes, seconds = measure(frames)
            each = 1000 * (seconds - start_up) / frames
            print(f"\n{method}, {frames:,} frames: {megabytes:.0f} MB, {each:.2f} ms a frame")
