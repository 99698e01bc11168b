"""Blocks to HTML. This is where their text is escaped."""

import json
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from itertools import groupby

import regex

from tokenarena import utils
from tokenarena.analysis.results import Token
from tokenarena.ui_components.blocks import Block, Cell, Chart, Column, Drawing, Facts, Paragraph, Row, Table

_HUB_PAGE = regex.compile(r"https://huggingface\.co/[\w.-]+/[\w.-]*\w", regex.ASCII)
_COMMAND = regex.compile(r"`((?:tokenarena|hf|git|dask) [\w ]+)`")
_ARROWS = {"lower": "↓", "higher": "↑"}


def render(blocks: Iterable[Block], signature: str = "") -> str:
    parts = []
    for are_charts, run in groupby(blocks, lambda block: isinstance(block, Chart)):
        drawn = "".join(map(_block, run))
        parts.append(f'<div class="charts">{drawn}</div>' if are_charts else drawn)
    signed = f'<p class="signature">Signature: {escape(signature)}</p>' if signature else ""
    return f'<div class="arena">{"".join(parts)}{signed}</div>'


def _block(block: Block) -> str:
    match block:
        case Drawing():
            return block.html
        case Paragraph(role="heading"):
            return f"<h2>{escape(block.text)}</h2>"
        case Paragraph():
            role = {"error": ' role="alert"', "verdict": ' role="status"'}.get(block.role, "")
            return f'<p class="{block.role}"{role}>{_linked(block.text)}</p>'
        case Chart():
            figure = escape(json.dumps(block.figure, ensure_ascii=False))
            label, height = escape(block.title), int(block.figure["layout"].get("height", 300))
            plot = (
                f'<div class="chart" role="img" aria-label="{label}" style="height:{height}px" data-figure="{figure}">'
            )
            return f"<figure><figcaption>{label}</figcaption>{plot}</div></figure>"
        case Facts():
            items = "".join(
                f"<div><dt>{_heading(label)}</dt><dd>{_content(value)}</dd></div>" for label, value in block.items
            )
            return f'<section class="facts"><h2>{escape(block.title)}</h2><dl>{items}</dl></section>'
        case Table():
            return _table(block)


def _linked(text: str) -> str:
    """Only a page of the Hub becomes a link, and only a command becomes code."""
    linked = _HUB_PAGE.sub(r'<a href="\g<0>" target="_blank" rel="noopener noreferrer">\g<0></a>', escape(text))
    return _COMMAND.sub(r"<code>\1</code>", linked)


def _heading(column: Column) -> str:
    arrow = f'<span class="arrow" aria-hidden="true">{_ARROWS[column.better]}</span>' if column.better else ""
    if not column.explanation:
        return escape(column.label) + arrow
    tip = escape(column.explanation + (f" {column.better.capitalize()} is better." if column.better else ""))
    attributes = f'class="explained" tabindex="0" data-tip="{tip}" aria-description="{tip}"'
    return f"<span {attributes}>{escape(column.label)}{arrow}</span>"


def _table(table: Table) -> str:
    head = "".join(f'<th scope="col"{_class(number=one.numeric)}>{_heading(one)}</th>' for one in table.columns)
    body = "".join(_row(row, table.columns) for row in table.rows)
    title = escape(table.title)
    grid = (
        f'<div class="scroll" tabindex="0" role="group" aria-label="{title or "Table"}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    ) + (f'<p class="caption">{escape(table.caption)}</p>' if table.caption else "")
    if table.folded:
        return f"<details><summary>{title}</summary>{grid}</details>"
    return f"<section{_class(quiet=table.quiet)}>{f'<h2>{title}</h2>' if title else ''}{grid}</section>"


def _row(row: Row, columns: list[Column]) -> str:
    """A row with fewer cells than columns has its note beside them."""
    cells = "".join(
        _cell(Cell(one) if isinstance(one, str) else one, column)
        for one, column in zip(row.cells, columns, strict=False)
    )
    note, spare = f"<span>{_linked(row.note)}</span>", len(columns) - len(row.cells)
    if spare:
        return f'<tr{_class(row.tone)}>{cells}<td class="note" colspan="{spare}">{note}</td></tr>'
    if not row.note:
        return f"<tr{_class(row.tone)}>{cells}</tr>"
    below = f'<td class="note" colspan="{len(columns)}">{note}</td>'
    return f"<tr{_class(row.tone, 'noted')}>{cells}</tr><tr{_class(row.tone, 'below')}>{below}</tr>"


def _cell(cell: Cell, column: Column) -> str:
    heat = "" if cell.heat is None else f' style="--heat:{cell.heat:.2f}"'
    return f"<td{_class(number=column.numeric, heat=bool(heat))}{heat}>{_content(cell)}</td>"


def _content(cell: Cell) -> str:
    if cell.tokens is not None:
        main = chips(cell.tokens)
    elif cell.action is not None:
        main = action_button(cell.text, cell.action)
    else:
        main = (
            escape(cell.text)
            if cell.text.isascii() and not cell.tone
            else f"<bdi{_class(cell.tone)}>{escape(cell.text)}</bdi>"
        )
    if cell.bar is not None:
        main = f'<span class="bar"><span aria-hidden="true" style="--length:{cell.bar:.3f}"></span>{main}</span>'
    icon = f'<span class="icon" aria-hidden="true">{escape(cell.icon)}</span>' if cell.icon else ""
    return icon + main + (f"<small{_class(cell.tone)}>{escape(cell.detail)}</small>" if cell.detail else "")


def marked(tag: str, text: str) -> str:
    """The text in an element such as `del` or `ins`, or nothing for no text."""
    return f"<{tag}>{escape(text)}</{tag}>" if text else ""


def action_button(label: str, action: dict[str, object]) -> str:
    return f'<button type="button" data-action="{escape(json.dumps(action))}">{escape(label)}</button>'


def token_face(token: Token) -> list[tuple[str, bool]]:
    """How a token is labelled: by its bytes, never by its spelling in the vocabulary file."""
    if token.kind in ("unknown", "outside the vocabulary") or not token.bytes:
        return [(utils.printable(token.piece) or token.kind, True)]
    return _face_of(token.bytes)


@lru_cache(maxsize=1 << 15)
def _face_of(hexadecimal: str) -> list[tuple[str, bool]]:
    """The sign for a space is set apart: among Arabic letters it would pass for one of them."""
    parts = utils.readable_parts(bytes.fromhex(hexadecimal))
    return [(run, is_code or run[0] == "␣") for text, is_code in parts for run in regex.findall("␣+|[^␣]+", text)]


def chips(tokens: Iterable[Token]) -> str:
    def chip(token: Token) -> str:
        parts = (
            f"<code>{escape(text)}</code>" if code else f"<bdi>{escape(text)}</bdi>" for text, code in token_face(token)
        )
        style = _class("chip", special=token.kind == "special")
        return f'<span{style}><span class="face">{"".join(parts)}</span><small>{token.id}</small></span>'

    return f'<span class="chips">{"".join(map(chip, tokens))}</span>'


def _class(*names: str, **switches: bool) -> str:
    chosen = [*filter(None, names), *(name for name, on in switches.items() if on)]
    return f' class="{" ".join(chosen)}"' if chosen else ""
