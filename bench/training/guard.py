"""Refusing to score a model on what it has seen."""

from collections.abc import Sequence
from pathlib import Path

from faunabench.bench.core import InputError, MethodUnavailableError
from faunabench.bench.datasets.clips import Clip, Dataset
from faunabench.bench.tracking.preparation import PreparedMethod
from faunabench.bench.training.lineage import Lineage, read_lineage


def lineage_of(prepared: PreparedMethod) -> Lineage | None:
    """That of its checkpoint, if `bench train` made one, and made it for this method."""
    training, checkpoint = prepared.record.training, prepared.blueprint.checkpoint
    if not (training and checkpoint):
        return None
    name, remedy = prepared.record.name, "Name another checkpoint."
    try:
        lineage = read_lineage(Path(checkpoint))
    except InputError as error:
        raise MethodUnavailableError(name, str(error), remedy) from error
    ours = training.learner.rpartition(":")[2], prepared.method.backbone_identity
    if lineage and (lineage.learner, lineage.backbone) != ours:
        settings = "".join(f", {key}={value}" for key, value in lineage.backbone.items())
        cause = f"{checkpoint} was trained for {lineage.method}{settings}"
        raise MethodUnavailableError(name, cause, remedy)
    if lineage and prepared.backbone_digest not in (None, lineage.backbone_weights):
        cause = f"{checkpoint} was trained on other weights of its backbone"
        raise MethodUnavailableError(name, cause, "Name those with --set weights=PATH.")
    return lineage


def check_for_leaks(
    name: str, prepared: PreparedMethod, dataset: Dataset, clips: Sequence[Clip], unseen: set[str]
) -> list[str]:
    """What the board should say of a method's training, unless it must not be scored.

    Args:
        name: The row's.
        prepared: The method of the row, or its box tracker.
        dataset: The board's.
        clips: Those that the method is to track.
        unseen: The families that the board will call unseen.

    Raises:
        MethodUnavailableError: If it has seen one of the clips, or may have seen such a family.
    """
    record, lineage = prepared.record, lineage_of(prepared)
    if lineage is None:
        if unseen and (record.training or record.kind == "pose estimator"):
            cause = "nothing records which families its weights have seen"
            raise MethodUnavailableError(name, cause, "Score it without --holdout.")
        elsewhere = f"{record.name} was trained elsewhere, so its data could not be checked."
        return [elsewhere] if record.training else []
    if clip := lineage.seen_clip(dataset, clips):
        remedy = "Score it on other clips, or let `bench run` train it without a checkpoint."
        raise MethodUnavailableError(name, f"its checkpoint was trained on {clip}", remedy)
    if seen := sorted(filter(lineage.may_have_seen, unseen)):
        cause = f"its checkpoint may have seen {seen[0]}, which therefore is not unseen"
        raise MethodUnavailableError(name, cause, "Let `bench run` train it without a checkpoint.")
    notes = [] if lineage.without else [f"{record.name} learned from {lineage.data}."]
    if shared := lineage.shared_videos(dataset, clips):
        notes.append(
            f"{dataset.name}'s splits share source videos: {record.name} learned from other clips "
            f"of {len(shared)} of those that it is scored on, which flatters it."
        )
    return notes
