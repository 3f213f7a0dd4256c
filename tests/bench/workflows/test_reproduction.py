"""The command on a method's page gives its row again."""

import html
import re
import shlex

import numpy as np

import faunabench
from faunabench.bench.datasets.catalogue import locate, read_dataset
from support.commands import bench
from support.drifter import write_drifter
from support.drivers import scores
from support.trackers import write_tracker


def shown_command(out):
    (page,) = (out / "site").glob("method-*.html")
    (command,) = re.findall(r'<pre class="command".*?>(.*?)</pre>', page.read_text("utf-8"))
    return shlex.split(html.unescape(re.sub("<.*?>", "", command)))


def check_it_repeats(capsys, out, *folders):
    folders = iter(folders)
    words = [next(folders) if word == "FOLDER" else word for word in shown_command(out)]
    result = bench(capsys, *words[1:], "--out", out.with_name("again"))
    assert result.status == 0, result.err
    assert scores(out.with_name("again")) == scores(out)


def test_with_settings_a_limit_and_a_precision(capsys, small_dataset, dinov2_weights, tmp_path):
    out, options = tmp_path / "out", {"limit": 2, "references": "middle", "precision": "fp32"}
    faunabench.run("follow-fast", small_dataset, out, settings={"patches": 100}, **options)
    assert "--precision fp32" in " ".join(shown_command(out))
    check_it_repeats(capsys, out, small_dataset)


def test_with_a_folder_of_boxes(capsys, small_dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stark").mkdir()
    for clip in read_dataset(*locate(small_dataset)).clips:
        for animal, box in zip(clip.animals, clip.labels.boxes[0], strict=True):
            file = tmp_path / "stark" / f"{clip.name}_{animal.name}.txt"
            np.savetxt(file, [[*box[:2], *box[2:] - box[:2]]] * len(clip.frames), "%s", ",")
    method = write_tracker(tmp_path, "pass", {"needs": {"boxes": True}})
    faunabench.run(method, small_dataset, tmp_path / "out", boxes=tmp_path / "stark")
    check_it_repeats(capsys, tmp_path / "out", small_dataset)


def test_with_further_training_data(capsys, small_dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sizes = {"clips": 2, "frames": 4, "width": 192, "height": 128, "seed": 5}
    more = faunabench.get_dataset("synthetic", tmp_path / "more", settings=sizes)
    faunabench.run(write_drifter(tmp_path), small_dataset, tmp_path / "out", train_on=[more])
    check_it_repeats(capsys, tmp_path / "out", more, small_dataset)
