"""From a job's data to a trained model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.execution.costs import size
from faunabench.bench.runtime.feature_store import CAP_VARIABLE, feature_cap_bytes
from faunabench.bench.runtime.learning import Learner, Lesson
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.training.lineage import Epoch
from faunabench.bench.training.loop import Loop
from faunabench.bench.training.state import State

if TYPE_CHECKING:
    from faunabench.bench.training.jobs import Job


def fit(job: Job, learner: Learner, progress: Progress) -> tuple[State, dict[str, Any]]:
    """Train, from a saved state if there is one. Returns the last state and the model's design."""
    division, training, compute = job.division, job.training, job.prepared.compute
    name, without = job.prepared.record.name, job.material.without
    title = f"{name} without {without}" if without else name
    own, spared = (
        division.lessons(each, pairs=training.pairs)
        for each in (division.training, division.validation)
    )
    _warn_of_a_small_cache(learner, own + spared, progress)
    with progress.stage(f"Preparing {title}", len(own + spared)) as advance:
        examples = learner.examples(own, advance, training=True)
        validation = learner.examples(spared, advance, training=False)
    if not len(examples):
        cause = f"its data{f' outside {without}' if without else ''} has nothing to learn from"
        raise MethodUnavailableError(name, cause, "Train it on more labelled frames.")

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(training.seed)
        model, design = learner.build(own)
        state = State(model, training.chosen, compute)
        rules = training.chosen, compute, training.seed, training.starts_as_baseline
        loop = Loop(learner, examples, validation, *rules)
        if job.can_resume:
            state.restore(job.state_file)
            progress.note(f"Resuming {title} at step {state.position.step} of {loop.steps}.")
        with progress.stage(f"Training {title}", loop.steps) as advance:
            loop.run(state, lambda: state.save(job.state_file, job.key), advance)
    return state, design


def unchanged(job: Job, learner: Learner) -> tuple[State, dict[str, Any]]:
    """The model as it starts, for fine-tuning on no images. No part of it may be random."""
    if not getattr(learner, "starts_whole", False):
        raise MethodUnavailableError(
            job.prepared.record.name,
            "without images to learn from, part of it would be random",
            "Choose a preset that starts from a whole model, such as low-data.",
        )
    model, design = learner.build(job.division.lessons(job.division.training, pairs=False))
    state = State(model, job.training.chosen, job.prepared.compute)
    state.position.epochs.append(Epoch(0, None, None, None))
    state.keep_as_best(0)
    return state, design


def _warn_of_a_small_cache(learner: Learner, lessons: list[Lesson], progress: Progress) -> None:
    needed, cap = learner.cache_megabytes(lessons), feature_cap_bytes() / 1e6
    if needed > cap:
        progress.note(
            f"The features need {size(needed)}, and the cache holds {size(cap)}, so they will be "
            f"computed again in every epoch. Set {CAP_VARIABLE}={needed / 900:.2g} or more."
        )
