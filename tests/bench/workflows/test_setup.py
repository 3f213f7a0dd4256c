import json
import os
import sys

import pytest

import faunabench
from faunabench.bench.core.records import Environment
from faunabench.bench.runtime.environments import make_environment
from faunabench.bench.tracking.discovery import find_method
from faunabench.bench.tracking.setups import Setup, read_setup, write_setup
from support.commands import bench
from support.server import serve
from support.trackers import write_tracker

pytestmark = pytest.mark.usefixtures("own_cache")

# Stands in for micromamba, and copies itself to stand in for the new environment's python.
MANAGER = """#!{python}
import pathlib, shutil, sys
with open({log!r}, "a") as log:
    print(*sys.argv[1:], file=log)
if "--prefix" in sys.argv:
    folder = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1], "bin")
    folder.mkdir(parents=True)
    shutil.copy(__file__, folder / "python")
if "broken" in sys.argv:
    sys.exit("no such package")
"""


def status_of(name):
    return next(each for each in faunabench.list_methods() if each.name == name)


def test_large_weights_are_downloaded_by_setup_and_only_once(tmp_path, capsys):
    with serve({"w.bin": b"weights"}) as server:
        weights = {"repository": server.url, "file": "v1/w.bin", "megabytes": 500}
        body = "assert self.settings['weights'].read_bytes() == b'weights'"
        mine = write_tracker(tmp_path, body, {"weights": weights})
        assert "Downloading" in bench(capsys, "setup", mine).out
        assert bench(capsys, "setup", mine).status == 0
    assert server.requests == [("w.bin", 0)]
    assert not faunabench.check(mine).mistakes


def test_setup_says_what_is_missing_and_keeps_what_it_was_given(tmp_path, capsys):
    result = bench(capsys, "setup", "tapir")
    assert result.status == 2
    assert "github.com/google-deepmind/tapnet" in result.err
    (tmp_path / "tapnet/torch").mkdir(parents=True)
    (tmp_path / "tapnet/torch/tapir_model.py").touch()
    (tmp_path / "mine.yaml").write_text("extends: tapir\nrequires: [torch, absent_library]")
    result = bench(capsys, "setup", tmp_path / "mine.yaml", "--source", tmp_path)
    assert result.status == 2
    assert "pip install absent_library" in result.err
    assert read_setup(find_method("bootstapir").record).source == str(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("tapir", "--source", "."), "not a checkout of tapnet"),
        (("tapir", "--source", "nowhere"), "no such folder"),
        (("tapir", "--weights", "nowhere.pt"), "does not exist"),
        (("static", "--python", "nowhere"), "no such interpreter"),
        (("static", "--python", __file__), "cannot be started"),
        (("static", "--weights", __file__), "has no weights"),
        (("all",), "name one method"),
    ],
)
def test_a_bad_path_is_refused_and_not_remembered(arguments, message, capsys, own_cache):
    result = bench(capsys, "setup", *arguments)
    assert (result.status, message in result.err) == (2, True), result.err
    assert not own_cache.exists()


def test_a_setup_that_has_gone_stale_stops_only_its_method(tmp_path, own_cache, capsys):
    write_setup(find_method("static").record, Setup(python=str(tmp_path / "gone")))
    assert "cannot be started" in status_of("static").cause
    file = own_cache / "setup" / "static.json"
    assert json.loads(file.read_text())["format_version"] == 1
    file.write_text('{"format_version": 2}')
    assert "another version" in status_of("static").cause
    assert status_of("dis-flow").ready
    assert bench(capsys, "setup", "static", "--forget").status == 0
    assert status_of("static").ready


@pytest.mark.skipif(os.name == "nt", reason="runs a script as a program")
def test_an_environment_is_built_once_and_never_left_half_made(tmp_path, monkeypatch):
    def make(*pip):
        packages = Environment(1, ("python=3.10",), pip, ("last",))
        return make_environment("toy", packages, faunabench.Progress())

    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(faunabench.InputError, match=r"micromamba.*--python"):
        make("a")
    log, manager = tmp_path / "log", tmp_path / "micromamba"
    manager.write_text(MANAGER.format(python=sys.executable, log=str(log)))
    manager.chmod(0o755)
    assert make("a") == make("a")
    assert [line.split()[-2:] for line in log.read_text().splitlines()] == [
        ["conda-forge", "python=3.10"],
        ["--disable-pip-version-check", "a"],
        ["--no-deps", "last"],
    ]
    for _ in range(2):
        with pytest.raises(faunabench.InputError, match="no such package"):
            make("broken")
