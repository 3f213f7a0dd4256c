"""The synthetic dataset on disk: `synthetic.json`, and a folder for each clip of each split."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated
from zipfile import BadZipFile

import cv2
import numpy as np
from pydantic import Field

from faunabench.bench.core import InputError
from faunabench.bench.core.limits import MAX_FRAMES, MAX_LABEL_BYTES, MAX_PICTURE_SIDE
from faunabench.bench.core.records import Record
from faunabench.bench.datasets.clips import Animal, Clip, Dataset, DatasetRecord, Labels
from faunabench.bench.datasets.synthetic import SPECIES, Species, render_clip
from faunabench.bench.media.images import ImageFrames, list_images
from faunabench.bench.runtime.configs import read_json, validate
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.files import atomic_path, cache_folder, write_json
from faunabench.bench.runtime.progress import Advance, Progress
from faunabench.bench.runtime.source_digest import digest_source

_RECIPE_FILE = "synthetic.json"
_CLIPS_PER_TEST_CLIP = {"test": 1.0, "val": 0.5, "train": 2.0}
_JPEG_QUALITY = 92
SPLITS = tuple(_CLIPS_PER_TEST_CLIP)


@dataclass(frozen=True)
class Recipe(Record):
    """All that determines a generated dataset.

    Attributes:
        clips: In the test split. Validation has half as many, and training twice as many.
    """

    seed: Annotated[int, Field(ge=0)] = 0
    clips: Annotated[int, Field(ge=1, le=1_000_000)] = 24
    frames: Annotated[int, Field(ge=1, le=MAX_FRAMES)] = 15
    width: Annotated[int, Field(ge=32, le=MAX_PICTURE_SIDE)] = 480
    height: Annotated[int, Field(ge=32, le=MAX_PICTURE_SIDE)] = 320

    def plan(self, split: str) -> list[tuple[str, Species]]:
        """The name and species of each clip of a split."""
        count = max(1, round(self.clips * _CLIPS_PER_TEST_CLIP[split]))
        cast = [SPECIES[index % len(SPECIES)] for index in range(count)]
        return [
            (f"{split}-{index:03d}-{species.name.replace(' ', '-')}", species)
            for index, species in enumerate(cast)
        ]


def cached_folder(recipe: Recipe) -> Path:
    """The place in the cache for this recipe and this version of the renderer."""
    version = digest_values(asdict(recipe), digest_source("faunabench.bench.datasets.synthetic"))
    return cache_folder() / "datasets" / f"synthetic-{version[:12]}"


def is_generated(root: Path) -> bool:
    """Whether the folder has this layout."""
    return (root / _RECIPE_FILE).is_file()


def generate(root: Path, recipe: Recipe, split: str, progress: Progress) -> None:
    """Render those clips of a split that the folder lacks."""
    missing = [
        (root / split / name, species, (recipe.seed, SPLITS.index(split), index))
        for index, (name, species) in enumerate(recipe.plan(split))
        if not (root / split / name).is_dir()
    ]
    if not is_generated(root):
        write_json(root / _RECIPE_FILE, asdict(recipe))
    elif _read_recipe(root) != recipe:
        raise InputError(f"{root} holds clips generated with other settings; name another folder")
    if not missing:
        return
    with progress.stage(f"Generating {split} clips", len(missing) * recipe.frames) as advance:
        pool = ThreadPoolExecutor(cv2.getNumberOfCPUs())
        try:
            jobs = {clip[0]: pool.submit(_write_clip, *clip, recipe, advance) for clip in missing}
            for folder, job in jobs.items():
                # Another run may have put the same clip there first.
                if job.exception() and not folder.is_dir():
                    job.result()
        finally:
            pool.shutdown(cancel_futures=True)


def generated_splits(root: Path, record: DatasetRecord) -> tuple[str, ...]:
    """Those that have been generated."""
    return (*(split for split in SPLITS if (root / split).is_dir()), "all")


def read_generated(root: Path, record: DatasetRecord, split: str) -> Dataset:
    """Read one split, or all that have been generated."""
    recipe = _read_recipe(root)
    parts = generated_splits(root, record)[:-1] if split == "all" else (split,)
    clips = tuple(
        _read_clip(root / part / name, species)
        for part in parts
        for name, species in recipe.plan(part)
    )
    return Dataset(record, root, split, record.read_skeleton(), clips)


def _read_recipe(root: Path) -> Recipe:
    return validate(Recipe, read_json(root / _RECIPE_FILE), root / _RECIPE_FILE)


def _write_clip(
    folder: Path, species: Species, seed: tuple[int, ...], recipe: Recipe, advance: Advance
) -> None:
    rendered = render_clip(species, seed, recipe.frames, (recipe.width, recipe.height))
    labels: dict[str, list[np.ndarray]] = {
        "points": [],
        "visible": [],
        "boxes": [],
        "mask_areas": [],
    }
    with atomic_path(folder) as scratch:
        for name in ("frames", "masks"):
            (scratch / name).mkdir(parents=True)
        for number, frame in enumerate(rendered):
            picture = cv2.cvtColor(frame.image, cv2.COLOR_RGB2BGR)
            jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1]
            jpeg.tofile(scratch / "frames" / f"{number:05d}.jpg")
            cv2.imencode(".png", frame.mask)[1].tofile(scratch / "masks" / f"{number:05d}.png")
            areas = np.bincount(frame.mask.ravel(), minlength=len(frame.points) + 1)[1:]
            values = frame.points, frame.visible, frame.boxes, areas.astype(float)
            for column, value in zip(labels.values(), values, strict=True):
                column.append(value)
            advance(1)
        np.savez(scratch / "labels.npz", allow_pickle=False, frames=range(recipe.frames), **labels)


def _read_clip(folder: Path, species: Species) -> Clip:
    try:
        with np.load(folder / "labels.npz", allow_pickle=False) as stored:
            if sum(each.file_size for each in stored.zip.infolist()) > MAX_LABEL_BYTES:
                raise ValueError(f"its labels are over the limit of {MAX_LABEL_BYTES >> 20} MB")
            labels = Labels(**stored)
        images = list_images(folder / "frames")
        if len(images) != len(labels.frames):
            raise ValueError(f"{len(images)} pictures for {len(labels.frames)} labelled frames")
    except (OSError, EOFError, ValueError, TypeError, BadZipFile) as error:
        raise InputError(
            f"{folder}: the clip is incomplete ({error}). Delete it and generate it again."
        ) from error
    animals = tuple(
        Animal(f"animal{index + 1}", species.name, species.family)
        for index in range(labels.points.shape[1])
    )
    return Clip(folder.name, folder.name, ImageFrames(images), animals, labels)
