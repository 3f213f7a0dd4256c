"""An adapter whose library is installed but does not import, as MMPose's often does not."""

from faunabench.bench.tracking import discovery
from support.commands import bench, rows_by_method
from support.trackers import write_tracker


def test_the_other_methods_finish_and_naming_it_gives_the_same_cause(
    small_dataset, tmp_path, capsys, monkeypatch
):
    name = write_tracker(tmp_path, header="raise ImportError('No module named mmcv._ext')")
    methods = {each.name: each for each in discovery.find_methods([name, "static"])}
    monkeypatch.setattr(discovery, "known_methods", lambda: methods)
    broken, _ = methods
    place = "--dataset", small_dataset, "--out", tmp_path / "out"
    place += "--boxes", "static"

    assert bench(capsys, "run", "--methods", "all", *place).status == 0
    statuses = {key: row["status"] for key, row in rows_by_method(tmp_path / "out").items()}
    assert statuses == {broken: "unavailable", "static": "ok"}
    page = (tmp_path / "out/site/index.html").read_text("utf-8")
    assert "mmcv._ext" in page
    assert "Install what it imports" in page
    named = bench(capsys, "run", "--methods", broken, *place)
    assert (named.status, "mmcv._ext" in named.err) == (2, True)
