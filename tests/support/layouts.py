"""Small trees in the layouts of the published datasets."""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import savemat

from faunabench.bench.datasets.catalogue import dataset_record, locate, read_dataset
from faunabench.bench.datasets.clips import read_skeleton
from faunabench.bench.datasets.synthetic import SPECIES, render_clip

# In the order of their numbers, from 1, and spelt as in the label files.
APT_SPECIES = (
    *("deer", "dog", "cat", "horse", "rabbit", "pig", "chimpanzee", "monkey", "orangutan"),
    *("gorilla", "spider monkey", "noisy night monkey", "zebra", "elephant", "hippo", "raccoon"),
    *("rhino", "giraffe", "tiger", "lion", "panda", "cheetah", "black bear", "polar bear"),
    *("antelope", "fox", "buffalo", "cow", "wolf", "sheep"),
)
APT_KEYPOINTS = [
    name.replace("tail_root", "root_of_tail")
    for name in dataset_record("synthetic").read_skeleton().names
]
_DRAWN = {species.name: species for species in SPECIES}
# The generated keypoints that stand in for a TigDog horse's.
_TIGDOG_FROM_APT = [0, 1, 2, 7, 10, 13, 16, 4, 6, 9, 12, 15, 5, 8, 5, 8, 11, 14, 3]
_TIGER_FROM_HORSE = [*range(8), *range(14, 18), 12, 13, *range(8, 12), 18]


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def write_picture(path, picture=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.zeros((48, 64, 3), np.uint8) if picture is None else picture).save(
        path, quality=92
    )


def apt_categories(first_id=0):
    return [
        {"id": number, "name": name, "keypoints": APT_KEYPOINTS}
        for number, name in enumerate(APT_SPECIES, first_id)
    ]


def write_aptv2_tree(
    folder, species=("dog", "fox", "tiger", "spider monkey"), clips=1, frames=4, size=(192, 128)
):
    """Generated clips as `folder/APTv2/{annotations,data}`. Returns `folder`.

    Each species has `clips` clips in each of train, val and test, both easy (one animal labelled)
    and hard (all, up to three). Those of one species, split and difficulty share a source video.
    """
    root = Path(folder) / "APTv2"
    images, annotations = [], {}
    parts = [(split, level) for split in ("train", "val", "test") for level in ("easy", "hard")]
    plan = [(name, part, cut) for name in species for part in parts for cut in range(1, clips + 1)]
    for video_id, (name, (split, level), cut) in enumerate(plan):
        number, source = APT_SPECIES.index(name) + 1, parts.index((split, level)) + 1
        place = f"{level}/{number}{name.replace(' ', '-')}/v{source}C{cut}"
        for index, frame in enumerate(
            render_clip(_DRAWN[name], (number, source, cut), frames, size)
        ):
            image = {"id": len(images), "file_name": f"{place}/{index:04d}.jpg"}
            images.append(image | {"video_id": video_id, "width": size[0], "height": size[1]})
            write_picture(root / "data" / image["file_name"], frame.image)
            shared = {"image_id": image["id"], "video_id": video_id, "category_id": number - 1}
            annotations.setdefault((split, level), []).extend(
                shared | _annotation(frame, animal) | {"id": 3 * image["id"] + animal}
                for animal in range(1 if level == "easy" else len(frame.points))
                if np.isfinite(frame.boxes[animal]).all()
            )
    for split in ("train", "val", "test"):
        easy, hard = annotations[split, "easy"], annotations[split, "hard"]
        files = {"": easy + hard} | ({} if split == "train" else {"_easy": easy, "_hard": hard})
        for suffix, chosen in files.items():
            content = {"images": images, "annotations": chosen, "categories": apt_categories()}
            write_json(root / "annotations" / f"{split}_annotations{suffix}.json", content)
    return Path(folder)


