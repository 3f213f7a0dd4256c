"""A patterned disc that moves over a patterned background, which moves another way."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from faunabench.bench.core import Boxes, Prompt, Task
from faunabench.bench.media.reader import ArrayFrames

# Small, so that trackers enlarge it and their errors are few pixels beside the motion.
_SIZE = (192, 128)
_CENTRE = np.array([64, 64])
_RADIUS = 52
_BOX_RADIUS = 24  # leaves room on the disc for a pose estimator's margin

# The disc's place on each frame. It changes speed, which tells a late answer from a shifted one;
# it moves unlike on the two axes; and it averages near zero, so that lag is not taken for a shift.
_PATH = np.array(
    [
        (0, 0),
        (9, -3),
        (19, 2),
        (22, 11),
        (12, 14),
        (3, 8),
        (-8, 4),
        (-18, -3),
        (-20, -13),
        (-11, -16),
    ]
)
_BACKGROUND_STEP = np.array([-2, 1])

# With x and y exchanged these still lie on the disc, where their motion is known.
_MARKS = _CENTRE + np.array(
    [
        *((-27, -5), (-21, 18), (-17, -23), (-11, 4), (-5, 26), (-3, -15)),
        *((7, 12), (10, -28), (15, -4), (19, 22), (24, -16), (28, 6)),
    ]
)


@dataclass(frozen=True, eq=False)
class KnownClip:
    """A task and its truth.

    Attributes:
        marks: (N, 2) the prompted points.
        motion: (T, 2) of the disc, from its place on the prompted frame.
    """

    task: Task
    marks: np.ndarray
    motion: np.ndarray


def known_clip(
    *,
    length: int = len(_PATH),
    reference: int = 0,
    keypoints: tuple[str, ...] = (),
    nudge: float = 0,
    zoom: int = 1,
    boxes: bool = False,
) -> KnownClip:
    """A clip prompted at whole pixels, or `nudge` away from them.

    The points belong to two animals, or with a fixed skeleton's `keypoints` to one. `zoom` enlarges
    all but the motion.
    """
    path = _PATH[:length] - _PATH[reference]
    marks, centre = zoom * _MARKS + nudge, zoom * _CENTRE
    individuals: tuple[str, ...] = ("one",)
    if keypoints:
        marks = np.resize(marks, (len(keypoints), 2))
    else:
        individuals, keypoints = ("one", "two"), tuple("abcdef")
    prompt = Prompt(
        np.array([reference]), marks.reshape(1, len(individuals), -1, 2), individuals, keypoints
    )
    frames = ArrayFrames(
        np.stack([_picture(frame, shift, zoom) for frame, shift in enumerate(path)])
    )
    corners = np.tile(centre + path, 2) + zoom * _BOX_RADIUS * np.array([-1.0, -1, 1, 1])
    given = Boxes("truth", np.stack([corners] * len(individuals), axis=1)) if boxes else None
    return KnownClip(Task(frames, prompt, boxes=given), marks, path)


def _picture(frame: int, shift: np.ndarray, zoom: int) -> np.ndarray:
    disc, background = (cv2.resize(_pattern(seed), None, fx=zoom, fy=zoom) for seed in (1, 2))
    rows, columns = np.indices(disc.shape[:2])
    x, y = zoom * _CENTRE + shift
    on_disc = np.hypot(columns - x, rows - y) <= zoom * _RADIUS
    disc = np.roll(disc, shift, axis=(1, 0))
    background = np.roll(background // 2, frame * _BACKGROUND_STEP, axis=(1, 0))
    return np.where(on_disc[..., None], disc, background)


@cache
def _pattern(seed: int) -> np.ndarray:
    """Washes of colour under shapes and letters of many sizes, with a fine grain over all."""
    rng = np.random.default_rng(seed)
    wash = rng.integers(40, 216, (7, 10, 3), np.uint8)
    picture = cv2.resize(wash, _SIZE, interpolation=cv2.INTER_CUBIC)
    for index, extent in enumerate(np.geomspace(20, 4, 170)):
        place, colour = rng.integers(0, _SIZE).tolist(), rng.integers(0, 256, 3).tolist()
        if index % 3 == 0:
            axes = rng.integers(2, extent + 1, 2).tolist()
            cv2.ellipse(picture, place, axes, rng.uniform(0, 180), 0, 360, colour, -1, cv2.LINE_AA)
        elif index % 3 == 1:
            corners = (place + rng.uniform(-extent, extent, (3, 2))).astype(np.int32)
            cv2.fillPoly(picture, [corners], colour, cv2.LINE_AA)
        else:
            letter = chr(rng.integers(ord("A"), ord("Z") + 1))
            cv2.putText(picture, letter, place, cv2.FONT_HERSHEY_SIMPLEX, extent / 16, colour, 2)
    grain = cv2.GaussianBlur(rng.normal(0, 30, _SIZE[::-1]), (0, 0), 1.2)
    return (picture + grain[..., None]).clip(0, 255).astype(np.uint8)
