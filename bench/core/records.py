"""What is known about a method without importing it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal


class Record:
    """Base of the dataclasses that are read from YAML: pydantic rejects unknown keys in them."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}


@dataclass(frozen=True)
class Weights(Record):
    """A checkpoint file.

    Attributes:
        repository: A name on the Hugging Face hub, or a folder's URL. Empty for a local file.
        megabytes: Of all the files.
        companions: Further files of the repository that are needed, such as a configuration.
    """

    repository: str
    file: str
    megabytes: float
    revision: str = "main"
    companions: tuple[str, ...] = ()

    @property
    def files(self) -> tuple[str, ...]:
        return (self.file, *self.companions)

    @property
    def url(self) -> str | None:
        """The file's address, unless it is on the hub or local."""
        is_url = self.repository.startswith(("https://", "http://"))
        return f"{self.repository.rstrip('/')}/{self.file}" if is_url else None

    @property
    def origin(self) -> str:
        return self.url or self.repository


@dataclass(frozen=True)
class Needs(Record):
    """How a tracker must be called. The harness makes up for each restriction.

    Attributes:
        forward_only: Cannot answer before a prompt. Earlier frames are played to it in reverse.
        single_prompt: Takes one prompted frame. Each frame is tracked from the nearest prompt.
        later_frames: Looks at frames after the one it answers, so it cannot run live.
        frames_between: Reads every frame between the prompt and the wanted ones.
        gpu: Cannot run on a CPU.
        single_animal: Takes one animal. Each gets passes of its own.
        min_frames: A shorter clip has its last frame repeated.
        max_frames: A longer clip is tracked in overlapping windows.
        keypoints: Its fixed skeleton, which is matched to the prompt's keypoints by name.
        boxes: Is given a box for each animal on each wanted frame.
        optional_boxes: Works without boxes, and uses them when the user asks for some.
        isolated: Always runs in a subprocess.
        full_precision: Runs in torch at fp32, whatever was chosen for the run.
    """

    forward_only: bool = False
    single_prompt: bool = False
    later_frames: bool = False
    frames_between: bool = True
    gpu: bool = False
    single_animal: bool = False
    min_frames: int = 1
    max_frames: int | None = None
    keypoints: tuple[str, ...] = ()
    boxes: bool = False
    optional_boxes: bool = False
    isolated: bool = False
    full_precision: bool = False

    def __post_init__(self) -> None:
        if self.max_frames is not None and self.max_frames < max(2, self.min_frames):
            raise ValueError(f"max_frames must be at least {max(2, self.min_frames)}")


@dataclass(frozen=True)
class Environment(Record):
    """The packages of an environment that `bench setup` makes, in the order of installation."""

    gigabytes: float
    conda: tuple[str, ...]
    pip: tuple[str, ...] = ()
    pip_without_dependencies: tuple[str, ...] = ()


@dataclass(frozen=True)
class Upstream(Record):
    """Someone else's code, which the user has as a package or as a checkout.

    Attributes:
        url: Where its authors explain how to get it.
        packages: Its top-level packages.
        landmark: A file in the first of them, which tells it from others of that name.
        pip_names: By module, for the libraries that are installed under another name.
    """

    name: str
    url: str
    packages: tuple[str, ...]
    landmark: str
    pip_names: dict[str, str] = field(default_factory=dict)
    environment: Environment | None = None


@dataclass(frozen=True, kw_only=True)
class Preset(Record):
    """How long and how fast to train, with AdamW.

    Attributes:
        start: What the learner is given as the Path `start`: a name in `configs/pretrained`, a
            file, or a method that is first trained on the same data.
        examples: In an epoch, if not all.
        warmup: The share of the steps over which the rate rises.
        drops: The epochs after which the rate falls tenfold. Without any, it follows a cosine.
        clipping: The largest norm of the gradient.
        clips: At most so many of each dataset are trained on, its families taking turns.
        validation_clips: Likewise for validation.
        images: At most so many labelled frames of each species are trained on, drawn by the seed.
            With 0, the model is left as it starts.
        families: Only these are trained and validated on, if any are named.
        settings: Keyword arguments for the learner, after the method's own.
        example_ms: Rough time for one example on two CPU cores, for estimates.
        megabytes: Of the checkpoint, likewise.
        passes: How many times a labelled frame is prepared, likewise.
    """

    epochs: int
    batch: int
    learning_rate: float
    start: str | None = None
    examples: int | None = None
    weight_decay: float = 1e-4
    warmup: float = 0.05
    drops: tuple[int, ...] = ()
    clipping: float = 1
    clips: int | None = None
    validation_clips: int | None = None
    images: int | None = None
    families: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    example_ms: float = 0
    megabytes: float = 0
    passes: int = 1

    def __post_init__(self) -> None:
        for name in ("epochs", "batch", "learning_rate", "examples", "clipping", "clips"):
            if getattr(self, name) is not None and not getattr(self, name) > 0:
                raise ValueError(f"{name} must be above 0")
        if (self.images or 0) < 0:
            raise ValueError("images must not be negative")


