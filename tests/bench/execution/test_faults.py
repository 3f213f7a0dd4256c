"""Every fault ends, or resumes, with an undisturbed run's scores or with the failure shown."""

import os
import random
import signal
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import faunabench
from faunabench.bench.runtime.downloads import download
from support.commands import Notes, bench, rows_by_method
from support.drifter import write_drifter
from support.drivers import MARK, Driver, marked, scores, wait_until, write_walker
from support.server import serve

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses signals")

LEAK = "subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(600)'])"
WRONG_SHAPE = "import faunabench; yield faunabench.Tracks.unanswered(task.wanted_frames, 1, 3)"
CREWS = pytest.mark.parametrize("crew", [(), ("--workers", 1)], ids=["in-process", "worker"])


@pytest.fixture(scope="module")
def undisturbed(small_dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    faunabench.run(write_walker(folder), small_dataset, folder / "out")
    return scores(folder / "out")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def arguments(small_dataset, tmp_path, out):
    def arguments(mishap="pass"):
        method = write_walker(tmp_path, mishap)
        return "--methods", method, "--dataset", small_dataset, "--out", out

    return arguments


@pytest.fixture
def run(capsys, monkeypatch):
    """In this process, which must leave no other behind."""

    def run(*arguments):
        with monkeypatch.context() as patch:
            patch.setenv(MARK, mark := uuid.uuid4().hex)
            result = bench(capsys, "run", *arguments)
        wait_until(lambda: not marked(mark), 30)
        return result

    return run


@pytest.fixture
def stuck(arguments, tmp_path):
    """Starts a driver, and returns once its tracker is stuck on the second clip."""

    def stuck(crew):
        command = arguments("attempt == 1 and time.sleep(600)")
        driver, attempts = Driver(tmp_path, *command, *crew), tmp_path / "Mine.attempts"
        wait_until(lambda: attempts.exists() and attempts.read_text())
        wait_until(lambda: any(tmp_path.glob("out/predictions/*/*/*.parquet")))
        return driver, command

    return stuck


def test_a_killed_worker_is_replaced_and_what_it_leaked_is_ended(run, arguments, out, undisturbed):
    mishap = f"{LEAK}; attempt == 1 and os.kill(os.getpid(), 9)"
    result = run(*arguments(mishap), "--workers", 2)
    assert result.status == 0
    assert "Lost the worker for Mine on test-001-tiger" in result.out
    assert scores(out) == undisturbed


@pytest.mark.parametrize(
    ("workers", "mishap", "cause", "attempts"),
    [
        (1, "os.kill(os.getpid(), 9)", "memory runs out", 3),
        (1, f"{LEAK}; time.sleep(600)", "silent for 2 s", 1),
        (None, "time.sleep(600)", "silent for 2 s", 1),
        (1, WRONG_SHAPE, "keypoints", 1),
        (None, WRONG_SHAPE, "keypoints", 1),
    ],
    ids=["dies", "hangs", "hangs-in-process", "wrong-shape", "wrong-shape-in-process"],
)
def test_a_faulty_tracker_fails_its_clip_alone(
    run, arguments, out, tmp_path, workers, mishap, cause, attempts
):
    options = ["--workers", workers] * bool(workers) + ["--set", "timeout=2"] * ("sleep" in mishap)
    assert run(*arguments(mishap), *options).status == 1
    ((clip, failure),) = rows_by_method(out)["Mine"]["failures"].items()
    assert clip == "test-001-tiger"
    assert cause in failure
    assert len((tmp_path / "Mine.attempts").read_text()) == attempts


@CREWS
def test_a_slow_tracker_that_takes_pictures_is_not_stopped(run, arguments, crew):
    slow = "[time.sleep(0.6) for _ in task.frames]"
    assert run(*arguments(slow), *crew, "--set", "timeout=2.5").status == 0


@CREWS
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (9, -9)])
def test_a_driver_that_is_stopped_takes_its_workers_along_and_resumes(
    stuck, run, out, undisturbed, crew, number, status
):
    driver, command = stuck(crew)
    driver.signal(number)
    assert driver.end() == status
    assert "Traceback" not in driver.output
    assert "Reusing 1 of 4" in run(*command).out
    assert scores(out) == undisturbed


