"""Who takes part on a board, under which name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.runtime.devices import Compute
from faunabench.bench.runtime.progress import SILENT, Progress
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.protocols import Protocol
from faunabench.bench.scoring.results import TRUE_BOXES
from faunabench.bench.tracking.methods import Method
from faunabench.bench.tracking.preparation import PreparedMethod, prepare
from faunabench.bench.tracking.readiness import trains_unasked, untrained_error
from faunabench.bench.workflows.boxes import FIRST_BOX, BoxSource


@dataclass(frozen=True, eq=False)
class Contender:
    """A method and its boxes, under the name of its row.

    Attributes:
        named: Whether the user asked for it, which allows a large download and a long training.
        boxes_named: Likewise for its box tracker.
        in_suite: A suite goes on without a method that was named and cannot take part on some
            board, and shows one that was not named if its training is done.
    """

    name: str
    method: Method
    boxes: BoxSource | None
    named: bool
    boxes_named: bool = True
    in_suite: bool = False

    @property
    def alias(self) -> str | None:
        """Its row's name in a run where the method has more rows, or fewer."""
        if not self.boxes:
            return None
        suffix = f"+{self.boxes.name}"
        return self.name.removesuffix(suffix) if self.name.endswith(suffix) else self.name + suffix

    def prepare(self, compute: Compute, progress: Progress, *, download: bool) -> PreparedMethod:
        """Its method under its own name, with its box tracker."""
        if not (self.named or trains_unasked(self.method)):
            if not self.in_suite:
                raise untrained_error(self.method)
            download, progress = False, SILENT
        prepared = prepare(self.method, compute, progress, named=self.named, download=download)
        record = replace(prepared.record, name=self.name)
        prepared = replace(prepared, method=replace(prepared.method, record=record))
        return self.boxes.equip(prepared, progress, download=download) if self.boxes else prepared

    def check_may_train(self, part: PreparedMethod) -> None:
        """Refuse a long training, of its method or of its box tracker, that was not asked for."""
        if trains_unasked(part.method):
            return
        if part.record.name == self.name:
            if not self.named:
                raise untrained_error(self.method)
        elif not self.boxes_named:
            error = untrained_error(part.method)
            cause = f"its box tracker {part.record.name} has not been trained"
            raise MethodUnavailableError(self.name, cause, error.remedy)


def finds_without_a_prompt(method: Method) -> bool:
    """Whether it can find keypoints given only their names and the animals' boxes."""
    needs, is_estimator = method.record.needs, method.record.kind == "pose estimator"
    takes_boxes = needs.boxes or (needs.optional_boxes and is_estimator)
    return takes_boxes and not (needs.single_animal or needs.max_frames)


def boxes_under(protocol: Protocol | None, choice: str | Path) -> str | Path:
    """Where nothing is prompted, a box tracker has only the first true box to start from."""
    text = str(choice)
    is_tracker = text.lower() != TRUE_BOXES and (
        Path(text).suffix in (".yaml", ".yml") or not Path(text).exists()
    )
    if protocol and not protocol.prompts and is_tracker and not text.lower().endswith(FIRST_BOX):
        return text + FIRST_BOX
    return choice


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