def _annotation(frame, animal):
    visible = frame.visible[animal][:, None]
    triples = np.where(visible, np.hstack([frame.points[animal], 2 * visible]), 0)
    left, top, right, bottom = frame.boxes[animal].tolist()
    return {
        "track_id": animal,
        "keypoints": triples.round(2).ravel().tolist(),
        "num_keypoints": int(visible.sum()),
        "bbox": [left, top, right - left, bottom - top],
        "area": (right - left) * (bottom - top),
        "iscrowd": 0,
    }


def write_landmarks(path, points, visible):
    """A column of cells, each a struct of (keypoints, 2) positions and (keypoints, 1) flags."""
    cells = np.empty((len(points), 1), object)
    for row, (positions, present) in enumerate(zip(points, visible, strict=True)):
        cells[row, 0] = {"positions": positions, "present": present[:, None].astype(np.uint8)}
    path.parent.mkdir(parents=True, exist_ok=True)
    savemat(path, {"landmarks": cells})


def write_tigdog_tree(folder, shots=2, frames=5, size=(192, 128)):
    """Generated clips as `folder/behaviorDiscovery2.0`. Returns `folder`.

    Horse (drawn as an antelope) and tiger each have `shots` labelled shots, then one unlabelled.
    """
    root = Path(folder) / "behaviorDiscovery2.0"
    for animal, drawn in (("horse", "antelope"), ("tiger", "tiger")):
        order = np.array(_TIGDOG_FROM_APT)[_TIGER_FROM_HORSE if animal == "tiger" else slice(None)]
        ranges = [(n + 1, n * frames + 1, (n + 1) * frames) for n in range(shots + 1)]
        (root / "ranges" / animal).mkdir(parents=True)
        savemat(root / "ranges" / animal / "ranges.mat", {"ranges": np.array(ranges, np.uint16)})
        for shot, first, _ in ranges:
            clip = list(render_clip(_DRAWN[drawn], (shot,), frames, size))
            for number, frame in enumerate(clip, first):
                write_picture(root / animal / f"{number:08d}.jpg", frame.image)
            if shot <= shots:
                visible = np.array([frame.visible[0, order] for frame in clip])
                points = np.array([frame.points[0, order] for frame in clip]) + 1
                points[~visible] = 0
                write_landmarks(root / "landmarks" / animal / f"{shot}.mat", points, visible)
    return Path(folder)


def coco_annotation(image_id, count=2, x=10.0, **fields):
    """Keypoint k is visible at (x + k, 20)."""
    keypoints = [value for k in range(count) for value in (x + k, 20, 2)]
    basics = {"image_id": image_id, "category_id": 1, "bbox": [5, 6, 30, 20], "area": 400}
    return basics | {"keypoints": keypoints} | fields


def write_coco(file, images, annotations, categories=None, pictures=None, **sections):
    """`images` are names or records, with ids from 0. Their pictures go in `pictures`, if given."""
    records = [{"file_name": each} if isinstance(each, str) else each for each in images]
    for record in records if pictures else ():
        write_picture(pictures / record["file_name"])
    content = {
        "images": [{"id": number} | record for number, record in enumerate(records)],
        "annotations": [{"id": number} | each for number, each in enumerate(annotations, 100)],
        "categories": categories or [{"id": 1, "name": "mouse", "keypoints": ["nose", "tail"]}],
    }
    return write_json(file, content | sections)


def load(source, split=None):
    return read_dataset(*locate(source), split)


def write_horse10_tree(folder):
    """Three blank frames of one video, in two divisions, as `folder/horse10`."""
    root = Path(folder) / "horse10"
    categories = [{"id": 1, "name": "horse", "keypoints": read_skeleton("horse10").names}]
    divisions = {
        "train-split1": [1],
        "test-split1": [0, 2],
        "train-split2": [2],
        "test-split2": [0, 1],
    }
    for name, frames in divisions.items():
        images = [f"labeled-data/BrownHorseinShadow/{244 + n:04d}.png" for n in frames]
        annotations = [coco_annotation(row, 22, x=n + 1) for row, n in enumerate(frames)]
        write_coco(root / f"annotations/horse10-{name}.json", images, annotations, categories, root)
    return root
