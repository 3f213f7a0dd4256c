"""Labs' projects through `bench run`. The texture slides, so optical flow is right on them."""

import json
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
import sleap_io as sio

import faunabench
from faunabench import InputError, Tracks
from faunabench.bench.cli.advice import advice
from faunabench.bench.datasets.catalogue import locate, read_dataset
from faunabench.bench.formats.deeplabcut import read_config
from faunabench.bench.scoring.evaluator import Entry, Evaluator
from faunabench.bench.scoring.protocols import PROTOCOLS
from faunabench.bench.scoring.trials import MOST_PAIRS, make_trials, trial_notes
from support.commands import Notes, bench
from support.drifter import write_drifter
from support.layouts import load
from support.media import sliding_texture, write_video
from support.projects import (
    PARTS,
    dlc_frame,
    dlc_project,
    extract,
    film,
    pose_on,
    sleap_file,
    sleap_labels,
    yolo_folder,
)

POSES = {frame: [pose_on(frame)] for frame in (3, 4, 8)}
SWAPPING = {n: [pose_on(n, a) for a in ((0, 1), (1, 0))[n % 2]] for n in range(5)}
STANDARD = PROTOCOLS["standard"]


def lightning_pose(root, poses):
    extract(root / "labeled-data" / "cage", poses)
    index = [f"labeled-data/cage/img{n:03d}.png" for n in poses]
    dlc_frame(index, list(poses.values())).to_csv(root / "CollectedData.csv")
    return root


def coco(root, poses, **fields):
    extract(root / "cage", poses)
    images = [{"id": n, "file_name": f"cage/img{n:03d}.png", "video_id": 1} for n in poses]
    triples = [(n, np.c_[pose, [2] * 3].ravel().tolist()) for n in poses for pose in poses[n]]
    content = {
        "images": images,
        "annotations": [{"image_id": n, "keypoints": each, **fields} for n, each in triples],
        "categories": [{"id": 1, "name": "mouse", "keypoints": PARTS}],
    }
    (root / "labels.json").write_text(json.dumps(content))
    return root


def deeplabcut(root, poses, **options):
    animals = ["a", "b"] if len(next(iter(poses.values()))) > 1 else None
    return dlc_project(root, list(poses), animals, poses=list(poses.values()), **options)


def sleap(root, poses, **options):
    film(root / "videos" / "cage.mp4")
    return sleap_file(root / "labels.slp", {r"D:\old\cage.mp4": poses}, **options)


def scores(run):
    return {board.reference: board.rows[0].metrics["pck@0.1box"].value for board in run.boards}


@pytest.mark.parametrize(
    "write",
    [
        deeplabcut,
        lambda *given: deeplabcut(*given, kinds=["h5"]),
        lightning_pose,
        sleap,
        yolo_folder,
    ],
)
def test_a_project_is_scored_as_it_is_through_its_video(tmp_path, write):
    source = write(tmp_path / "lab", POSES)
    film(tmp_path / "lab" / "videos" / "cage.mp4")
    run = faunabench.run("lucas-kanade", source, tmp_path / "out")
    assert scores(run) == {"first": 100, "each": 100}
    assert "go through 3 frames of source video" in " ".join(run.boards[0].notes)
    points = pd.read_parquet(run.summary.with_name("points.parquet"))
    pairs = points[["reference", "frame", "frame_distance"]].drop_duplicates().values.tolist()
    assert pairs == [["first", 4, 1], ["first", 8, 5], ["each", 4, 1], ["each", 8, 4]]
    assert load(source).clips[0].frames.numbers.tolist() == [3, 4, 5, 6, 7, 8]
    assert load(source, "all").clips[0].frames.numbers.tolist() == [3, 4, 8]


@pytest.mark.parametrize(
    ("name", "pictures", "cause"),
    [
        ("pen.mp4", sliding_texture(10), ""),
        ("cage.mp4", sliding_texture(10, (176, 112)), "not of the size of the labelled images"),
        ("cage.mp4", sliding_texture(10)[:7], "frame 8 is labelled, but 7 frames"),
        ("cage.mp4", np.roll(sliding_texture(10), 1, 0), "not the picture that was labelled"),
    ],
)
def test_another_video_is_not_taken_for_the_labelled_one(tmp_path, name, pictures, cause):
    write_video(dlc_project(tmp_path) / name, pictures)
    dataset = read_dataset(*locate(tmp_path), None, notes := Notes())
    assert dataset.clips[0].frames.numbers.tolist() == [3, 4, 8]
    assert cause in notes.text and bool(cause) == any("not used" in each for each in dataset.notes)


