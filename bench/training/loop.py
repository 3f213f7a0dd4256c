"""The one training loop. A step depends only on the seed and its number, so resuming is exact."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import torch

from faunabench.bench.core import TrackerError
from faunabench.bench.core.records import Preset
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.learning import Examples, Learner
from faunabench.bench.runtime.progress import Advance
from faunabench.bench.training.lineage import Epoch
from faunabench.bench.training.state import State

_SAVE_SECONDS = 30
_MOST_VALIDATION_EXAMPLES = 4096


@dataclass(frozen=True, eq=False)
class Loop:
    """Trains a state with AdamW, and keeps the weights of its best epoch."""

    learner: Learner
    training: Examples
    validation: Examples
    preset: Preset
    compute: Compute
    seed: int
    starts_as_baseline: bool = False

    @cached_property
    def steps_per_epoch(self) -> int:
        return math.ceil((self.preset.examples or len(self.training)) / self.preset.batch)

    @property
    def steps(self) -> int:
        return self.preset.epochs * self.steps_per_epoch

    def run(self, state: State, save: Callable[[], None], advance: Advance) -> None:
        """Take the remaining steps, saving every half minute."""
        position, saved = state.position, time.perf_counter()
        started = saved - position.seconds
        if not position.epochs:
            self._end_epoch(state, None)
        advance(position.step)
        for batch in _prefetched(self._batch, range(position.step, self.steps)):
            position.losses += self._step(state, batch)
            position.step += 1
            if position.step % self.steps_per_epoch == 0:
                self._end_epoch(state, position.losses / self.steps_per_epoch)
                position.losses = 0
            position.seconds = time.perf_counter() - started
            if time.perf_counter() - saved >= _SAVE_SECONDS:
                save()
                saved = time.perf_counter()
            advance(1)

    def _batch(self, step: int) -> Any:
        """The next stretch of an endless series of shuffles."""
        count, size = len(self.training), self.preset.batch
        laps, places = np.divmod(np.arange(step * size, (step + 1) * size), count)
        pairs = zip(laps.tolist(), places, strict=True)
        indices = np.array([_shuffle(self.seed, lap, count)[place] for lap, place in pairs])
        return self.training.batch(indices, np.random.default_rng((self.seed, 1, step)))

    def _step(self, state: State, batch: Any) -> float:
        step, optimiser = state.position.step, state.optimiser
        torch.manual_seed(int(np.random.default_rng((self.seed, 2, step)).integers(2**63)))
        for group in optimiser.param_groups:
            group["lr"] = group["rate_share"] * self._rate(step)
        with self.compute.autocast():
            loss = self.learner.loss(state.model.train(), batch).loss
        if not loss.isfinite():
            raise TrackerError(f"the loss became {loss.item()} at step {step}; lower the rate")
        optimiser.zero_grad()
        state.scaler.scale(loss).backward()
        state.scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(state.model.parameters(), self.preset.clipping)
        state.scaler.step(optimiser)
        state.scaler.update()
        return loss.item()

    def _rate(self, step: int) -> float:
        preset, done = self.preset, step / self.steps
        if preset.drops:
            decay = 0.1 ** sum(done * preset.epochs >= epoch for epoch in preset.drops)
        else:
            decay = (1 + math.cos(math.pi * done)) / 2
        return (
            preset.learning_rate * decay * min(1, (step + 1) / max(1, preset.warmup * self.steps))
        )

    def _end_epoch(self, state: State, loss: float | None) -> None:
        """Without validation, the latest weights count as the best."""
        epochs, best = state.position.epochs, state.position.best
        validation_loss, score, points = self._validate(state.model.eval())
        epochs.append(Epoch(len(epochs), loss, validation_loss, score))
        to_beat = epochs[best].score or 0
        if best == 0:
            error = math.sqrt(to_beat * (100 - to_beat) / max(points, 1))
            to_beat = to_beat + error if self.starts_as_baseline else -1
        if loss is None or score is None or score > to_beat:
            state.keep_as_best(len(epochs) - 1)

    @torch.no_grad()
    def _validate(self, model: torch.nn.Module) -> tuple[float | None, float | None, float]:
        """The loss, the percentage of points that are right, and how many there are."""
        count, size = len(self.validation), self.preset.batch
        chosen = np.sort(_shuffle(0, 0, count)[:_MOST_VALIDATION_EXAMPLES])
        totals = np.zeros(3)
        starts = range(0, len(chosen), size)
        for batch in _prefetched(
            lambda at: self.validation.batch(chosen[at:][:size], None), starts
        ):
            with self.compute.autocast():
                outcome = self.learner.loss(model, batch)
            totals += outcome.loss.item() * outcome.count, 100 * outcome.correct, outcome.count
        loss, score, points = totals.tolist()
        return (loss / points, score / points, points) if points else (None, None, 0)


@lru_cache(4)
def _shuffle(seed: int, lap: int, count: int) -> np.ndarray:
    return np.random.default_rng((seed, 0, lap)).permutation(count)


def _prefetched(load: Callable[[int], Any], numbers: range) -> Iterator[Any]:
    """Each batch, with the next being loaded meanwhile."""
    with ThreadPoolExecutor(1, "batches") as thread:
        ahead = [thread.submit(torch.no_grad()(load), number) for number in numbers[:1]]
        for index in range(len(numbers)):
            ahead += [thread.submit(torch.no_grad()(load), x) for x in numbers[index + 1 :][:1]]
            yield ahead.pop(0).result()
