"""Anyone's COCO keypoint annotations: one file, or one for each of train, val and test."""

import re
from collections import Counter
from dataclasses import replace
from itertools import product, takewhile
from pathlib import Path

from faunabench.bench.core import InputError
from faunabench.bench.datasets.clips import Dataset, DatasetRecord
from faunabench.bench.datasets.coco_clips import ClipBuilder, Place, Placer
from faunabench.bench.datasets.finder import Finder, Parts, path_parts
from faunabench.bench.datasets.recordings import TRUSTED_NOTE
from faunabench.bench.datasets.skeletons import skeleton_of
from faunabench.bench.formats.coco import CocoFile, Id, Image, read_coco
from faunabench.bench.formats.problems import Problem

_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_PICTURE_FOLDERS = ("", "images", "data")
_END_BYTES = 2**16


def json_ends(file: Path) -> bytes:
    """The start and the end of a file, which are enough to tell what kind it is."""
    with file.open("rb") as stream:
        start = stream.read(_END_BYTES)
        stream.seek(max(len(start), file.stat().st_size - _END_BYTES))
        # Without its zeros, UTF-16 reads as ASCII.
        return (start + stream.read()).replace(b"\0", b"")


def is_coco(root: Path) -> bool:
    """Whether the folder holds such a file."""
    return bool(_label_files(root))


def coco_splits(root: Path, record: DatasetRecord) -> tuple[str, ...]:
    """Those that the names of files or their folders tell of."""
    return (*dict.fromkeys(filter(None, _label_files(root).values())), "all")


def read_coco_folder(
    root: Path, record: DatasetRecord, split: str, only: Path | None = None
) -> Dataset:
    """Read a split. Images with a `video_id` make clips, and the others are stills."""
    found = {only: ""} if only else _label_files(root)
    files = {file: name for file, name in found.items() if name} or found
    for name, count in Counter(files.values()).items():
        if count > 1 and split in (name, "all"):
            rivals = ", ".join(str(file) for file in files if files[file] == name)
            raise InputError(f"{root} holds several files of labels; name one of {rivals}")
    builder, predicted = None, False
    for file, name in files.items():
        if split in (name, "all"):
            coco = read_coco(file)
            predicted |= any(each.predicted for each in coco.instances)
            builder = builder or ClipBuilder(record, skeleton_of(coco, record.name))
            # Ids may start again in each file, so no clip spans two.
            builder.add(coco, _placer(coco, root, f"{name}/" * (len(files) > 1)))
    if builder is None:
        raise InputError(f"{root}: no COCO file of keypoints is here")
    unread = [file.name for file in found if file not in files]
    notes = [f"Not read, as of no split: {', '.join(unread)}."] * bool(unread)
    dataset = builder.build(root, split, [TRUSTED_NOTE] * predicted + notes)
    return replace(dataset, trusted_predictions=predicted)


def _label_files(root: Path) -> dict[Path, str]:
    """Each file, and its split or an empty name."""
    if not root.is_dir():
        return {}
    names = (*_SPLIT_WORDS, "annotations")
    folders = [root, *sorted(path for path in root.iterdir() if path.name.lower() in names)]
    files = (file for folder in folders for file in sorted(folder.glob("[!.]*.[jJ][sS][oO][nN]")))
    return {file: _split_of(file.relative_to(root)) for file in files if _is_labels(file)}


def _is_labels(file: Path) -> bool:
    ends = json_ends(file) if file.is_file() else b""
    return b'"keypoints"' in ends and bool(re.search(rb'"(images|categories)"\s*:\s*\[', ends))


def _split_of(file: Path) -> str:
    words = re.findall(r"[a-z]+", str(file).lower())
    splits = {_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS}
    return splits.pop() if len(splits) == 1 else ""


def _placer(coco: CocoFile, root: Path, prefix: str) -> Placer:
    parts = {image.id: path_parts(image.file_name) for image in coco.images}
    finder, dropped = _find_pictures(coco.path, root, list(parts.values()))
    base = finder.root.relative_to(root).parts
    parts = {key: each[dropped:] for key, each in parts.items()}
    folders: dict[Id | None, str] = {}
    for image in coco.images:
        folders.setdefault(image.video_id, "/".join((*base, *parts[image.id][:-1])))
    videos_in_folder = Counter(folders.values())
    videos = {
        key: folder if folder and videos_in_folder[folder] == 1 else f"{folder}/video{key}"
        for key, folder in folders.items()
    }
    uses = Counter(coco.videos.values())
    if any(each.track is not None and each.image.video_id is None for each in coco.instances):
        cause = "some images have tracks but no video_id, so they are stills"
        coco.problems.append(Problem(coco.path, "", cause))

    def place(image: Image) -> Place:
        path = finder.find(parts[image.id])
        if image.video_id is None:
            name = "/".join((*base, *parts[image.id]))
            return Place(_prefixed(prefix, name), name, path, still=True)
        video = coco.videos.get(image.video_id) or videos[image.video_id].lstrip("/")
        clip = video + f"#{image.video_id}" * (uses[video] > 1)
        return Place(_prefixed(prefix, clip), video, path)

    return place


def _prefixed(prefix: str, name: str) -> str:
    return name if name.startswith(prefix) else prefix + name


def _find_pictures(file: Path, root: Path, names: list[Parts]) -> tuple[Finder, int]:
    """The folder under which most pictures are, and how many leading folders their paths lose.

    Only folders that all paths share are dropped, such as those of the machine that wrote them.
    """
    words = re.findall(r"[^\W_]+", file.stem)
    own = [word for word in words if _split_of(Path(word))]
    starts = [start / folder for start in (file.parent, root) for folder in _PICTURE_FOLDERS]
    folders = [start / word for start in starts for word in own] + starts
    finders = [Finder(folder) for folder in dict.fromkeys(folders) if folder.is_dir()]
    columns = zip(*(name[:-1] for name in names), strict=False)
    shared = sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))
    best, most = (finders[0], 0), 0
    for dropped, finder in product(range(shared + 1), finders):
        count = sum(finder.find(name[dropped:]) is not None for name in names)
        if count > most:
            best, most = (finder, dropped), count
        if most == len(names):
            break
    return best
