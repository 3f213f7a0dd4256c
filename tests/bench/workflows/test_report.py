"""`bench report` and `bench compare`."""

import html
import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import faunabench
from support.commands import bench, read_summary, rows_by_method
from support.trackers import write_tracker

RELEASED = Path(__file__).parents[2] / "support" / "release-0.1.0.zip"
"""Three generated clips, with a run of `static` and a submission that version 0.1.0 stored."""


@pytest.fixture(scope="module")
def runs(small_dataset, tmp_path_factory):
    """In `good`, Mine follows the animal. In `bad` it stands still."""
    folder = tmp_path_factory.mktemp("runs")
    (folder / "mine.yaml").write_text("name: Mine\nextends: lucas-kanade")
    faunabench.run(["static", str(folder / "mine.yaml")], small_dataset, folder / "good")
    faunabench.run(["static", write_tracker(folder)], small_dataset, folder / "bad")
    return folder


def submit_truth(run, dataset, name, shift):
    points = pd.read_parquet(run / "points.parquet").query("method == 'static'")
    answers = points.assign(x=points.true_x + shift, y=points.true_y)
    columns = ["clip", "frame", "individual", "keypoint", "x", "y"]
    answers[columns].to_csv(run / "answers.csv", index=False)
    faunabench.submit(run / "answers.csv", name, dataset, run)


def test_a_rebuilt_run_is_the_same(runs, tmp_path, capsys):
    copy = shutil.copytree(runs / "good", tmp_path / "copy", ignore=shutil.ignore_patterns("site"))
    assert bench(capsys, "report", copy).status == 0
    assert read_summary(copy) == read_summary(runs / "good")
    for page in (runs / "good" / "site").glob("*.html"):
        assert (copy / "site" / page.name).read_bytes() == page.read_bytes()


def test_a_rebuilt_run_keeps_twin_boards_and_its_boxes_overlap(small_dataset, tmp_path):
    tracker = write_tracker(tmp_path, record={"needs": {"boxes": True}})
    twins = small_dataset, shutil.copytree(small_dataset, tmp_path / "twin")
    faunabench.run(tracker, twins, tmp_path, boxes="static", limit=1)
    before = read_summary(tmp_path)
    page = faunabench.report(tmp_path).page.read_text("utf-8")
    assert read_summary(tmp_path) == before and len(before["rows"]) == 2
    assert f"boxes: static ({before['rows'][0]['box_overlap']['value']:.0f}% IoU)" in page


def test_a_merged_run_has_each_method_once_and_stands_alone(runs, small_dataset, tmp_path, capsys):
    good, bad = (shutil.copytree(runs / name, tmp_path / name) for name in ("good", "bad"))
    submit_truth(good, small_dataset, "sent", 0)
    submit_truth(bad, small_dataset, "sent", 500)
    result = bench(capsys, "report", good, bad, "--out", tmp_path / "both")
    assert result.status == 0 and "shown as Mine (2)" in result.out
    rows = rows_by_method(tmp_path / "both")
    assert set(rows) == {"sent", "Mine", "static", "Mine (2)", "sent (2)"}
    for name in ("Mine", "sent"):
        assert rows[name]["metrics"] == rows_by_method(good)[name]["metrics"]
        assert rows[f"{name} (2)"]["metrics"] == rows_by_method(bad)[name]["metrics"]

    faunabench.report([bad, tmp_path / "both"], tmp_path / "both")
    shutil.rmtree(good), shutil.rmtree(bad)
    faunabench.report(tmp_path / "both")
    assert rows_by_method(tmp_path / "both") == rows


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 3}, "differ in their data"),
        ({"protocols": "squashed"}, "differ in their protocols"),
        ({"references": "middle"}, "differ in their protocols"),
    ],
)
def test_unlike_runs_are_refused(runs, small_dataset, tmp_path, capsys, options, message):
    faunabench.run("static", small_dataset, tmp_path / "other", **options)
    for command in (("report", "--out", tmp_path / "both"), ("compare",)):
        result = bench(capsys, *command, runs / "good", tmp_path / "other")
        assert result.status == 2 and message in result.err
    assert not (tmp_path / "both").exists()


def test_a_run_cannot_name_files_outside_its_folder(runs, tmp_path):
    copy = shutil.copytree(runs / "good", tmp_path / "copy")
    shutil.copytree(copy / "predictions", tmp_path / "outside")
    text = (copy / "run.json").read_text().replace('"synthetic/', '"../../outside/synthetic/')
    (copy / "run.json").write_text(text)
    with pytest.raises(faunabench.InputError, match="not of this run"):
        faunabench.report(copy, tmp_path / "deep" / "out")


