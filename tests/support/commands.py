"""Running the command line."""

import json
import sys
from types import SimpleNamespace
from unittest import mock

import pytest

from faunabench import Progress
from faunabench.bench.cli.app import main


def bench(capsys, *arguments):
    """Run in this process, to spare each test the import of torch."""
    capsys.readouterr()
    with (
        mock.patch.object(sys, "argv", ["bench", *map(str, arguments)]),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    out, err = capsys.readouterr()
    return SimpleNamespace(status=stop.value.code, out=out, err=err)


def read_summary(folder):
    return json.loads((folder / "summary.json").read_text(), parse_constant=pytest.fail)


def rows_by_method(folder):
    return {row["method"]: row for row in read_summary(folder)["rows"]}


class Notes(Progress):
    def __init__(self):
        self.text = ""

    def note(self, text):
        self.text += text + "\n"
