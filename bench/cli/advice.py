"""The last lines of a run on real animals: which method to use, and how."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from faunabench.bench.scoring.protocols import EACH, NO_REFERENCE
from faunabench.bench.scoring.results import NO_BOXES, Board, Row

_BOXES_OF_THE_LABELS = ("truth", "file")


def advice(
    boards: Sequence[Board], methods: Sequence[str], settings: Sequence[str]
) -> Iterator[str]:
    """For each dataset, the verdict of the board that decides and the command that follows it.

    Args:
        methods: As the user named them, since one from a file is not known by its row's name.
        settings: As given to `--set`.
    """
    datasets: dict[str, list[Board]] = {}
    for board in boards:
        if not board.synthetic and board.ranked_rows and board.reference != NO_REFERENCE:
            datasets.setdefault(board.dataset, []).append(board)
    for name, own in datasets.items():
        # Many prompts say more than one.
        deciding = next((board for board in own if board.reference == EACH), own[0])
        yield f"\nOn {name}, with {_prompted(deciding)}: {deciding.verdict}"
        leader = deciding.ranked_rows[0]
        for board in own:
            if board.protocol == deciding.protocol and _rank(board, leader) != 1:
                yield f"With {_prompted(board)}, {board.ranked_rows[0].method} scores highest."
        if best := next(filter(_can_track, deciding.ranked_rows), None):
            which = "it" if best is leader else f"{best.method}, the best that you can run as it is"
            yield f"To track with {which}, save a PROMPT with `bench prompt VIDEO`, then run:"
            yield f"  {command_line(_track_arguments(best, _files_by_name(methods), settings))}"


def command_line(arguments: Sequence[object]) -> str:
    """The words as this system's shell needs them, so that each stays one word of text."""
    return " ".join(map(_for_windows if os.name == "nt" else shlex.quote, map(str, arguments)))


def _for_windows(word: str) -> str:
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # Within double quotes, cmd and PowerShell still expand these. PowerShell's single ones do not.
    return "'" + word.replace("'", "''") + "'" if re.search(r'["$`%]', word) else f'"{word}"'


def _prompted(board: Board) -> str:
    which = "each labelled" if board.reference == EACH else f"the {board.reference}"
    return f"{which} frame prompted"


def _rank(board: Board, row: Row) -> int | None:
    return next((each.rank for each in board.rows if each.method == row.method), 1)


def _can_track(row: Row) -> bool:
    failed = len(row.failures) == row.clips
    return not (row.submitted or row.fold or failed or row.boxes in _BOXES_OF_THE_LABELS)


def _files_by_name(methods: Sequence[str]) -> dict[str, str]:
    from faunabench.bench.tracking.discovery import find_method
    from faunabench.bench.workflows.boards import split_names

    return {find_method(each).name: each for each in split_names(methods) if each.lower() != "all"}


def _track_arguments(row: Row, typed: Mapping[str, str], settings: Sequence[str]) -> list[str]:
    from faunabench.bench.tracking.discovery import find_method

    name = row.method.removesuffix(f"+{row.boxes}")
    words = ["bench", "track", "VIDEO", "--prompt", "PROMPT", "--method", typed.get(name, name)]
    words += ["--boxes", typed.get(row.boxes, row.boxes)] * (row.boxes != NO_BOXES)
    for setting in settings:
        owner, _, key = setting.partition("=")[0].strip().rpartition(":")
        if owner == name or (not owner and find_method(typed.get(name, name)).accepts(key)):
            words += ["--set", setting]
    return [*words, "--out", "tracks.csv"]
