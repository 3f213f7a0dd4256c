"""Naming the mistake that explains a tracker's errors on one clip."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import Literal

import numpy as np


class Check(Enum):
    """What is looked at, and the name of getting it wrong."""

    ANSWERS = "answers", "missing answers"
    PROMPT = "use of the prompt", "output ignores the prompt"
    AXES = "order of x and y", "swapped axes"
    SCALE = "scale", "wrong scale"
    CENTRES = "pixel centres", "half-pixel shift"
    ORIGIN = "origin", "constant offset"
    TIMING = "frame numbers", "frame offset"
    MOTION = "motion", "does not follow the motion"
    MIDDLE = "middle reference", "fails from a middle frame"
    SHORT = "clips of 1 to 3 frames", "fails on very short clips"

    def __init__(self, subject: str, mistake: str) -> None:
        self.subject, self.mistake = subject, mistake


# In pixels.
_NEGLIGIBLE = 0.25
_HALF = 0.5

_LOST_SHARE = 0.05  # of the picture's longer side

# A mistake is named only if allowing for it shrinks the typical error to this share.
_EXPLAINED = 0.4
_STANDARD_ERRORS = 4
_FINEST_SCALE = 0.02

Verdict = Literal["ok", "mistake", "unclear"]


@dataclass(frozen=True)
class Finding:
    """What one check showed. "unclear" means that this mistake could have gone unseen."""

    check: Check
    verdict: Verdict
    detail: str = ""


@dataclass(frozen=True, eq=False)
class Observation:
    """A tracker's answers beside the truth, which is `marks` plus `motion`.

    Attributes:
        answers: (T, N, 2) for the frames that were not prompted.
        frames: (T,) their numbers.
        marks: (N, 2).
        motion: (all frames, 2).
        side: The picture's longer side.
    """

    answers: np.ndarray
    frames: np.ndarray
    marks: np.ndarray
    motion: np.ndarray
    side: int

    @property
    def error(self) -> float:
        """The typical distance from the truth."""
        return self.miss(self.truth())

    @property
    def lost(self) -> bool:
        """Whether the error is beyond what a coarse tracker makes."""
        return self.error > _LOST_SHARE * self.side

    def truth(self, offset: int = 0) -> np.ndarray:
        """(T, N, 2), or what it is `offset` frames later."""
        frames = (self.frames + offset).clip(0, len(self.motion) - 1)
        return self.marks + self.motion[frames, None]

    def miss(self, expected: np.ndarray) -> float:
        """The median distance of the answers from those positions."""
        return float(np.median(np.linalg.norm(self.answers - expected, axis=-1)))


def diagnose(seen: Observation) -> list[Finding]:
    """One mistake if one explains the errors. Otherwise a finding for each that was looked for."""
    if np.ptp(seen.answers, axis=0).max() < _NEGLIGIBLE and np.ptp(seen.motion).any():
        # Its coordinates can still be judged, against a disc that stands still.
        still = diagnose(replace(seen, motion=0 * seen.motion))
        unseen = [
            Finding(each, "unclear", "the points never move")
            for each in (Check.TIMING, Check.MOTION)
        ]
        return still if len(still) == 1 else [*still[:3], *unseen]
    error = seen.error
    shift, doubt = _mean_shift(seen)
    if error > _NEGLIGIBLE and (mistake := _explanation(seen, error, shift, doubt)):
        return [mistake]
    typical = f"the typical error is {error:.2f} px"
    if seen.lost:
        return [Finding(Check.MOTION, "mistake", f"{typical}, and no simple slip explains it")]
    half_pixel = Finding(Check.CENTRES, "ok")
    if (np.abs(shift) + doubt).max() >= _HALF:
        half_pixel = Finding(Check.CENTRES, "unclear", f"too coarse to tell: {typical}")
    step = float(np.median(np.linalg.norm(np.diff(seen.motion, axis=0), axis=1)))
    timing = Finding(Check.TIMING, "ok")
    if error >= _EXPLAINED * step:
        timing = Finding(Check.TIMING, "unclear", f"too coarse to tell: {typical}")
    reach = float(np.median(np.linalg.norm(seen.marks, axis=1)))
    finest = max(_FINEST_SCALE, error / _EXPLAINED / reach)
    scale = Finding(Check.SCALE, "ok", f"to about {finest:.0%}")
    return [
        Finding(Check.AXES, "ok"),
        scale,
        half_pixel,
        timing,
        Finding(Check.MOTION, "ok", typical),
    ]


def _explanation(
    seen: Observation, error: float, shift: np.ndarray, doubt: np.ndarray
) -> Finding | None:
    """The simplest mistake that accounts for most of the error."""
    marks, motion, enough = seen.marks, seen.motion[seen.frames, None], _EXPLAINED * error
    misses = {offset: seen.miss(seen.truth(offset)) for offset in (-1, 1, -2, 2)}
    offset = min(misses, key=misses.__getitem__)
    if misses[offset] < enough:
        detail = f"the answer for frame n is the place on frame n{offset:+d}"
        return Finding(Check.TIMING, "mistake", detail)
    swaps = {
        "the answers are (y, x)": (marks + motion)[..., ::-1],
        "the prompt is read as (y, x)": marks[:, ::-1] + motion,
        "the points move along y when the picture moves along x": marks + motion[..., ::-1],
    }
    swap = min(swaps, key=lambda detail: seen.miss(swaps[detail]))
    if seen.miss(swaps[swap]) < enough:
        return Finding(Check.AXES, "mistake", swap)
    # A wrong scale is mostly a shift too, so it must do better than the shift does.
    after_shift = seen.miss(seen.truth() + shift)
    if after_shift > _NEGLIGIBLE and (
        scaled := _scale_mistake(seen, _EXPLAINED * min(error, after_shift))
    ):
        return scaled
    # Scatter may keep the error large, yet leave the mean shift beyond doubt.
    beyond_doubt = not seen.lost and (np.abs(shift) - doubt).max() > _NEGLIGIBLE
    if after_shift >= enough and not beyond_doubt:
        return None
    detail = f"the answers are off by ({shift[0]:+.2f}, {shift[1]:+.2f}) px"
    if np.abs(shift).max() > 3 * _HALF:
        return Finding(Check.ORIGIN, "mistake", f"{detail}; look for a crop, padding or scale")
    return Finding(Check.CENTRES, "mistake", f"{detail}; the top-left pixel's centre is (0, 0)")


def _scale_mistake(seen: Observation, enough: float) -> Finding | None:
    """Fit each axis to the marks and to the motion, which scale apart if only the prompt is off."""
    shape = seen.answers.shape
    marks = np.broadcast_to(seen.marks, shape).reshape(-1, 2)
    motion = np.broadcast_to(seen.motion[seen.frames, None], shape).reshape(-1, 2)
    answers = seen.answers.reshape(-1, 2)
    fitted, factors = np.empty_like(answers), []
    for axis in (0, 1):
        terms = np.column_stack([marks[:, axis], motion[:, axis], np.ones(len(marks))])
        kept = np.ones(len(marks), bool)
        for _ in range(4):
            fit = np.linalg.lstsq(terms[kept], answers[kept, axis], rcond=None)[0]
            fitted[:, axis] = terms @ fit
            residuals = np.abs(fitted[:, axis] - answers[:, axis])
            kept = residuals <= np.quantile(residuals, 0.75)
        factors.append(fit[:2])
    if seen.miss(fitted.reshape(shape)) >= enough:
        return None
    (x, x_motion), (y, y_motion) = factors
    if max(abs(x - 1), abs(y - 1)) > _FINEST_SCALE / 10 or not seen.motion.any():
        detail = f"x is multiplied by {x:.3f} and y by {y:.3f}"
    else:
        detail = f"motion is multiplied by {x_motion:.3f} along x and {y_motion:.3f} along y"
    return Finding(Check.SCALE, "mistake", detail)


def _mean_shift(seen: Observation) -> tuple[np.ndarray, np.ndarray]:
    """(2,) the mean error, less wild answers, and (2,) how far chance may have moved it."""
    errors = seen.answers - seen.truth()
    middle = np.median(errors, axis=(0, 1))
    spread = 3 * np.median(np.abs(errors - middle), axis=(0, 1))
    errors = errors.clip(middle - spread, middle + spread)
    # Errors are alike within a point and within a frame, so each counts as one observation.
    means = errors.mean(axis=0), errors.mean(axis=1)
    variance = sum(each.var(axis=0) / max(1, len(each) - 1) for each in means)
    return errors.mean(axis=(0, 1)), _STANDARD_ERRORS * np.sqrt(variance)