@pytest.mark.parametrize("seed", range(4))
def test_a_driver_that_is_killed_at_random_moments_resumes(
    run, arguments, tmp_path, out, undisturbed, seed
):
    chance, command = random.Random(seed), arguments()
    for _ in range(2):
        # Counting files, not seconds, lands the kill amid the writing on any machine.
        before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
        changes = chance.randint(1, 8)

        def written(before=before):
            try:
                return sum(before.get(x) != x.stat().st_mtime_ns for x in out.rglob("*"))
            except FileNotFoundError:
                return 0

        driver = Driver(tmp_path, *command, *["--workers", 2] * (seed == 0))
        wait_until(lambda changes=changes: written() >= changes)
        time.sleep(chance.uniform(0, 0.01))
        driver.signal(signal.SIGKILL)
        assert driver.end() in (-9, 0)
    (out / ".0123456789ab.partial").write_bytes(b"half a file")
    assert run(*command).status == 0
    assert scores(out) == undisturbed
    assert not list(out.rglob("*.partial"))


def test_a_second_run_on_the_folder_is_refused(stuck, run):
    driver, command = stuck(())
    second = run(*command)
    driver.signal(signal.SIGKILL)
    assert driver.end() == -9
    assert second.status == 2
    assert "another run is writing" in second.err


@pytest.mark.parametrize(("room", "crew"), [(2_000, ("--workers", 1)), (50_000, ())])
def test_a_full_disk_is_named_and_loses_nothing(
    run, arguments, tmp_path, out, undisturbed, room, crew
):
    """A limit on a file's size fails a write as a full disk does: of a result, or of the site."""
    driver = Driver(tmp_path, *arguments(), *crew, file_bytes=room)
    assert driver.end() == 2
    assert f"Error: cannot write {out}" in driver.output
    assert not list(out.rglob("*.partial"))
    assert f"Reusing {4 * (not crew)} of 4" in run(*arguments()).out
    assert scores(out) == undisturbed


def flip_the_middle(content):
    middle = len(content) // 2
    return content[:middle] + bytes(x ^ 1 for x in content[middle:][:8]) + content[middle + 8 :]


@pytest.mark.parametrize("damage", [lambda x: b"", lambda x: x[:-9], flip_the_middle])
def test_damaged_results_and_outputs_are_made_again(run, arguments, out, undisturbed, damage):
    run(*arguments())
    for path in [*out.rglob("*.parquet"), out / "summary.json", out / "run.json"]:
        path.write_bytes(damage(path.read_bytes()))
    assert run(*arguments()).status == 0
    assert scores(out) == undisturbed


def test_two_downloads_of_one_file_take_turns(tmp_path):
    started, second = threading.Event(), Notes()

    class Stalls(Notes):
        @contextmanager
        def stage(self, description, total):
            started.set()
            wait_until(lambda: "Waiting for another run" in second.text, 30)
            yield lambda amount: None

    with serve({"a": b"content"}) as server, ThreadPoolExecutor() as pool:
        first = pool.submit(download, f"{server.url}/a", tmp_path / "a", Stalls())
        started.wait(30)
        download(f"{server.url}/a", tmp_path / "a", second)
        first.result()
    assert ((tmp_path / "a").read_bytes(), server.requests) == (b"content", [("a", 0)])


def test_a_checkpoint_that_is_cut_short_is_trained_again(small_dataset, tmp_path, own_cache):
    faunabench.run(drifter := write_drifter(tmp_path), small_dataset, tmp_path / "first")
    (checkpoint,) = own_cache.glob("checkpoints/*/model.safetensors")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-3])
    faunabench.run(drifter, small_dataset, tmp_path / "second")
    assert scores(tmp_path / "second") == scores(tmp_path / "first")
