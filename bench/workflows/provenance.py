"""The record of how a run was made."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

from faunabench.bench.execution.store import ResultStore
from faunabench.bench.execution.units import WorkUnit
from faunabench.bench.runtime.devices import hardware_name
from faunabench.bench.runtime.versions import library_versions
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.reports.site import MethodCard

UnitsByMethod = dict[str, list[WorkUnit]]


def describe_run(
    methods: Sequence[PreparedMethod],
    boards: Sequence[tuple[Evaluator, UnitsByMethod]],
    store: ResultStore,
) -> dict[str, Any]:
    """Versions, settings, weights, precision, hardware, and the data and files of each board."""
    return {
        "finished": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "versions": library_versions(),
        "methods": {
            prepared.record.name: {
                **prepared.identity,
                "hardware": hardware_name(prepared.compute.device),
                "own_weights": prepared.method.weights_path is not None,
                "records": [asdict(component) for component in prepared.method.components],
            }
            for prepared in methods
        },
        "boards": [_describe_board(evaluator, units, store) for evaluator, units in boards],
    }


def method_card(prepared: PreparedMethod) -> MethodCard:
    """What the site says about a method."""
    method, compute = prepared.method, prepared.compute
    weights = [each.weights for each in method.components if each.weights]
    published = ", ".join(f"{each.repository} at {each.revision[:7]}" for each in weights)
    return MethodCard(
        name=method.name,
        kind=method.record.kind,
        description=method.record.description,
        licence=method.licence,
        citations=[each.citation for each in method.components if each.citation],
        weights="the user's own copy" if method.weights_path else published,
        trained_on=[name for each in method.components for name in each.trained_on],
        tuned_on=list(method.record.tuned_on),
        settings=[f"{key}={value}" for key, value in method.settings.items()],
        compute=", ".join(asdict(compute).values()) if method.uses_torch else "",
    )


def _describe_board(
    evaluator: Evaluator, units: UnitsByMethod, store: ResultStore
) -> dict[str, Any]:
    def files(of_method: list[WorkUnit]) -> dict[str, str]:
        paths = {unit.clip: store.path(unit) for unit in of_method}
        return {
            clip: path.relative_to(store.folder).as_posix()
            for clip, path in paths.items()
            if path.exists()
        }

    return {
        "dataset": evaluator.dataset.name,
        "layout": evaluator.dataset.record.name,
        "folder": str(evaluator.dataset.folder.resolve()),
        "split": evaluator.dataset.split,
        "fingerprint": evaluator.dataset.fingerprint,
        "protocol": evaluator.protocol.name,
        "reference": evaluator.reference,
        "predictions": {method: files(of_method) for method, of_method in units.items()},
    }
