"""APTv2 and APT-36K: COCO files whose pictures lie in `<number><species>/<clip>/`."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from faunabench.bench.datasets.clips import Dataset, DatasetRecord
from faunabench.bench.datasets.coco_clips import ClipBuilder, Place, Placer
from faunabench.bench.datasets.finder import Finder, Parts, path_parts
from faunabench.bench.datasets.taxonomy import species_name
from faunabench.bench.formats.coco import CocoFile, Id, Image, read_coco

_SPLITS = ("train", "val", "test")
_DIFFICULTIES = ("easy", "hard")
_PARTS = {f"{split}-{level}": (split, level) for level in _DIFFICULTIES for split in _SPLITS}
_APT36K_LABELS = "apt36k_annotations.json"
_AUTHORS_FOLDER = re.compile(r"^.*AP-36k-patr\d+[\\/]", re.IGNORECASE)
_SPECIES_FOLDER = re.compile(r"\d+([a-zA-Z][a-zA-Z _-]*)")
_CUT = re.compile(r"v(?:ideo)?[_-]?(\d+)[_ -]*c(?:lip)?[_-]?\d", re.IGNORECASE)


def is_aptv2(root: Path) -> bool:
    """Whether the folder has this layout, with or without its pictures."""
    if not any(_label_file(root, *part) for part in _PARTS.values()):
        return False
    marks = "data/{}", "annotations_{}", "annotations/test_annotations_{}.json"
    return any((root / mark.format(level)).exists() for mark in marks for level in _DIFFICULTIES)


def aptv2_splits(root: Path, record: DatasetRecord) -> tuple[str, ...]:
    """Those whose labels and folders of pictures are all here."""
    present = set(_present_parts(root))
    names = (*_SPLITS, *_PARTS, *_DIFFICULTIES)
    return (*(name for name in names if present >= set(_parts_of(name))), "all")


def read_aptv2(root: Path, record: DatasetRecord, split: str, only: Path | None = None) -> Dataset:
    """Read a split. Every file lists every image, so its clips are those with annotations."""
    present, wanted = _present_parts(root), _parts_of(split)
    files: dict[Path, list[str]] = {}
    for part in wanted:
        if part in present:
            files.setdefault(present[part], []).append(_PARTS[part][1])
    absent = [] if only else [part for part in wanted if part not in present]
    builder = ClipBuilder(record, record.read_skeleton(), renumber=True)
    finder = Finder(root / "data", _spelling)
    for file, levels in {only: list(_DIFFICULTIES)}.items() if only else files.items():
        coco = read_coco(file)
        builder.add(coco, _placer(coco, finder, set(_DIFFICULTIES) - set(levels)))
    notes = [f"Not in this copy: {', '.join(absent)}."] * bool(absent)
    return builder.build(root, split, notes)


def is_apt36k(root: Path) -> bool:
    """Whether the folder has this layout."""
    return _apt36k_labels(root) is not None


def read_apt36k(root: Path, record: DatasetRecord, split: str, only: Path | None = None) -> Dataset:
    """Read all of it, for it has no official splits."""
    coco = read_coco(only or _apt36k_labels(root) or root / _APT36K_LABELS)
    folders = (root / "data", root / "AP-36k-patr1")
    pictures = next((folder for folder in folders if folder.is_dir()), root)
    builder = ClipBuilder(record, record.read_skeleton(), renumber=True)
    builder.add(coco, _placer(coco, Finder(pictures, _spelling), set()))
    return builder.build(root, split)


def _apt36k_labels(root: Path) -> Path | None:
    return _first_file([root / _APT36K_LABELS, root / "annotations" / _APT36K_LABELS])


def _label_file(root: Path, split: str, level: str) -> Path | None:
    """The whole split's file, the one for this difficulty, or that which upstream's code wants."""
    return _first_file(
        [
            root / "annotations" / f"{split}_annotations.json",
            root / "annotations" / f"{split}_annotations_{level}.json",
            root / f"annotations_{level}" / f"{split}_annotations.json",
        ]
    )


def _first_file(paths: Iterable[Path]) -> Path | None:
    return next((path for path in paths if path.is_file()), None)


def _present_parts(root: Path) -> dict[str, Path]:
    return {
        name: file
        for name, (split, level) in _PARTS.items()
        if (root / "data" / level).is_dir() and (file := _label_file(root, split, level))
    }


def _parts_of(split: str) -> list[str]:
    return [name for name, words in _PARTS.items() if split in (name, *words, "all")]


def _placer(coco: CocoFile, finder: Finder, unwanted_levels: set[str]) -> Placer:
    """A clip is the images of one folder that share a video id."""
    annotated = {instance.image.video_id for instance in coco.instances}
    videos = {(_folder(image), image.video_id) for image in coco.images}
    videos_in_folder = Counter(folder for folder, _ in videos)

    @cache
    def describe(folder: str, video_id: Id | None) -> tuple[str, str, str, list[Parts]]:
        parts = path_parts(_AUTHORS_FOLDER.sub("", folder + "/"))
        level = parts[0].lower() if parts and parts[0].lower() in _DIFFICULTIES else ""
        below = parts[bool(level) :]
        clip = "/".join(parts) + f"#{video_id}" * (videos_in_folder[folder] > 1)
        # Some of APT-36K's paths have a folder, below the clip's, that its archive does not.
        return clip, _source_video(below), level, [parts, parts[: 2 + bool(level)]]

    def place(image: Image) -> Place | None:
        if image.video_id not in annotated:
            return None
        folder = _folder(image)
        clip, video, level, (stated, shortened) = describe(folder, image.video_id)
        if level in unwanted_levels:
            return None
        name = image.file_name[len(folder) :].lstrip("\\/")
        path = finder.find((*stated, name)) or finder.find((*shortened, name))
        return Place(clip, video, path, level)

    return place


def _folder(image: Image) -> str:
    return image.file_name.replace("\\", "/").rpartition("/")[0]


def _source_video(parts: Parts) -> str:
    """`gorilla/v12` for `10gorilla/v12C1` and `10gorilla/video12_clip2`."""
    if len(parts) < 2:
        return "/".join(parts)
    cut = _CUT.match(parts[1])
    return f"{_spelling(parts[0])}/{f'v{int(cut[1])}' if cut else parts[1].lower()}"


def _spelling(name: str) -> str:
    """The same for a species' folder as labels misspell it, and as archives do not."""
    species = _SPECIES_FOLDER.fullmatch(name)
    return species_name(species[1]) if species else name.casefold()
