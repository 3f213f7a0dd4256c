"""The page's guards and files, on a server of the test's own."""

import json
import queue
import stat
import sys
import webbrowser
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import faunabench
from faunabench import InputError
from faunabench.bench.formats.registry import TRACK_FORMATS
from faunabench.bench.prompt_page.marks import Marks, MarksFile
from support.media import number_of, numbered_pictures, write_video

MARKS = {"individuals": ["a"], "keypoints": ["nose"], "points": [[2, 0, 0, 10, 20]]}


@pytest.fixture
def video(tmp_path, own_cache):
    times = [n + 25 * (n > 19) for n in range(60)]
    return write_video(tmp_path / "clip.mp4", numbered_pictures(60), times=times, rotation=90)


def ask(url, path, body=None, **headers):
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc)
    headers = {"Authorization": f"Bearer {address.fragment}"} | headers
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def test_only_the_page_with_its_token_is_answered(video):
    edit = {"marks": MARKS, "revision": ""}
    with faunabench.prompt_page(video, method="static") as url:
        assert urlsplit(url).hostname == "127.0.0.1"
        for headers in (
            {"Authorization": ""},
            {"Authorization": "Bearer é"},
            {"Host": "other.invalid"},
            {"Origin": "http://other.invalid"},
            {"Origin": "http://127.0.0.1"},
            {"Origin": "null"},
        ):
            for path in ("/setting", "/marks", "/frames/0", "/work", "/tracks/0", "/export/csv"):
                assert ask(url, path, **headers)[0] == 403
            assert ask(url, "/marks", edit, **headers)[0] == 403
        assert urlsplit(url).fragment.encode() not in ask(url, "/", Authorization="")[1]
        for path in ("/../server.py", "/assets/main.js", f"/{video}", "/frames/../clip.mp4"):
            assert ask(url, path)[0] == 404
        assert not video.with_suffix(".prompt.csv").exists()

        assert ask(url, "/marks", edit)[0] == 200
        assert ask(url, "/marks", edit)[0] == 409
        for path, body, message in (
            ("/work", {"method": "mine.py:Mine", "first": 0, "last": 5}, "not among the methods"),
            ("/marks", edit | {"marks": MARKS | {"keypoints": ["a", "A"]}}, "the same name"),
            ("/marks", edit | {"marks": MARKS | {"keypoints": []}}, "no animal or keypoint"),
            ("/frames/60", None, "no frame 60"),
            ("/export/csv", None, "nothing has been tracked"),
        ):
            status, answer = ask(url, path, body)
            assert (status, message in json.loads(answer)["error"]) == (400, True)


def test_the_token_is_in_no_process_argument(video, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    with faunabench.prompt_page(video, browser=True) as url:
        argument = opened.get(timeout=30)
        door = Path(url2pathname(urlsplit(argument).path))
        assert urlsplit(url).fragment not in argument
        assert url in door.read_text()
        assert sys.platform == "win32" or stat.S_IMODE(door.parent.stat().st_mode) == 0o700
    assert not door.exists()


def test_frames_are_upright_and_numbered_as_tracked_and_all_formats_export(video):
    with faunabench.prompt_page(video, method="static") as url:
        for number in (30, 31, 45, 19, 59, 0, 58):
            picture = cv2.imdecode(np.frombuffer(ask(url, f"/frames/{number}")[1], np.uint8), 1)
            assert number_of(np.rot90(picture, -1)) == number
        ask(url, "/marks", {"marks": MARKS, "revision": ""})
        work = json.loads(ask(url, "/work", {"method": "static", "first": 5, "last": 9})[1])
        while work["job"]["running"]:
            work = json.loads(ask(url, "/work")[1])
        assert np.frombuffer(ask(url, "/tracks/0")[1], "<f4").tolist() == [10, 20, 1] * 5
        for format in TRACK_FORMATS:
            status, content = ask(url, f"/export/{format}")
            assert (status, b"nose" in content) == (200, True), content[:200]


def test_no_file_is_overwritten_unasked(video, tmp_path):
    theirs = "Frame;Keypoint;X;Y;Remark\n2;nose;10,5;20;blurred\n"
    beside, other = tmp_path / "clip.prompt.csv", tmp_path / "other.csv"
    beside.write_text(theirs)

    def serve(*arguments, **options):
        with faunabench.prompt_page(video, *arguments, **options) as url:
            return json.loads(ask(url, "/marks")[1])["marks"]["points"]

    with pytest.raises(InputError, match="add --overwrite"):
        serve()
    assert serve(other, prompt=beside) == [[2, 0, 0, 10.5, 20]]
    other.write_text(other.read_text().replace("10.5", "33.0"))
    assert serve(other, prompt=beside) == [[2, 0, 0, 33, 20]]
    assert beside.read_text() == theirs
    (excel := tmp_path / "excel.csv").write_text(
        "\ufeffFrame;Keypoint;X;Y\n;;;\n2;nose;1,5;2\n", "utf-8"
    )
    assert serve(excel) == [[2, 0, 0, 1.5, 2]]
    assert serve(overwrite=True) == [[2, 0, 0, 10.5, 20]]
    other.write_text(other.read_text().replace("33.0", "90.0"))
    with pytest.raises(InputError, match="outside the 64×96 picture"):
        serve(other)


NAMES = st.lists(
    st.from_regex(r'[=@a-zü#,;"][a-z ,;"\']{0,4}[a-z]', fullmatch=True),
    min_size=1,
    max_size=3,
    unique=True,
)


@given(NAMES, NAMES, st.sets(st.tuples(st.integers(0, 9), st.integers(0, 2), st.integers(0, 2))))
def test_saved_marks_come_back_whole(tmp_path_factory, individuals, keypoints, places):
    points = [(f, a, k, f + 0.25, k - 0.5) for f, a, k in sorted(places)]
    points = [each for each in points if each[1] < len(individuals) and each[2] < len(keypoints)]
    marks = Marks(individuals=individuals, keypoints=keypoints, points=points)
    file = MarksFile(tmp_path_factory.mktemp("marks") / "prompt.csv")
    file.save(marks)
    assert file.load() == marks
    assert not points or Marks.of(faunabench.read_prompt(file.path)) == marks
