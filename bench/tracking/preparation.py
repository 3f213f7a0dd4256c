"""From a method to a loaded tracker, or to the reason why there cannot be one."""

from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from faunabench.bench.core import MethodUnavailableError, Tracker
from faunabench.bench.core.errors import describe
from faunabench.bench.core.records import Component, MethodRecord, Weights
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.digests import digest_files
from faunabench.bench.runtime.loading import Blueprint, split_loader
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.runtime.source_digest import digest_source, source_file
from faunabench.bench.runtime.weights import download_weights, find_weights
from faunabench.bench.tracking.methods import Method

UNASKED_DOWNLOAD_MEGABYTES = 100

# Besides the tracker's own code, these decide what it is shown and what is kept of its answers.
_HARNESS_MODULES = (
    "faunabench.bench.tracking.pipeline",
    "faunabench.bench.media.images",
    "faunabench.bench.media.video",
)


@dataclass(frozen=True)
class PreparedMethod:
    """A method whose code and weights are on this machine."""

    method: Method
    blueprint: Blueprint
    compute: Compute

    @property
    def record(self) -> MethodRecord:
        return self.method.record

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All about the method that can change its answers, and nothing else."""
        loaders = [split_loader(component.loader) for component in self.method.components]
        parts = filter(None, (self.blueprint, self.blueprint.backbone))
        weights = [Path(part.weights) for part in parts if part.weights]
        return {
            "classes": [class_name for _, class_name in loaders],
            "code": digest_source(*(module for module, _ in loaders), *_HARNESS_MODULES),
            "weights": digest_files(weights) if weights else None,
            "settings": self.method.settings,
            "needs": asdict(self.record.needs),
            "compute": asdict(self.compute) if self.method.uses_torch else None,
        }

    def load(self) -> Tracker:
        """Import the tracker and load its weights."""
        try:
            tracker = self.blueprint.build(self.compute)
        except (Exception, SystemExit) as error:
            remedy = (
                "Install what it imports."
                if isinstance(error, ImportError)
                else "Check its settings and weights."
            )
            raise MethodUnavailableError(self.method.name, describe(error), remedy) from error
        if not isinstance(tracker, Tracker):
            raise MethodUnavailableError(
                self.method.name, "its class has no `track` method", "Add `track(self, task)`."
            )
        return tracker


def check_ready(method: Method, *, named: bool) -> list[Weights]:
    """Raise if the method cannot run, else give the weights that are still to be downloaded.

    Args:
        method: What to check. Nothing is imported, and the network is not used.
        named: Whether the user asked for it by name, which allows a large download.
    """
    if method.fault:
        raise MethodUnavailableError(method.name, method.fault, "Repair or remove its package.")
    for component in method.components:
        _check_code(method.name, component)
    missing = [
        component.weights
        for component in method.components
        if component.weights and not _local_weights(method, component)
    ]
    megabytes = sum(weights.megabytes for weights in missing)
    if megabytes > UNASKED_DOWNLOAD_MEGABYTES and not named:
        raise MethodUnavailableError(
            method.name,
            f"its weights ({megabytes:.0f} MB) are not downloaded",
            f"Name it once, as in `bench run --methods {method.name}`.",
        )
    return missing


def prepare(
    method: Method, compute: Compute, progress: Progress, *, named: bool, download: bool = True
) -> PreparedMethod:
    """Check the method and download what it lacks. Without `download` it serves only to plan."""
    missing = check_ready(method, named=named)
    compute = compute if method.uses_torch else Compute()
    if method.record.needs.gpu and compute.device == "cpu":
        raise MethodUnavailableError(method.name, "it needs a GPU", "Run it on a machine with one.")
    for weights in missing:
        verb = "Downloading" if download else "Would download"
        progress.note(f"{verb} {weights.repository} ({weights.megabytes:.0f} MB).")
        if not download:
            continue
        try:
            download_weights(weights)
        except Exception as error:
            raise MethodUnavailableError(
                method.name,
                f"{weights.repository} could not be downloaded ({type(error).__name__})",
                f"Connect to the internet, or copy its {weights.file} here and add "
                f"`--set {method.name}:weights=PATH`.",
            ) from error

    def blueprint(component: Component, backbone: Blueprint | None = None) -> Blueprint:
        weights = _local_weights(method, component)
        path = str(weights) if weights else None
        return Blueprint(component.loader, component.settings, path, backbone)

    backbone = blueprint(method.backbone) if method.backbone else None
    return PreparedMethod(method, blueprint(method.record, backbone), compute)


def _check_code(name: str, component: Component) -> None:
    for module in component.requires:
        if find_spec(module.partition(".")[0]) is None:
            raise MethodUnavailableError(
                name, f"the module {module} is not installed", "Install it in this environment."
            )
    if source_file(split_loader(component.loader)[0]) is None:
        raise MethodUnavailableError(
            name, f"{component.loader} was not found", "Correct `loader` in its record."
        )


def _local_weights(method: Method, component: Component) -> Path | None:
    if component.weights is None:
        return None
    if method.weights_path is None or component is not method.weighted_component:
        return find_weights(component.weights)
    path = method.weights_path
    file = path / Path(component.weights.file).name if path.is_dir() else path
    if not file.is_file():
        raise MethodUnavailableError(method.name, f"{file} does not exist", "Correct the path.")
    return file
