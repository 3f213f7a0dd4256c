import re
from xml.etree import ElementTree

import pandas as pd
import pytest

from support.standings import HOSTILE


def fetch(page, label, within="main"):
    with page.expect_download() as download:
        page.locator(within).get_by_role("button", name=label, exact=True).first.click()
    assert re.fullmatch(r"[a-z0-9-]+\.[a-z]+", download.value.suggested_filename)
    return download.value.path()


def test_a_table_is_exported_as_it_is_filtered_with_names_as_text(visit, run):
    page = visit("index")
    page.get_by_text("Hide…").click()
    page.get_by_label("true boxes").check()
    rows = [row for row in run.boards[0].ranked_rows if not row.uses_true_boxes]

    table = pd.read_csv(fetch(page, "CSV"))
    assert table["Method"].tolist() == ["sharp", "quick", "elsewhere", f"'{HOSTILE}"]
    assert table["Method marks"].iloc[-1].endswith("incomplete")
    for metric in run.boards[0].metrics:
        for column, part in ((metric, "value"), (f"{metric} low", "low")):
            expected = [getattr(row.metrics[metric], part) for row in rows]
            assert table[column].tolist() == pytest.approx(expected, abs=1e-4)

    score = rows[-1].metrics["pck@0.1box"]
    lines = fetch(page, "Markdown").read_text("utf-8").splitlines()
    assert len(lines) == 2 + len(rows)
    assert len({len(re.split(r"(?<!\\)\|", line)) for line in lines}) == 1
    assert r"\<img src=x onerror=alert(1)\>\</script\> ../b\|c\_\&\\" in lines[-1]
    assert f"| {score.value:.1f} ({score.low:.1f}–{score.high:.1f}) |" in lines[-1]

    latex = fetch(page, "LaTeX").read_text("utf-8")
    assert r"\textgreater{} ../b\textbar{}c\_\&\textbackslash{}" in latex
    assert f"& {score.value:.1f} ({score.low:.1f}--{score.high:.1f}) &" in latex


def test_figures_are_exported_as_svg(visit):
    page = visit("breakdowns")
    chart = ElementTree.parse(fetch(page, "SVG", '[data-panel="PCK against threshold"]'))
    assert {"sharp", HOSTILE} <= set(chart.getroot().itertext())
    skeleton = ElementTree.parse(fetch(page, "SVG", '[data-panel="By keypoint"]'))
    assert len(skeleton.findall(".//{*}circle")) == 17
