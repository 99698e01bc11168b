"""CSV and TSV as spreadsheets save them: any usual separator, empty rows, a title above the header."""

import importlib.util
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from tokenarena.corpus.columns import Record, choose_columns, find_column, record_of
from tokenarena.corpus.inputs import Reading
from tokenarena.errors import TokenArenaError

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"  # as a separator, it leaves commas in the text
_SAMPLE_LINES, _TITLE_ROWS = 200, 10
_Row = tuple[int, list[str] | None]  # the line it starts on, and its cells unless its quotes are broken


def _own_csv_module() -> Any:
    """The limit on a cell's size is a setting of the whole module. So ours is raised in a copy that no host shares."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


csv = _own_csv_module()


def read_delimited(lines: Iterator[str], reading: Reading, name: str, kind: str) -> Iterator[Record]:
    sample = list(islice(lines, _SAMPLE_LINES))
    if not "".join(sample).strip():
        return
    separator, header_line = _find_header(sample, reading, name, kind)
    rows = (row for row in _rows(chain(sample, lines), separator, kind) if row[0] >= header_line)
    header = next(rows)[1] or []
    text, group = choose_columns(header, reading, name)
    for line, cells in rows:
        if cells is None:
            yield Record(line, problem="a quote is misplaced or never closed")
        elif len(cells) <= max(text, group or 0) or _filled(cells[len(header) :]):
            yield Record(line, problem=f"it has {len(cells)} cells where the header has {len(header)}")
        else:
            yield record_of(line, cells[text], None if group is None else cells[group], reading)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _rows(lines: Iterable[str], separator: str, kind: str) -> Iterator[_Row]:
    """The rows that are not empty. After a broken quote, reading goes on at the next line, so no row is swallowed."""
    source, again, taken, line = iter(lines), deque[str](), list[str](), 1

    def feed() -> Iterator[str]:
        while (text := again.popleft() if again else next(source, None)) is not None:
            taken.append(text)
            yield text

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True):
                if _filled(cells):
                    yield line, cells
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            # Many programs write TSV with no quoting at all, so there a quote is text.
            yield line, taken[0].rstrip("\r\n").split(separator) if kind == "tsv" else None
            again.extendleft(reversed(taken[1:]))
            line += 1
            taken.clear()


def _find_header(sample: list[str], reading: Reading, name: str, kind: str) -> tuple[str, int]:
    """The separator, and the line of the header."""
    separators = "\t" + _SEPARATORS if kind == "tsv" else _SEPARATORS
    tables = {
        separator: [(line, cells) for line, cells in _rows(sample, separator, kind) if cells and not _is_hint(cells)]
        for separator in (*separators, _ONE_COLUMN)
    }
    for separator, rows in tables.items():
        for place, (line, cells) in enumerate(rows[:_TITLE_ROWS]):
            # A row below one as full as itself is data that happens to hold the column's name.
            below_titles = len(cells) == 1 or all(_filled(above) < _filled(cells) for _, above in rows[:place])
            if find_column(cells, reading.field or "text") and below_titles:
                if len(cells) > 1:
                    return separator, line
                if not any(_width(rows) > 1 for rows in tables.values()) or place == 0:
                    return _ONE_COLUMN, line
    separator = max(tables, key=lambda one: _width(tables[one]))
    width = _width(tables[separator])
    if width > 1:
        wide = [(line, cells) for line, cells in tables[separator] if len(cells) == width]
        return separator, next((line for line, cells in wide if _filled(cells) > 1), wide[0][0])
    rows = tables[_ONE_COLUMN]
    if not rows or len(rows[0][1][0].split()) > 1 or (len(rows) > 1 and rows[1][0] > rows[0][0] + 1):
        raise TokenArenaError(
            f"The first row of {name} may be a title or a document rather than a header. "
            "Name the text column with --field, or read plain lines with --input-format text."
        )
    return _ONE_COLUMN, rows[0][0]


def _is_hint(cells: list[str]) -> bool:
    """Excel's `sep=;` line."""
    return cells[0].lower().startswith("sep=") and len("".join(cells)) <= 5


def _width(rows: list[tuple[int, list[str]]]) -> int:
    """The number of cells that most rows have."""
    width, count = Counter(len(cells) for _, cells in rows).most_common(1)[0] if rows else (0, 0)
    return width if 3 * count > 2 * len(rows) or (count > 1 and len(rows[0][1]) == width) else 1
