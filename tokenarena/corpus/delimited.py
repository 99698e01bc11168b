"""CSV and TSV as spreadsheets save them: any usual separator, empty rows, a title above the header."""

import importlib.util
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from tokenarena import config
from tokenarena.corpus import tables
from tokenarena.corpus.columns import find_column
from tokenarena.corpus.source import Record, Source
from tokenarena.corpus.tables import Row, filled, usual_width
from tokenarena.errors import TokenArenaError

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"  # as a separator, it leaves commas in the text
_SAMPLE_LINES = 200


def _own_csv_module() -> Any:
    """The limit on a cell's size is a setting of the whole module. So ours is raised in a copy that no host shares."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


csv = _own_csv_module()


def read_delimited(source: Source, lines: Iterator[str] | None = None) -> Iterator[Record]:
    lines = source.lines() if lines is None else lines
    sample = list(islice(lines, _SAMPLE_LINES))
    is_tsv = source.log.kind == "tsv"
    splits = {
        separator: [(line, cells) for line, cells in _Rows(sample, separator, is_tsv) if cells and not _is_hint(cells)]
        for separator in (*("\t" if is_tsv else ""), *_SEPARATORS, _ONE_COLUMN)
    }
    if not any(splits.values()) and not "".join(sample).strip(f" \r\n{_SEPARATORS}"):
        return
    if source.reading.no_header:
        separator, header = _without_header(sample, splits, source)
        first = next((line for line, _ in splits[separator] if _is_hint(sample[:1])), 1)
    else:
        separator, (first, header) = _find_header(splits, source)
    rows = _Rows(chain(sample[first - 1 :], lines), separator, is_tsv, first, header)
    for record in tables.records(header, islice(rows, 0 if source.reading.no_header else 1, None), source):
        if rows.stray_quote:
            source.notify(
                f"In {source.name}, the quote on line {rows.stray_quote:,} would join lines that are whole rows, "
                "so such quotes were read as text. To let them join lines, add --input-format csv."
            )
        yield record


def table_kind(first_line: str, wanted: str, *, no_header: bool) -> str | None:
    """For a file that is not named like a table: "tsv" or "csv" if its first row has the wanted column."""
    if no_header:
        return "tsv" if "\t" in first_line and wanted.isdecimal() else None
    for separator in "\t" + _SEPARATORS:
        if any(find_column(cells or [], wanted) for _, cells in _Rows([first_line], separator, True)):
            return "tsv" if separator == "\t" else "csv"
    return None


class _Rows:
    """The rows that are not empty. After a broken quote, reading goes on at the next line, so no row is swallowed.

    Many programs write TSV with no quoting at all. So there a broken quote is text, and so is one that would join
    lines which are each as wide as the header.
    """

    def __init__(
        self, lines: Iterable[str], separator: str, is_tsv: bool, first: int = 1, header: Sequence[str] = ()
    ) -> None:
        self._lines, self._separator, self._is_tsv, self._line = iter(lines), separator, is_tsv, first
        self._width = len(header)
        self._spaced = len(header) > 1 and all(name.startswith(" ") for name in header[1:])  # as in `id, text`
        self._again, self._taken = deque[str](), list[str]()
        self.stray_quote: int | None = None  # the first line with one

    def __iter__(self) -> Iterator[tuple[int, list[str] | None]]:
        taken = self._taken
        while True:
            try:
                for cells in csv.reader(
                    self._feed(), delimiter=self._separator, strict=True, skipinitialspace=self._spaced
                ):
                    if len(taken) > 1 and self._are_whole_rows():
                        self.stray_quote = self.stray_quote or self._line
                        raise csv.Error
                    if filled(cells):
                        yield self._line, cells
                    self._line += len(taken)
                    taken.clear()
                return
            except csv.Error:
                yield self._line, taken[0].rstrip("\r\n").split(self._separator) if self._is_tsv else None
                self._again.extendleft(reversed(taken[1:]))
                self._line += 1
                taken.clear()

    def _feed(self) -> Iterator[str]:
        longest, length = config.DOCUMENT_CHARS.value, 0
        while True:
            # A cell that runs on into a line which is being read again would end as the broken one did.
            if self._taken and (len(self._again) > 1 or length > longest):
                raise csv.Error
            text = self._again.popleft() if self._again else next(self._lines, None)
            if text is None:
                return
            length = length + len(text) if self._taken else len(text)
            self._taken.append(text)
            yield text

    def _are_whole_rows(self) -> bool:
        return self._is_tsv and all(line.count("\t") + 1 == self._width for line in self._taken if line.strip())


def _find_header(splits: dict[str, list[Row]], source: Source) -> tuple[str, Row]:
    """The separator, and the header."""
    for separator, rows in splits.items():
        for row in tables.named_header(rows, source):
            if len(row[1]) > 1:
                return separator, row
            if row == rows[0] or not any(usual_width(rows) > 1 for rows in splits.values()):
                return _ONE_COLUMN, row
    separator = max(splits, key=lambda one: usual_width(splits[one]))
    if usual_width(splits[separator]) > 1:
        return separator, tables.first_full_row(splits[separator])
    rows = splits[_ONE_COLUMN]
    if not rows or len(rows[0][1][0].split()) > 1 or (len(rows) > 1 and rows[1][0] > rows[0][0] + 1):
        raise TokenArenaError(
            f"The first row of {source.name} may be a title or a document rather than a header. "
            "Name the text column with --field, or add --no-header."
        )
    return _ONE_COLUMN, rows[0]


def _without_header(sample: list[str], splits: dict[str, list[Row]], source: Source) -> tuple[str, list[str]]:
    """The separator, and numbers for the columns."""
    if source.log.kind == "tsv":
        tabs = Counter(line.count("\t") for line in sample if line.strip()).most_common(1)[0][0]
        width = max(tabs + 1, usual_width(splits["\t"]))
        return "\t", tables.numbers(width)
    separator = max(splits, key=lambda one: usual_width(splits[one]))
    width = usual_width(splits[separator])
    if rival := next((one for one, rows in splits.items() if one != separator and usual_width(rows) > 1), None):
        source.notify(f"The columns of {source.name} were cut at {separator!r}, though {rival!r} fits too. Check them.")
    return (separator, tables.numbers(width)) if width > 1 else (_ONE_COLUMN, tables.numbers(1))


def _is_hint(cells: list[str]) -> bool:
    """Excel's `sep=;` line."""
    return cells[0].lower().startswith("sep=") and len("".join(cells).strip()) <= 5
