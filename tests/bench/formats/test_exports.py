"""Each format is opened by the tools that it is for. The animals are only in frames 3, 4 and 8."""

import errno
import json
import tracemalloc
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sleap_io as sio
from pycocotools.coco import COCO

from faunabench import InputError, Prompt, Tracks, open_frames
from faunabench.bench.formats.any_prompt import read_any_prompt
from faunabench.bench.formats.registry import (
    TRACK_FORMATS,
    VideoFacts,
    export_tracks,
    format_for,
    suffix_of,
)
from support.projects import SIZE, extract, film, pose_on

FRAMES = [3, 4, 8]
ANIMALS, PARTS = ("mère", 'cub, "b"'), ("nose", "왼쪽 귀", "tail")
POINTS = np.array([[pose_on(n, a) + 0.125 for a in range(2)] for n in FRAMES])
POINTS[1, 1] = POINTS[2, 0, 2] = np.nan
CONFIDENCE = np.where(np.isnan(POINTS[..., 0]), np.nan, np.array([0.75, 0.875, 1]))
TRACKS = Tracks(FRAMES, POINTS, CONFIDENCE, np.isfinite(CONFIDENCE))
PROMPT = Prompt([3], POINTS[:1], ANIMALS, PARTS)
TIMELINE = np.full((10, 2, 3, 3), np.nan)
TIMELINE[FRAMES] = np.concatenate([POINTS, CONFIDENCE[..., None]], axis=-1)
FACTS = VideoFacts(Path("cage.mp4"), SIZE, 10, 25)


def export(folder, format, facts=FACTS, name="tracks", tracks=TRACKS, prompt=PROMPT):
    path = folder / f"{name}{suffix_of(format)}"
    chunks = (tracks.take(np.array(rows, int)) for rows in ([0], [], [1, 2]))
    export_tracks(path, format, chunks, prompt, facts)
    return path


def test_parquet_holds_what_the_csv_does(tmp_path):
    text, binary = (
        pd.read_csv(export(tmp_path, "csv")),
        pd.read_parquet(export(tmp_path, "parquet")),
    )
    assert text.frame.unique().tolist() == FRAMES
    pd.testing.assert_frame_equal(text, binary.astype({"visible": int}), check_dtype=False)


@pytest.mark.parametrize("format", ["deeplabcut-csv", "deeplabcut-h5"])
def test_pandas_opens_deeplabcut_files_with_a_row_for_every_frame(tmp_path, format):
    path = export(tmp_path, format)
    table = (
        pd.read_hdf(path) if "h5" in format else pd.read_csv(path, header=[0, 1, 2, 3], index_col=0)
    )
    assert table.columns.names == ["scorer", "individuals", "bodyparts", "coords"]
    assert table.columns[14] == ("faunabench", ANIMALS[1], PARTS[1], "likelihood")
    assert table.index.tolist() == list(range(10))
    np.testing.assert_array_equal(table.values, TIMELINE.reshape(10, -1))


def test_a_lone_animal_has_three_header_rows_and_a_likelihood_even_if_none_was_given(tmp_path):
    tracks = Tracks(FRAMES, POINTS[:, :1], CONFIDENCE[:, :1] * np.nan, TRACKS.visible[:, :1])
    prompt = Prompt([3], POINTS[:1, :1], ("animal",), PARTS)
    table = pd.read_hdf(export(tmp_path, "deeplabcut-h5", tracks=tracks, prompt=prompt))
    assert table.columns.names == ["scorer", "bodyparts", "coords"]
    assert table["faunabench", "nose", "likelihood"].dropna().to_dict() == {3: 1, 4: 1, 8: 1}


def test_sleap_io_opens_the_sleap_file_and_its_video(tmp_path):
    video = film(tmp_path / "cage.mp4")
    labels = sio.load_slp(str(export(tmp_path, "sleap", replace(FACTS, path=video))))
    assert [frame.frame_idx for frame in labels] == FRAMES
    assert [track.name for track in labels.tracks] == list(ANIMALS)
    assert labels.skeleton.node_names == list(PARTS)
    assert Path(labels.video.filename) == video and labels.video.exists()
    np.testing.assert_array_equal(labels.numpy(return_confidence=True)[:9], TIMELINE[:9])


@pytest.mark.parametrize("format", ["sleap", "coco"])
def test_sleap_io_finds_the_images_of_a_folder(tmp_path, format):
    folder = extract(tmp_path / "cage", range(10))
    facts = replace(FACTS, path=folder, images=tuple(sorted(folder.iterdir())))
    load = sio.load_coco if format == "coco" else sio.load_slp
    labels = load(str(export(tmp_path, format, facts)))
    assert labels.skeleton.node_names == list(PARTS)
    assert Path(labels.video.filename[8]).name == "img008.png"
    found = np.full((10, 2, 3, 2), np.nan)
    for frame in labels:
        for instance in frame:
            found[frame.frame_idx, labels.tracks.index(instance.track)] = instance.numpy()
    np.testing.assert_array_equal(found, TIMELINE[..., :2])


