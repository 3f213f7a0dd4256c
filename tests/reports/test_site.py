import pytest

import faunabench
from faunabench.reports.site import without_folders
from support.commands import rows_by_method
from support.trackers import write_tracker

MARKUP = '<img src=x onerror="alert(1)"></script><b>&'


@pytest.fixture(scope="module")
def run(small_dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    fails = f"if task.prompt.species[0] == 'dog': open({str(folder / 'secret.bin')!r})"
    hostile = write_tracker(folder, fails, {"name": MARKUP, "description": MARKUP})
    return faunabench.run(["static", "dis-flow", hostile], small_dataset, folder / "out")


@pytest.fixture
def page(browser, run):
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.message))
    page.on("request", lambda request: request.url.startswith("http") and problems.append(request))
    page.goto(run.page.as_uri())
    yield page
    page.close()
    assert problems == []


def test_the_page_shows_the_summarys_numbers(page, run):
    rows = rows_by_method(run.summary.parent)
    shown = page.locator(".ranking tbody tr").all()
    assert [line.get_attribute("data-method") for line in shown] == list(rows)
    for line, row in zip(shown, rows.values(), strict=True):
        for metric, score in row["metrics"].items():
            text = line.locator(f'[data-metric="{metric}"]').inner_text().split()
            assert text == [f"{score['value']:.1f}", f"{score['low']:.1f}–{score['high']:.1f}"]
        assert ("tied with leader" in line.inner_text()) == bool(row["tied_with_leader"])
    assert "synthetic clips" in page.locator(".board h2").inner_text()


def test_the_metric_switches_the_charts_and_the_tests(page, run):
    page.select_option("select.metric", "pck@0.01img")
    assert page.locator(".pairs:visible").get_attribute("data-metric") == "pck@0.01img"
    plotted = page.locator(".intervals").evaluate("chart => chart.data.map(trace => trace.x[0])")
    assert plotted == [row.metrics["pck@0.01img"].value for row in run.boards[0].rows]
    assert page.locator(".breakdown .cartesianlayer").count() == 6


def test_names_stay_text(page):
    assert page.locator("img").count() == 0
    assert MARKUP in "".join(page.locator(".intervals .ytick").all_text_contents())


def test_a_phone_does_not_scroll_sideways(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_failure_is_shown_without_local_paths(run):
    text = run.page.read_text(encoding="utf-8")
    assert "secret.bin" in text
    assert run.summary.parents[1].name not in text


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("no file '/home/ann/My Data/a.mp4'", "no file '…/a.mp4'"),
        (r"C:\Users\Ann Lee\a.mp4 is gone", "…/a.mp4 is gone"),
        ("see https://example.org/a/b for facebook/dinov2-small", None),
    ],
)
def test_folders_are_cut_from_messages(text, public):
    assert without_folders(text) == (public or text)
