"""From stored predictions and submissions to the boards, the summary and the site."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from faunabench.bench.core import MethodUnavailableError
from faunabench.bench.execution.submissions import Submission
from faunabench.bench.scoring.analysis import analyse
from faunabench.bench.scoring.evaluator import Entry, Evaluator
from faunabench.bench.scoring.families import with_families
from faunabench.bench.scoring.results import Board, SuiteReport
from faunabench.bench.workflows.provenance import describe_board, submission_card, with_provenance
from faunabench.bench.workflows.reproduction import board_arguments
from faunabench.bench.workflows.run_folder import RunFolder
from faunabench.bench.workflows.stills import Stills
from faunabench.reports.cards import MethodCard
from faunabench.reports.site import Study, render_site


@dataclass(frozen=True)
class Run:
    """A finished run, with the paths of its summary and front page. A dry run has no boards."""

    boards: list[Board]
    summary: Path
    page: Path
    suite: SuiteReport | None = None

    @property
    def complete(self) -> bool:
        """Whether every clip that was attempted here finished."""
        rows = (row for board in self.boards for row in board.rows)
        return not any(row.failures for row in rows if not row.submitted)


@dataclass(frozen=True)
class Standing:
    """A board before it is scored, less its submissions.

    Attributes:
        predictions: By method and clip, the files behind the entries, within the result store.
        fold_predictions: Likewise by method, held-out family and clip.
        holdout: Whether families were left out because the user asked.
    """

    evaluator: Evaluator
    entries: list[Entry] = field(default_factory=list)
    unavailable: list[MethodUnavailableError] = field(default_factory=list)
    predictions: dict[str, dict[str, str]] = field(default_factory=dict)
    fold_predictions: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    holdout: bool = False


def publish(
    folder: RunFolder,
    standings: Sequence[Standing],
    cards: Sequence[MethodCard],
    provenance: Mapping[str, Any],
    suite: SuiteReport | None = None,
    *,
    publish_media: bool = False,
) -> Run:
    """Score each board together with the folder's submissions for it, and write all the outputs.

    Args:
        publish_media: Whether footage that is not generated goes into the site's folder too.
    """
    shown = {card.name: with_provenance(card, provenance) for card in cards}
    taken = set(shown)
    entries, boards, described = [], [], []
    for standing in standings:
        evaluator, of_board = standing.evaluator, list(standing.entries)
        for submission in folder.submissions.load(evaluator.tasks):
            if submission.name in taken:
                submission = replace(submission, name=f"{submission.name} (submitted)")
            of_board.append(submitted_entry(evaluator, submission))
            shown[submission.name] = submission_card(submission)
        entries.append((evaluator, of_board))
        board = evaluator.score(of_board, standing.unavailable)
        boards.append(with_families(board, evaluator, of_board, holdout=standing.holdout))
        files = standing.predictions, standing.fold_predictions
        described.append(describe_board(evaluator, *files, holdout=standing.holdout))
    folder.write_points(entries)
    folder.write_provenance({**provenance, "cards": list(map(asdict, cards)), "boards": described})
    folder.write_summary(boards, suite)
    stills, studies = Stills(publish=publish_media), []
    for standing, (evaluator, of_board), board in zip(standings, entries, boards, strict=True):
        analysis = analyse(evaluator, of_board, board)
        arguments = board_arguments(evaluator, holdout=standing.holdout)
        studies.append(Study(analysis and stills.illustrate(analysis, evaluator), arguments))
    folder.write_site(render_site(boards, list(shown.values()), suite, studies), stills)
    return Run(boards, folder.summary, folder.page, suite)


def submitted_entry(evaluator: Evaluator, submission: Submission) -> Entry:
    """The entry of predictions that were made elsewhere."""
    answered = {
        clip: np.isfinite(tracks.points).any(axis=(0, 1, 3))
        for clip, tracks in submission.tracks.items()
    }
    covered = np.any(list(answered.values()), axis=0)
    return Entry(
        method=submission.name,
        predicted=evaluator.predicted(list(submission.tracks.values())),
        tracks=list(submission.tracks.values()),
        failures={clip: "not submitted" for clip, some in answered.items() if not some.any()},
        boxes=submission.boxes,
        keypoints=[name for name, kept in zip(evaluator.keypoints, covered, strict=True) if kept],
        submitted=True,
    )
