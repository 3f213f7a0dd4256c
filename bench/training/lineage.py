"""What a checkpoint has seen, and the guard that keeps it from being scored on that."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError
from faunabench.bench.core.records import Preset
from faunabench.bench.datasets.clips import UNKNOWN, Clip, Dataset
from faunabench.bench.runtime.configs import validate
from faunabench.bench.runtime.learning import read_metadata

FORMAT_VERSION = 1
LINEAGE_KEY = "faunabench"


@dataclass(frozen=True)
class Seen:
    """Clips of one dataset that were trained or validated on.

    Attributes:
        pictures: A digest of each labelled picture, which a renamed copy shares.
    """

    dataset: str
    split: str
    synthetic: bool
    clips: list[str]
    videos: list[str]
    families: list[str]
    pictures: list[str]

    @classmethod
    def of(cls, dataset: Dataset) -> "Seen":
        """All the clips of a dataset."""
        clips = dataset.clips
        return cls(
            dataset.record.name,
            dataset.split,
            dataset.record.synthetic,
            clips=[clip.name for clip in clips],
            videos=sorted({clip.video for clip in clips}),
            families=sorted({animal.family for clip in clips for animal in clip.animals}),
            pictures=[key for clip in clips for key in _picture_keys(clip)],
        )


@dataclass(frozen=True)
class Epoch:
    """A point of the curves. Epoch 0 is the untrained model.

    Attributes:
        score: The percentage of validation points that are right.
    """

    number: int
    loss: float | None
    validation_loss: float | None
    score: float | None


@dataclass(frozen=True, kw_only=True)
class Lineage:
    """How a checkpoint was made.

    Attributes:
        key: A digest of all that decided it.
        backbone: Its name and settings.
        backbone_weights: Their digest.
        without: The family that was held out.
        best: The epoch whose weights these are.
    """

    format_version: int = FORMAT_VERSION
    key: str
    method: str
    learner: str
    backbone: dict[str, Any]
    backbone_weights: str | None
    preset_name: str
    preset: Preset
    seed: int
    without: str | None
    seen: list[Seen]
    epochs: list[Epoch]
    best: int
    seconds: float
    hardware: str

    @property
    def data(self) -> str:
        """In a few words."""
        parts = (f"{len(x.clips):,} clips of {x.dataset} ({x.split})" for x in self.seen)
        return (", ".join(parts) or "no images") + (
            f", without {self.without}" if self.without else ""
        )

    def seen_clip(self, dataset: Dataset, clips: Iterable[Clip]) -> str | None:
        """The first clip with a picture that it saw or, in a public dataset, a name that it saw."""
        pictures = {key for each in self.seen for key in each.pictures}
        names = {name for each in self._of_the_same_data(dataset) for name in each.clips}
        seen = (x for x in clips if x.name in names or not pictures.isdisjoint(_picture_keys(x)))
        return next((clip.name for clip in seen), None)

    def may_have_seen(self, family: str) -> bool:
        """An animal whose family is unknown could be of any."""
        return any({family, UNKNOWN} & set(each.families) for each in self.seen)

    def shared_videos(self, dataset: Dataset, clips: Iterable[Clip]) -> set[str]:
        """The source videos of these clips from which it saw other clips."""
        videos = {video for each in self._of_the_same_data(dataset) for video in each.videos}
        return videos & {clip.video for clip in clips}

    def _of_the_same_data(self, dataset: Dataset) -> list[Seen]:
        """Names identify clips only in a published dataset: two labs may both have a `video1`."""
        record = dataset.record
        is_public = record.downloads or record.by_hand
        return [each for each in self.seen if is_public and each.dataset == record.name]


def read_lineage(checkpoint: Path) -> Lineage | None:
    """None for a checkpoint that was trained elsewhere."""
    if checkpoint.suffix != ".safetensors":
        return None
    text = read_metadata(checkpoint).get(LINEAGE_KEY)
    if text is None:
        return None
    content = json.loads(text)
    if content.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{checkpoint} was written by a newer faunabench")
    return validate(Lineage, content, checkpoint)


def _picture_keys(clip: Clip) -> list[str]:
    """A lab's labelled frame is the same picture as a file and in its video."""
    sources = [each for each in (clip.frames, clip.images) if each is not None]
    keys = (x.picture_key(number)[:16] for x in sources for number in clip.labels.frames.tolist())
    return list(dict.fromkeys(keys))
