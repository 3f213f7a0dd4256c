"""Who takes part on a board, under which name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.progress import Progress
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.tracking.methods import Method
from faunabench.bench.tracking.preparation import PreparedMethod, prepare
from faunabench.bench.tracking.readiness import check_trains_unasked
from faunabench.bench.workflows.boxes import BoxSource


@dataclass(frozen=True, eq=False)
class Contender:
    """A method and its boxes, under the name of its row.

    Attributes:
        named: Whether the user asked for it, so that the run stops if it cannot take part.
        may_train: Whether a long training is wanted although it was not named.
    """

    name: str
    method: Method
    boxes: BoxSource | None
    named: bool
    may_train: bool = False

    def prepare(self, compute: Compute, progress: Progress, *, download: bool) -> PreparedMethod:
        """Its method under its own name, with its box tracker."""
        prepared = prepare(self.method, compute, progress, named=self.named, download=download)
        if not (self.named or self.may_train):
            check_trains_unasked(self.method)
        record = replace(prepared.record, name=self.name)
        prepared = replace(prepared, method=replace(prepared.method, record=record))
        return self.boxes.equip(prepared, progress, download=download) if self.boxes else prepared


def name_contenders(
    entrants: Sequence[tuple[Method, BoxSource | None]], named: set[str]
) -> list[Contender]:
    """A row is named `method+boxes` where the method has, or could have, another row."""
    rows = Counter(method.name for method, _ in entrants)
    return [
        Contender(
            f"{method.name}+{boxes.name}"
            if boxes and (rows[method.name] > 1 or not method.record.needs.boxes)
            else method.name,
            method,
            boxes,
            method.name in named,
        )
        for method, boxes in entrants
    ]


@dataclass(frozen=True, eq=False)
class Contest:
    """A board, and who takes part.

    Attributes:
        holdout: Whether each family is scored by models that have not seen it.
        training_split: What to train on, if not the split that goes with the board's.
    """

    evaluator: Evaluator
    contenders: Sequence[Contender]
    holdout: bool = False
    training_split: str | None = None
