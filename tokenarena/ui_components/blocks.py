"""What a result looks like, in a form that the page, the terminal, Markdown and LaTeX can each draw.

Every string here is plain text. Whoever draws a block escapes it.
"""

from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any, Literal

from tokenarena.analysis.metrics import METRICS
from tokenarena.analysis.results import Presentable, Token

Tone = Literal["", "good", "fair", "bad", "muted"]


@dataclass(frozen=True)
class Column:
    label: str
    explanation: str = ""
    better: Literal["lower", "higher"] | None = None
    numeric: bool = False

    @classmethod
    def for_metric(cls, name: str) -> "Column":
        metric = METRICS[name]
        return cls(metric.label, metric.explanation, metric.better, numeric=True)


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""  # a smaller second line
    tone: Tone = ""
    icon: str = ""  # drawn before the text, but not in Markdown or LaTeX
    heat: float | None = None  # 0 to 1, the shade in a heatmap
    bar: float | None = None  # 0 to 1, the length of a bar beside the text
    tokens: list[Token] | None = None  # drawn as chips in HTML, in place of the text
    action: dict[str, Any] | None = None  # in the app, a button that sends this to its view's click listener


@dataclass(frozen=True)
class Row:
    cells: list[Cell | str]
    note: str = ""  # a sentence under the row
    tone: Tone = ""


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    rows: list[Row]
    caption: str = ""
    folded: bool = False  # closed at first in HTML
    aside: bool = False  # left out of LaTeX, where its scripts would keep the other tables from compiling
    quiet: bool = False  # drawn small in HTML, being about the run and not its answer


@dataclass(frozen=True)
class Facts:
    """Labelled values, as on a card."""

    title: str
    items: list[tuple[Column, Cell]]


@dataclass(frozen=True)
class Paragraph:
    text: str
    role: Literal["verdict", "plain", "notice", "error", "heading"] = "plain"


@dataclass(frozen=True)
class Chart:
    """A Plotly figure as plain data. Only HTML draws it; neighbouring charts share a row."""

    title: str
    figure: dict[str, Any]


@dataclass(frozen=True)
class Drawing:
    """Markup that is already escaped, with the blocks that stand for it where HTML cannot be shown."""

    html: str
    otherwise: list["Block"] = field(default_factory=list)
    painted: list[tuple[str, list[tuple[str, str]]]] = field(default_factory=list)  # titled (text, paint) runs


Block = Table | Facts | Paragraph | Chart | Drawing


@singledispatch
def blocks_of(result: Presentable) -> list[Block]:
    """The view of a result, without its signature. Each kind of result registers its own."""
    raise TypeError(f"{type(result).__name__} is not a result of tokenarena.")


def first_of(shown: int, total: int, noun: str, rest: str = "") -> str:
    """The caption of a table that is cut short, or else nothing. `rest` says where the others are."""
    return f"The first {shown:,} of {total:,} {noun}. {rest}".strip() if shown < total else ""


def metric_cell(name: str, value: float | None) -> Cell:
    return Cell(METRICS[name].show(value), tone="muted" if value is None else "")
