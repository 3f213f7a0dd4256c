"""A watched subprocess, which is ended together with all that it started."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from faunabench.bench.core import TrackerError
from faunabench.bench.runtime.isolation.bootstrap import GREETING
from faunabench.bench.runtime.isolation.channel import Channel, Message

_WATCH_SECONDS = 0.1
_EXIT_SECONDS = 5


class WatchedProcess:
    """Sending and receiving raise TrackerError once it has died or has been silent for too long."""

    def __init__(self, process: Any, timeout: float) -> None:
        self._process = process
        self._channel = Channel(process.stdout, process.stdin)
        self.timeout = timeout
        self._deadline: float | None = None
        self.timed_out = False
        self._greeted = False
        self._last_line = ""
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._echo = threading.Thread(target=self._pass_on_output, daemon=True)
        self._watcher.start()
        self._echo.start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, kind: str, **content: Any) -> None:
        """Write a message."""
        with self._waiting():
            self._channel.send(kind, **content)

    def receive(self) -> Message:
        """Wait for a message."""
        with self._waiting():
            if not self._greeted:
                self._greeted = any(line.endswith(GREETING) for line in self._process.stdout)
            return self._channel.receive()

    def stop(self) -> None:
        """End it, and wait until it has gone."""
        self._stopping.set()
        if threading.current_thread() in (self._watcher, self._echo):
            # The garbage collector called, from a thread that cannot wait for itself.
            return
        self._watcher.join()
        self._echo.join(_EXIT_SECONDS)
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        self._deadline = time.monotonic() + self.timeout
        try:
            yield
        except (EOFError, OSError) as error:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_SECONDS)
            self.stop()
            raise TrackerError(self._cause_of_death()) from error
        finally:
            self._deadline = None

    def _watch(self) -> None:
        while self.alive and not self.timed_out and not self._stopping.wait(_WATCH_SECONDS):
            self.timed_out = time.monotonic() > (self._deadline or float("inf"))
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        elif self.alive:
            command = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
            subprocess.run(command, capture_output=True, check=False)
        self._process.kill()
        self._process.wait()

    def _pass_on_output(self) -> None:
        with self._process.stderr as lines:
            for line in lines:
                text = line.decode(errors="replace")
                self._last_line = text.strip() or self._last_line
                with suppress(OSError, ValueError):
                    sys.stderr.write(text)

    def _cause_of_death(self) -> str:
        if self.timed_out:
            return (
                f"its process was silent for {self.timeout:g} s and was stopped; "
                "allow more with `--set timeout=SECONDS`"
            )
        status = self._process.returncode
        if status == -9:
            ending = "was killed, as happens when memory runs out"
        elif status < 0:
            ending = f"crashed ({signal.strsignal(-status)})"
        else:
            ending = f"ended with status {status}"
        last_words = f"; it last printed '{self._last_line[-200:]}'" if self._last_line else ""
        return f"its process {ending}{last_words}"
