"""The checks of `bench check`."""

from collections.abc import Callable
from functools import partial

import numpy as np

from faunabench.bench.core import Task, TrackerError, Tracks
from faunabench.bench.core.errors import describe
from faunabench.bench.core.records import Needs
from faunabench.bench.tracking.conformance.clips import KnownClip, known_clip
from faunabench.bench.tracking.conformance.diagnosis import (
    HALF_PIXEL,
    LOST,
    Finding,
    Observation,
    diagnose,
)

ANSWERS = "answers every point"
USES_PROMPT = "ignores the prompt"
MIDDLE = "prompt on a middle frame"
SHORT = "clips of 1 to 3 frames"
CLIP_COUNT = 6

_MIDDLE_FRAME = 5
_NUDGE = 9.25

Follow = Callable[[Task], Tracks]


def run_checks(follow: Follow, needs: Needs) -> list[Finding]:
    """Check a loaded tracker. A mistake on the first clip ends it, since all else would fail."""
    clip = partial(known_clip, keypoints=needs.keypoints, boxes=needs.boxes)
    observe = partial(_observe, follow, needs)
    try:
        plain = observe(clip("a clip prompted at whole pixels on its first frame"))
        nudged = observe(clip("a clip prompted between pixels", nudge=_NUDGE))
    except TrackerError as error:
        return [Finding(ANSWERS, "mistake", str(error))]
    if needs.keypoints:
        prompt_use = Finding(USES_PROMPT, "ok", "as a fixed skeleton may")
    elif plain.miss(nudged.answers) < _NUDGE / 4:
        return [Finding(USES_PROMPT, "mistake", "other marks give the same answers")]
    else:
        prompt_use = Finding(USES_PROMPT, "ok")
    findings = diagnose(plain)
    if needs.keypoints:
        findings = [_as_motion_only(each) for each in findings]
    if _mistakes(findings):
        return findings
    # Rounding a prompt to whole pixels is a tracker's own affair; going astray from it is not.
    if astray := _mistakes(diagnose(nudged), but=HALF_PIXEL):
        return astray
    return [
        Finding(ANSWERS, "ok"),
        prompt_use,
        *findings,
        _guarded(MIDDLE, lambda: _middle(observe(clip("a clip", reference=_MIDDLE_FRAME)))),
        _guarded(SHORT, lambda: _short(observe, clip)),
    ]


def _observe(follow: Follow, needs: Needs, clip: KnownClip) -> Observation:
    try:
        tracks = follow(clip.task)
    except (Exception, SystemExit) as error:
        raise TrackerError(f"on {clip.name}: {describe(error)}") from error
    frames = np.delete(tracks.frames, clip.reference)
    answers = tracks.points[frames].reshape(len(frames), len(clip.marks), 2)
    if unanswered := frames[np.isnan(answers).any(axis=2).mean(axis=1) > 0.5].tolist():
        raise TrackerError(
            f"on {clip.name}: no answers for frames {unanswered}, with the prompt on frame "
            f"{clip.reference}. Look for a frame offset, or declare forward_only or min_frames"
        )
    kept = np.isfinite(answers).all(axis=(0, 2))
    if not kept.any():
        raise TrackerError(f"on {clip.name}: no point is answered on every frame")
    answers, marks = answers[:, kept], clip.marks[kept]
    if needs.keypoints and len(frames):
        # A pose estimator picks its own points, so only their motion is known.
        marks = np.median(answers - clip.motion[frames, None], axis=0)
    return Observation(answers, frames, marks, clip.motion)


def _as_motion_only(finding: Finding) -> Finding:
    if finding.check == HALF_PIXEL and finding.verdict == "ok":
        return Finding(HALF_PIXEL, "unclear", "a fixed skeleton's true places are not known here")
    return finding


def _mistakes(findings: list[Finding], but: str = "") -> list[Finding]:
    return [each for each in findings if each.verdict == "mistake" and each.check != but]


def _guarded(check: str, fault: Callable[[], str | None]) -> Finding:
    try:
        detail = fault()
    except TrackerError as error:
        detail = str(error)
    return Finding(check, "mistake", detail) if detail else Finding(check, "ok")


def _middle(seen: Observation) -> str | None:
    for side, chosen in (
        ("before", seen.frames < _MIDDLE_FRAME),
        ("after", seen.frames > _MIDDLE_FRAME),
    ):
        part = Observation(seen.answers[chosen], seen.frames[chosen], seen.marks, seen.motion)
        if fault := _goes_astray(part):
            return f"{side} the prompt, {fault}. If it cannot track backwards, declare forward_only"
    return None


def _short(
    observe: Callable[[KnownClip], Observation], clip: Callable[..., KnownClip]
) -> str | None:
    for length in (1, 2, 3):
        seen = observe(clip(f"a clip of {length} frame{'s' * (length > 1)}", length))
        if length > 1 and (fault := _goes_astray(seen)):
            return f"on {length} frames, {fault}. If it needs more, declare min_frames"
    return None


def _goes_astray(seen: Observation) -> str | None:
    """Too few frames to name a mistake by, but enough to see one. Standing still is not one."""
    error = seen.miss(seen.truth())
    astray = error > LOST and seen.miss(seen.marks) > LOST / 2
    return f"the typical error is {error:.1f} px" if astray else None