def test_compare_fails_on_a_significant_regression_only(runs, capsys):
    good, bad = runs / "good", runs / "bad"
    result = bench(capsys, "compare", good, bad)
    assert result.status == 1 and "Regressed: Mine." in result.out
    assert bench(capsys, "compare", bad, good).status == 0
    assert bench(capsys, "compare", good, bad, "--methods", "static").status == 0
    assert bench(capsys, "compare", good, bad, "--tolerance", 99).status == 0

    result = bench(
        capsys, "compare", good, "--against", "Mine", "--metric", "pck@0.05img", "--json"
    )
    (change,) = json.loads(result.out)
    (pair,) = (x for x in read_summary(good)["comparisons"] if x["metric"] == "pck@0.05img")
    assert result.status == 1 and change["method"] == "static"
    assert change["p"] == pytest.approx(pair["p"])
    assert change["before"] - change["after"] == pytest.approx(pair["difference"])


def test_compare_never_passes_for_want_of_a_test(runs, small_dataset, tmp_path, capsys):
    faunabench.run("static", small_dataset, tmp_path / "two", limit=2)
    result = bench(capsys, "compare", tmp_path / "two", tmp_path / "two")
    assert result.status == 2 and "three source videos" in result.err

    broken = shutil.copytree(runs / "good", tmp_path / "broken")
    provenance = json.loads((broken / "run.json").read_text())
    del provenance["boards"][0]["predictions"]["Mine"]
    (broken / "run.json").write_text(json.dumps(provenance))
    result = bench(capsys, "compare", runs / "good", broken)
    assert result.status == 1 and "NO LONGER RUNS" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report good bad", "--out"),
        ("report nowhere", "has no run.json"),
        ("compare good", "name a second run"),
        ("compare good bad --methods static,typo", "nothing to compare for typo"),
        ("compare good --against typo", "good has Mine, static"),
        ("compare good bad --metric mota", "has no mota"),
        ("compare good bad --tolerance nan", "0 or more"),
    ],
)
def test_bad_options(runs, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(runs)
    result = bench(capsys, *arguments.split())
    assert result.status == 2 and message in result.err


def test_a_run_of_the_first_release_opens_once_its_data_is_found(tmp_path, capsys):
    shutil.unpack_archive(RELEASED, tmp_path)
    run, data = tmp_path / "run", tmp_path / "data"
    before = rows_by_method(run)
    # Two of three videos are perfect here, which the changelog says now gives an exact interval.
    for metric in ("pck@0.05img", "pck@0.2seg"):
        before["static"]["metrics"][metric].update(low=pytest.approx(27.894, abs=1e-3), high=100)
    lost = bench(capsys, "report", run)
    assert lost.status == 2 and "--dataset" in lost.err
    (change,) = faunabench.compare(run, against="static", datasets=data)
    assert (change.method, change.after) == ("oracle", 100)

    faunabench.run("lucas-kanade", data, tmp_path / "new")
    faunabench.report([run, tmp_path / "new"], tmp_path / "both")
    assert bench(capsys, "report", run, "--dataset", data).status == 0
    for folder in (run, tmp_path / "both"):
        for name, row in before.items():
            after = rows_by_method(folder)[name]["metrics"]
            assert {metric: after[metric] for metric in row["metrics"]} == row["metrics"]


def test_the_command_on_a_methods_page_gives_its_row_again(small_dataset, tmp_path, capsys):
    options = {"protocols": "squashed", "references": "middle", "limit": 3}
    options |= {"midpoints": "nose:neck", "settings": {"window": 9}}
    faunabench.run("lucas-kanade", small_dataset, tmp_path, **options)
    page = (tmp_path / "site" / "method-lucas-kanade.html").read_text("utf-8")
    command = html.unescape(re.sub("<.*?>", "", re.search("<pre.*</pre>", page)[0]))
    assert command.count("--set") == 1
    words = [small_dataset if x == "FOLDER" else x for x in shlex.split(command)[1:]]
    before = read_summary(tmp_path)
    assert "Reusing 3 of 3" in bench(capsys, *words, "--out", tmp_path).out
    assert read_summary(tmp_path) == before


def test_merging_into_a_folder_keeps_the_submission_that_is_there(runs, small_dataset, tmp_path):
    source, out = (shutil.copytree(runs / name, tmp_path / name) for name in ("bad", "good"))
    submit_truth(source, small_dataset, "sent", 500)
    submit_truth(out, small_dataset, "sent", 0)
    before = rows_by_method(out)["sent"]["metrics"]
    faunabench.report(source, out)
    assert rows_by_method(out)["sent"]["metrics"] == before
    assert "sent (2)" in rows_by_method(out)
