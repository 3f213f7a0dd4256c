"""`bench run` in a real process that can be killed, and what it leaves behind."""

import multiprocessing
import os
import signal
import sys
import time
import uuid
from contextlib import suppress

import psutil

from faunabench.bench.cli.app import main
from support.commands import read_summary
from support.trackers import write_tracker

MARK = "FAUNABENCH_TEST_MARK"


def write_walker(folder, mishap="pass", name="Mine"):
    """A tracker with scores of its own. It meets `mishap` on the tiger, knowing its `attempt`."""
    body = f"""
        if task.prompt.species[0] == "tiger":
            with open({str(folder / f"{name}.attempts")!r}, "a") as log:
                log.write("x")
                attempt = log.tell()
            {mishap}
        for frame, picture in zip(task.wanted_frames, task.frames.read(task.wanted_frames)):
            yield task.prompt.answer([frame], task.prompt.queries()[1] + picture.mean() % 3)
        return
    """
    return write_tracker(folder, body, header="import os, signal, subprocess, sys, time", name=name)


def scores(out):
    """The summary, less the timings."""
    summary = read_summary(out)
    for row in summary["rows"]:
        del row["ms_per_frame"], row["hardware"]
    return summary


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def marked(mark):
    """The living processes that have inherited this value of MARK."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(MARK) == mark:
                found.append(process)
    return found


class Driver:
    """Forked from a server that has done the slow imports once."""

    def __init__(self, folder, *arguments, file_bytes=None, variables=None):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["torch", "faunabench.bench.workflows.run", __name__])
        self.mark = uuid.uuid4().hex
        self._log = folder / f"{self.mark}.log"
        environment = {**os.environ, **(variables or {}), MARK: self.mark}
        details = self._log, list(map(str, arguments)), environment, file_bytes
        self._process = context.Process(target=_drive, args=details, daemon=True)
        self._process.start()

    @property
    def output(self):
        return self._log.read_text() if self._log.exists() else ""

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.kill(self._process.pid, number)

    def end(self):
        """Its exit status, once it and all that it started have gone."""
        self._process.join(180)
        self._process.kill()
        wait_until(lambda: not marked(self.mark), 30)
        return self._process.exitcode


def _drive(log, arguments, environment, file_bytes):
    import resource

    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with log.open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    if file_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
    sys.argv = ["bench", "run", *arguments]
    main()
