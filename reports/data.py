"""The figures behind a board's charts, as scripts: a page opened from disk may not fetch JSON.

Whatever is listed by method follows the board's ranked rows.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from faunabench.bench.scoring.findings import CAUSES, Analysis, Reel
from faunabench.bench.scoring.power import videos_to_settle
from faunabench.bench.scoring.results import Board, Breakdown, FamilyMatrix
from faunabench.reports.text import without_folders

MOST_GROUPS = 100
"""Of one breakdown. Beyond that, those with the lowest scores are shown."""


def board_scripts(key: str, board: Board, analysis: Analysis | None) -> Iterator[tuple[str, str]]:
    """The name and text of each. They are split so that a page loads only what it shows."""
    methods = [row.method for row in board.ranked_rows]
    parts: dict[str, Any] = {
        "breakdowns": {
            "breakdowns": [_breakdown(each, methods) for each in board.breakdowns],
            "families": [_family_matrix(each, methods) for each in board.families],
        },
        "pairs": _pairs(board, methods),
    }
    if analysis:
        reel = _public(analysis.reel)
        parts |= {
            "analysis": {
                "metric": analysis.metric,
                "thresholds": analysis.thresholds,
                "causes": CAUSES,
                "diagnoses": analysis.diagnoses,
                "figurine": analysis.figurine,
                "kept": [[by, names] for by, (names, _) in reel.groups.items()],
            },
            "videos": {
                "names": list(map(without_folders, analysis.videos)),
                "scores": analysis.video_scores,
            },
            "reel": reel,
        }
        parts |= {f"answers-{index}": each for index, each in enumerate(analysis.answers)}
    for part, content in parts.items():
        text = json.dumps(content, default=vars, separators=(",", ":"), allow_nan=False)
        yield f"data/{key}-{part}.js", f"receive({text});\n"


def _public(reel: Reel) -> Reel:
    """Some formats name a clip by its file's path."""
    return replace(
        reel,
        clips=[replace(clip, name=without_folders(clip.name)) for clip in reel.clips],
        groups={
            by: (list(map(without_folders, names)), codes)
            for by, (names, codes) in reel.groups.items()
        },
    )


def _breakdown(breakdown: Breakdown, methods: list[str]) -> dict[str, Any]:
    kept = list(range(len(breakdown.groups)))
    if len(kept) > MOST_GROUPS and breakdown.scores:
        first = next(iter(breakdown.scores.values())).values()
        kept.sort(key=lambda group: sum(each[group][0] or 0 for each in first))
        kept = kept[:MOST_GROUPS]
    absent = [[None] * 3] * len(breakdown.groups)
    return {
        "by": breakdown.by,
        "groups": [without_folders(breakdown.groups[group]) for group in kept],
        "total": len(breakdown.groups),
        "points": [breakdown.points[group] for group in kept],
        "scores": {
            metric: [[scores.get(name, absent)[group] for group in kept] for name in methods]
            for metric, scores in breakdown.scores.items()
        },
    }


def _family_matrix(matrix: FamilyMatrix, methods: list[str]) -> dict[str, Any]:
    return {
        "method": methods.index(matrix.method),
        "metric": matrix.metric,
        "families": matrix.families,
        "lines": matrix.lines,
        "baseline": matrix.baseline,
        "baseline_scores": [each.value for each in matrix.baseline_scores],
    }


def _pairs(board: Board, methods: list[str]) -> dict[str, list[list[Any]]]:
    """By metric: the two methods, their difference, its corrected p, and the videos needed."""
    places = {name: place for place, name in enumerate(methods)}
    tests = len(methods) * (len(methods) - 1) // 2
    pairs: dict[str, list[list[Any]]] = {}
    for each in board.comparisons:
        needed = videos_to_settle(each.p, board.videos, tests)
        pair = [places[each.a], places[each.b], each.difference, each.p_adjusted, needed]
        pairs.setdefault(each.metric, []).append(pair)
    return pairs
