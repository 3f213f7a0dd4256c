"""Spelling a table out: the labels of its rows and columns, and the query of each cell."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from faunabench.bench.core import InputError
from faunabench.bench.suites.records import Line, PublishedTable, Query, Suite

Groups = Callable[[Query], Sequence[str]]
"""The groups that the data has, of the kind that a query names."""

_DEFAULTS = Query(protocol="standard", reference="first", statistic="score")


@dataclass(frozen=True)
class Layout:
    """One table, with a line for each row and each column."""

    common: Query
    rows: list[Line]
    columns: list[Line]

    def query(self, row: Line, column: Line) -> Query:
        """What one cell shows."""
        return self.common | column | row

    @property
    def queries(self) -> list[Query]:
        rows, columns = ([x for x in each if not x.average] for each in (self.rows, self.columns))
        return [self.query(row, column) for row in rows for column in columns]


def lay_out(
    suite: Suite, name: str, published: PublishedTable, groups: Groups, methods: Sequence[str] = ()
) -> Layout:
    """Repeat lines for the paper's groups and the data's, and for the user's methods."""
    table = suite.tables[name]
    common = _DEFAULTS | Query(dataset=next(iter(suite.datasets))) | suite.common | table.common

    def spelled_out(lines: Sequence[Line], published_labels: Sequence[str]) -> Iterator[Line]:
        others = [label for label in published_labels if all(label != x.label for x in lines)]
        for line in lines:
            if line.each in ("group", "fold"):
                query = common | line if line.each == "group" else common | Query(by="family")
                start, _, end = line.label.partition("{}")
                theirs = (x.removeprefix(start).removesuffix(end) for x in others)
                for group in dict.fromkeys([*theirs, *groups(query)]):
                    place = Query(group=group) if line.each == "group" else Query(fold=group)
                    yield replace(line, label=start + group + end) | place
            elif line.each == "method":
                listed = {each.method for each in lines}
                yield from (replace(line, label=x, method=x) for x in methods if x not in listed)
            else:
                yield line

    layout = Layout(
        common,
        list(spelled_out(table.rows, list(published.rows))),
        list(spelled_out(table.columns, published.columns)),
    )
    for query in layout.queries:
        if query.dataset not in suite.datasets:
            raise InputError(f"{suite.name}, {name}: '{query.dataset}' is not among its datasets")
        if not (query.reason or (query.method and query.metric)):
            raise InputError(f"{suite.name}, {name}: a cell needs a method and a metric")
    return layout
