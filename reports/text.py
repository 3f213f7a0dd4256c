"""Wording and figures for the pages, with nothing that gives the author's machine away."""

import re
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from faunabench.bench.scoring.results import NO_BOXES, Row
from faunabench.reports.cards import MethodCard

_FOLDERS = re.compile(r"(?<![\w:/.\\<…])(?:[A-Za-z]:|~|\.\.?)?[/\\]+(?:[^/\\'\"\n:;]+[/\\]+)+")


def without_folders(text: str) -> str:
    """Cut the paths in a message down to file names, since the site is for publishing."""
    home = Path.home()
    if home.name:  # Its last part is the user's name.
        text = re.sub(rf"(?<![\w/]){re.escape(str(home))}(?![\w-])", "~", text)
    return _FOLDERS.sub("…/", text)


def figure(value: float | None) -> str:
    """To one decimal, or a dash."""
    return "–" if value is None else f"{value:.1f}"


def p_value(p: float | None) -> str:
    """To three decimals."""
    if p is None:
        return "untested"
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def by_cause(failures: Mapping[str, str]) -> list[tuple[str, list[str]]]:
    """Each cause with its clips, the commonest first."""
    clips = defaultdict(list)
    for clip, cause in failures.items():
        clips[without_folders(cause)].append(without_folders(clip))
    return sorted(clips.items(), key=lambda pair: -len(pair[1]))


def command(card: MethodCard, row: Row, board_arguments: Sequence[str]) -> str:
    """The command that gives the row again. Files that it needs appear by their names alone."""
    if row.submitted:
        words = ["submit", "FILE", "--name", card.name]
    else:
        settings = (word for each in card.settings for word in ("--set", each))
        name = re.sub(r" \(\d+\)$", "", card.name).removesuffix(f"+{row.boxes}")
        words = ["run", *(card.arguments or ["--methods", name, *settings])]
    if row.boxes != NO_BOXES and "--boxes" not in words:
        words += ["--boxes", "BOXES.csv" if row.boxes == "file" else row.boxes]
    words = ["bench", *words, *board_arguments]
    return shlex.join(without_folders(word).replace("…/", "") for word in words)
