"""One training: a method, its data, and the folder in which the checkpoint is made."""

import gc
import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from faunabench.bench.core import InputError, MethodUnavailableError
from faunabench.bench.core.errors import describe
from faunabench.bench.core.records import Training, Weights
from faunabench.bench.execution.costs import Cost, slowdown
from faunabench.bench.runtime.devices import hardware_name
from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.files import cache_folder, write_text
from faunabench.bench.runtime.learning import DESIGN_KEY, Learner, read_metadata
from faunabench.bench.runtime.loading import split_loader
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.runtime.source_digest import digest_source
from faunabench.bench.runtime.weight_digests import digest_weights
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.tracking.readiness import CHECKPOINT_NAME
from faunabench.bench.training.lineage import LINEAGE_KEY, Lineage, Seen, read_lineage
from faunabench.bench.training.material import Division, Material
from faunabench.bench.training.starts import fetch_start, find_start

_SEAL = ".model.digest"  # safetensors has no checksum, so damage would pass for weights.
_HARNESS_MODULES = ("faunabench.bench.training.fitting", "faunabench.bench.training.material")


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
        if lineage is None or lineage.key != self.key:
            return False
        seal = self.checkpoint.with_name(_SEAL)
        return not seal.exists() or seal.read_bytes() == digest_weights([self.checkpoint]).encode()

    @property
    def can_resume(self) -> bool:
        try:
            return read_metadata(self.state_file).get("key") == self.key
        except InputError:
            return False

    def cost(self, counted: set[str]) -> Cost:
        """Leaves out the features of the clips in `counted`, to which it adds its own."""
        preset, training = self.training.chosen, self.training
        if self.key in counted or preset.images == 0:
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
                fresh += frames * preset.passes * (key not in counted)
                labelled += frames
                counted.add(key)
        examples = preset.epochs * (preset.examples or labelled)
        milliseconds = fresh * training.frame_ms + examples * preset.example_ms
        seconds = milliseconds / 1000 * slowdown(self.prepared)
        return before + Cost(seconds, preset.megabytes, fresh * training.frame_megabytes)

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
        from faunabench.bench.training.fitting import fit, unchanged
        from faunabench.bench.training.state import write_tensors

        training, compute = self.training, self.prepared.compute
        name, without = self.prepared.record.name, self.material.without
        start = self._fetched_start(progress)
        learner = load_learner(self.prepared, start)
        if training.chosen.images == 0:
            (state, design), seen = unchanged(self, learner), []
        else:
            state, design = fit(self, learner, progress)
            seen = [Seen.of(each) for each in self.division.datasets]
        if inherited := start and read_lineage(start):
            seen += [each for each in inherited.seen if each not in seen]
        lineage = Lineage(
            key=self.key,
            method=name,
            learner=split_loader(training.learner)[1],
            backbone=self.prepared.method.backbone_identity,
            backbone_weights=self.prepared.backbone_digest,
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
        unseal(self.checkpoint)
        write_tensors(self.checkpoint, state.best, metadata)
        write_text(self.checkpoint.with_name(_SEAL), digest_weights([self.checkpoint]))


def unseal(checkpoint: Path) -> None:
    """Forget the digest of a checkpoint that is about to be replaced."""
    checkpoint.with_name(_SEAL).unlink(missing_ok=True)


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
