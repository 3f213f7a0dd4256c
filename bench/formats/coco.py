"""COCO's keypoint annotations, with the video and track ids that tracking datasets add."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import AliasChoices, Field

from faunabench.bench.core import InputError
from faunabench.bench.core.limits import MAX_CLIP_LABELS, MAX_KEYPOINTS
from faunabench.bench.formats.poses import without_padding
from faunabench.bench.formats.problems import Problem
from faunabench.bench.formats.prompt_csv import Names
from faunabench.bench.runtime.configs import read_json, validate

T = TypeVar("T")

# Tried in this order, so that 7, 7.0 and "7" are one id.
Id = Annotated[int | str, Field(union_mode="left_to_right")]
_NO_TRACK = -1


@dataclass(slots=True)
class Image:
    """A picture. `file_name` is as the file gives it."""

    id: Id
    file_name: str
    width: int | None = None
    height: int | None = None
    video_id: Id | None = None
    frame_id: Annotated[
        int | None, Field(ge=0, validation_alias=AliasChoices("frame_id", "frame_index"))
    ] = None
    background: Id | None = None


@dataclass(slots=True)
class Category:
    """A kind of animal. `skeleton` pairs positions in `keypoints`, from 1 unless any is 0."""

    id: Id
    name: str
    supercategory: str | None = None
    keypoints: list[str] | None = None
    skeleton: list[list[int]] | None = None


@dataclass(slots=True)
class Annotation:
    """An animal on a picture. `num_keypoints` is not read, since published files miscount it."""

    image_id: Id
    category_id: Id | None = None
    keypoints: list[float | None] | None = None
    bbox: list[float | None] | None = None
    area: float | None = None
    iscrowd: bool | None = None
    video_id: Id | None = None
    track_id: Annotated[
        Id | None, Field(validation_alias=AliasChoices("track_id", "instance_id"))
    ] = None
    track_name: Any = None
    score: Any = None
    keypoint_scores: Any = None

    @property
    def predicted(self) -> bool:
        """Whether it has a model's scores. Tools for labelling may write a score of 0 or 1."""
        return bool(self.keypoint_scores) or (isinstance(self.score, float) and 0 < self.score < 1)


@dataclass(slots=True)
class _Video:
    id: Id
    name: Annotated[str, Field(validation_alias=AliasChoices("name", "file_name"))] = ""


@dataclass(frozen=True, slots=True)
class Instance:
    """Which animal an annotation is of. `record` is its place in the file, for messages."""

    record: str
    image: Image
    category: Category
    track: Id | None
    crowd: bool
    track_name: str = ""
    predicted: bool = False


@dataclass(frozen=True, eq=False)
class CocoFile:
    """The N sound annotations of a file, and what is wrong with the others.

    Attributes:
        videos: Their names by id, where the file gives any.
        keypoints: Those of all categories, each once.
        points: (N, keypoints, 2) x and y, NaN where there is no label.
        visible: (N, keypoints). False for a point that is labelled though hidden.
        boxes: (N, 4) left, top, right and bottom, NaN where there is none.
        areas: (N,), NaN where there is none.
    """

    path: Path
    images: list[Image]
    videos: dict[Id, str]
    keypoints: tuple[str, ...]
    edges: tuple[tuple[str, str], ...]
    instances: list[Instance]
    points: np.ndarray
    visible: np.ndarray
    boxes: np.ndarray
    areas: np.ndarray
    problems: list[Problem]


def read_coco(path: Path) -> CocoFile:
    """Read a file of keypoint annotations."""
    return parse_coco(read_json(path), path)


def parse_coco(content: Any, path: Path) -> CocoFile:
    """Make sense of a file's JSON. A faulty record is left out, and listed as a problem."""
    for section in ("images", "annotations", "categories"):
        if not isinstance(content, dict) or not isinstance(content.get(section), list):
            raise InputError(f"{path}: not COCO annotations, for it has no list of {section}")
    return _Parser(path, content).parse()