def test_a_sleap_video_is_found_by_name_and_size(tmp_path):
    film(tmp_path / "monday" / "video.mp4")
    stored = {"/gone/monday/video.mp4": POSES, "/gone/friday/video.mp4": SWAPPING}
    dataset = load(sleap_file(tmp_path / "a.slp", stored))
    assert [clip.labels.frames.tolist() for clip in dataset.clips] == [[3, 4, 8]]
    assert "A video is left out" in dataset.notes[-1]
    for name, shape, message in [
        ("other.mp4", None, r"neither it nor its labelled images are here \(other.mp4\)"),
        ("video.mp4", (10, 224, 320, 1), "labels are for 320×224, but .* is 160×112"),
        ("video.mp4", (30, 112, 160, 1), "labels are for 30 frames, but 10 frames"),
    ]:
        with pytest.raises(InputError, match=message):
            load(sleap_file(tmp_path / "a.slp", {name: POSES}, shape=shape))
    write_video(tmp_path / "video.mp4", sliding_texture(10)[::-1])
    with pytest.raises(InputError, match="could each be the labelled video"):
        load(sleap_file(tmp_path / "a.slp", {"/gone/video.mp4": POSES}))


@pytest.mark.parametrize("embed", [False, True])
def test_sleap_labels_on_images_and_in_packages(tmp_path, embed):
    labels = sleap_labels({"x.mp4": POSES})
    images = sorted(map(str, extract(tmp_path / "old" / "cage", range(10)).iterdir()))
    labels.replace_videos(new_videos=[sio.Video.from_filename(images)])
    sio.save_slp(labels, str(tmp_path / "a.slp"), embed=embed, verbose=False)
    shutil.rmtree(tmp_path / "old") if embed else (tmp_path / "old").rename(tmp_path / "new")
    (clip,) = load(tmp_path / "a.slp").clips
    assert (clip.name, clip.labels.frames.tolist()) == ("cage", [3, 4, 8])
    np.testing.assert_array_equal(clip.frames[8], sliding_texture(10)[8])


def test_a_poseinterface_sessions_clips_and_frames_are_one_video(tmp_path):
    name, session = "sub-m1_ses-2_cam-top", tmp_path / "Train" / "lab" / "sub-m1_ses-2"
    content = json.loads((coco(tmp_path / "coco", POSES) / "labels.json").read_text())
    for image in content["images"]:
        image["file_name"] = f"{name}_frame-{image['id']}.png"
    extract(session / "Frames", POSES, name + "_frame-{}.png")
    film(session / "Clips" / f"{name}_start-20_dur-10.mp4")
    for file in (f"Frames/{name}_frame", f"Clips/{name}_start-20_dur-10_clip"):
        (session / f"{file}labels.json").write_text(json.dumps(content))
    run = faunabench.run("lucas-kanade", tmp_path, tmp_path / "out", references="first")
    assert (run.boards[0].clips, run.boards[0].videos, scores(run)) == (2, 1, {"first": 100})


@pytest.mark.parametrize("write", [deeplabcut, sleap, yolo_folder, coco])
def test_animals_without_identities_are_matched_frame_by_frame(tmp_path, write):
    source = write(tmp_path / "lab", SWAPPING)
    run = faunabench.run("lucas-kanade", source, tmp_path / "out", references="first,middle,each")
    assert scores(run) == {"first": 100, "middle": 100, "each": 100}
    assert [board.points for board in run.boards] == [24] * 3
    assert all("matched frame by frame" in " ".join(board.notes) for board in run.boards)


def test_trusted_identities_make_a_swap_wrong(tmp_path):
    source = deeplabcut(tmp_path / "lab", SWAPPING, identity=True)
    assert scores(faunabench.run("lucas-kanade", source, tmp_path / "out")) == {
        "first": 50,
        "each": 0,
    }


@pytest.mark.parametrize("write", [sleap, yolo_folder, lambda *given: coco(*given, track_id=0)])
def test_a_lone_animal_needs_no_track(tmp_path, write):
    (clip,) = load(write(tmp_path, {n: [pose_on(n)] for n in range(5)})).clips
    assert clip.identified and clip.labels.visible.shape == (5, 1, 3) and clip.labels.visible.all()


