from typing import Any

import gradio as gr

from tokenarena import api, catalogue
from tokenarena.api.text import checked_text
from tokenarena.errors import TokenArenaError
from tokenarena.hosting import packing
from tokenarena.hosting.supervisor import Task
from tokenarena.hosting.workspace import Workspace
from tokenarena.tabs import downloads
from tokenarena.tabs.common import PRIVATE, Shared, action_of
from tokenarena.tabs.corpus_input import CorpusInput, number
from tokenarena.tabs.job_form import JobForm, result_task

_PLACE = "diff"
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
    job = JobForm(
        shared, _PLACE, "Run diff", _prepare, inputs, empty="Press Run diff to find where the two sides part."
    )
    downloads.of_job(shared, "diff", _PLACE)

    shared.show_when(against, {second_box: [_TOKENIZER], ids_box: [_IDS]})
    shared.show_when(over, {corpus_box: [_CORPUS]})

    def open_in_inspect(request: gr.Request, event: gr.EventData) -> Any:
        workspace, number = shared.workspace(request), action_of(event).get("document")
        text, tokenizer = (workspace.result_part(_PLACE, part) for part in (f"document-{number}", "tokenizer"))
        if text is None or tokenizer is None:
            return gr.skip()
        return packing.text_of(text), packing.text_of(tokenizer), gr.Tabs(selected="inspect")

    job.view.click(open_in_inspect, None, [shared.text, shared.inspected, shared.tabs], **PRIVATE)


def _prepare(
    workspace: Workspace,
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
) -> Task:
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
        options["other"] = workspace.shelf.reference(second or "")
    options |= {"special_tokens": bool(special), "listed": 200}
    return result_task(workspace, _PLACE, api.diff, corpus, workspace.shelf.reference(first), **options)