@pytest.mark.parametrize("format", ["deeplabcut-csv", "deeplabcut-h5", "sleap"])
def test_movement_opens_them(tmp_path, format):
    from movement.io import load_poses  # Slow, so kept out of collection.

    load = load_poses.from_sleap_file if format == "sleap" else load_poses.from_dlc_file
    data = load(export(tmp_path, format))
    _, _, keypoints, individuals = (data[name].values.tolist() for name in data.position.dims)
    assert (individuals, keypoints) == (list(ANIMALS), list(PARTS))
    positions = data.position.values.transpose(0, 3, 2, 1)
    np.testing.assert_array_equal(positions[:9], TIMELINE[:9, ..., :2])
    np.testing.assert_array_equal(data.confidence.values.swapaxes(1, 2)[:9], TIMELINE[:9, ..., 2])


@pytest.mark.parametrize("format", ["coco", "poseinterface"])
def test_pycocotools_opens_them(tmp_path, format):
    hidden = replace(TRACKS, visible=TRACKS.visible & [True, False, True])
    coco = COCO(export(tmp_path, format, tracks=hidden))
    assert list(coco.imgs) == list(range(10))
    assert {frame: len(found) for frame, found in coco.imgToAnns.items()} == {3: 2, 4: 1, 8: 2}
    assert coco.imgToAnns[8][0]["keypoints"] == [46.125, 38.125, 2, 66.125, 42.125, 1, 0, 0, 0]
    assert coco.imgToAnns[8][0]["bbox"] == [46.125, 38.125, 20, 4]


@pytest.mark.parametrize(
    ("video", "kind", "frames", "annotated"),
    [
        ("", "_start-04_dur-5_cliplabels", [4, 5, 6, 7, 8], [0, 4, 4]),
        ("", "_start-04_dur-5_startlabels", [4], [0]),
        ("_start-500_dur-10", "_start-500_dur-10_cliplabels", range(500, 510), [3, 3, 4, 8, 8]),
    ],
)
def test_poseinterface_numbers_ids_in_the_clip_and_names_in_the_session(
    tmp_path, video, kind, frames, annotated
):
    session = "sub-m1_ses-2_cam-top"
    facts = replace(FACTS, path=Path(f"{session}{video}.mp4"))
    content = json.loads(export(tmp_path, "poseinterface", facts, session + kind).read_text())
    images = [(image["id"], image["file_name"]) for image in content["images"]]
    assert images == list(enumerate(f"{session}_frame-{frame}" for frame in frames))
    assert [each["image_id"] for each in content["annotations"]] == annotated
    assert [each["name"] for each in content["categories"]] == list(ANIMALS)


@pytest.mark.parametrize("format", sorted(set(TRACK_FORMATS) - {"parquet"}))
def test_an_export_comes_back_as_a_prompt(tmp_path, format):
    frames = open_frames(np.zeros((10, 112, 160, 3), np.uint8))
    prompt = read_any_prompt(export(tmp_path, format), frames, FACTS.path, frame=8)
    assert (prompt.frames.tolist(), prompt.individuals, prompt.keypoints) == ([8], ANIMALS, PARTS)
    np.testing.assert_array_equal(prompt.points[0], POINTS[2])


@pytest.mark.parametrize("format", TRACK_FORMATS)
def test_a_failure_midway_leaves_the_old_file(tmp_path, format):
    def chunks():
        yield TRACKS
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / f"tracks{suffix_of(format)}"
    path.write_text("old")
    with pytest.raises(InputError, match=r"cannot write .*tracks.*No space left"):
        export_tracks(path, format, chunks(), PROMPT, FACTS)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("format", TRACK_FORMATS)
def test_a_disk_that_fills_is_named(tmp_path, format):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match=r"cannot write .*too large"), ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
        export(tmp_path, format)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["parquet", "deeplabcut-h5", "sleap"])
def test_memory_does_not_grow_with_the_video(tmp_path, format):
    def peak(count):
        same = TRACKS.take(np.zeros(1000, int))
        chunks = (replace(same, frames=np.arange(n, n + 1000)) for n in range(0, count, 1000))
        tracemalloc.start()
        export_tracks(tmp_path / "out", format, chunks, PROMPT, replace(FACTS, frame_count=count))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(20_000) * 1.1 > peak(100_000)


def test_the_format_follows_from_the_suffix_or_the_name():
    suffixes = {"a.CSV": "csv", "a.parquet": "parquet", "a.h5": "deeplabcut-h5", "a.slp": "sleap"}
    assert {name: format_for(Path(name)) for name in suffixes} == suffixes
    assert format_for(Path("a.csv"), "DeepLabCut-CSV") == "deeplabcut-csv"
    for file, name, message in [
        ("a.json", None, "coco or poseinterface"),
        ("a.xlsx", None, "end the name with one of"),
        ("a.csv", "sleap", r"end the name with \.slp"),
        ("a.csv", "nwb", "unknown format"),
    ]:
        with pytest.raises(InputError, match=message):
            format_for(Path(file), name)
