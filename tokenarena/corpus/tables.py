"""Rows of cells to records, for text tables and workbooks alike."""

from collections import Counter
from collections.abc import Iterable, Iterator

from tokenarena.corpus import columns, conversations
from tokenarena.corpus.columns import TEXT, find_column
from tokenarena.corpus.picking import pick
from tokenarena.corpus.source import Record, Source
from tokenarena.utils import shortened

TITLE_ROWS = 10
_BROKEN = "a quote is misplaced or never closed"
Row = tuple[int, list[str]]  # the line it starts on, and its cells


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def usual_width(rows: list[Row]) -> int:
    """The number of cells that most rows have."""
    width, count = Counter(len(cells) for _, cells in rows).most_common(1)[0] if rows else (0, 0)
    return width if 3 * count > 2 * len(rows) or (count > 1 and len(rows[0][1]) == width) else 1


def named_header(rows: list[Row], source: Source) -> Iterator[Row]:
    """The rows near the top that have the name of the text column."""
    wanted = next(iter(source.reading.fields), TEXT)
    for place, (line, cells) in enumerate(rows[:TITLE_ROWS]):
        # A row below one as full as itself is data that happens to hold the column's name.
        below_titles = all(filled(above) < filled(cells) for _, above in rows[:place])
        if len(cells) == 1 and place:  # Here every row is as full as a title. One is set apart, or is a phrase.
            is_apart, is_phrase = line > rows[place - 1][0] + 1, place == 1 and " " in rows[0][1][0].strip()
            below_titles = is_apart or is_phrase or bool(source.reading.fields)
        if find_column(cells, wanted) and below_titles and not (place and wanted.isdecimal()):
            yield line, cells


def first_full_row(rows: list[Row]) -> Row:
    """A title fills only the first cell. pandas leaves that one empty, above its index."""
    wide = [row for row in rows if len(row[1]) == usual_width(rows)] or rows
    return next(
        (row for row in wide[:TITLE_ROWS] if filled(row[1]) > 1 or (len(row[1]) == 2 and row[1][1].strip())), wide[0]
    )


def numbers(width: int) -> list[str]:
    """The header of a table that has none."""
    return [str(number) for number in range(1, width + 1)]


def records(header: list[str], rows: Iterable[tuple[int, list[str] | None]], source: Source) -> Iterator[Record]:
    """A row has no cells where its quotes are broken."""
    reading = source.reading
    if (
        not reading.fields
        and not find_column(header, TEXT)
        and any(find_column(header, key) for key in conversations.KEYS)
    ):
        named = (
            (line, dict(zip(header, cells, strict=False)) if cells else Record(line, problem=_BROKEN))
            for line, cells in rows
        )
        yield from pick(named, source)
        return
    hint = "" if reading.no_header or reading.fields else " (if its first row is data, add --no-header)"
    texts, group = columns.choose_columns(header, source, hint)
    wanted = next(iter(reading.fields), TEXT)
    if not reading.no_header and (wanted.isdecimal() or not find_column(header, wanted)):
        shown = shortened(" | ".join(filter(str.strip, header)), 60)
        source.notify(f"In {source.name}, the row “{shown}” was taken as the header. If it is text, add --no-header.")
    needed, model = max(*texts, group or 0), "other rows have" if reading.no_header else "the header has"
    for line, cells in rows:
        if cells is None:
            yield Record(line, problem=_BROKEN)
        elif len(cells) <= needed or filled(cells[len(header) :]):
            yield Record(line, problem=f"it has {len(cells)} cells where {model} {len(header)}")
        else:
            value = None if group is None else columns.group_of(cells[group])
            yield columns.joined(line, [cells[place] for place in texts], value)