@dataclass(frozen=True, kw_only=True)
class Training(Record):
    """How a method is trained. Its class is then given the Path `checkpoint`.

    Attributes:
        learner: The class that supplies its examples, model and loss, named like `loader`.
        preset: The one of `presets` that is used.
        checkpoint: A finished one, which is used instead of training.
        unasked: Whether it is quick enough for `--methods all` to train by itself.
        pairs: Whether it learns from pairs of frames, so that stills are warped into pairs.
        baseline: The training-free method that it is measured against on unseen families.
        starts_as_baseline: Whether its untrained model is that method. It is then kept unless an
            epoch beats it in validation by more than the standard error.
        frame_ms: Rough time to prepare one labelled frame on two CPU cores, for estimates.
        frame_megabytes: What that keeps in the feature cache, likewise.
    """

    learner: str
    presets: dict[str, Preset]
    preset: str = "small"
    seed: int = 0
    checkpoint: str | None = None
    unasked: bool = False
    pairs: bool = True
    baseline: str | None = None
    starts_as_baseline: bool = False
    frame_ms: float = 0
    frame_megabytes: float = 0

    def __post_init__(self) -> None:
        if self.preset not in self.presets:
            raise ValueError(f"unknown preset '{self.preset}'; choose {', '.join(self.presets)}")
        if self.seed < 0:
            raise ValueError("seed must not be negative")

    @property
    def chosen(self) -> Preset:
        return self.presets[self.preset]


@dataclass(frozen=True, kw_only=True)
class Component(Record):
    """Code, with its settings and weights, and where they come from.

    Attributes:
        name: As users type it.
        loader: The class, as `package.module:Class` or `file.py:Class`.
        settings: Keyword arguments for the class, which `--set` can change.
        base: A model that the weights build on. Its folder is passed to the class as `base`.
        requires: Top-level modules that must be importable.
        libraries: The packages of the `backbones` extra that it runs on, by their pip names.
        torch_only: Does not use OpenVINO, whatever runtime was chosen.
        trained_on: The data that the weights have seen.
        feature_megabytes: What a backbone keeps of each frame in the feature cache.
    """

    name: str
    loader: str
    description: str = ""
    licence: str = "not stated"
    citation: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    weights: Weights | None = None
    base: Weights | None = None
    requires: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    torch_only: bool = False
    trained_on: tuple[str, ...] = ()
    feature_megabytes: float = 0


@dataclass(frozen=True, kw_only=True)
class MethodRecord(Component):
    """A tracker.

    Attributes:
        backbone: The name of the feature extractor that is passed to the class.
        backbone_settings: Changes to that backbone's own settings.
        tuned_on: The data on which the settings were chosen.
        upstream: The name of the code that it adapts.
        timeout: Seconds for which it may be silent before the clip fails.
        typical_ms: Rough time per frame on two CPU cores. Used only to estimate a run's length.
    """

    kind: Literal["baseline", "feature matcher", "point tracker", "pose estimator"] = (
        "point tracker"
    )
    needs: Needs = Needs()
    backbone: str | None = None
    backbone_settings: dict[str, Any] = field(default_factory=dict)
    tuned_on: tuple[str, ...] = ()
    upstream: str | None = None
    timeout: float = 1800
    typical_ms: float | None = None
    training: Training | None = None

    def __post_init__(self) -> None:
        if not self.timeout > 0:
            raise ValueError("timeout must be above 0")
