"""The ranking, and what holds for every page."""

from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from faunabench.bench.scoring.evaluator import Entry
from faunabench.reports.cards import MethodCard, TrainingCard
from faunabench.reports.site import render_site
from faunabench.reports.text import without_folders
from support.commands import rows_by_method
from support.standings import HOSTILE


def order(page):
    rows = page.locator(".ranking tbody tr:visible")
    return rows.evaluate_all("rows => rows.map(row => row.dataset.method)")


def test_the_ranking_shows_the_summarys_numbers_and_marks(visit, run):
    page, rows = visit("index"), rows_by_method(run.summary.parent)
    assert rows.pop("absent")["status"] == "unavailable"
    assert order(page) == list(rows)
    page.check("#every")
    lines = page.locator(".ranking tbody tr").all_inner_texts()
    for line, row in zip(lines, rows.values(), strict=True):
        scores = row["metrics"].values()
        figures = [f"{x['value']:.1f} {x['low']:.1f}–{x['high']:.1f}" for x in scores]
        assert " ".join([*figures, f"{row['ms_per_frame']:.1f}"]) in " ".join(line.split())
        assert ("tied with leader" in line) == bool(row["tied_with_leader"])
    marks = page.locator('[data-method="sharp"] .badge:not(.tie)').all_inner_texts()
    assert marks == ["tuned here", "trained", "later frames", "non-commercial"]
    assert page.inner_text(".verdict") == run.boards[0].verdict
    assert "synthetic clips" in page.inner_text(".heading")
    assert "…/w.pt is gone. Run bench setup absent." in page.inner_text(".absent")


def test_sorting_filtering_and_the_metric_switch(visit, run):
    page, board = visit("index"), run.boards[0]
    page.get_by_role("button", name="ms/frame").click()
    assert order(page) == ["helped", "quick", HOSTILE, "sharp", "elsewhere"]
    page.get_by_role("button", name="ms/frame").click()
    assert order(page) == ["sharp", HOSTILE, "quick", "helped", "elsewhere"]

    page.select_option("#metric", "pck@0.01img")
    values = sorted((row.metrics["pck@0.01img"].value for row in board.ranked_rows), reverse=True)
    assert page.locator("td.chosen .value").all_inner_texts() == [f"{x:.1f}" for x in values]

    page.get_by_text("Hide…").click()
    for mark in ("true boxes", "incomplete"):
        page.get_by_label(mark).check()
    assert set(order(page)) == {"sharp", "quick", "elsewhere"}
    page.fill("#search", "Matcher")
    assert order(page) == ["sharp"]

    page.get_by_role("link", name="Breakdowns").click()
    expect(page.locator("#metric")).to_have_value("pck@0.01img")


def test_each_machine_has_its_own_front_which_true_boxes_do_not_join(visit, page):
    page.set_viewport_size({"width": 1280, "height": 2000})
    visit("index")
    expect(page.locator("#speed .js-plotly-plot")).to_have_count(2, timeout=30_000)
    assert page.locator("#speed h3").all_inner_texts() == ["On CPU", "On GPU"]
    fronts = page.locator("#speed .chart").evaluate_all("all => all.map(x => x.data[0].x)")
    assert fronts == [[3, 90], [10]]
    assert HOSTILE in page.locator("#speed .textpoint").all_text_contents()


def test_every_page_fits_a_phone_and_keeps_names_as_text(page, run):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    # The charts have tests of their own, and Plotly takes long to load.
    page.add_init_script("IntersectionObserver.prototype.observe = () => {}")
    site = run.page.parent
    hostile = next(site.glob("method-1-1-*"))
    for file in [run.page, *site.glob("board-*.html"), site / "methods.html", hostile]:
        page.goto(file.as_uri())
        expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, file.name
        assert page.locator("img").count() == 0
        assert "[object" not in page.inner_text("main")
        links = page.locator("a[href]").evaluate_all("all => all.map(x => x.getAttribute('href'))")
        assert all((site / link.partition("#")[0]).exists() for link in links)


def test_no_local_path_is_in_the_site(run):
    files = [x for x in run.page.parent.rglob("*") if x.suffix in (".html", ".js", ".json")]
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    assert "…/secret.bin" in text
    assert str(run.summary.parents[2]) not in text and run.summary.parents[1].name not in text


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("no file '/home/ann/My Data/a.mp4'", "no file '…/a.mp4'"),
        (r"C:\Users\Ann Lee\a.mp4 is gone", "…/a.mp4 is gone"),
        ("cannot write in /home/ann.", "cannot write in ~."),
        ("see https://example.org/a/b for facebook/dinov2-small", None),
    ],
)
def test_folders_are_cut_from_messages(text, public, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: Path("/home/ann"))
    assert without_folders(text) == (public or text)


def write_site(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_without_a_board_the_front_page_has_the_training_curves(visit, tmp_path):
    facts = {"data": "4 clips", "without": None, "preset": "small", "seed": 0, "hardware": "CPU"}
    curves = {"losses": [None, 2, 1], "validation_losses": [3, 2, 2.5], "scores": [10, 30, 20]}
    training = TrainingCard(**facts, **curves, seconds=5, best=1)
    card = MethodCard(name="mine", kind="matcher", description="", trainings=[training])
    page = visit("index", write_site(tmp_path, render_site([], [card])))
    expect(page.locator(".js-plotly-plot")).to_have_count(2, timeout=30_000)
    drawn = page.locator(".chart").evaluate_all("all => all.flatMap(x => x.data.map(y => y.y))")
    assert drawn == list(curves.values())


def test_several_boards_stand_side_by_side_even_if_one_is_empty(visit, evaluator, tmp_path):
    scored = evaluator.score([Entry("a", evaluator.table.truth)])
    empty = replace(evaluator.score([]), protocol="other")
    card = MethodCard(name="a", kind="", description="")
    page = visit("overview", write_site(tmp_path, render_site([scored, empty], [card])))
    assert [x.split()[0] for x in page.locator(".overview td").all_inner_texts()] == ["100.0", "–"]
    page.get_by_role("link", name="Breakdowns").click()
    expect(page.locator('[data-panel="By region"] td').first).to_contain_text("100.0")
    page.get_by_text("Change board").click()
    page.get_by_role("link", name=empty.title).click()
    expect(page.locator(".verdict")).to_have_text("No method could run.")
