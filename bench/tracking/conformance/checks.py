"""The checks of `bench check`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from faunabench.bench.core import Task, TrackerError, Tracks
from faunabench.bench.core.errors import describe
from faunabench.bench.core.records import Needs
from faunabench.bench.tracking.conformance.clips import known_clip
from faunabench.bench.tracking.conformance.diagnosis import Check, Finding, Observation, diagnose

CLIP_COUNT = 7

_MIDDLE_FRAME = 5
_NUDGE = 12.25
_ZOOM = 6  # to 1152×768, which most adapters shrink
_BEYOND_THE_MOTION = 25  # pixels


@dataclass(frozen=True)
class Examiner:
    """Checks a loaded tracker, through the same harness that a run uses."""

    follow: Callable[[Task], Tracks]
    needs: Needs

    def examine(self) -> list[Finding]:
        """A mistake on an ordinary clip is all that is reported, since it spoils every check."""
        try:
            findings = self._ordinary_clips()
        except TrackerError as error:
            return [Finding(Check.ANSWERS, "mistake", str(error))]
        if _mistakes(findings):
            return _mistakes(findings)
        for check, find_fault in ((Check.MIDDLE, self._middle), (Check.SHORT, self._short)):
            try:
                fault = find_fault()
            except TrackerError as error:
                fault = str(error)
            findings.append(Finding(check, "mistake", fault) if fault else Finding(check, "ok"))
        return findings

    def _ordinary_clips(self) -> list[Finding]:
        plain = self._observe("a clip prompted at whole pixels on its first frame")
        nudged = self._observe("a clip prompted between pixels", nudge=_NUDGE)
        findings = {
            Check.ANSWERS: Finding(Check.ANSWERS, "ok"),
            Check.PROMPT: Finding(Check.PROMPT, "ok"),
        }
        findings |= {each.check: each for each in diagnose(plain)}
        if self.needs.keypoints:
            del findings[Check.PROMPT]
            for check in (Check.AXES, Check.SCALE, Check.CENTRES):
                if check in findings and findings[check].verdict == "ok":
                    detail = "only the motion of a fixed skeleton's points is known"
                    findings[check] = Finding(check, "unclear", detail)
        elif _same_answers(plain, nudged):
            return [Finding(Check.PROMPT, "mistake", "other marks give the same answers")]
        # Rounding a prompt to whole pixels is a tracker's own affair; going astray from it is not.
        astray = [each for each in _mistakes(diagnose(nudged)) if each.check != Check.CENTRES]
        found = _mistakes(list(findings.values())) or astray or self._large_picture()
        return found or list(findings.values())

    def _large_picture(self) -> list[Finding]:
        """An adapter that shrinks only large pictures can get the scale wrong only on them."""
        seen = self._observe("a large picture", length=4, zoom=_ZOOM)
        found = _mistakes(diagnose(seen)) if seen.error > _BEYOND_THE_MOTION else []
        return [replace(each, detail=f"on a large picture, {each.detail}") for each in found]

    def _middle(self) -> str | None:
        seen = self._observe("a clip prompted in the middle", reference=_MIDDLE_FRAME)
        earlier = seen.frames < _MIDDLE_FRAME
        sides = {"before": earlier, "after": ~earlier}
        for side, chosen in sides.items():
            part = replace(seen, answers=seen.answers[chosen], frames=seen.frames[chosen])
            # Standing still on one side only is what a forward-only model does there.
            if part.lost and np.ptp(seen.answers, axis=0).max() > 1:
                return (
                    f"{side} the prompt, the typical error is {part.error:.1f} px. "
                    "If it cannot track backwards, declare forward_only"
                )
        return _astray(seen)

    def _short(self) -> str | None:
        for length in (1, 2, 3):
            seen = self._observe(f"a clip of {length} frame{'s' * (length > 1)}", length=length)
            if length > 1 and (fault := _astray(seen)):
                return f"on {length} frames, {fault}. If it needs more, declare min_frames"
        return None

    def _observe(self, description: str, **options: Any) -> Observation:
        clip = known_clip(keypoints=self.needs.keypoints, boxes=self.needs.boxes, **options)
        try:
            tracks = self.follow(clip.task)
        except (Exception, SystemExit) as error:
            raise TrackerError(f"on {description}: {describe(error)}") from error
        frames = np.delete(tracks.frames, clip.task.prompt.frames)
        answers = tracks.points[frames].reshape(len(frames), len(clip.marks), 2)
        marks = clip.marks
        if self.needs.keypoints and len(frames):
            # A pose estimator picks its own points, so only their motion is known.
            marks = np.median(answers - clip.motion[frames, None], axis=0)
        seen = Observation(answers, frames, marks, clip.motion, max(clip.task.frames.size))
        return _without_gaps(seen, description)


def _without_gaps(seen: Observation, description: str) -> Observation:
    """Allow a few points to go unanswered, and a frame too if an offset explains that."""
    answered = np.isfinite(seen.answers).all(axis=-1)
    rows = answered.any(axis=1)
    columns = answered[rows].all(axis=0)
    rest = replace(
        seen,
        answers=seen.answers[rows][:, columns],
        frames=seen.frames[rows],
        marks=seen.marks[columns],
    )
    if columns.mean() <= 0.5:
        raise TrackerError(
            f"on {description}: {(~columns).sum()} of {len(columns)} points have gaps"
        )
    is_offset = rows.sum() > _MIDDLE_FRAME and diagnose(rest)[0].check == Check.TIMING
    if not rows.all() and not is_offset:
        raise TrackerError(f"on {description}: nothing for frames {seen.frames[~rows].tolist()}")
    return rest


def _mistakes(findings: list[Finding]) -> list[Finding]:
    return [each for each in findings if each.verdict == "mistake"]


def _same_answers(a: Observation, b: Observation) -> bool:
    """Judged beside the answers' own spread, since they may not be in pixels."""
    spread = a.answers.std(axis=(0, 1)).max()
    return a.answers.shape == b.answers.shape and a.miss(b.answers) <= spread / 10


def _astray(seen: Observation) -> str | None:
    """Far from the truth, and not merely standing still."""
    still = replace(seen, motion=0 * seen.motion)
    return f"the typical error is {seen.error:.1f} px" if seen.lost and still.lost else None
