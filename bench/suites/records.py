"""Suites and published figures, as their YAML files give them."""

import re
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Literal, Self

from faunabench.bench.core import InputError
from faunabench.bench.core.records import Record
from faunabench.bench.runtime.configs import read_record, shipped

_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")

Statistic = Literal["score", "keypoint mean", "video mean", "spread", "group mean", "seen", "gap"]


@dataclass(frozen=True, kw_only=True)
class Query(Record):
    """What a cell shows. The suite, the table, the column and the row each fill in part of it.

    Attributes:
        dataset: One of the suite's places for data.
        split: Used where the data has a split of this name, instead of the place's own.
        midpoints: Pairs of joints, as `a:b`, to track besides the skeleton.
        families: On the paper's own data, score only the clips of these.
        holdout: Whether each family is scored by a model that was trained without it.
        fold: Take the model that was trained without this family, whichever family is scored.
        training_split: What to train on, where the data has it.
        settings: As for `--set`. Those of the table, the column and the row add up.
        boxes: As for `--boxes`. A method that cannot use boxes ignores it.
        by: The kind of group: "species", "family", "difficulty", "region", "keypoint" or
            "frame index".
        group: The one to score, if not all points.
        statistic: The protocol's score; the mean over keypoints; the mean over videos, with
            their standard deviation; the standard deviation or the mean over the groups; a
            family's mean under the models that saw it; or that less its score when unseen.
        reason: Why the cell cannot be measured.
    """

    dataset: str | None = None
    split: str | None = None
    protocol: str | None = None
    reference: str | None = None
    midpoints: tuple[str, ...] | None = None
    families: tuple[str, ...] | None = None
    holdout: bool | None = None
    fold: str | None = None
    training_split: str | None = None
    method: str | None = None
    settings: tuple[str, ...] = ()
    boxes: str | None = None
    metric: str | None = None
    by: str | None = None
    group: str | None = None
    statistic: Statistic | None = None
    reason: str | None = None

    def __or__(self, other: "Query") -> Self:
        """This query with all that the other one sets."""
        values = {each.name: getattr(other, each.name) for each in fields(Query)}
        values["settings"] = self.settings + other.settings
        return replace(self, **{name: each for name, each in values.items() if each is not None})


@dataclass(frozen=True, kw_only=True)
class Line(Query):
    """A row or a column, or several.

    Attributes:
        label: Its heading. With `each`, `{}` stands for the group or the method.
        each: Repeat it for each group of the kind `by`, for each held-out family, or for each
            method that the user named and the table lacks.
        average: Show the mean of the other rows' or columns' figures, once all are there.
    """

    label: str = "{}"
    each: Literal["group", "fold", "method"] | None = None
    average: bool = False


@dataclass(frozen=True, kw_only=True)
class TableRecord(Record):
    """A table or a figure of the paper.

    Attributes:
        extremes: Of repeated rows, keep the published ones and so many of our best and worst.
        curves: Draw each column as a curve over the rows.
    """

    title: str
    note: str = ""
    common: Query = Query()
    rows: tuple[Line, ...]
    columns: tuple[Line, ...]
    extremes: int | None = None
    curves: bool = False


@dataclass(frozen=True, kw_only=True)
class Suite(Record):
    """The tables of one paper.

    Attributes:
        datasets: The split of each dataset that the paper uses, the main one first.
        published: The name of the file of its figures.
    """

    name: str
    description: str
    datasets: dict[str, str]
    published: str | None = None
    common: Query = Query()
    tables: dict[str, TableRecord]

    def select(self, names: list[str]) -> "Suite":
        """Only the named tables. `3`, `Table 3` and `III` are the same."""
        known = {_plain(name): name for name in self.tables}
        if unknown := [name for name in names if _plain(name) not in known]:
            raise InputError(
                f"{self.name} has no table '{unknown[0]}'; choose {', '.join(self.tables)}"
            )
        chosen = [known[_plain(name)] for name in names] or self.tables
        return replace(self, tables={name: self.tables[name] for name in chosen})


@dataclass(frozen=True)
class PublishedTable(Record):
    """Figures in percent, by row label, in the order of the column labels."""

    columns: tuple[str, ...]
    rows: dict[str, tuple[float | None, ...]]

    def figure(self, row: str, column: str) -> float | None:
        """None where the paper has none."""
        return dict(zip(self.columns, self.rows.get(row, ()), strict=False)).get(column)


@dataclass(frozen=True, kw_only=True)
class Published(Record):
    """A paper's figures, with the conditions under which its authors measured them."""

    name: str = ""
    source: str = ""
    protocol: str = ""
    training: str = ""
    tables: dict[str, PublishedTable] = field(default_factory=dict)

    def table(self, name: str) -> PublishedTable:
        """An empty one if the paper gives no figures for it."""
        return self.tables.get(name, PublishedTable((), {}))


def find_suite(name: str | Path) -> tuple[Suite, Published]:
    """A suite that ships, or one in a YAML file, and its published figures."""
    known = shipped("suites")
    is_file = Path(name).suffix.lower() in (".yaml", ".yml")
    if not is_file and str(name).lower() not in known:
        raise InputError(f"unknown suite '{name}'; choose {', '.join(known)}, or name a YAML file")
    suite = read_record(Suite, Path(name) if is_file else known[str(name).lower()])
    if suite.published is None:
        return suite, Published()
    figures = shipped("published").get(suite.published, Path(name).parent / suite.published)
    return suite, read_record(Published, figures)


def _plain(name: str) -> str:
    plain = name.lower().replace(" ", "").replace("-", "").removeprefix("table")
    return re.sub(r"^\d(?!\d)", lambda digit: _ROMAN[int(digit[0])], plain)
