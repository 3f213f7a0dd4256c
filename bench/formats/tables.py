"""Delimited text, as people and spreadsheets save it."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from faunabench.bench.core import InputError
from faunabench.bench.core.limits import MAX_LABEL_BYTES
from faunabench.bench.runtime.files import atomic_path

_SEPARATORS = ",;\t| "
_LINES_ABOVE_HEADER = 50
_BLANKS = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}
_SYNONYMS = {
    "animal": "individual",
    "individuals": "individual",
    "bodypart": "keypoint",
    "bodyparts": "keypoint",
    "keypoints": "keypoint",
}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Row:
    """One line of a table, by lower-case column name."""

    path: Path
    line: int
    separator: str
    cells: dict[str, str]

    def error(self, cause: str) -> InputError:
        """An error that names this line."""
        return InputError(f"{self.path}, line {self.line}: {cause}")

    def text(self, column: str) -> str:
        """The cell, less the guard that `as_text` adds. Empty if there is no such column."""
        return unguarded(self.cells.get(column, ""))

    def number(self, column: str) -> float:
        """The cell as a finite number, with either decimal mark. NaN if it is blank."""
        cell = unicodedata.normalize("NFKC", self.cells.get(column, ""))
        if cell.lower() in _BLANKS:
            return math.nan
        # Spreadsheets that separate with semicolons group thousands with a full stop.
        if re.fullmatch(r"-?[1-9][.,]\d{3}" if self.separator == ";" else r"-?[1-9],\d{3}", cell):
            raise self.error(
                f"{column} is '{cell}', which could be thousands or decimals; "
                f"write {re.sub('[.,]', '', cell)} or {cell}0"
            )
        try:
            value = float(_plain_number(cell))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} is '{cell}', which is not a number")
        return value

    def position(self) -> tuple[float, float] | None:
        """The `x` and `y` cells. None if both are blank."""
        x, y = self.number("x"), self.number("y")
        if math.isnan(x) != math.isnan(y):
            raise self.error("give both x and y, or neither")
        return None if math.isnan(x) else (x, y)

    def frame(self) -> int:
        """The `frame` cell."""
        marks, cell = ".," if self.separator == ";" else ",", self.cells.get("frame", "")
        if re.fullmatch(rf"[1-9]\d{{1,2}}[{marks}]000", cell):
            raise self.error(f"frame is '{cell}', which could be thousands or decimals")
        value = self.number("frame")
        if not value.is_integer() or not 0 <= value < 2**53:
            raise self.error(f"frame is '{self.cells['frame']}'; it must be a whole number from 0")
        return int(value)


def read_rows(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """Yield the rows under the first line that names all the columns, skipping empty ones."""
    text = read_text(path)
    separator, header_line, header = _find_header(path, text, columns)
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{path}, line {header_line}: two columns are named '{twice[0]}'")
    for line, cells in _lines(path, text, separator):
        is_comment = len(cells) < len(columns) and "".join(cells).startswith("#")
        if line <= header_line or is_comment or _column_names(cells) == header:
            continue
        padded = cells + [""] * (len(header) - len(cells))
        row = Row(path, line, separator, dict(zip(header, padded, strict=False)))
        if any(cells[len(header) :]):
            raise row.error(
                f"{len(cells)} values under {len(header)} column names; "
                f"quote any value that holds '{separator}'"
            )
        yield row


def read_cells(path: Path, word: str) -> tuple[str, Iterator[tuple[int, list[str]]]]:
    """The separator that ends a line's first `word`, and the numbered lines that hold cells."""
    text = read_text(path)
    start = re.search(rf'^ *"?{word}"? *([,;\t|])', text, re.IGNORECASE | re.MULTILINE)
    if start is None:
        raise InputError(f"{path}: expected a header row that starts with {word}")
    return start[1], _lines(path, text, start[1])


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a CSV atomically. Text stays text, and NaN is left blank."""
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_text, columns))
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        # Four places, since three read as thousands where the decimal mark is a comma.
        return "" if math.isnan(value) else f"{value:.4f}"
    return as_text(value) if isinstance(value, str) else value


def folded(name: str) -> str:
    """The same text for spellings that differ only in case or encoding."""
    return unicodedata.normalize("NFKC", name).casefold()


def as_text(name: str) -> str:
    """Guard a name that a spreadsheet would run as a formula."""
    return f"'{name}" if name.startswith(_FORMULA_STARTS) else name


def unguarded(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell


def within_limit(path: Path) -> Path:
    """The path, unless the file is too large for labels."""
    if path.stat().st_size > MAX_LABEL_BYTES:
        raise InputError(f"{path}: over the limit of {MAX_LABEL_BYTES // 2**20} MB")
    return path


def read_text(path: Path) -> str:
    """A whole UTF-8 file, unless it is over the limit."""
    try:
        return within_limit(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from error


def _lines(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for raw in reader:
            if any(cells := [cell.strip() for cell in raw]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from error


def _column_names(cells: list[str]) -> list[str]:
    names = [cell.strip().lower() for cell in cells]
    return [name if _SYNONYMS.get(name) in names else _SYNONYMS.get(name, name) for name in names]


def _find_header(path: Path, text: str, columns: Sequence[str]) -> tuple[str, int, list[str]]:
    closest: list[str] = list(columns)
    for number, line in enumerate(islice(io.StringIO(text), _LINES_ABOVE_HEADER), 1):
        for separator in _SEPARATORS:
            header = _column_names(next(_lines(path, line, separator), (0, []))[1])
            missing = [column for column in columns if column not in header]
            if not missing:
                return separator, number, header
            closest = min(closest, missing, key=len)
    raise InputError(
        f"{path}: expected a header with the columns {', '.join(columns)}; "
        f"missing {', '.join(closest)}"
    )


def _plain_number(cell: str) -> str:
    cell = cell.replace("−", "-")
    grouped = re.fullmatch(r"-?\d{1,3}([.,' ])\d{3}(?:\1\d{3})*(?!\1)([.,]\d+)?", cell)
    if grouped and (grouped[2] or grouped[1] not in ".,"):
        cell = cell.replace(grouped[1], "")
    return cell.replace(",", ".")
