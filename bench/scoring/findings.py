"""What the site shows of a board beyond its scores. Shares and scores are percentages."""

from dataclasses import dataclass, field

CAUSES = (
    "near miss",
    "left/right swap",
    "other keypoint",
    "other animal",
    "off the animal",
    "no answer",
)
"""A point's outcome is 0 if it is correct, and otherwise its cause's place here, from 1."""

Figures = list[float | None]


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    """How one method goes wrong. None where a figure does not exist.

    Attributes:
        causes: The share of the points that each of `CAUSES` takes. With the score they make 100.
        curve: Its score at each of `Analysis.thresholds`.
        jitter: How far a point that stays correct moves against the truth from one labelled frame
            to the next, on average, as a share of the threshold.
        auroc: The chance that a correct answer has more confidence than a wrong one.
        most_confident: Pairs of a share of the answers, most confident first, and their score.
        called_hidden: The share of its answers that it calls hidden, though they are visible.
        if_visible: The score of the answers that it calls visible; `if_hidden` is for the others.
    """

    causes: list[float]
    curve: list[float]
    jitter: float | None
    auroc: float | None = None
    most_confident: list[tuple[float, float]] = field(default_factory=list)
    called_hidden: float | None = None
    if_visible: float | None = None
    if_hidden: float | None = None
    average_jaccard: float | None = None
    occlusion_accuracy: float | None = None


@dataclass(frozen=True, kw_only=True)
class Figurine:
    """The skeleton, with a real pose to draw scores on: an x and y for each keypoint, or None."""

    keypoints: list[str]
    regions: list[str]
    edges: list[tuple[int, int]]
    mirrors: list[int]
    pose: list[Figures]


@dataclass(frozen=True, kw_only=True)
class ReelClip:
    """A clip in the viewer.

    Attributes:
        trial: Its place among the evaluator's.
        frames: Those that are shown, of `labelled_frames` that are prompted or scored.
        prompt: The frame, animal, keypoint, x and y of each mark.
        scale: From its pixels to the protocol's, along x and y.
        pictures: The address of each frame's picture, if there is footage.
    """

    trial: int
    name: str
    size: tuple[int, int]
    frames: list[int]
    labelled_frames: int
    prompt: list[list[float]]
    scale: list[float]
    pictures: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Answers:
    """A method's answer to each point of a reel. `outcomes` has a digit for each, by metric."""

    x: Figures
    y: Figures
    outcomes: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Reel:
    """The clips that are kept for the viewer, with a column for each fact about their points.

    Attributes:
        clip: Places in `clips`.
        groups: By kind, the names that occur and each point's place among them.
        thresholds: By metric, in the protocol's pixels.
    """

    clips: list[ReelClip]
    clip: list[int]
    frame: list[int]
    distance: list[int]
    animal: list[int]
    keypoint: list[int]
    x: Figures
    y: Figures
    groups: dict[str, tuple[list[str], list[int]]]
    thresholds: dict[str, Figures]


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """All of the above for one board. Its lists follow the board's ranked rows.

    Attributes:
        metric: The first of the board's that judges each point, by which misses are counted.
        thresholds: Multiples of that metric's threshold.
        video_scores: By metric and method, a score for each of `videos`.
        trusted_predictions: Whether some of the truth is a model's output.
    """

    metric: str
    thresholds: list[float]
    diagnoses: list[Diagnosis]
    videos: list[str]
    video_scores: dict[str, list[Figures]]
    figurine: Figurine
    reel: Reel
    answers: list[Answers]
    trusted_predictions: bool
