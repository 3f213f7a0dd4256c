import json

import numpy as np
import pandas as pd
import pytest

import faunabench
from faunabench import InputError
from faunabench.bench.datasets.catalogue import locate, read_dataset
from support.media import sliding_texture, write_images

ONE_ANIMAL = """scorer,Ann,Ann,Ann,Ann
bodyparts,nose,nose,tail,tail
coords,x,y,x,y
labeled-data/v1/img0721.png,62.5,51,,
labeled-data/v1/img0003.png,60.5,50,90,40
labeled-data/v1/img0900.png,64.5,52,94,42
"""
TWO_ANIMALS = """scorer,,,Ann,Ann,Ann,Ann,Ann,Ann
individuals,,,a,a,b,b,single,single
bodyparts,,,nose,nose,nose,nose,corner,corner
coords,,,x,y,x,y,x,y
labeled-data,v1,img0003.png,1,2,3,4,5,6
labeled-data,v1,img0721.png,1,2,,,5,6
"""


def project(root, text=ONE_ANIMAL, config="identity: true"):
    folder = write_images(root / "labeled-data" / "v1", sliding_texture(3))
    for index, number in enumerate((3, 721, 900)):
        (folder / f"{index}.png").rename(folder / f"img{number:04d}.png")
    (folder / "CollectedData_Ann.csv").write_text(text, encoding="utf-8", newline="")
    (root / "config.yaml").write_text(config)
    return root


def load(root):
    return read_dataset(*locate(root))


@pytest.mark.parametrize(
    "text",
    [
        ONE_ANIMAL,
        ONE_ANIMAL.replace("\n", ",checked\n"),
        ONE_ANIMAL.replace("v1/img0003", "renamed/img0003"),
        ONE_ANIMAL.replace("/", "\\").replace("\n", "\r\n"),
        ONE_ANIMAL.replace(",", ";").replace(".5", ",5"),
        "\ufeffMy labels\n\n" + ONE_ANIMAL.upper().replace("\n", "\n,,,,\n").replace("51,,", "51"),
    ],
)
def test_images_keep_their_frame_numbers_however_the_file_was_saved(tmp_path, text):
    (clip,) = load(project(tmp_path, text)).clips
    assert clip.labels.frames.tolist() == clip.frames.numbers.tolist() == [3, 721, 900]
    np.testing.assert_array_equal(clip.labels.points[1, 0], [[62.5, 51], [np.nan, np.nan]])
    np.testing.assert_array_equal(clip.frames[721], sliding_texture(3)[1])


def test_a_tracker_sees_consecutive_pictures_and_results_keep_the_numbers(tmp_path):
    run = faunabench.run(
        "lucas-kanade", project(tmp_path / "project"), tmp_path / "out", references="first"
    )
    points = pd.read_parquet(run.summary.with_name("points.parquet"))
    assert points[["frame", "frame_distance"]].values.tolist() == [
        [721, 718],
        [900, 897],
        [900, 897],
    ]
    assert points.error.max() < 0.3


def test_an_export_holds_only_the_pictures_that_exist(tmp_path):
    folder = faunabench.export_dataset(project(tmp_path / "project"), tmp_path / "out")
    images = json.loads((folder / "images.json").read_text())["images"]
    assert [image["frame"] for image in images] == [3, 721, 900]
    assert sorted(folder.rglob("*.png")) == [folder / image["file_name"] for image in images]


def test_four_header_rows_and_parts_of_their_own(tmp_path):
    dataset = load(project(tmp_path, TWO_ANIMALS))
    assert [keypoint.name for keypoint in dataset.skeleton.keypoints] == ["nose", "corner"]
    assert dataset.clips[0].labels.visible[1].tolist() == [[1, 0], [0, 0], [0, 1]]


def test_a_missing_image_is_left_out(tmp_path):
    dataset = load(project(tmp_path, ONE_ANIMAL.replace("img0900", "img0901")))
    assert dataset.clips[0].labels.frames.tolist() == [3, 721]
    assert dataset.notes == ("A labelled image is not here, so it is left out (1×).",)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "tail\ncoords,x,y,x,y",
            "tail,tail\ncoords,x,y,x,y,likelihood",
            "predictions and not labels",
        ),
        ("x,y,x,y", "x,y,x,z", "needs an x and a y"),
        ("62.5,51", "62.5,", "img0721.png, nose: give both x and y"),
        ("94,42", "940,420", "another picture size"),
        ("img0900", "img0003", "line 6: img0003.png is labelled twice"),
        ("62.5", "far", "line 4: x is 'far'"),
        ("bodyparts", "parts", "expected a header"),
    ],
)
def test_bad_labels_are_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        load(project(tmp_path, ONE_ANIMAL.replace(old, new)))
