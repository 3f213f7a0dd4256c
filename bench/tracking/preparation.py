"""From a method to a loaded tracker, or to the reason why there cannot be one."""

import os
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from faunabench.bench.core import MethodUnavailableError, Tracker
from faunabench.bench.core.errors import describe
from faunabench.bench.core.records import Component, MethodRecord, Weights
from faunabench.bench.runtime.devices import Compute, choose_compute
from faunabench.bench.runtime.digests import digest_files
from faunabench.bench.runtime.isolation.interpreter import Interpreter, Survey
from faunabench.bench.runtime.isolation.tracker import IsolatedTracker
from faunabench.bench.runtime.loading import Blueprint, build_tracker, split_loader
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.runtime.source_digest import digest_folders, digest_source
from faunabench.bench.runtime.versions import library_versions
from faunabench.bench.runtime.weight_digests import digest_weights
from faunabench.bench.runtime.weights import download_weights, plain_copy
from faunabench.bench.tracking.methods import Method
from faunabench.bench.tracking.readiness import (
    Ready,
    check_ready,
    local_base,
    local_checkpoint,
    local_weights,
    setup_name,
    untrained_error,
    weight_files,
)

# Besides the tracker's own code, these decide what it is shown and what is kept of its answers.
_HARNESS_MODULES = (
    "faunabench.bench.tracking.pipeline",
    "faunabench.bench.tracking.boxes",
    "faunabench.bench.media.images",
    "faunabench.bench.media.video",
)
_FIRST_SAFE_TORCH = (2, 6)  # before it, a crafted checkpoint can run code despite weights_only


@dataclass(frozen=True)
class PreparedMethod:
    """A method whose code and weights are on this machine.

    Attributes:
        interpreter: What it runs under. None if it runs in this process.
        survey: What is installed there.
        box_tracker: The method whose tracks give this one its boxes.
    """

    method: Method
    blueprint: Blueprint
    compute: Compute
    interpreter: Interpreter | None = None
    survey: Survey = field(default_factory=lambda: Survey({}, {}))
    box_tracker: "PreparedMethod | None" = None

    @property
    def record(self) -> MethodRecord:
        return self.method.record

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All about the method that can change its answers, and nothing else."""
        loaders = [split_loader(component.loader) for component in self.method.components]
        weights = [
            file for each in self.method.components for file in weight_files(self.method, each)
        ]
        weights += [Path(self.blueprint.checkpoint)] if self.blueprint.checkpoint else []
        texts = [value for value in self.method.settings.values() if isinstance(value, str)]
        # Path.is_file raises on text that is too long to be a name.
        files = [Path(text) for text in texts if os.path.isfile(text)]  # noqa: PTH113
        return {
            "classes": [class_name for _, class_name in loaders],
            "code": digest_source(*(module for module, _ in loaders), *_HARNESS_MODULES),
            "upstream": self._upstream_digest(),
            "weights": digest_weights(weights) if weights else None,
            "settings": self.method.settings,
            "files_in_settings": digest_files(files) if files else None,
            "needs": asdict(self.record.needs),
            "compute": asdict(self.compute) if self.method.uses_torch else None,
            "box_tracker": self.box_tracker and self.box_tracker.identity,
        }

    @property
    def backbone_digest(self) -> str | None:
        """Of its backbone's weights, if it has any and they are here."""
        files = weight_files(self.method, self.method.backbone) if self.method.backbone else []
        return digest_weights(files) if files else None

    @property
    def versions(self) -> dict[str, str]:
        """Of our libraries, and of those under the method's own interpreter."""
        isolated = {f"isolated {name}": each for name, each in self.survey.versions.items()}
        return library_versions() | self.backbone_versions | isolated

    @property
    def backbone_versions(self) -> dict[str, str]:
        """Of the optional libraries that its backbone runs on."""
        names = self.method.backbone.libraries if self.method.backbone else ()
        return {name: each.version for name in names for each in distributions(name=name)}

    def with_checkpoint(self, checkpoint: Path) -> "PreparedMethod":
        """A trainable method, once it has been trained."""
        return replace(self, blueprint=replace(self.blueprint, checkpoint=str(checkpoint)))

    def load(self) -> Tracker:
        """Import the tracker and load its weights, in a subprocess if it is isolated."""
        if self.record.training and not self.blueprint.checkpoint:
            raise untrained_error(self.method)
        try:
            if self.interpreter is None:
                return build_tracker(self.blueprint, self.compute)
            tracker = IsolatedTracker(
                self.safe_blueprint(), self.compute, self.interpreter, self.record.timeout
            )
            tracker.start()
        except (Exception, SystemExit) as error:
            remedy = (
                "Install what it imports."
                if isinstance(error, ImportError)
                else "Check its code, settings and weights."
            )
            raise MethodUnavailableError(self.method.name, describe(error), remedy) from error
        return tracker

    def safe_blueprint(self) -> Blueprint:
        """An old torch is given bare arrays, so that ours is the one to open the checkpoint."""
        weights = self.blueprint.weights
        if weights and self.method.upstream and self.survey.older_than("torch", _FIRST_SAFE_TORCH):
            return replace(self.blueprint, weights=str(plain_copy(Path(weights))))
        return self.blueprint

    def _upstream_digest(self) -> str | None:
        if upstream := self.method.upstream:
            folders = [each for name in upstream.packages for each in self.survey.modules[name]]
            return digest_folders(map(Path, folders))
        source = self.interpreter and self.interpreter.source
        return digest_folders([Path(source)]) if source else None


