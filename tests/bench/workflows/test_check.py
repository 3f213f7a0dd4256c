import re
from pathlib import Path

import pytest

import faunabench
from faunabench.bench.tracking.discovery import known_methods
from support.commands import bench, rows_by_method

OURS = [
    name
    for name, method in known_methods().items()
    # The optional backbones' weights are too large to download.
    if not method.upstream
    and not method.record.training
    and not (method.backbone and method.backbone.libraries)
    and name != "follow"  # follow-fast is the same code, in a third of the time.
]
MANUAL = Path(__file__).resolve().parents[3] / "docs" / "adding-a-tracker.md"

# Lucas-Kanade in both directions, with places to plant a mistake.
PLANTED = """
import cv2
import numpy as np

class Planted:
    record = {{"needs": {{"single_prompt": True}}}}

    def track(self, task):
        (start,), marks = task.prompt.frames, task.prompt.queries()[1]
        frames, size = np.arange(len(task.frames)), np.array(task.frames.size)
        greys = [cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in task.frames]
        {before}
        points = np.stack([marks] * len(greys)).astype(np.float32)
        for now in [*frames[start + 1 :], *frames[:start][::-1]]:
            last = now + np.sign(start - now)
            points[now] = cv2.calcOpticalFlowPyrLK(greys[last], greys[now], points[last], None)[0]
        points += np.random.default_rng(0).normal(0, {noise}, points.shape)
        {after}
        yield task.prompt.answer(frames, points)
"""
MISTAKES = [
    ("", "points = points[..., ::-1]", "swapped axes"),
    ("marks = marks[:, ::-1].copy()", "", "swapped axes"),
    ("marks = marks[:, ::-1].copy()", "points = points[..., ::-1]", "swapped axes"),
    ("", "points *= 256 / size", "wrong scale"),
    ("", "points /= size", "wrong scale"),
    ("", "points *= 1.05", "wrong scale"),
    ("marks = marks * 0.9", "", "wrong scale"),
    ("", "points = marks + (points - marks) / 2", "wrong scale"),
    ("", "points *= min(1, 960 / size[0])", "wrong scale"),
    ("", "points += 0.5", "half-pixel shift"),
    ("marks = marks - 0.5", "", "half-pixel shift"),
    ("", "points[..., 0] += 0.5", "half-pixel shift"),
    ("", "points -= (0, 8)", "constant offset"),
    ("", "points = points[(frames - 1).clip(0)]", "frame offset"),
    ("", "points = np.roll(points, -1, axis=0)", "frame offset"),
    ("", "frames, points = frames[:-1], points[1:]", "frame offset"),
    ("marks = 40 + np.arange(marks.size).reshape(-1, 2)", "", "output ignores the prompt"),
    ("", "points[:] = 0", "output ignores the prompt"),
    ("", "points[:start] = marks", "fails from a middle frame"),
    ("", "points[:start] = np.nan", "fails from a middle frame"),
    ("", "points *= len(frames) > 3", "fails on very short clips"),
    ("greys[1]", "", "fails on very short clips"),
    ("", "points += np.random.default_rng(0).normal(0, 40, points.shape)", "does not follow"),
    ("", "return", "missing answers"),
    ("1 / 0", "", "missing answers"),
]


def plant(folder, before="", after="", noise=0):
    (folder / "planted.py").write_text(PLANTED.format(before=before, after=after, noise=noise))
    return f"{folder / 'planted.py'}:Planted"


@pytest.mark.parametrize("name", OURS)
def test_every_method_of_ours_passes(name, request):
    if known_methods()[name].backbone:
        request.getfixturevalue("dinov2_weights")
    assert faunabench.check(name, runtime="torch").mistakes == []


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize(("before", "after", "mistake"), MISTAKES)
def test_a_planted_mistake_is_named(tmp_path, before, after, mistake, noise):
    (found,) = faunabench.check(plant(tmp_path, before, after, noise)).mistakes
    assert found.check.mistake.startswith(mistake), found


@pytest.mark.parametrize(
    ("noise", "unsettled"), [(0, set()), (0.3, set()), (2, {"CENTRES"}), (5, {"CENTRES", "TIMING"})]
)
def test_a_coarse_tracker_is_not_accused_and_not_cleared(tmp_path, noise, unsettled):
    report = faunabench.check(plant(tmp_path, noise=noise))
    assert not report.mistakes
    assert {each.check.name for each in report.findings if each.verdict == "unclear"} == unsettled


def test_the_command_names_the_mistake_and_exits_with_one(tmp_path, capsys):
    result = bench(capsys, "check", plant(tmp_path, after="points += 0.5"))
    assert result.status == 1
    assert "half-pixel shift: the answers are off by (+0.50, +0.50) px" in result.out
    result = bench(capsys, "check", "static")
    assert (result.status, "the points never move" in result.out) == (0, True)


def test_a_new_adapter_passes_as_written(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "bench check my-net.py:MyNet" in bench(capsys, "new-adapter", "my-net").out
    assert {each.verdict for each in faunabench.check("my-net.py:MyNet").findings} == {"ok"}
    for name in ("my-net", "static", "../out", 'a"b'):
        assert bench(capsys, "new-adapter", name).status == 2
    assert [path.name for path in tmp_path.iterdir()] == ["my-net.py"]


def test_the_manuals_example_lands_on_the_leaderboard(small_dataset, tmp_path, capsys, monkeypatch):
    text = MANUAL.read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", text, re.DOTALL)[1]
    assert len(code.splitlines()) < 30
    monkeypatch.chdir(tmp_path)
    Path("patches.py").write_text(code, encoding="utf-8")
    check, run = re.findall(r"^bench (.*patches\.py.*)$", text, re.MULTILINE)[:2]
    assert bench(capsys, *check.split()).status == 0
    assert bench(capsys, *run.split(), "--dataset", small_dataset).status == 0
    rows = rows_by_method(tmp_path / "results")
    scores = {name: row["metrics"]["pck@0.05box"]["value"] for name, row in rows.items()}
    assert scores["patches"] > scores["static"]
    assert 'data-method="patches"' in Path("results/site/index.html").read_text("utf-8")
