"""The record of how a run was made."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from faunabench.bench.core.records import Weights
from faunabench.bench.datasets.midpoints import midpoints_of
from faunabench.bench.execution.submissions import Submission
from faunabench.bench.runtime.configs import validate
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.versions import library_versions
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.tracking.methods import Method
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.training.lineage import Lineage
from faunabench.bench.workflows.reproduction import method_arguments
from faunabench.reports.cards import MethodCard, TrainingCard

_OWN_COPY = "the user's own copy"


@dataclass(frozen=True)
class BoardRecord:
    """Enough to score a board again.

    Attributes:
        clips: How many of the split's clips it has.
        predictions: By method and clip, the files within the result store.
        fold_predictions: Likewise by method, held-out family and clip.
        trusted_predictions: Whether predictions stood as the truth, as they always did in 0.1.0.
        families: Those that it was cut down to, if any.
    """

    dataset: str
    layout: str
    folder: str
    split: str
    clips: int
    fingerprint: str
    protocol: str
    reference: str
    predictions: dict[str, dict[str, str]]
    midpoints: Sequence[str] = ()
    fold_predictions: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    holdout: bool = False
    trusted_predictions: bool = True
    families: Sequence[str] = ()


@dataclass(frozen=True)
class _MethodRun:
    """What the site shows of `describe_run`'s record of a method."""

    finished: str
    versions: dict[str, Any]
    hardware: str
    needs: dict[str, Any]
    code: str | None = None
    upstream: str | None = None
    weights: str | None = None
    libraries: dict[str, Any] | None = None
    isolated: dict[str, Any] | None = None


def describe_run(methods: Sequence[tuple[PreparedMethod, str]]) -> dict[str, Any]:
    """Versions, settings, weights and precision of methods, each given with its hardware."""
    return {
        "finished": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "versions": library_versions(),
        "methods": {
            prepared.record.name: {
                **prepared.identity,
                "hardware": hardware,
                "own_weights": prepared.method.weights_path is not None,
                "libraries": prepared.backbone_versions,
                "isolated": prepared.interpreter and prepared.survey.versions,
                "records": [asdict(component) for component in prepared.method.components],
            }
            for prepared, hardware in methods
        },
    }


def describe_board(
    evaluator: Evaluator,
    predictions: dict[str, dict[str, str]],
    fold_predictions: dict[str, dict[str, dict[str, str]]],
    *,
    holdout: bool,
) -> dict[str, Any]:
    """A `BoardRecord` as plain data."""
    dataset = evaluator.dataset
    record = BoardRecord(
        dataset=dataset.name,
        layout=dataset.record.name,
        folder=str(dataset.folder.resolve()),
        split=dataset.split,
        clips=len(dataset.clips),
        fingerprint=dataset.fingerprint,
        protocol=evaluator.protocol.name,
        reference=evaluator.reference,
        predictions=predictions,
        midpoints=midpoints_of(dataset),
        fold_predictions=fold_predictions,
        holdout=holdout,
        trusted_predictions=dataset.trusted_predictions,
        families=dataset.only_families,
    )
    return asdict(record)


def method_card(
    method: Method, compute: Compute | None = None, lineages: Sequence[Lineage] = ()
) -> MethodCard:
    """What the site says about a method."""
    origins = [
        _OWN_COPY if method.own_weights(each) else _origin(weights)
        for each in method.components
        for weights in filter(None, (each.weights, each.base))
    ]
    return MethodCard(
        name=method.name,
        kind=method.record.kind,
        description=method.record.description,
        licence=method.licence,
        citations=[each.citation for each in method.components if each.citation],
        weights=", ".join(dict.fromkeys(origins)),
        trained_on=[name for each in method.components for name in each.trained_on],
        tuned_on=list(method.record.tuned_on),
        settings=[f"{key}={value}" for key, value in method.settings.items()],
        compute=", ".join(asdict(compute).values()) if compute and method.uses_torch else "",
        arguments=method_arguments(method),
        trainings=[
            TrainingCard(
                data=each.data,
                without=each.without,
                preset=each.preset_name,
                seed=each.seed,
                seconds=each.seconds,
                hardware=each.hardware,
                best=each.best,
                losses=[epoch.loss for epoch in each.epochs],
                validation_losses=[epoch.validation_loss for epoch in each.epochs],
                scores=[epoch.score for epoch in each.epochs],
            )
            for each in lineages
        ],
    )


def with_provenance(card: MethodCard, provenance: Mapping[str, Any]) -> MethodCard:
    """The card with what the run recorded of the method, if it ran."""
    if not (own := provenance.get("methods", {}).get(card.name)):
        return card
    # The methods of a merged run each have their own date and versions.
    run = validate(_MethodRun, {**provenance, **own}, f"run.json: {card.name}")
    versions = run.versions | (run.libraries or {}) | (run.isolated or {})
    facts = {
        "Finished": run.finished,
        "Hardware": run.hardware,
        "Digest of its code": run.code,
        "Digest of upstream's": run.upstream,
        "Digest of its weights": run.weights,
        "Versions": ", ".join(f"{name} {version}" for name, version in versions.items()),
    }
    known = {term: fact for term, fact in facts.items() if fact}
    return replace(card, later_frames=bool(run.needs.get("later_frames")), provenance=known)


def submission_card(submission: Submission) -> MethodCard:
    """The little that is known about predictions made elsewhere."""
    return MethodCard(
        name=submission.name,
        kind="predictions made elsewhere",
        description=submission.description,
    )


def _origin(weights: Weights) -> str:
    if weights.url:
        return Path(weights.file).name
    return f"{weights.repository} at {weights.revision[:7]}" if weights.repository else _OWN_COPY
