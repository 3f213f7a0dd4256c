"""Breakdowns, tests and the way to a failing frame."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from support.commands import read_summary
from support.standings import HOSTILE, entry_from, noisy_entry, publish_entries


@pytest.fixture(autouse=True)
def without_charts(page):
    """Plotly takes long to load."""
    page.add_init_script("IntersectionObserver.prototype.observe = () => {}")


def points_of(run, method, metric):
    points = pd.read_parquet(run.summary.with_name("points.parquet"))
    return points[points.method == method].assign(miss=lambda x: ~x[metric].astype(bool))


def expect_worst_frame(page, points):
    """The viewer lists the clips of these points, and shows the worst frame of the worst."""
    clips = points.groupby("clip", observed=True).miss.agg(["mean", "sum", "size"])
    clips = clips.sort_values(["mean", "sum"], ascending=False)
    counts = [f"{each['sum']:.0f} of {each['size']:.0f} point" for _, each in clips.iterrows()]
    expect(page.locator("#clips small")).to_contain_text(counts)
    misses = points[points["clip"] == page.inner_text("#clip-name")].groupby("frame").miss.sum()
    assert misses.sum() == clips["sum"].iloc[0]
    expect(page.locator("#frame-name")).to_have_text(f"frame {misses.idxmax()}")
    assert page.locator("#misses tbody tr").count() == misses.max() > 0
    assert page.locator("#stage ellipse").count() == misses.max()


def test_one_click_leads_from_the_ranking_to_the_failing_frame(visit, run):
    page = visit("index")
    page.click('[data-method="quick"] [data-metric="pck@0.05box"] a')
    points = points_of(run, "quick", "pck@0.05box")
    expect_worst_frame(page, points)
    frame = int(page.inner_text("#frame-name").split()[1])
    shown = points[(points["clip"] == page.inner_text("#clip-name")) & (points.frame == frame)]
    marks = page.locator("#stage :is(.hit, .miss) > circle:last-child")
    places = marks.evaluate_all("all => all.map(x => [x.cx.baseVal.value, x.cy.baseVal.value])")
    assert np.array(places) == pytest.approx(shown[["x", "y"]].to_numpy(), abs=0.051)
    assert (run.page.parent / page.get_attribute("#stage image", "href")).is_file()

    page.get_by_text("Also show").click()
    page.get_by_role("checkbox", name="sharp").check()
    expect(marks).to_have_count(2 * len(shown))
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#frame-name")).to_contain_text(f"frame {frame - 1}")
    page.reload()
    expect(page.locator("#frame-name")).to_contain_text(f"frame {frame - 1}")
    page.click("#play")
    expect(page.locator("#frame-name")).not_to_contain_text(f"frame {frame - 1}")


def test_the_keyboard_leads_from_a_breakdown_to_its_own_points(visit, run):
    page = visit("breakdowns")
    table = page.locator('[data-panel="By region"] table')
    regions = next(each for each in run.boards[0].breakdowns if each.by == "region")
    scores = regions.scores["pck@0.1box"]
    expected = [f"{x[0]:.1f}" for row in run.boards[0].ranked_rows for x in scores[row.method]]
    expect(table.locator("td .value")).to_have_text(expected)
    assert page.locator('[data-panel="By keypoint"] svg').first.locator("circle").count() == 17

    table.get_by_role("link", name="elsewhere").focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    points = points_of(run, HOSTILE, "pck@0.1box")
    expect_worst_frame(page, points[points.region == regions.groups[1]])


def test_the_matrix_is_the_summarys_and_leads_to_a_head_to_head(visit, run):
    page, names = visit("significance"), [row.method for row in run.boards[0].ranked_rows]
    page.wait_for_selector("#matrix table")
    page.select_option("#metric", "pck@0.05box")
    cells = np.reshape(page.locator("#matrix td").all_inner_texts(), (5, 5))
    for each in read_summary(run.summary.parent)["comparisons"]:
        if each["metric"] == "pck@0.05box":
            difference, p = cells[names.index(each["b"]), names.index(each["a"])].split()
            assert difference.replace("−", "-") == f"{-each['difference']:+.1f}"
            assert p == ("<0.001" if each["p_adjusted"] < 0.001 else f"{each['p_adjusted']:.3f}")

    page.locator("#matrix tbody tr").nth(2).locator("td").nth(3).click()
    expect(page.locator("#finding")).to_contain_text("videos in all would show it")
    expect(page.locator("#b")).to_have_value(names[3])
    misses = points_of(run, names[2], "pck@0.05box").groupby("video", observed=True).miss.mean()
    lines = [line.split() for line in page.locator("#videos tbody tr").all_inner_texts()]
    assert {x[0]: float(x[1]) for x in lines} == pytest.approx(dict(100 - 100 * misses), abs=0.051)


def test_a_kind_of_miss_leads_to_such_misses(visit):
    page = visit("failures")
    row = page.locator("#causes tbody tr").last
    expect(row.locator("td")).to_have_count(7)
    assert sum(map(float, row.locator("td").all_inner_texts())) == pytest.approx(100, abs=0.35)
    row.locator("td").nth(5).click()
    expect(page.locator("#misses tbody tr").first).to_be_visible()
    assert set(page.locator("#misses td:nth-child(3)").all_inner_texts()) == {"off the animal"}


def test_the_family_matrix_has_the_training_free_scores_on_its_diagonal(visit, evaluator, tmp_path):
    rng, families = np.random.default_rng(0), evaluator.table.groups["family"].present
    folds = {name: noisy_entry(evaluator, name, 2, rng).tracks for name in families}
    trained = noisy_entry(evaluator, "trained", 4, rng, fold="unseen", folds=folds, baseline="free")
    run = publish_entries(tmp_path, evaluator, [trained, noisy_entry(evaluator, "free", 8, rng)])
    matrix = run.boards[0].families[0]
    page = visit("breakdowns", run.page.parent)
    pairs = zip(matrix.unseen, matrix.baseline_scores, strict=True)
    expected = [f"{unseen.value:.1f}{free.value:.1f}" for unseen, free in pairs]
    expect(page.locator(".diagonal:has(small)")).to_have_text(expected)


def test_users_footage_is_published_only_when_asked(visit, page, evaluator, tmp_path):
    dataset = replace(evaluator.dataset, record=replace(evaluator.dataset.record, synthetic=False))
    own = type(evaluator)(dataset, evaluator.protocol, "first")
    entries = [entry_from(own, "a", lambda truth: replace(truth, points=truth.points + 9))]
    out = tmp_path / "out"

    def pictures(folder):
        return {path.name: path.stat().st_mtime_ns for path in (out / folder).rglob("*.jpg")}

    publish_entries(out, own, entries, publish_media=True)
    published = pictures("site")
    assert len(published) == 4 * 5 and not pictures("media")
    (out / "site" / "media" / "logo.jpg").write_text("mine")
    publish_entries(out, own, entries)
    beside = pictures("media")
    assert list(pictures("site")) == ["logo.jpg"] and beside.keys() == published.keys()
    publish_entries(out, own, entries)
    assert pictures("media") == beside

    visit("viewer", out / "site")
    expect(page.locator("#stage image")).to_have_attribute("width", "192")
    assert (out / "site" / page.get_attribute("#stage image", "href")).is_file()
    visit("viewer", shutil.copytree(out / "site", tmp_path / "copy" / "site"))
    expect(page.locator("#footage")).to_contain_text("skeletons stand alone")
    assert page.locator("#stage .truth line").count() > 0
    assert page.problems == ["Failed to load resource: net::ERR_FILE_NOT_FOUND"]
    page.problems.clear()
