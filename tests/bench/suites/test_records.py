from functools import cache

import numpy as np
import pytest

from faunabench import InputError
from faunabench.bench.runtime.configs import shipped
from faunabench.bench.scoring.protocols import PROTOCOLS
from faunabench.bench.suites.figures import spread
from faunabench.bench.suites.layout import lay_out
from faunabench.bench.suites.records import find_suite
from faunabench.bench.tracking.discovery import known_methods
from faunabench.bench.tracking.methods import apply_settings
from faunabench.bench.workflows.boxes import choose_boxes


@pytest.mark.parametrize("name", shipped("suites"))
def test_every_published_cell_has_a_config_or_a_reason(name):
    (suite, published), methods, cells = find_suite(name), known_methods(), 0
    source = cache(lambda name: choose_boxes(name, "cpu", "auto", "auto"))
    for table, figures in published.tables.items():
        layout = lay_out(suite, table, figures, lambda query: ())
        rows, columns = ({x.label: x for x in lines} for lines in (layout.rows, layout.columns))
        for row, values in figures.rows.items():
            for column, _ in zip(figures.columns, values, strict=True):
                query, cells = layout.query(rows[row], columns[column]), cells + 1
                if not (query.reason or rows[row].average or columns[column].average):
                    assert query.method in methods
                    assert query.metric in [
                        "ap",
                        *(x.name for x in PROTOCOLS[query.protocol].metrics),
                    ]
                    changes = dict(each.split("=", 1) for each in query.settings)
                    apply_settings([methods[query.method]], changes)
                    if query.boxes and not query.boxes.startswith("box-results/"):
                        source(query.boxes)
    assert cells > 300


def test_our_statistics_give_the_papers_summary_rows_from_its_other_rows():
    tables = find_suite("promptable-apt")[1].tables
    *species, spreads = tables["A3"].rows.values()
    assert [spread(each) for each in np.array(species).T] == pytest.approx(spreads, abs=0.005)
    head = [tables["A2"].rows[name] for name in ("left_eye", "right_eye", "nose")]
    assert np.mean(head, axis=0) == pytest.approx(tables["3"].rows["head"], abs=0.05)


def test_tables_are_named_as_people_write_them():
    suite = find_suite("Promptable-APT")[0]
    assert list(suite.select(["Table 3", "a2", "figure-a2"]).tables) == ["3", "A2", "Figure A2"]
    assert list(find_suite("aptv2")[0].select(["4", "vii", "6b"]).tables) == ["IV", "VII", "VIb"]
    with pytest.raises(InputError, match="no table '9'; choose 1, 2"):
        suite.select(["9"])
    with pytest.raises(InputError, match="unknown suite"):
        find_suite("nature")