def test_matching_gives_one_answer_to_one_animal_and_skips_a_newcomer(tmp_path):
    poses = {0: [pose_on(0)], 1: [pose_on(1, 1), pose_on(1)], 2: [pose_on(2), pose_on(2, 1)]}
    arrival, both = make_trials(load(yolo_folder(tmp_path, poses)), STANDARD, "each")
    np.testing.assert_allclose(arrival.clip.labels.points[arrival.scored], pose_on(1), atol=1e-4)
    tracks = Tracks.unanswered([2], 2, 3)
    tracks.points[0, 0] = pose_on(2)
    errors = np.abs(both.predicted(tracks) - both.clip.labels.points[both.scored]).max(axis=1)
    assert np.isnan(errors[:3]).all() and errors[3:].max() < 1e-4


def test_nothing_is_scored_on_or_before_an_animals_prompt(tmp_path):
    poses = np.full((6, 2, 3, 2), np.nan)
    poses[:, 0, 0], poses[3:, 1, 0] = (30, 30), (90, 60)
    dataset = load(deeplabcut(tmp_path, dict(enumerate(poses)), identity=True))
    evaluator = Evaluator(dataset, STANDARD, "first")
    tracks = Tracks.unanswered(range(1, 6), 2, 3)
    tracks.points[:] = np.nan_to_num(poses[1:], nan=9999)
    tracks.points[2, 1] = 9999
    board = evaluator.score([Entry("forwards", evaluator.predicted([tracks]))])
    assert (board.points, board.rows[0].metrics["pck@0.01img"].value) == (7, 100)


@pytest.mark.parametrize("write", [deeplabcut, sleap, coco])
@pytest.mark.parametrize("absent", [-1, 0, np.nan])
def test_padding_does_not_make_the_animal_larger(tmp_path, write, absent):
    whole = np.array([[70.0, 70], [90, 90], [80, 80]])
    padded = np.array([[70.0, 70], [90, 90], [absent, absent]])
    evaluator = Evaluator(load(write(tmp_path, {0: [whole], 1: [padded]})), STANDARD, "first")
    assert evaluator.table.thresholds["pck@0.1box"].tolist() == [2, 2]
    board = evaluator.score([Entry("near", evaluator.table.truth + np.array([3, 4]))])
    assert board.rows[0].metrics["pck@0.1box"].value == 0


def test_predictions_are_truth_only_when_trusted(tmp_path, capsys):
    sources = sleap(tmp_path / "a", POSES, predicted=True), coco(tmp_path / "b", POSES, score=0.9)
    for source in sources:
        command = "run", "--methods", "static", "--dataset", source, "--out", tmp_path / "out"
        refused = bench(capsys, *command)
        assert refused.status == 2 and "--trust-predictions" in refused.err
        assert "PREDICTIONS AS TRUTH" in bench(capsys, *command, "--trust-predictions").out
        pages = (tmp_path / "out" / "site").rglob("*.html")
        assert any("PREDICTIONS AS TRUTH" in page.read_text("utf-8") for page in pages)


def test_a_submission_joins_a_projects_boards_whether_or_not_they_used_the_video(tmp_path):
    film(dlc_project(project := tmp_path / "lab") / "videos" / "cage.mp4")
    rows = [(n, part, *xy) for n in (4, 8) for part, xy in zip(PARTS, pose_on(n), strict=True)]
    pd.DataFrame(rows, columns=["frame", "keypoint", "x", "y"]).to_csv(
        file := tmp_path / "mine.csv"
    )
    for split in ("all", "video"):
        faunabench.run("static", project, tmp_path / split, split=split)
        run = faunabench.submit(file, "mine", project, tmp_path / split)
        assert [[row.method for row in b.rows] for b in run.boards] == [
            ["mine", "static"],
            ["static"],
        ]
    with pytest.raises(InputError, match="give the answers away"):
        faunabench.export_dataset(project, tmp_path / "export", reference="each")


def test_the_estimate_counts_the_frames_between_labels(tmp_path):
    pictures = np.zeros((1000, 112, 160, 3), np.uint8)
    write_video(tmp_path / "cage.mp4", pictures, "mpeg4")
    poses = dict.fromkeys((0, 999), POSES[3])
    file = sleap_file(tmp_path / "a.slp", {"cage.mp4": poses}, shape=None)

    def said(split):
        faunabench.run(
            "dis-flow",
            file,
            tmp_path / "out",
            split=split,
            dry_run=True,
            progress=(notes := Notes()),
        )
        return notes.text

    assert "998 frames of source video" in said("video")
    assert "about 1 s" in said("all") and "about 1 s" not in said("video")


