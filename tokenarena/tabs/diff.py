from collections.abc import Callable
from functools import partial
from typing import Any

import gradio as gr

from tokenarena import api, catalogue
from tokenarena.api.text import checked_text
from tokenarena.diagnosis.differences import Diff
from tokenarena.errors import TokenArenaError
from tokenarena.tabs.common import PRIVATE, QUICK, Shared
from tokenarena.tabs.corpus_input import CorpusInput, number
from tokenarena.tokenizer_manager.shelf import Shelf

_TOKENIZER, _IDS = "Another tokenizer", "A file of ids"
_TEXT, _LINES, _CORPUS = "The text above", "Each line of it", "A corpus"


def build(shared: Shared) -> None:
    with gr.Row():
        first = shared.tokenizer_picker("Reference tokenizer", catalogue.DEFAULT_SET[0], elem_id="diff-first")
        against = gr.Radio([_TOKENIZER, _IDS], value=_TOKENIZER, label="Against", elem_id="diff-against")
        with gr.Column(elem_id="diff-tokenizer") as second_box:
            second = shared.tokenizer_picker("Second tokenizer", catalogue.DEFAULT_SET[1], elem_id="diff-second")
    with gr.Group(visible=False) as ids_box:
        ids = gr.File(label="Ids: JSON or JSON Lines, a list for each document", height=96, elem_id="diff-ids")
        key = gr.Textbox(label="Key of the ids (--ids-key)", placeholder="only if there is a choice", max_lines=1)
    with gr.Row():
        over = gr.Radio([_TEXT, _LINES, _CORPUS], value=_TEXT, label="Over", scale=2, elem_id="diff-over")
        special = gr.CheckboxGroup(["Add special tokens"], label="Model input", elem_id="diff-special")
    with gr.Column(visible=False) as corpus_box:
        corpus = CorpusInput("diff")
        document = gr.Textbox(label="Only this document, counted from 0", placeholder="all", max_lines=1)
    inputs = [shared.text, first, against, second, ids, key, over, special, document, *corpus.inputs]
    job = shared.job("diff", "Run diff", _prepare, inputs, empty="Press Run diff to find where the two sides part.")
    shared.downloads("diff", lambda shelf, result: result, [job.result])

    against.change(_show_side, against, [second_box, ids_box], queue=False, **PRIVATE)
    over.change(lambda chosen: gr.update(visible=chosen == _CORPUS), over, corpus_box, queue=False, **PRIVATE)
    job.view.click(_open_in_inspect, job.result, [shared.text, shared.inspected, shared.tabs], **QUICK)


def _show_side(against: str) -> list[Any]:
    return [gr.update(visible=against == _TOKENIZER), gr.update(visible=against == _IDS)]


def _prepare(
    shelf: Shelf,
    text: str | None,
    first: str | None,
    against: str,
    second: str | None,
    ids: str | None,
    key: str | None,
    over: str,
    special: list[str],
    document: str | None,
    *reading: Any,
) -> Callable[..., Diff]:
    if not first or not (ids if against == _IDS else second):
        raise TokenArenaError("One side is missing. Choose a tokenizer, and a second one or a file of ids.")
    if over == _CORPUS:
        corpus, options = CorpusInput.read(reading)
        if corpus is None:
            raise TokenArenaError("There is no corpus yet. Drop a file in the box above.")
        options["document"] = number(document, "The document's number", int)
    else:
        text = checked_text(text or "")[0]
        if not text.strip():
            raise TokenArenaError("There is no text yet. Type or paste some above, or choose a corpus.")
        corpus, options = (text.split("\n"), {}) if over == _LINES else ([text], {"document": 0})
    if against == _IDS:
        options |= {"ids": ids, "ids_key": (key or "").strip() or None}
    else:
        options["other"] = shelf.reference(second or "")
    return partial(api.diff, corpus, shelf.reference(first), special_tokens=bool(special), listed=200, **options)


def _open_in_inspect(result: Diff | None, event: gr.EventData) -> Any:
    wanted = event._data.get("document") if isinstance(event._data, dict) else None
    for difference in result.differences if result else []:
        if result and difference.document == wanted:
            return difference.text, result.left, gr.Tabs(selected="inspect")
    return gr.skip()
