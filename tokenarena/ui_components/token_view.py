"""Tokens painted over the original text, one panel per tokenizer."""

import json
from collections.abc import Iterator, Sequence
from html import escape

import regex

from tokenarena import utils
from tokenarena.analysis.results import Result, Trace, tokens_of
from tokenarena.ui_components.blocks import Drawing
from tokenarena.ui_components.cells import Page, TextCell
from tokenarena.ui_components.html import action_button, token_face
from tokenarena.utils import plural

EXPORT_CHARS = 20_000
_MOST_TOKENS_WITHOUT_SPANS = 500
_COLOURS = 4
_JOINER = "\u200d"
# Joiners and variation selectors stay as they are inside a word or an emoji, where they shape their neighbours.
_HIDDEN = regex.compile(
    r"[[\p{Cc}\p{DI}\u2028\u2029]--[\t\u200c\u200d\p{Variation_Selector}\U000e0020-\U000e007f]]|\t|(?<![^\s\p{DI}])\p{DI}",
    regex.V1,
)
_FILLERS = frozenset("\u115f\u1160\u3164\uffa0")  # the only letters that are hidden
_LEGEND = (
    '<div class="legend"><span><span class="c0">one</span><span class="c1"> token</span> per colour</span>'
    '<span><span class="c2 many" style="--n:3">&nbsp;abc&nbsp;</span> letters cut apart: a dash per token</span>'
    '<span><span class="unknown">&nbsp;?&nbsp;</span> unknown</span>'
    '<span><span class="dropped">abc</span> dropped</span></div>'
)


def live_page(text: str, number: int, panels: int) -> Page:
    """A page small enough to draw between keystrokes: about 2,000 spans over all panels."""
    return Page.of(text, number, min(max(3000 // max(panels, 1), 200), 2000))


def token_view(page: Page, results: Sequence[Result], *, live: bool = False, as_ids: bool = False) -> Drawing:
    panels, painted = [], []
    for result in results:
        trace = result.trace
        if trace is None:
            continue
        if trace.encoding.starts is None:
            shown = trace.encoding.ids[:_MOST_TOKENS_WITHOUT_SPANS].tolist()
            more = " …" if len(shown) < len(trace.encoding.ids) else ""
            reason = escape(str(trace.no_spans))
            body = f"<p>{reason}, so here are its ids.</p><p>{' '.join(map(str, shown))}{more}</p>"
            panels.append(_panel(result, f'<div class="plain-ids">{body}</div>'))
            continue
        cells = page.cells(trace.encoding)
        runs = list(_runs(page, trace, cells))
        ids = list({token_id for _, cell_ids, _ in runs for token_id in cell_ids})
        faces = json.dumps({token.id: token_face(token) for token in tokens_of(trace.entries, ids)}, ensure_ascii=False)
        spans = "".join(_id_spans(*run) if as_ids else _text_spans(page, *run) for run in runs)
        body = (
            f'<div class="{"text ids" if as_ids else "text"}" tabindex="0" role="group" data-faces="{escape(faces)}" '
            f'aria-label="Tokens of {escape(result.card.label)}. Arrow keys move between them.">'
            f'<p dir="auto">{spans}</p></div>'
        )
        panels.append(_panel(result, body))
        painted.append((result.card.label, [(page.text[cell.start : cell.end], paint) for cell, _, paint in runs]))
    inspector = '<div class="inspector" aria-live="polite">Point at or tap any text to see its tokens.</div>'
    markup = (
        f'<div class="tokens">{_LEGEND}<div class="panels">{"".join(panels)}</div>{_pager(page, live)}{inspector}</div>'
    )
    return Drawing(markup, painted=painted)


def _runs(page: Page, trace: Trace, cells: list[TextCell]) -> Iterator[tuple[TextCell, list[int], str]]:
    """Each cell with its ids and its paint."""
    id_at, unknown, colour = trace.encoding.ids.item, trace.unknown_id, 0
    for cell in cells:
        cell_ids = list(map(id_at, cell.tokens))
        if not cell_ids:
            gap = page.text[cell.start : cell.end]
            yield cell, cell_ids, "gap" if gap == " " or utils.is_blank(gap) else "dropped"
        elif unknown in cell_ids:
            yield cell, cell_ids, "unknown"
        else:
            yield cell, cell_ids, f"c{colour % _COLOURS}"
            colour += 1


def _attributes(cell: TextCell, ids: list[int]) -> str:
    return f' data-s="{cell.start}" data-e="{cell.end}"' + (f' data-t="{" ".join(map(str, ids))}"' if ids else "")


def _id_spans(cell: TextCell, ids: list[int], paint: str) -> str:
    return f'<span class="{paint}"{_attributes(cell, ids)}>{" ".join(map(str, ids))}</span> ' if ids else ""


def _text_spans(page: Page, cell: TextCell, ids: list[int], paint: str) -> str:
    """Each line is a paragraph, so that it takes its own direction. A cell across lines is a span on each."""
    attributes = _attributes(cell, ids)
    if len(ids) > 1:
        paint, attributes = f"{paint} many", f'{attributes} style="--n:{len(ids)}"'
    text = page.text[cell.start : cell.end]
    if "\n" not in text:
        shown, joined_at = _visible(text), ""
        if cell.start in page.joins:
            shown, joined_at = _JOINER + shown, "b"
        if cell.end in page.joins:
            shown, joined_at = shown + _JOINER, joined_at + "a"
        if joined_at:  # It tells the copy handler which joiners are ours: the one before, or after.
            attributes += f' data-j="{joined_at}"'
        return f'<span class="{paint}"{attributes}>{shown}</span>'
    *lines, rest = text.split("\n")
    ended = (f'<span class="{paint} line-end"{attributes}>{_visible(line)}</span></p><p dir="auto">' for line in lines)
    return "".join(ended) + (f'<span class="{paint}"{attributes}>{_visible(rest)}</span>' if rest else "")


def _visible(text: str) -> str:
    """Escaped text in which each hidden character is a small label. None of them can then reorder the page."""

    if text == " " or (text.lstrip(" ").isalpha() and _FILLERS.isdisjoint(text)):  # most cells, and much quicker
        return text

    def label(found: regex.Match[str]) -> str:
        if found[0] == "\t":
            return '<i class="tab">\t</i>'
        return f'<i class="hidden-char" data-c="{ord(found[0]):04X}"></i>'

    return _HIDDEN.sub(label, escape(text, quote=False))


def _panel(result: Result, body: str) -> str:
    counts, label = result.counts, escape(result.card.label)
    unknown = f"<em>{counts['unk_tokens']:,} unknown</em>" if counts["unk_tokens"] else ""
    header = f"<header><b><bdi>{label}</bdi></b><span>{unknown}{plural(counts['tokens'], 'token')}</span></header>"
    return f'<div class="panel" data-name="{label}">{header}{body}</div>'


def _pager(page: Page, live: bool) -> str:
    if page.count == 1:
        return ""
    place = (
        f"<span>Characters {page.start + 1:,}–{page.end:,} of {len(page.text):,}. The figures cover all of them.</span>"
    )
    back = action_button("← Earlier", {"page": page.number - 1}) if live and page.number else ""
    forward = action_button("Later →", {"page": page.number + 1}) if live and page.number + 1 < page.count else ""
    return f'<div class="pager">{back}{forward}{place}</div>'
