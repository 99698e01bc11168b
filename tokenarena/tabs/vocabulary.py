import gradio as gr

from tokenarena import api
from tokenarena.diagnosis.findings import Audit
from tokenarena.diagnosis.vocabulary import SearchBy
from tokenarena.hosting.workspace import Workspace
from tokenarena.tabs import downloads
from tokenarena.tabs.common import Shared, Shown
from tokenarena.ui_components.audit import pager
from tokenarena.ui_components.blocks import blocks_of
from tokenarena.ui_components.states import hint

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
    downloads.of_view(shared, "audit", _audit, [tokenizer, other])


def _audit(workspace: Workspace, name: str | None, other: str | None) -> Audit:
    return api.audit(workspace.shelf.reference(name or ""), other=workspace.shelf.reference(other) if other else None)


def _show(workspace: Workspace, name: str | None, other: str | None) -> Shown:
    return _audit(workspace, name, other) if name else hint(_CHOOSE)


def _search(workspace: Workspace, name: str | None, query: str | None, by: SearchBy, page: int) -> Shown:
    if not name:
        return hint(_CHOOSE)
    matches = api.search(query or "", workspace.shelf.reference(name), by=by, page=max(page, 1))
    return [*blocks_of(matches), *pager(matches)]