class _Parser:
    def __init__(self, path: Path, content: dict[str, Any]) -> None:
        self.path, self.content = path, content
        self.problems: list[Problem] = []
        self.images = self._by_id(Image, "images")
        self.categories = self._by_id(Category, "categories")
        self.names = Names()
        self.columns = {
            key: [self.names.index(name) for name in category.keypoints or ()]
            for key, category in self.categories.items()
        }

    def parse(self) -> CocoFile:
        annotations = list(self._records(Annotation, "annotations"))
        if not self.names.spellings:
            count = next((len(each.keypoints) for _, each in annotations if each.keypoints), 0) // 3
            for number in range(min(count, MAX_KEYPOINTS + 1)):
                self.names.index(f"keypoint{number + 1}")
        if not 0 < len(self.names.spellings) <= MAX_KEYPOINTS:
            raise InputError(f"{self.path}: expected from 1 to {MAX_KEYPOINTS:,} keypoints")
        if len(annotations) * len(self.names.spellings) > MAX_CLIP_LABELS:
            raise InputError(f"{self.path}: over the limit of {MAX_CLIP_LABELS:,} points")
        found = [(self._instance(record, each), each) for record, each in annotations]
        instances = [instance for instance, _ in found if instance]
        sound = [each for instance, each in found if instance]
        points, visible = self._points(instances, sound)
        boxes, areas = self._extents(instances, sound)
        videos = self._by_id(_Video, "videos")
        return CocoFile(
            path=self.path,
            images=list(self.images.values()),
            videos={key: video.name for key, video in videos.items() if video.name},
            keypoints=tuple(self.names.spellings),
            edges=tuple(dict.fromkeys(self._edges())),
            instances=instances,
            points=points,
            visible=visible,
            boxes=boxes,
            areas=areas,
            problems=self.problems,
        )

    def _refuse(self, record: str, cause: str, detail: str = "") -> None:
        self.problems.append(Problem(self.path, record, cause, detail, fatal=True))

    def _warn(self, instances: Sequence[Instance], faulty: np.ndarray, cause: str) -> None:
        rows = np.flatnonzero(faulty).tolist()
        self.problems += [Problem(self.path, instances[row].record, cause) for row in rows]

    def _records(self, kind: type[T], section: str) -> Iterator[tuple[str, T]]:
        entries = self.content.get(section)
        for position, entry in enumerate(entries if isinstance(entries, list) else ()):
            record = f"{section}[{position}]"
            if isinstance(entry, dict) and "id" in entry:
                record += f" with id {entry['id']}"
            try:
                yield record, validate(kind, entry, "")
            except InputError as error:
                self._refuse(record, "a field is missing or wrong", str(error).removeprefix(": "))

    def _by_id(self, kind: type[T], section: str) -> dict[Id, T]:
        found: dict[Id, T] = {}
        for record, entry in self._records(kind, section):
            if found.setdefault(entry.id, entry) != entry:  # type: ignore[attr-defined]
                self._refuse(record, "an earlier record has the same id")
        return found

    def _instance(self, record: str, annotation: Annotation) -> Instance | None:
        key = annotation.category_id
        if key is None and len(self.categories) == 1:
            (key,) = self.categories
        given = len(annotation.keypoints or ())
        if annotation.image_id not in self.images:
            self._refuse(record, "image_id is not among the images", str(annotation.image_id))
        elif key is None or key not in self.categories:
            self._refuse(record, "category_id is not among the categories", str(key))
        elif given not in (0, needed := 3 * len(self.columns[key] or self.names.spellings)):
            self._refuse(record, "keypoints has the wrong length", f"{given}, not {needed}")
        elif annotation.bbox and len(annotation.bbox) != 4:
            self._refuse(record, "bbox is not x, y, width and height")
        # Among categories with keypoints, one without is of something else, such as a feeder.
        elif given or self.columns[key] or not any(self.columns.values()):
            image = self.images[annotation.image_id]
            if image.video_id is None:
                image.video_id = annotation.video_id
            track = None if annotation.track_id == _NO_TRACK else annotation.track_id
            crowd, name = bool(annotation.iscrowd), str(annotation.track_name or "")
            category = self.categories[key]
            return Instance(record, image, category, track, crowd, name, annotation.predicted)
        return None

    def _points(
        self, instances: list[Instance], annotations: list[Annotation]
    ) -> tuple[np.ndarray, np.ndarray]:
        count = len(self.names.spellings)
        triples = np.zeros((len(instances), count, 3))
        rows: dict[Id, list[int]] = {}
        for row, instance in enumerate(instances):
            if annotations[row].keypoints and not instance.crowd:
                rows.setdefault(instance.category.id, []).append(row)
        for key, chosen in rows.items():
            values = np.array([annotations[row].keypoints for row in chosen], float)
            columns = self.columns[key] or range(count)
            triples[np.ix_(chosen, columns)] = values.reshape(len(chosen), -1, 3)

        flags = triples[..., 2]
        unknown = (flags > 0) & (flags != 1) & (flags != 2)
        for row in np.flatnonzero(unknown.any(axis=1)).tolist():
            self._refuse(instances[row].record, "a keypoint's visibility is not 0, 1 or 2")
        blank = np.isnan(without_padding(triples[..., :2])[..., 0])
        self._warn(
            instances,
            (blank & (flags == 2)).any(axis=1),
            "a visible keypoint is at (0, 0), at (-1, -1) or nowhere, so it counts as unlabelled",
        )
        labelled = (flags > 0) & ~blank
        visible = labelled & (flags == 2)
        if labelled.any() and not visible.any():
            cause = "no keypoint has visibility 2, so 1 is taken to mean visible"
            self.problems.append(Problem(self.path, "", cause))
            visible = labelled
        return np.where(labelled[..., None], triples[..., :2], np.nan), visible

    def _extents(
        self, instances: list[Instance], annotations: list[Annotation]
    ) -> tuple[np.ndarray, np.ndarray]:
        boxes = np.array([each.bbox or [None] * 4 for each in annotations], float).reshape(-1, 4)
        empty = (boxes[:, 2] <= 0) | (boxes[:, 3] <= 0)
        self._warn(instances, empty, "bbox has no width or height, so it is not used")
        boxes[empty | ~np.isfinite(boxes).all(axis=1)] = np.nan
        boxes[:, 2:] += boxes[:, :2]
        areas = np.array([each.area for each in annotations], float)
        self._warn(instances, areas <= 0, "area is not above 0, so it is not used")
        return boxes, np.where(np.isfinite(areas) & (areas > 0), areas, np.nan)

    def _edges(self) -> Iterator[tuple[str, str]]:
        for key, category in self.categories.items():
            pairs = [pair for pair in category.skeleton or () if len(pair) == 2]
            first = int(not any(0 in pair for pair in pairs))
            names = dict(enumerate((self.names.spellings[n] for n in self.columns[key]), first))
            yield from ((names[a], names[b]) for a, b in pairs if a in names and b in names)
