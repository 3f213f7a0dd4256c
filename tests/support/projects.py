"""Labs' files of labels, written as their own tools write them."""

import warnings

import numpy as np
import pandas as pd
import sleap_io as sio

from support.media import sliding_texture, write_images, write_video

SIZE = (160, 112)
PARTS = ["nose", "ear", "tail"]
POSE = np.array([[30.0, 30], [50, 34], [40, 50]])
STEP = np.array([2, 1])


def pose_on(frame, animal=0):
    """Where `sliding_texture` has carried an animal's points."""
    return POSE + np.array([55, 20]) * animal + STEP * frame


def film(path, count=10):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, sliding_texture(count))


def extract(folder, numbers, pattern="img{:03d}.png", count=10):
    for number in numbers:
        write_images(folder, sliding_texture(count)[[number]], pattern.format(number))
    return folder


def dlc_frame(index, values, animals=None, axes=("x", "y")):
    levels = {"scorer": ["Ann"], "individuals": animals, "bodyparts": PARTS, "coords": axes}
    levels = {name: level for name, level in levels.items() if level}
    columns = pd.MultiIndex.from_product(levels.values(), names=list(levels))
    return pd.DataFrame(np.reshape(values, (len(index), -1)), index, columns)


def dlc_project(
    root, frames=(3, 4, 8), animals=None, identity=False, kinds=("csv", "h5"), poses=None
):
    folder = extract(root / "labeled-data" / "cage", frames)
    index = pd.MultiIndex.from_tuples([("labeled-data", "cage", f"img{n:03d}.png") for n in frames])
    if poses is None:
        poses = [[pose_on(n, a) for a in range(len(animals or "1"))] for n in frames]
    table = dlc_frame(index, poses, animals)
    if "csv" in kinds:
        table.to_csv(folder / "CollectedData_Ann.csv")
    if "h5" in kinds:
        with warnings.catch_warnings(action="ignore"):  # PyTables warns of its own pickles.
            table.to_hdf(folder / "CollectedData_Ann.h5", key="df_with_missing")
    parts = f"bodyparts: {PARTS}"
    if animals:
        parts = f"multianimalproject: true\nindividuals: {animals}\nmultianimalbodyparts: {PARTS}"
    videos = r"video_sets: {'D:\old\videos\cage.mp4': {}}"
    (root / "config.yaml").write_text(f"scorer: Ann\nidentity: {identity}\n{videos}\n{parts}\n")
    return root


def sleap_labels(videos, predicted=False, tracked=False, shape=(10, 112, 160, 3)):
    """`videos` maps each stored path to its poses by frame."""
    skeleton, tracks, frames = sio.Skeleton(list(PARTS)), [sio.Track("a"), sio.Track("b")], []
    kind, extra = sio.Instance, {}
    if predicted:
        kind, extra = sio.PredictedInstance, {"point_scores": np.full(3, 0.9), "score": 0.9}
    for name, poses in videos.items():
        video = sio.Video(name, backend_metadata={"shape": shape}, open_backend=False)
        for frame, animals in poses.items():
            instances = [
                kind.from_numpy(pose, skeleton, track=tracks[n] if tracked else None, **extra)
                for n, pose in enumerate(animals)
            ]
            frames.append(sio.LabeledFrame(video, frame, instances))
    return sio.Labels(frames)


def sleap_file(path, videos, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    sio.save_slp(sleap_labels(videos, **options), str(path))
    return path


def yolo_line(pose):
    low, high = pose.min(axis=0), pose.max(axis=0)
    triples = np.c_[pose / SIZE, np.full(len(pose), 2)]
    values = [*((low + high) / 2 / SIZE), *((high - low) / SIZE), *triples.ravel()]
    return "0 " + " ".join(f"{value:.8f}" for value in values) + "\n"


def yolo_folder(root, poses, name="cage_{:03d}"):
    """The frames alternate between the training and validation sets."""
    for place, (frame, animals) in enumerate(poses.items()):
        split = ("train", "val")[place % 2]
        extract(root / "images" / split, [frame], name + ".png")
        file = root / "labels" / split / f"{name.format(frame)}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(map(yolo_line, animals)))
    (root / "data.yaml").write_text(f"path: /gone\nkpt_shape: [3, 3]\nkpt_names:\n  0: {PARTS}\n")
    return root
