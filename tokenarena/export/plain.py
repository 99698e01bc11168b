"""Blocks reduced to tables and paragraphs of plain text, for every format but HTML."""

from collections.abc import Iterable, Iterator

from tokenarena.ui_components.blocks import Block, Cell, Column, Drawing, Facts, Paragraph, Row, Table


def tables_and_paragraphs(blocks: Iterable[Block]) -> Iterator[Table | Paragraph]:
    for block in blocks:
        if isinstance(block, Drawing):
            yield from tables_and_paragraphs(block.otherwise)
        elif isinstance(block, Facts):
            rows = [Row([heading_text(label), value]) for label, value in block.items]
            yield Table(block.title, [Column("Name"), Column("Value")], rows)
        elif isinstance(block, Table | Paragraph):
            yield block


def heading_text(column: Column) -> str:
    return column.label + {"lower": " ↓", "higher": " ↑", None: ""}[column.better]


def cell_text(cell: Cell | str) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell.text} ({cell.detail})" if cell.detail else cell.text


def table_notes(table: Table) -> list[str]:
    """The notes of the rows, each after the name of its row."""
    place = int(table.columns[0].label == "Rank")
    names = (row.cells[place] for row in table.rows if row.note)
    notes = (row.note for row in table.rows if row.note)
    return [f"{name if isinstance(name, str) else name.text}: {note}" for name, note in zip(names, notes, strict=True)]


def padded(row: Row, table: Table) -> list[str]:
    return [*map(cell_text, row.cells), *[""] * (len(table.columns) - len(row.cells))]
