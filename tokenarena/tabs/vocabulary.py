import gradio as gr

from tokenarena import api
from tokenarena.diagnosis.findings import Audit
from tokenarena.diagnosis.vocabulary import SearchBy
from tokenarena.tabs.common import Shared, Shown, hint
from tokenarena.tokenizer_manager.shelf import Shelf
from tokenarena.ui_components.audit import pager
from tokenarena.ui_components.blocks import blocks_of

_SEARCH_BY = [("Text", "text"), ("Id", "id"), ("Script", "script"), ("Regular expression", "regex")]
_CHOOSE = "Choose a tokenizer above."


def build(shared: Shared) -> None:
    with gr.Row():
        tokenizer = shared.tokenizer_picker("Tokenizer to audit", "GPT-2", elem_id="audited")
        other = shared.tokenizer_picker("Overlap with (optional)", None, elem_id="overlap-with")
    shared.live("audit", _show, [tokenizer, other])
    with gr.Accordion("Search the vocabulary", open=False):
        with gr.Row():
            query = gr.Textbox(
                label="Search for", placeholder="ing, 100-120, Arabic, ^\\d+$", max_lines=1, elem_id="query"
            )
            by = gr.Radio(_SEARCH_BY, value="text", label="Search by", elem_id="search-by")
        shared.live("matches", _search, [tokenizer, query, by], paged=True)
    shared.downloads("audit", _audit, [tokenizer, other])


def _audit(shelf: Shelf, name: str | None, other: str | None) -> Audit:
    return api.audit(shelf.reference(name or ""), other=shelf.reference(other) if other else None)


def _show(shelf: Shelf, name: str | None, other: str | None) -> Shown:
    return _audit(shelf, name, other) if name else hint(_CHOOSE)


def _search(shelf: Shelf, name: str | None, query: str | None, by: SearchBy, page: int) -> Shown:
    if not name:
        return hint(_CHOOSE)
    matches = api.search(query or "", shelf.reference(name), by=by, page=max(page, 1))
    return [*blocks_of(matches), *pager(matches)]
