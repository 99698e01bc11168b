"""Cut the original text into what can be painted without breaking a script: pages, and cells within them."""

from dataclasses import dataclass

import numpy as np
import regex

from tokenarena.backends.base import Encoding

# A grapheme cluster, with lam-alef as one because fonts draw it as one.
_UNIT = regex.compile(r"(?:\u0644\p{M}*(?=[\u0622\u0623\u0625\u0627]))?\X")
# WebKit shapes each span alone, so letters that join across a cut need a joiner on both sides.
_JOINED = regex.compile(r"\p{jt=D}\p{M}*+(?=[\p{jt=D}\p{jt=R}])")
_BEFORE_SPACE = regex.compile(r"(?<=\P{White_Space})(?<!\p{GCB=Prepend})\p{White_Space}")


@dataclass
class TextCell:
    """The shortest run that ends on both a token boundary and a unit boundary. Without tokens, it is a gap."""

    start: int
    end: int
    tokens: list[int]  # places in the encoding


@dataclass(frozen=True)
class Page:
    """The same stretch of text for every panel, so that hovering can link them."""

    text: str
    number: int
    count: int
    start: int
    end: int
    unit_edges: np.ndarray
    joins: frozenset[int]  # the positions between two letters that are drawn joined

    @classmethod
    def of(cls, text: str, number: int, size: int) -> "Page":
        count = max(round(len(text) / size), 1)
        number = min(max(number, 0), count - 1)
        start = _page_edge(text, number * size, size) if number else 0
        end = max(_page_edge(text, (number + 1) * size, size), start) if number + 1 < count else len(text)
        edges = np.cumsum([start, *map(len, _UNIT.findall(text[start:end]))])
        joins = frozenset(found.end() for found in _JOINED.finditer(text, start, end))
        return cls(text, number, count, start, end, edges, joins)

    def cells(self, encoding: Encoding) -> list[TextCell]:
        """Cells that cover the page exactly. A token across the page's edge is on both pages."""
        assert encoding.starts is not None and encoding.ends is not None
        starts = np.minimum(encoding.starts, len(self.text) - 1)
        ends = np.maximum(encoding.ends, starts + 1)
        shown = np.flatnonzero((ends > self.start) & (starts < self.end))
        edges = self.unit_edges
        lefts = edges[np.searchsorted(edges, np.maximum(starts[shown], self.start), "right") - 1]
        rights = edges[np.searchsorted(edges, np.minimum(ends[shown], self.end))]
        cells, covered = list[TextCell](), self.start
        for place, left, right in zip(shown.tolist(), lefts.tolist(), rights.tolist(), strict=True):
            if left > covered:
                cells.append(TextCell(covered, left, []))
            if left >= covered:
                cells.append(TextCell(left, right, []))
            covered = cells[-1].end = max(covered, right)
            cells[-1].tokens.append(place)
        return [*cells, TextCell(covered, self.end, [])] if covered < self.end else cells


def _page_edge(text: str, near: int, size: int) -> int:
    """The next space, or in a script without spaces the end of a unit."""
    limit = near + size // 4
    if space := _BEFORE_SPACE.search(text, near, limit):
        return space.start()
    return next((unit.end() for unit in _UNIT.finditer(text, max(near - 32, 0), limit) if unit.end() >= near), near)
