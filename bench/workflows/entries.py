"""From what became of each clip to a method's entry on a board."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from faunabench.bench.core import Tracks
from faunabench.bench.execution.crew import Failure
from faunabench.bench.execution.store import Result
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.scoring.box_overlap import box_overlap
from faunabench.bench.scoring.evaluator import Entry, Evaluator
from faunabench.bench.scoring.results import NO_BOXES, TRUE_BOXES, UNSEEN, Estimate
from faunabench.bench.scoring.tallies import as_estimate

Outcomes = Mapping[str, Result | Failure]
"""By clip."""


@dataclass(frozen=True)
class RowFacts:
    """What is known of a row besides its answers. See `Entry`."""

    method: str
    boxes: str
    keypoints: Sequence[str] | None
    baseline: str | None = None
    notes: Sequence[str] = field(default_factory=list)
    box_overlap: Estimate | None = None


def tracked_entry(evaluator: Evaluator, facts: RowFacts, outcomes: Outcomes) -> Entry:
    """The entry of one model."""
    return _entry(evaluator, facts, [outcomes], _tracks(evaluator, outcomes))


def held_out_entry(evaluator: Evaluator, facts: RowFacts, folds: Mapping[str, Outcomes]) -> Entry:
    """The entry in which each animal is tracked by the model that has not seen its family."""
    tracks = {family: _tracks(evaluator, outcomes) for family, outcomes in folds.items()}
    merged: list[Tracks | None] = []
    for index, trial in enumerate(evaluator.trials):
        whole = Tracks.unanswered(trial.task.wanted_frames, *trial.task.prompt.shape)
        families = np.array([animal.family for animal in trial.clip.animals])
        for family in set(families) & set(tracks):
            if own := tracks[family][index]:
                for name in ("points", "confidence", "visible"):
                    getattr(whole, name)[:, families == family] = getattr(own, name)[
                        :, families == family
                    ]
        merged.append(whole)
    complete = {name: tracks[name] for name, each in folds.items() if len(each) == len(merged)}
    entry = _entry(evaluator, facts, list(folds.values()), merged)
    return replace(entry, fold=UNSEEN, folds=complete)


def overlap_of(
    evaluator: Evaluator, source: str, answers: Iterable[tuple[WorkUnit, Result | Failure]]
) -> Estimate | None:
    """How well the boxes that a row was given overlap the true ones, unless they are those."""
    if source in (NO_BOXES, TRUE_BOXES):
        return None
    boxes = {
        unit.clip: (outcome.tracked.boxes or unit.task.boxes)
        if isinstance(outcome, Result)
        else None
        for unit, outcome in answers
    }
    return as_estimate(box_overlap((x.clip, boxes[x.clip.name]) for x in evaluator.trials))


def _tracks(evaluator: Evaluator, outcomes: Outcomes) -> list[Tracks | None]:
    results = map(outcomes.get, evaluator.tasks)
    return [each.tracked.tracks if isinstance(each, Result) else None for each in results]


def _entry(
    evaluator: Evaluator, facts: RowFacts, models: Sequence[Outcomes], tracks: list[Tracks | None]
) -> Entry:
    outcomes = [pair for each in models for pair in each.items()]
    results = [each for _, each in outcomes if isinstance(each, Result)]
    machines = {result.hardware for result in results}
    hardware = machines.pop() if len(machines) == 1 else None
    timed = [result.tracked for result in results if not result.from_cache]
    seconds, frames = sum(x.seconds for x in timed), sum(x.frames_answered for x in timed)
    windowed = {clip for clip, x in outcomes if isinstance(x, Result) and x.tracked.windowed_passes}
    return Entry(
        predicted=evaluator.predicted(tracks),
        tracks=tracks,
        failures={clip: each.cause for clip, each in outcomes if isinstance(each, Failure)},
        ms_per_frame=1000 * seconds / frames if hardware and frames else None,
        hardware=hardware,
        windowed_clips=len(windowed),
        **vars(facts),
    )
