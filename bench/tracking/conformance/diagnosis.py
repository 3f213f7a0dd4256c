"""Naming the mistake that explains a tracker's errors on one clip."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

SWAPPED_AXES = "swapped axes"
WRONG_SCALE = "wrong scale"
HALF_PIXEL = "half-pixel shift"
FRAME_OFFSET = "frame offset"
FOLLOWS = "follows the motion"
ASPECTS = (SWAPPED_AXES, WRONG_SCALE, HALF_PIXEL, FRAME_OFFSET, FOLLOWS)

# In pixels, all.
_NEGLIGIBLE = 0.25
_HALF = 0.5
LOST = 6.0

# A mistake is named only if allowing for it shrinks the typical error to this share.
_EXPLAINED = 0.4
_STANDARD_ERRORS = 4
_FINEST_SCALE = 0.02

Verdict = Literal["ok", "mistake", "unclear"]


@dataclass(frozen=True)
class Finding:
    """What one check showed. "unclear" means that this mistake could have gone unseen."""

    check: str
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
    """

    answers: np.ndarray
    frames: np.ndarray
    marks: np.ndarray
    motion: np.ndarray

    def truth(self, offset: int = 0) -> np.ndarray:
        """(T, N, 2), or what it is `offset` frames later."""
        frames = (self.frames + offset).clip(0, len(self.motion) - 1)
        return self.marks + self.motion[frames, None]

    def miss(self, expected: np.ndarray) -> float:
        """The median distance of the answers from those positions."""
        return float(np.median(np.linalg.norm(self.answers - expected, axis=-1)))


def diagnose(seen: Observation) -> list[Finding]:
    """One mistake if one explains the errors. Otherwise a finding for each of `ASPECTS`."""
    if np.ptp(seen.answers, axis=0).max() < _NEGLIGIBLE and np.ptp(seen.motion).any():
        # Its coordinates can still be judged, against a disc that stands still.
        still = diagnose(Observation(seen.answers, seen.frames, seen.marks, 0 * seen.motion))
        unseen = (
            Finding(FOLLOWS, "unclear", "the points never move"),
            Finding(FRAME_OFFSET, "unclear", "the points never move"),
        )
        return still if len(still) == 1 else [*still[:3], *unseen]
    error = seen.miss(seen.truth())
    shift, doubt = _mean_shift(seen)
    if error > _NEGLIGIBLE and (mistake := _explanation(seen, error, shift, doubt)):
        return [mistake]
    typical = f"the typical error is {error:.2f} px"
    if error > LOST:
        return [Finding(FOLLOWS, "mistake", f"{typical}, and no simple slip explains it")]
    half_pixel = Finding(HALF_PIXEL, "ok")
    if (np.abs(shift) + doubt).max() >= _HALF:
        half_pixel = Finding(HALF_PIXEL, "unclear", f"too coarse to tell: {typical}")
    step = float(np.median(np.linalg.norm(np.diff(seen.motion, axis=0), axis=1)))
    timing = Finding(FRAME_OFFSET, "ok")
    if error >= _EXPLAINED * step:
        timing = Finding(FRAME_OFFSET, "unclear", f"too coarse to tell: {typical}")
    reach = float(np.median(np.linalg.norm(seen.marks, axis=1)))
    finest = max(_FINEST_SCALE, error / _EXPLAINED / reach)
    scale = Finding(WRONG_SCALE, "ok", f"to about {finest:.0%}")
    return [Finding(SWAPPED_AXES, "ok"), scale, half_pixel, timing, Finding(FOLLOWS, "ok", typical)]


def _explanation(
    seen: Observation, error: float, shift: np.ndarray, doubt: np.ndarray
) -> Finding | None:
    """The simplest mistake that accounts for most of the error."""
    marks, motion, enough = seen.marks, seen.motion[seen.frames, None], _EXPLAINED * error
    misses = {offset: seen.miss(seen.truth(offset)) for offset in (-1, 1, -2, 2)}
    offset = min(misses, key=misses.__getitem__)
    if misses[offset] < enough:
        detail = f"the answer for frame n is the place on frame n{offset:+d}"
        return Finding(FRAME_OFFSET, "mistake", detail)
    swaps = {
        "the answers are (y, x)": (marks + motion)[..., ::-1],
        "the prompt is read as (y, x)": marks[:, ::-1] + motion,
        "the points move along y when the picture moves along x": marks + motion[..., ::-1],
    }
    swap = min(swaps, key=lambda detail: seen.miss(swaps[detail]))
    if seen.miss(swaps[swap]) < enough:
        return Finding(SWAPPED_AXES, "mistake", swap)
    shifted = Finding(
        HALF_PIXEL,
        "mistake",
        f"the answers are off by ({shift[0]:+.2f}, {shift[1]:+.2f}) px; "
        "the top-left pixel's centre is (0, 0)",
    )
    if seen.miss(seen.truth() + shift) < enough:
        return shifted
    if scaled := _scale_mistake(seen, enough):
        return scaled
    # Scatter may hide a shift from the test above, yet leave its mean beyond doubt.
    return shifted if error <= LOST and (np.abs(shift) - doubt).max() > _NEGLIGIBLE else None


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
    return Finding(WRONG_SCALE, "mistake", detail)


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
