"""The Python that a method runs under, and what is installed there."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError
from faunabench.bench.runtime.isolation import bootstrap

_SURVEY_SECONDS = 120


@dataclass(frozen=True)
class Survey:
    """What an interpreter has of the things that it was asked about.

    Attributes:
        modules: The folders or file of each one that was found.
        versions: Of Python, and of those modules whose package has their name.
    """

    modules: dict[str, list[str]]
    versions: dict[str, str]
    has_device: bool = True

    def older_than(self, name: str, version: tuple[int, int]) -> bool:
        """Whether the version is known, and below that one."""
        numbers = self.versions.get(name, "").split(".")[:2]
        return all(map(str.isdigit, numbers)) and tuple(map(int, numbers)) < version


@dataclass(frozen=True)
class Interpreter:
    """A Python, with a checkout at the head of its import path.

    Attributes:
        python: The executable. None for the one that runs faunabench.
    """

    python: str | None = None
    source: str | None = None

    def start(
        self, job: str, request: dict[str, Any], variables: dict[str, str] | None = None
    ) -> "subprocess.Popen[bytes]":
        """Run the bootstrap script in a process group of its own, with all three streams piped."""
        # These would lead another Python to libraries that were built for ours.
        foreign = ("PYTHONPATH", "PYTHONHOME") if self.python else ()
        environment = {name: value for name, value in os.environ.items() if name not in foreign}
        script = Path(bootstrap.__file__).resolve()
        return subprocess.Popen(
            [self.python or sys.executable, "-u", script, job, json.dumps(request)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment | {"PYTHONIOENCODING": "utf-8"} | (variables or {}),
            start_new_session=True,
        )

    def survey(self, modules: Sequence[str], device: str = "cpu") -> Survey:
        """Look for top-level modules and a device.

        Raises:
            InputError: If `python` does not run, or is too old.
        """
        if self.python is None:
            return Survey(bootstrap.locate(list(modules), self.source), {})
        request = {"modules": list(modules), "source": self.source, "device": device}
        try:
            process = self.start("survey", request)
        except OSError as error:
            raise InputError(f"{self.python} cannot be started ({error.strerror})") from error
        with process:
            try:
                output, printed = process.communicate(timeout=_SURVEY_SECONDS)
            except subprocess.TimeoutExpired:
                output, printed = b"", b"no answer"
            finally:
                process.kill()
        answer = output.partition(bootstrap.GREETING)[2]
        if not answer:
            last = printed.decode(errors="replace").strip().rpartition("\n")[2] or "no answer"
            raise InputError(f"{self.python} does not run as Python 3.10 or newer ({last})")
        survey = Survey(**json.loads(answer))
        if survey.older_than("python", (3, 10)):
            raise InputError(f"{self.python} is Python {survey.versions['python']}, not 3.10+")
        return survey
