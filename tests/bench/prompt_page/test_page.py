"""The page in Chromium."""

from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import faunabench
from support.media import sliding_texture, write_video
from support.trackers import write_tracker

SIZE = np.array([160, 112])


class Tab:
    def __init__(self, page):
        self.page = page

    def open(self, url):
        self.page.goto(url)
        self.page.wait_for_selector("#picture[data-frame]")

    def on_screen(self, *position):
        box = self.page.locator("#picture").bounding_box()
        room = np.array([box["width"], box["height"]])
        middle = [box["x"], box["y"]] + room / 2
        return (middle + (np.add(position, 0.5) - SIZE / 2) * min(room / SIZE)).tolist()

    def click(self, x, y, name=None):
        self.page.mouse.click(*self.on_screen(x, y))
        if name:
            self.page.keyboard.type(name + "\n")

    def drag(self, start, end):
        self.page.mouse.move(*self.on_screen(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_screen(*end), steps=2)
        self.page.mouse.up()

    def go(self, frame):
        self.page.fill("#frame", str(frame))
        self.page.locator("#frame").blur()
        self.shows(frame)

    def shows(self, frame):
        expect(self.page.locator("#picture")).to_have_attribute("data-frame", str(frame))

    def says(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, timeout=30_000)

    def saved(self):
        self.says("#saved", "Saved in")
        return faunabench.read_prompt(self.prompt)

    def track(self):
        with self.page.expect_response(lambda response: response.url.endswith("/work")):
            self.page.click("#track")
        self.says("#status", "Tracked frames")

    def export(self):
        with self.page.expect_download() as download:
            self.page.click("#export")
        assert download.value.suggested_filename == "clip.csv"
        return pd.read_csv(download.value.path()).set_index(["keypoint", "frame"])[["x", "y"]]


@pytest.fixture
def tab(browser, tmp_path, own_cache):
    video = write_video(tmp_path / "clip.mp4", sliding_texture(20))
    with browser.new_context() as context, ExitStack() as servers:
        tab, errors, hosts = Tab(context.new_page()), [], set()
        tab.page.on("pageerror", lambda error: errors.append(error))
        tab.page.on("request", lambda request: hosts.add(request.url.split(":")[1]))

        def restart(method="lucas-kanade"):
            servers.close()
            tab.url = servers.enter_context(faunabench.prompt_page(video, method=method))
            tab.open(tab.url)

        tab.restart, tab.prompt = restart, tmp_path / "clip.prompt.csv"
        yield tab
    assert not errors
    assert hosts == {"//127.0.0.1"}


def test_a_prompt_is_clicked_tracked_and_corrected(tab):
    tab.restart()
    tab.click(40, 30, "nose")
    tab.click(90, 60, "<b>tail</b>")
    prompt = tab.saved()
    assert prompt.keypoints == ("nose", "<b>tail</b>")
    np.testing.assert_allclose(prompt.points[0, 0], [[40, 30], [90, 60]], atol=0.3)

    tab.track()
    before = tab.export()
    np.testing.assert_allclose(before.loc["nose", 19], (78, 49), atol=1)
    tab.go(16)
    tab.drag((72, 46), (72, 76))
    tab.says("#status", "marks have changed")
    tab.track()
    after = tab.export()
    np.testing.assert_allclose(after.loc["nose", 19], (78, 79), atol=1)
    pd.testing.assert_frame_equal(after.loc["<b>tail</b>"], before.loc["<b>tail</b>"])

    # The marks and the tracks outlive the server, and the page draws the corrected ones.
    tab.restart()
    tab.go(19)
    tab.drag((78, 79), (20, 20))
    prompt = tab.saved()
    assert prompt.frames.tolist() == [0, 16, 19]
    assert prompt.marked[2, 0].tolist() == [True, False]


def test_animals_zoom_undo_and_reloads(tab):
    tab.restart()
    tab.page.fill("#names", "nose, tail")
    tab.page.keyboard.press("Enter")
    tab.click(40, 30)
    tab.click(60, 30)
    tab.page.click("#add-animal")
    tab.page.keyboard.press("Shift+ArrowRight")
    tab.shows(10)
    # Zooming keeps the place under the pointer, and panning takes it along.
    tab.page.mouse.move(*tab.on_screen(120, 80))
    tab.page.mouse.wheel(0, -100)
    tab.page.evaluate("new Promise(requestAnimationFrame)")
    tab.drag((120, 80), (70, 50))
    tab.click(70, 50)
    tab.click(20, 90)
    assert tab.saved().marked.sum() == 4
    tab.page.keyboard.press("Control+z")
    prompt = tab.saved()
    assert (prompt.frames.tolist(), prompt.marked.sum()) == ([0, 10], 3)
    np.testing.assert_allclose(prompt.points[1, 1, 0], (120, 80), atol=0.5)

    # A change that has not reached the server is sent after the reload.
    tab.page.route("**/marks", lambda route: None, times=1)
    tab.page.keyboard.press("Control+Shift+z")
    tab.page.reload()
    tab.shows(10)
    assert tab.saved().marked.sum() == 4

    tab.prompt.write_text("frame,individual,keypoint,x,y\n3,cub,ear,5,6\n")
    tab.click(100, 100)
    tab.says("#alert", "changed in another tab or program")
    assert tab.saved().keypoints == ("ear",)


def test_a_job_is_cancelled_and_doubts_are_reached(tab, tmp_path):
    body = f"""
    while os.path.exists({str(tmp_path / "busy")!r}):
        time.sleep(0.01)
        yield task.prompt.answer([0], task.prompt.queries()[1])
    for frame, confidence in enumerate([0.9] * 5 + [0.4] + [0.9] * 9 + [0.2, 0.3, 0.9, 0.9, 0.9]):
        yield task.prompt.answer([frame], task.prompt.queries()[1], confidence)
    return
    """
    (tmp_path / "busy").touch()
    tab.restart(write_tracker(tmp_path, body, header="import os, time"))
    tab.click(40, 30, "nose")
    tab.page.keyboard.press("t")
    tab.says("#status", "left")
    tab.page.click("#cancel")
    tab.says("#status", "Cancelled")
    (tmp_path / "busy").unlink()
    tab.track()
    for frame in (15, 5):
        tab.page.keyboard.press("n")
        tab.shows(frame)
    tab.page.keyboard.press("Space")
    tab.shows(19)
