"""Loading labels the size of APTv2's, beside parsing their JSON and beside pycocotools."""

import json

import numpy as np
import pytest
from pycocotools.coco import COCO

from support.layouts import APT_SPECIES, apt_categories, load, write_json

IMAGES, ANIMALS, CLIPS = 41_179, 84_611, 2_749


@pytest.fixture(scope="module", params=[0.1, 1], ids=["a tenth", "whole"])
def tree(request, tmp_path_factory):
    """A folder and its count of animals. The pictures are empty, for loading opens none."""
    images, animals, clips = (round(each * request.param) for each in (IMAGES, ANIMALS, CLIPS))
    root, rng = tmp_path_factory.mktemp("aptv2"), np.random.default_rng(0)
    records = []
    for clip, numbers in enumerate(np.array_split(np.arange(images), clips)):
        level = "easy" if clip < 0.6 * clips else "hard"
        folder = f"{level}/{clip % 30 + 1}{APT_SPECIES[clip % 30]}/v{clip // 90}C{clip}"
        (root / "data" / folder).mkdir(parents=True)
        for frame, number in enumerate(numbers.tolist()):
            name = f"{folder}/{frame:04d}.jpg"
            (root / "data" / name).touch()
            records.append(
                {"id": number, "file_name": name, "video_id": clip, "width": 1920, "height": 1080}
            )
    hard = [each for each in records if each["file_name"].startswith("hard")]
    owners = [(each, 0) for each in records]
    owners += [(hard[n % len(hard)], 1 + n // len(hard)) for n in range(animals - images)]
    triples = np.dstack(
        [rng.uniform(1, 1080, (animals, 17, 2)).round(2), np.full((animals, 17), 2)]
    )
    triples[rng.random((animals, 17)) < 0.35] = 0
    splits = {"train": [], "val": [], "test": []}
    for number, (image, track) in enumerate(owners):
        clip = image["video_id"]
        splits[(["train"] * 7 + ["val"] + ["test"] * 2)[clip % 10]].append(
            {"id": number, "image_id": image["id"], "video_id": clip, "track_id": track}
            | {"category_id": clip % 30, "keypoints": triples[number].ravel().tolist()}
            | {"bbox": [1, 2, 300, 400], "area": 120000, "iscrowd": 0, "num_keypoints": 11}
        )
    for split, annotations in splits.items():
        content = {"images": records, "annotations": annotations, "categories": apt_categories()}
        write_json(root / "annotations" / f"{split}_annotations.json", content)
    return root, animals


def test_loading_every_split(benchmark, tree):
    root, animals = tree
    dataset = benchmark.pedantic(load, [root, "all"], rounds=3)
    assert sum(clip.labels.present.sum() for clip in dataset.clips) == animals


def test_loading_the_default_split(benchmark, tree):
    benchmark.pedantic(load, [tree[0]], rounds=3)


@pytest.mark.parametrize(
    "read", [lambda file: json.loads(file.read_bytes()), COCO], ids=["json", "pycocotools"]
)
def test_only_parsing_the_files(benchmark, tree, read):
    files = list((tree[0] / "annotations").iterdir())
    benchmark.pedantic(lambda: [read(file) for file in files], rounds=3)