def test_the_run_ends_with_a_command_that_works(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    method = faunabench.new_adapter("mine", tmp_path / "it's $HOME")
    run = faunabench.run(method, dlc_project(tmp_path / "lab"), "out")
    *_, verdict, _, command = advice(run.boards, [method], [])
    assert "each labelled frame prompted: " in verdict
    labels = "lab/labeled-data/cage/CollectedData_Ann.csv"
    words = {"VIDEO": film(tmp_path / "cage.mp4"), "PROMPT": labels}
    assert bench(capsys, *(words.get(word, word) for word in shlex.split(command)[1:])).status == 0
    assert pd.read_csv("tracks.csv").frame.nunique() == 10


@pytest.mark.parametrize(
    ("folder", "status", "outcome"),
    [
        ("badja", 0, "clips: 1, source videos: 1"),
        ("dlc-openfield", 0, "clips: 115, source videos: 1, scored points: 460"),
        ("dlc-pigs", 0, "matched frame by frame"),
        ("sleap-flies", 2, "is not one dataset; name one of"),
        ("sleap-flies/tests/data/slp", 0, "predicted instances are not used"),
        ("sleap-flies/tests/data/slp_hdf5", 2, "nothing to score"),
        (
            "sleap-flies/tests/data/tracks/clip.2node.slp",
            0,
            "source videos: 1, scored points: 5,996",
        ),
        ("sleap-flies/tests/data/tracks/clip.predictions.slp", 2, "predictions and not labels"),
        ("sleap-mice", 2, "predictions and not labels"),
        ("sleap-mice --trust-predictions", 0, "PREDICTIONS AS TRUTH"),
        ("unlabelled/horse", 2, "predictions and not labels"),
        ("unlabelled/horse --trust-predictions", 0, "PREDICTIONS AS TRUTH"),
        ("animal-pose", 2, "nothing to score"),
        ("coco-samples/ap10k", 2, "nothing to score"),
        ("coco-samples/horse10", 2, "nothing to score"),
        ("coco-samples/macaque", 2, "nothing to score"),
    ],
)
def test_real_folders(real_data, tmp_path, capsys, folder, status, outcome):
    name, *options = folder.split()
    options += ["--methods", "static", "--limit", 1, "--out", tmp_path]
    result = bench(capsys, "run", "--dataset", real_data / name, *options)
    assert result.status == status and outcome in result.out + result.err
    assert status or result.out.endswith("--method static --out tracks.csv\n")


def test_dense_labels_are_thinned_and_doubted(real_data):
    dataset = load(real_data / "sleap-flies/tests/data/tracks/clip.slp")
    trials = make_trials(dataset, STANDARD, "each")
    assert [len(trials), trials[0].clip.name, trials[-1].clip.name] == [
        MOST_PAIRS,
        "clip@0",
        "clip@1498",
    ]
    assert f"more pairs than {MOST_PAIRS}" in trial_notes(dataset, trials)[-1]
    assert "may be converted predictions" in dataset.notes[0]


def test_a_projects_fingerprint_is_the_one_in_stored_run_folders(real_data):
    assert load(real_data / "dlc-openfield").fingerprint == "c79c1def47820f9cfab7a1c9d8623570"


@pytest.mark.parametrize("reference", ["first", "each"])
def test_a_model_is_not_scored_on_its_own_labels_through_their_video(tmp_path, reference):
    project = deeplabcut(tmp_path / "lab", POSES)
    film(tmp_path / "lab" / "videos" / "cage.mp4")
    trained = faunabench.train(drifter := write_drifter(tmp_path), project, tmp_path / "a")
    options = {"references": reference, "settings": {"checkpoint": trained.checkpoint}}
    assert (trained.lineage.seen[0].split, load(project).split) == ("all", "video")
    with pytest.raises(faunabench.MethodUnavailableError, match="was trained on"):
        faunabench.run(drifter, project, tmp_path / "out", **options)


def test_a_backup_of_the_config_is_not_read_in_its_place(tmp_path):
    (tmp_path / "config - Copy.yaml").write_text("identity: false")
    (tmp_path / "config.yaml").write_text("identity: true")
    assert read_config(tmp_path) == {"identity": True}