def compute_for(method: Method, *choices: str) -> Compute:
    """`choose_compute`, less the import of torch for a method that does not use it."""
    return choose_compute(*choices) if method.uses_torch else Compute()


def prepare(
    method: Method, compute: Compute, progress: Progress, *, named: bool, download: bool = True
) -> PreparedMethod:
    """Check the method and download what it lacks. Without `download` it serves only to plan."""
    compute = compute if method.uses_torch else Compute()
    ready = check_ready(method, named=named, device=compute.device)
    method, compute = ready.method, _usable_compute(ready, compute, progress)
    if method.record.needs.gpu and compute.device == "cpu":
        raise MethodUnavailableError(method.name, "it needs a GPU", "Run it on a machine with one.")
    for weights in ready.missing:
        verb = "Downloading" if download else "Would download"
        progress.note(f"{verb} {weights.origin} ({weights.megabytes:.0f} MB).")
        if download:
            _download(method, weights, progress)

    def blueprint(component: Component, backbone: Blueprint | None = None) -> Blueprint:
        paths = local_weights(method, component), local_base(method, component)
        weights, base = (str(path) if path else None for path in paths)
        return Blueprint(component.loader, component.settings, weights, backbone, base)

    backbone = blueprint(method.backbone) if method.backbone else None
    prepared = PreparedMethod(
        method, blueprint(method.record, backbone), compute, ready.interpreter, ready.survey
    )
    checkpoint = local_checkpoint(method)
    return prepared.with_checkpoint(checkpoint) if checkpoint else prepared


def _usable_compute(ready: Ready, compute: Compute, progress: Progress) -> Compute:
    """What the method will really use, since that is what gets recorded."""
    if not ready.survey.has_device:
        progress.note(f"{ready.method.name} runs on the CPU: its torch has no {compute.device}.")
        return Compute()
    if ready.method.record.needs.full_precision:
        return Compute(compute.device)
    torch_only = any(component.torch_only for component in ready.method.components)
    if torch_only or "openvino" not in ready.survey.modules:
        return replace(compute, runtime="torch")
    return compute


def _download(method: Method, weights: Weights, progress: Progress) -> None:
    try:
        download_weights(weights, progress)
    except Exception as error:
        files, option = Path(weights.file).name, "FILE"
        if weights.companions:
            files, option = f"{', '.join(weights.files)} to the checkpoint's folder", "FOLDER"
        raise MethodUnavailableError(
            method.name,
            f"{weights.origin} could not be downloaded ({type(error.__cause__ or error).__name__})",
            f"Connect to the internet, or copy {files} here and run "
            f"`bench setup {setup_name(method, weights)} --weights {option}`.",
        ) from error
