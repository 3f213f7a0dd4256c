"""One training: a method, its data, and the folder in which the checkpoint is made."""

import gc
import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from faunabench.bench.core import InputError, MethodUnavailableError
from faunabench.bench.core.errors import describe
from faunabench.bench.core.records import Training, Weights
from faunabench.bench.execution.costs import Cost, size
from faunabench.bench.runtime.devices import hardware_name
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.feature_store import CAP_VARIABLE, feature_cap_bytes
from faunabench.bench.runtime.files import cache_folder
from faunabench.bench.runtime.learning import DESIGN_KEY, Learner, Lesson, read_metadata
from faunabench.bench.runtime.loading import split_loader
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.runtime.source_digest import digest_source
from faunabench.bench.runtime.weight_digests import digest_weights
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.tracking.readiness import CHECKPOINT_NAME
from faunabench.bench.training.lineage import LINEAGE_KEY, Lineage, Seen, read_lineage
from faunabench.bench.training.material import Division, Material
from faunabench.bench.training.starts import fetch_start, find_start

_HARNESS_MODULES = ("faunabench.bench.training.loop", "faunabench.bench.training.material")


@dataclass(frozen=True, eq=False)
class Job:
    """Trains a method once. Doing the same job again resumes it, or finds it done.

    Attributes:
        out: Its folder. By default, one in the cache that is named after all that decides it.
    """

    prepared: PreparedMethod
    material: Material
    out: Path | None = None

    @property
    def training(self) -> Training:
        assert self.prepared.record.training
        return self.prepared.record.training

    @cached_property
    def division(self) -> Division:
        return self.material.divide(self.training.chosen, self.training.seed)

    @cached_property
    def start(self) -> "Weights | Path | Job | None":
        """What the preset starts from."""
        start = find_start(self.prepared, self.material.without)
        return Job(start, self.material) if isinstance(start, PreparedMethod) else start

    @cached_property
    def key(self) -> str:
        """A digest of all that can change the checkpoint."""
        identity, training, division = self.prepared.identity, self.training, self.division
        return digest_values(
            {name: identity[name] for name in ("code", "weights", "settings", "compute")},
            digest_source(split_loader(training.learner)[0], *_HARNESS_MODULES),
            [training.learner, training.pairs, training.starts_as_baseline, training.seed],
            asdict(training.chosen),
            [each.fingerprint for each in division.training + division.validation],
            [division.keypoints, self.material.without],
            self.start.key if isinstance(self.start, Job) else str(self.start),
            digest_weights([self.start]) if isinstance(self.start, Path) else None,
        )

    @property
    def checkpoint(self) -> Path:
        return (self.out or cache_folder() / "checkpoints" / self.key) / CHECKPOINT_NAME

    @property
    def state_file(self) -> Path:
        return self.checkpoint.with_name("state.safetensors")

    @property
    def is_done(self) -> bool:
        try:
            lineage = read_lineage(self.checkpoint)
        except InputError:
            return False
        return lineage is not None and lineage.key == self.key

    @property
    def can_resume(self) -> bool:
        try:
            return read_metadata(self.state_file).get("key") == self.key
        except InputError:
            return False

    def cost(self, counted: set[str]) -> Cost:
        """Leaves out the features of the clips in `counted`, to which it adds its own."""
        preset, training = self.training.chosen, self.training
        if self.key in counted:
            return Cost()
        counted.add(self.key)
        first = self.start
        before = first.cost(counted) if isinstance(first, Job) and not first.is_done else Cost()
        fresh = labelled = 0
        for dataset in self.division.datasets:
            for clip in dataset.clips:
                frames = max(len(clip.labels.frames), 1 + training.pairs)
                key = digest_values(
                    training.learner, self.prepared.identity["settings"], clip.frames.key
                )
                fresh += frames * (key not in counted)
                labelled += frames
                counted.add(key)
        examples = preset.epochs * (preset.examples or labelled)
        milliseconds = fresh * training.frame_ms + examples * preset.example_ms
        return before + Cost(
            milliseconds / 1000, preset.megabytes, fresh * training.frame_megabytes
        )

    def run(self, progress: Progress) -> Path:
        """Returns the checkpoint.

        Raises:
            MethodUnavailableError: If the method does not load, or the data has nothing for it.
        """
        if not self.is_done:
            self._train(progress)
            self.state_file.unlink(missing_ok=True)
            gc.collect()  # The next fold loads a backbone of its own.
        return self.checkpoint

    def _fetched_start(self, progress: Progress) -> Path | None:
        if isinstance(self.start, Weights):
            return fetch_start(self.prepared.record.name, self.start, progress)
        return self.start.run(progress) if isinstance(self.start, Job) else self.start

    def _train(self, progress: Progress) -> None:
        import torch

        from faunabench.bench.training.loop import Loop
        from faunabench.bench.training.state import State, write_tensors

        division, training, compute = self.division, self.training, self.prepared.compute
        name, without = self.prepared.record.name, self.material.without
        title = f"{name}{f' without {without}' if without else ''}"
        own, spared = (
            division.lessons(each, pairs=training.pairs)
            for each in (division.training, division.validation)
        )
        start = self._fetched_start(progress)
        learner = load_learner(self.prepared, start)
        seen = [Seen.of(each) for each in division.datasets]
        if inherited := start and read_lineage(start):
            seen += [each for each in inherited.seen if each not in seen]
        _warn_of_a_small_cache(learner, own + spared, progress)
        with progress.stage(f"Preparing {title}", len(own + spared)) as advance:
            examples = learner.examples(own, advance, training=True)
            validation = learner.examples(spared, advance, training=False)
        if not len(examples):
            cause = f"its data{' outside ' + without if without else ''} has nothing to learn from"
            raise MethodUnavailableError(name, cause, "Train it on more labelled frames.")

        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(training.seed)
            model, design = learner.build(own)
            state = State(model, training.chosen, compute)
            rules = training.chosen, compute, training.seed, training.starts_as_baseline
            loop = Loop(learner, examples, validation, *rules)
            if self.can_resume:
                state.restore(self.state_file)
                progress.note(f"Resuming {title} at step {state.position.step} of {loop.steps}.")
            with progress.stage(f"Training {title}", loop.steps) as advance:
                loop.run(state, lambda: state.save(self.state_file, self.key), advance)
        lineage = Lineage(
            key=self.key,
            method=name,
            learner=split_loader(training.learner)[1],
            backbone=self.prepared.method.backbone_identity,
            preset_name=training.preset,
            preset=training.chosen,
            seed=training.seed,
            without=without,
            seen=seen,
            epochs=state.position.epochs,
            best=state.position.best,
            seconds=state.position.seconds,
            hardware=hardware_name(compute.device),
        )
        metadata = {DESIGN_KEY: json.dumps(design), LINEAGE_KEY: json.dumps(asdict(lineage))}
        write_tensors(self.checkpoint, state.best, metadata)


def load_learner(prepared: PreparedMethod, start: Path | None = None) -> Learner:
    """Import it and load its weights, or say why the method is unavailable."""
    blueprint, training = prepared.blueprint, prepared.record.training
    assert training
    settings = blueprint.settings | training.chosen.settings | ({"start": start} if start else {})
    try:
        return replace(blueprint, loader=training.learner, settings=settings).build(
            prepared.compute
        )
    except Exception as error:
        remedy = "Check its code, settings and weights."
        raise MethodUnavailableError(prepared.record.name, describe(error), remedy) from error


def _warn_of_a_small_cache(learner: Learner, lessons: list[Lesson], progress: Progress) -> None:
    needed, cap = learner.cache_megabytes(lessons), feature_cap_bytes() / 1e6
    if needed > cap:
        progress.note(
            f"The features need {size(needed)}, and the cache holds {size(cap)}, so they will be "
            f"computed again in every epoch. Set {CAP_VARIABLE}={needed / 900:.2g} or more."
        )
