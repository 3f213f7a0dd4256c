import os
import subprocess
import sys
import time
import venv
from pathlib import Path

import numpy as np
import pytest

import faunabench
from faunabench import Boxes, Compute, Progress, Prompt, Task, open_frames
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.pipeline import run_task
from faunabench.bench.tracking.preparation import prepare
from support.commands import bench, rows_by_method
from support.media import sliding_texture
from support.trackers import write_tracker

pytestmark = pytest.mark.usefixtures("own_cache")
posix = pytest.mark.skipif(os.name == "nt", reason="uses signals")

ISOLATED = {"needs": {"isolated": True}}
PROMPT = Prompt([3], [[[[40, 50], [np.nan, np.nan], [90, 60]]]], ("a",), ("p", "q", "r"), ("cat",))
LEAVES_TRACES = """
    sleeper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    with open({log!r}, "a") as log:
        print(os.getpid(), sleeper.pid, file=log)
    if task.prompt.species[0] == {species!r}:
        {mishap}
"""
HEADER = "import ctypes, os, subprocess, sys, time"


def load(name):
    return prepare(find_method(name), Compute(), Progress(), named=True).load()


def assert_all_gone(log):
    def runs(pid):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
        return state.stdout.strip()[:1] not in ("", "Z")

    deadline = time.monotonic() + 20
    while any(map(runs, log.read_text().split())):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_any_method_gives_the_same_answers_in_a_subprocess():
    task, needs = (
        Task(open_frames(sliding_texture(7)), PROMPT),
        find_method("dis-flow").record.needs,
    )
    here = run_task(load("dis-flow"), needs, task).tracks
    faunabench.setup("dis-flow", python=sys.executable)
    tracker = load("dis-flow")
    there = run_task(tracker, needs, task).tracks
    assert tracker.start().alive
    np.testing.assert_equal(vars(there), vars(here))


def test_the_whole_task_crosses_and_printing_does_no_harm(tmp_path, capfd):
    frames = open_frames(sliding_texture(5))
    body = f"""
        print("from Python"), os.write(1, b"from C\\n"), sys.stdin.read()
        small, large = task.frames.read([4, 0], (8, 6)), task.frames.read()
        assert [next(each).shape[0] for each in (small, large, small)] == [6, 112, 6]
        del large
        assert task.frames[2].sum() == {frames[2].sum()} and task.frames[2].flags.writeable
        assert task.frames.key == {frames.key!r}
        assert (task.boxes.source, task.boxes.corners.shape) == ("file", (5, 1, 4))
        assert (task.prompt.species, task.wanted.tolist()) == (("cat",), [1, 4])
        yield task.prompt.answer([], [1, 2])
    """
    tracker = load(write_tracker(tmp_path, body, ISOLATED, HEADER + "\nprint('on import')"))
    task = Task(frames, PROMPT, np.array([1, 4]), Boxes("file", np.zeros((5, 1, 4))))
    assert [chunk.frames.tolist() for chunk in tracker.track(task)] == [[], [1, 4]]
    tracker.close()
    assert capfd.readouterr().err.split("\n")[:3] == ["on import", "from Python", "from C"]


@posix
def test_an_interpreter_with_only_numpy_will_do(tmp_path, monkeypatch):
    venv.create(tmp_path / "bare env", symlinks=True)
    with pytest.raises(faunabench.MethodUnavailableError, match="lacks numpy"):
        faunabench.setup("static", python=tmp_path / "bare env")
    (packages,) = (tmp_path / "bare env").glob("lib/*/site-packages")
    ours = Path(np.__file__).parents[1]
    for each in ours.glob("numpy*"):
        (packages / each.name).symlink_to(each)
    (packages / "noisy.pth").write_text("import sys; sys.stdout.write('a banner')")
    monkeypatch.setenv("PYTHONPATH", str(ours))
    body = "assert not importlib.util.find_spec('pydantic')"
    mine = write_tracker(
        tmp_path, body, header="import importlib.util; from faunabench import Task"
    )
    faunabench.setup(mine, python=tmp_path / "bare env")
    tracks = faunabench.track(sliding_texture(5), PROMPT, method=mine)
    assert tracks.points[0, 0, 2].tolist() == [90, 60]


@posix
@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        ("ctypes.string_at(0)", "crashed (Segmentation fault"),
        ("os.kill(os.getpid(), 9)", "memory runs out"),
        ("print('last words'); os._exit(3)", "ended with status 3; it last printed 'last words'"),
        ("time.sleep(600)", "silent for 4 s"),
        ("bytearray(2**60)", "MemoryError"),
        ("yield 7", "must yield Tracks, not int"),
    ],
)
def test_a_mishap_fails_one_clip_and_leaves_no_process(
    mishap, cause, small_dataset, tmp_path, capsys
):
    log = tmp_path / "pids"
    body = LEAVES_TRACES.format(log=str(log), species="tiger", mishap=mishap)
    mine = write_tracker(tmp_path, body, ISOLATED, HEADER)
    options = ["--set", "timeout=4"] * ("sleep" in mishap)
    place = "--dataset", small_dataset, "--out", tmp_path / "out"
    assert bench(capsys, "run", "--methods", mine, *place, *options).status == 1
    ((clip, failure),) = rows_by_method(tmp_path / "out")["Mine"]["failures"].items()
    assert clip == "test-001-tiger"
    assert cause in failure
    assert len({line.split()[0] for line in log.read_text().splitlines()}) == 2
    assert_all_gone(log)


@posix
def test_the_subprocess_ends_when_its_parent_is_killed(tmp_path):
    log = tmp_path / "pids"
    mishap = "os.kill(os.getppid(), 9); time.sleep(600)"
    body = LEAVES_TRACES.format(log=str(log), species="cat", mishap=mishap)
    mine = write_tracker(tmp_path, body, ISOLATED, HEADER)
    script = (
        "import sys, numpy, faunabench as f; f.track(numpy.zeros((2, 8, 8, 3), 'uint8'),"
        "f.Prompt([0], [[[[1, 1]]]], ('a',), ('p',), ('cat',)), method=sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-P", "-c", script, mine], check=False).returncode == -9
    assert_all_gone(log)


def test_a_missing_import_there_makes_the_method_unavailable(tmp_path):
    with pytest.raises(faunabench.MethodUnavailableError, match=r"'nowhere'\. Install what"):
        load(write_tracker(tmp_path, record=ISOLATED, header="import nowhere"))


def test_a_torch_without_the_device_falls_back_to_the_cpu(tmp_path):
    (tmp_path / "torch.py").write_text("class cuda:\n    is_available = bool\n")
    mine = write_tracker(tmp_path, record={"requires": ["torch"]})
    faunabench.setup(mine, source=tmp_path, python=sys.executable)
    prepared = prepare(find_method(mine), Compute("cuda", "bf16"), Progress(), named=True)
    assert prepared.compute == Compute("cpu", "fp32")
