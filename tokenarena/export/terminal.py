"""Blocks in a terminal. No text can reach it as a control sequence or as markup."""

import io
from functools import cache

import regex
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table as RichTable
from rich.text import Text

from tokenarena.analysis.results import Presentable
from tokenarena.export.plain import cell_text, heading_text, padded, table_notes, tables_and_paragraphs
from tokenarena.ui_components.blocks import Cell, Drawing, Table, blocks_of
from tokenarena.utils import printable

UNWRAPPED = 10_000
_BAR_WIDTH, _WIDEST = 12, 40
_LONG = 250  # rows
_UNSAFE = regex.compile(r"[[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]--[\n\t\u200e]]", regex.V1)
_TONES = {"": "", "good": "green", "fair": "yellow", "bad": "red", "muted": "dim"}
_ROLES = {"verdict": "bold", "heading": "bold", "notice": "yellow", "error": "red", "plain": ""}
_PAINTS = {
    **{
        f"c{number}": f"#16181d on {colour}"
        for number, colour in enumerate(("#cfe3ff", "#ffe6ad", "#c8f0d6", "#ecd7ff"))
    },
    "unknown": "white on red underline",
    "dropped": "red strike",
    "gap": "",
}


def safe(text: str) -> str:
    return _UNSAFE.sub(lambda found: printable(found[0]), text)


def as_text(result: Presentable) -> str:
    file = io.StringIO()
    show(result, Console(file=file, width=UNWRAPPED, color_system=None))
    return file.getvalue()


def show(result: Presentable, console: Console, *, notices: bool = True) -> None:
    """Without `notices`, those in `result.notices` are left out: the caller has printed them."""
    printed = () if notices else getattr(result, "notices", ())
    for block in blocks_of(result):
        for title, runs in block.painted if isinstance(block, Drawing) else ():
            console.print(Text(safe(title), "bold"))
            console.print(_painted(runs, console), soft_wrap=True)
        for part in tables_and_paragraphs([block]):
            if isinstance(part, Table):
                _print_table(part, console)
            elif part.text not in printed:
                console.print(Text(safe(part.text), _ROLES[part.role]))
    console.print(Text(f"Signature: {safe(result.signature)}", "dim"), soft_wrap=True)


def _painted(runs: list[tuple[str, str]], console: Console) -> Segments:
    """Where there is no colour, a bar stands between the cells."""
    shown = [(safe(text).replace("\n", "↵\n"), paint) for text, paint in runs]
    if console.color_system is None or console.no_color:
        return Segments([Segment("│".join(text for text, _ in shown) + "\n\n")])
    return Segments([*(Segment(text, Style.parse(_PAINTS[paint])) for text, paint in shown), Segment("\n\n")])


def _long_table(table: Table) -> Segments:
    """Rich takes a millisecond for each row, so a long table is lined up here, and never wrapped."""
    shown = cache(lambda text: (line := safe(text).replace("\n", "↵").expandtabs(1), cell_len(line)))
    rows = [list(map(heading_text, table.columns)), *(padded(row, table) for row in table.rows)]
    columns, widths = [], []
    for column, texts in zip(table.columns, zip(*rows, strict=True), strict=True):
        cells = list(map(shown, texts))
        widths.append(width := min(max(size for _, size in cells), _WIDEST))
        pad = "{1}{0}" if column.numeric else "{0}{1}"
        columns.append([pad.format(text, " " * (width - size)) for text, size in cells])
    head, *lines = (f" {'  '.join(row)}".rstrip() for row in zip(*columns, strict=True))
    return Segments([Segment("\n".join(["", head, " " + "─" * (sum(widths) + 2 * len(widths) - 2), *lines, "\n"]))])


def _print_table(table: Table, console: Console) -> None:
    def build(chosen: list[int]) -> RichTable:
        grid = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for column in (table.columns[place] for place in chosen):
            label = Text(safe(heading_text(column)))
            grid.add_column(label, justify="right" if column.numeric else "left", overflow="fold")
        for row in table.rows:
            grid.add_row(*(_cell(row.cells[place]) for place in chosen if place < len(row.cells)))
        return grid

    if table.title:
        console.print(Text(safe(table.title), "bold"), end="")
    if len(table.rows) > _LONG:
        console.print(_long_table(table), soft_wrap=True)
    else:
        for chosen in _column_groups(table, console.width):
            console.print(build(chosen))
    for note in table_notes(table):
        console.print(Text(safe(note)))
    if table.caption:
        console.print(Text(safe(table.caption), "dim"), end="\n\n")


def _column_groups(table: Table, width: int) -> list[list[int]]:
    """A table of figures that is too wide goes on in another below it, so that no number is broken."""
    names = next((place for place, column in enumerate(table.columns) if column.numeric), 0)
    fixed = list(range(min(names, 2)))

    def needs(place: int) -> int:
        cells = (_cell(row.cells[place]).cell_len for row in table.rows if place < len(row.cells))
        return 2 + min(max(len(heading_text(table.columns[place])), *cells, 0), _WIDEST)

    groups = [list(fixed)]
    for place in range(len(fixed), len(table.columns)):
        if fixed and groups[-1] != fixed and sum(map(needs, [*groups[-1], place])) > width:
            groups.append(list(fixed))
        groups[-1].append(place)
    return groups


def _cell(cell: Cell | str) -> Text:
    if isinstance(cell, str):
        return Text(safe(cell))
    if cell.bar is not None:
        return Text(f"{'█' * max(round(cell.bar * _BAR_WIDTH), 1):<{_BAR_WIDTH}} {safe(cell.text):>9}")
    return Text(safe(f"{cell.icon} {cell_text(cell)}".lstrip() if cell.icon else cell_text(cell)), _TONES[cell.tone])
