import numpy as np
import pandas as pd
import pytest

from faunabench import InputError, Prompt, read_prompt
from faunabench.bench.formats.tracks_csv import write_tracks

CLEAN = "frame,keypoint,x,y\n0,nose,10.5,20\n0,tail tip,1200.25,40\n7,nose,11,21\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "prompt.csv").write_bytes(text.encode(encoding))
    return read_prompt(tmp_path / "prompt.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("7,nose,11", "7,ｎｏｓｅ,１１").replace("1200", "1\u202f200"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";").replace("1200.25", "1.200,25"),
        CLEAN.replace("1200.25", '"1,200.25"'),
        "Mouse 3, day 1\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("frame,keypoint,x,y", '"Frame","BodyPart","X","Y"'),
        CLEAN.replace("7,nose", "7.0,Nose") + "7,tail tip,,\n0,nose,10.5,20\n",
        "y,x,note,keypoint,frame\n20,10.5,,nose,0\n40,1200.25,hi,tail tip,0\n21,11,,nose,7",
    ],
)
def test_a_prompt_reads_the_same_however_it_was_saved(tmp_path, text):
    prompt = read(tmp_path, text)
    assert prompt.frames.tolist() == [0, 7]
    assert (prompt.individuals, prompt.keypoints) == (("animal",), ("nose", "tail tip"))
    expected = [[[[10.5, 20], [1200.25, 40]]], [[[11, 21], [np.nan, np.nan]]]]
    np.testing.assert_array_equal(prompt.points, expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a header"),
        ("frame,keypoint,x\n0,a,1\n", "missing y"),
        ("frame,keypoint,x,y\n", "no keypoint is marked"),
        ("frame,keypoint,x,y,X\n0,a,1,2,3\n", "two columns are named 'x'"),
        (CLEAN + "1,a,ten,2\n", "line 5: x is 'ten'"),
        (CLEAN + "1,a,inf,2\n", "line 5: x is 'inf'"),
        (CLEAN + '1,a,"1,234",2\n', "line 5: .*thousands or decimals"),
        (CLEAN + "1,a,10,5,20,5\n", "line 5: 6 values under 4"),
        (CLEAN + "1,a,3,\n", "line 5: give both"),
        (CLEAN + "1.5,a,3,4\n", "line 5: frame is '1.5'"),
        (CLEAN + "-1,a,3,4\n", "line 5: frame is '-1'"),
        (CLEAN + "1,,3,4\n", "line 5: the keypoint has no name"),
        (CLEAN + "0,nose,3,4\n", "line 5: 'nose' is marked twice"),
        ("frame,individual,keypoint,x,y\n0,m,a,1,2\n0,,b,1,2\n", "line 3: some rows name"),
        pytest.param(
            CLEAN + "".join(f"0,k{n},1,1\n" for n in range(10_000)), "over the limit", id="huge"
        ),
    ],
)
def test_an_unusable_prompt_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"prompt\.csv.*{message}"):
        read(tmp_path, text)


def test_another_encoding_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(InputError, match="save it as 'CSV UTF-8'"):
        read(tmp_path, CLEAN, "utf-16")


def test_tracks_keep_names_as_text_and_read_back_as_a_prompt(tmp_path):
    names = ("=1+1", 'ear, "left"', "Schnäuzchen")
    points = np.array([[[[1.125, 2], [3, 4], [np.nan, np.nan]], [[5, 6], [7, 8], [9, 10]]]])
    prompt = Prompt([4], points, ("0", "@b"), names)
    write_tracks(tmp_path / "t.csv", prompt.answer([4], prompt.queries()[1], 0.5), prompt)

    table = pd.read_csv(tmp_path / "t.csv")
    assert list(table) == ["frame", "individual", "keypoint", "x", "y", "confidence", "visible"]
    assert table.keypoint[0] == "'=1+1"
    assert table.visible.tolist() == [1, 1, 0, 1, 1, 1]
    again = read_prompt(tmp_path / "t.csv")
    assert (again.individuals, again.keypoints) == (prompt.individuals, names)
    np.testing.assert_array_equal(again.points, points)


@pytest.mark.parametrize(
    "text", ['frame,keypoint,x,y\n"12,000",a,1,2', "frame;keypoint;x;y\n12.000;a;1;2"]
)
def test_a_frame_with_a_thousands_mark_is_not_read_as_a_small_one(tmp_path, text):
    with pytest.raises(InputError, match="could be thousands or decimals"):
        read(tmp_path, text)
