"""The rows of a CSV file, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice

from intent_gate.config import Document
from intent_gate.errors import ConfigError, Problem

DELIMITERS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 20


def read_table(text: str, name: str, required: Sequence[str]) -> Iterator[Document]:
    """Each row below the header that has the `required` columns. Empty rows pass."""
    for delimiter in DELIMITERS:
        rows = _rows(text, name, delimiter)
        if found := _header(rows, required):
            break
    else:
        columns = " and ".join(f"`{column}`" for column in required)
        hint = f"a CSV file needs a row that names its columns, such as `{','.join(required)}`"
        raise ConfigError(Problem(name, f"no header has {columns}", hint))
    place, header = found
    for column in required:
        if header.count(column) > 1:
            raise ConfigError(Problem(place, f"two columns are named `{column}`"))
    for where, cells in rows:
        if any(cells[len(header) :]):
            hint = f"put double quotes around a cell that has {delimiter!r} in it"
            raise ConfigError(Problem(where, "the row has more cells than the header", hint))
        if any(cells):
            padded = [*cells, *[""] * len(header)]
            yield Document(where, dict(zip(header, padded, strict=False)))


def _header(
    rows: Iterator[tuple[str, list[str]]], required: Sequence[str]
) -> tuple[str, list[str]] | None:
    try:
        for where, cells in islice(rows, MAX_ROWS_ABOVE_HEADER + 1):
            if set(required) <= set(header := [cell.lower() for cell in cells]):
                return where, header
    except ConfigError:  # with the wrong delimiter, quotes do not stand at the ends of cells
        pass
    return None


def _rows(text: str, name: str, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    """Each row's cells, with the line that it starts on."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    where = f"{name}:1"
    try:
        for cells in reader:
            yield where, [cell.strip() for cell in cells]
            where = f"{name}:{reader.line_num + 1}"
    except csv.Error as error:
        hint = 'a cell that opens with " must close with it, and a " within it is written ""'
        raise ConfigError(Problem(where, f"not valid CSV: {error}", hint)) from None
