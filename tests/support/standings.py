"""Made-up methods on a board, and their site."""

from dataclasses import replace

import numpy as np

from faunabench import Tracks
from faunabench.bench.scoring.evaluator import Entry
from faunabench.bench.workflows.publishing import Standing, publish
from faunabench.bench.workflows.run_folder import RunFolder
from faunabench.reports.cards import MethodCard

HOSTILE = '=1+1,"a" <img src=x onerror=alert(1)></script> ../b|c_&\\'
"""A name that must stay text everywhere."""


def entry_from(evaluator, name, answer, **facts):
    """`answer(truth)` turns a trial's true tracks into the method's."""
    tracks = []
    for trial in evaluator.trials:
        labels, frames = trial.clip.labels, trial.task.wanted_frames
        rows = np.searchsorted(labels.frames, frames)
        confidence = np.full(labels.visible[rows].shape, np.nan)
        tracks.append(answer(Tracks(frames, labels.points[rows], confidence, labels.visible[rows])))
    return Entry(name, evaluator.predicted(tracks), tracks=tracks, **facts)


def noisy_entry(evaluator, name, pixels, rng, **facts):
    """Errors whose size varies with the clip, and a confidence that roughly follows them."""

    def answer(truth):
        shape = truth.visible.shape
        errors = rng.standard_t(3, (*shape, 2)) * pixels * rng.uniform(0.5, 1.5)
        doubt = np.abs(errors).sum(axis=-1) / pixels + rng.exponential(2, shape)
        return replace(
            truth,
            points=truth.points + errors,
            confidence=1 / (1 + doubt),
            visible=truth.visible ^ (rng.random(shape) < 0.1),
        )

    return entry_from(evaluator, name, answer, **facts)


def publish_entries(folder, evaluator, entries, cards=(), unavailable=(), **options):
    """Methods that lack a card get a plain one."""
    names = [each.method for each in (*entries, *unavailable)]
    plain = {name: MethodCard(name=name, kind="point tracker", description="") for name in names}
    every = list((plain | {card.name: card for card in cards}).values())
    run_folder = RunFolder(folder)
    run_folder.claim()
    return publish(run_folder, [Standing(evaluator, entries, [*unavailable])], every, {}, **options)
