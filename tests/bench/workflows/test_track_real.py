"""Every folder of real data that has video or frames, through `bench track` as it is."""

import pandas as pd
import pytest

from support.commands import bench

POINT = "a prompt CSV with one point"
OPENFIELD, FLIES = "dlc-openfield/*/", "sleap-flies/tests/data/"


@pytest.fixture
def track(real_data, tmp_path, capsys):
    def track(video, prompt):
        file = tmp_path / "prompt.csv"
        file.write_text("frame,keypoint,x,y\n0,point,100,100\n")
        file = file if prompt == POINT else next(real_data.glob(prompt))
        files = next(real_data.glob(video)), "--prompt", file, "--out", tmp_path / "tracks.csv"
        return bench(capsys, "track", *files, "--method", "lucas-kanade", "--last", 2)

    return track


@pytest.mark.parametrize(
    ("video", "prompt", "animals", "keypoints"),
    [
        ("badja/DAVIS/JPEGImages/480p/dog", POINT, 1, 1),
        (OPENFIELD + "labeled-data/m4s1", OPENFIELD + "labeled-data/m4s1/*.h5", 1, 4),
        (OPENFIELD + "videos", POINT, 1, 1),
        ("dlc-pigs/*/labeled-data/*", "dlc-pigs/*/labeled-data/*/*.csv", 15, 5),
        (FLIES + "tracks/clip.mp4", FLIES + "tracks/clip.2node.slp", 2, 2),
        (FLIES + "videos/*.mp4", FLIES + "slp_hdf5/minimal_instance.slp", 2, 2),
        ("sleap-mice/video.mp4", "sleap-mice/proofread.slp", 2, 15),
        ("coco-samples/horse10", "coco-samples/horse10/*.json", 1, 22),
        ("unlabelled/dog_clip.avi", POINT, 1, 1),
        ("unlabelled/*.webm", POINT, 1, 1),
        ("unlabelled/horse", "unlabelled/horse/*.h5", 1, 16),
    ],
)
def test_it_is_tracked(track, tmp_path, video, prompt, animals, keypoints):
    result = track(video, prompt)
    assert result.status == 0, result.err
    table = pd.read_csv(tmp_path / "tracks.csv")
    assert table[["frame", "individual", "keypoint"]].nunique().tolist() == [3, animals, keypoints]
    assert table.groupby("frame").x.count().min() > len(table) / 6


@pytest.mark.parametrize(
    ("video", "prompt", "message"),
    [
        ("animal-pose/images", POINT, "2007_000175.jpg is 500×332 pixels, but 2007_000063.jpg"),
        ("coco-samples/ap10k", POINT, "is 1200×867 pixels, but 000000000004.jpg is 1024×683"),
        ("coco-samples/macaque", POINT, "PRI_1473.jpg is 1728×1424 pixels"),
        (OPENFIELD + "videos", OPENFIELD + "*/m4s1/*.csv", "labels for m4s1, not for m3v1mp4"),
    ],
)
def test_stills_and_another_videos_labels_are_refused(track, video, prompt, message):
    result = track(video, prompt)
    assert (result.status, message in result.err) == (2, True), result.err
