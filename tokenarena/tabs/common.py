"""The wiring that the tabs share: the text, the selection, views that refresh themselves, jobs and downloads.

A handler here is a plain function of the visitor's shelf and the inputs' values. It may raise TokenArenaError.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import gradio as gr

from tokenarena import catalogue, config, export
from tokenarena.analysis.results import Presentable
from tokenarena.errors import TokenArenaError
from tokenarena.tabs.visitors import Visitors
from tokenarena.tokenizer_manager.shelf import Shelf
from tokenarena.ui_components import html
from tokenarena.ui_components.blocks import Block, Drawing, Paragraph, blocks_of

Shown = Presentable | list[Block] | str  # a result, blocks, or HTML
PRIVATE: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
QUICK: dict[str, Any] = {**PRIVATE, "concurrency_id": "quick", "concurrency_limit": 8}
_FORMAT_LABELS = {"csv": "CSV", "json": "JSON", "markdown": "Markdown", "latex": "LaTeX", "html": "HTML"}


def draw(shown: Shown) -> str:
    if isinstance(shown, str):
        return shown
    return html.render(shown) if isinstance(shown, list) else html.render(blocks_of(shown), shown.signature)


def hint(text: str) -> str:
    """An empty state, which says what to do next."""
    return draw([Drawing(f'<p class="empty">{escape(text)}</p>')])


def problem(error: TokenArenaError) -> str:
    return draw([Paragraph(str(error), "error")])


def working(doing: str, fraction: float | None = None) -> str:
    value = "" if fraction is None else f' value="{fraction:.3f}"'
    return draw([Drawing(f'<label class="working" role="status">{escape(doing)}…<progress{value}></progress></label>')])


def view(name: str, content: str = "", *, live: bool = False) -> gr.HTML:
    """A place for results. `view.click` gets the action of a button in it, as `event._data`."""
    return gr.HTML(
        content,
        elem_id=name,
        html_template="<div></div>",
        js_on_load="arenaView({element, props, trigger, watch})",
        apply_default_css=False,
        live=live,
    )


class Shared:
    """One text and one selection for all tabs, and each visitor's own tokenizers in every picker."""

    def __init__(self, visitors: Visitors) -> None:
        self.visitors = visitors
        self.text: gr.Textbox
        self.picker: gr.Dropdown
        self.loss_percent: gr.Number
        self.tabs: gr.Tabs
        self.inspected: gr.Dropdown  # the tokenizer of the Inspect tab
        self._pickers: list[gr.Dropdown] = []
        self._restocking: list[Any] = []
        self._watched: dict[Any, list[str]] = {}

    def shelf(self, request: gr.Request) -> Shelf:
        return self.visitors.shelf(request.session_hash)

    def tokenizer_picker(self, label: str, value: str | list[str] | None, **options: Any) -> gr.Dropdown:
        """A searchable list that also takes a typed name. A list as the value allows several."""
        several = isinstance(value, list)
        picker = gr.Dropdown(
            _choices([]), value=value, label=label, multiselect=several, allow_custom_value=True, **options
        )
        self._pickers.append(picker)
        return picker

    def restock_after(self, event: Any) -> None:
        """After this event, every picker lists the visitor's own tokenizers anew."""
        self._restocking.append(event)

    def handler(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """For a listener with any outputs. An error shows as a message in the corner, and changes nothing."""

        def handle(request: gr.Request, *values: Any) -> Any:
            try:
                return function(self.shelf(request), *values)
            except TokenArenaError as error:
                raise gr.Error(escape(str(error)), title="That did not work", print_exception=False) from None

        return handle

    def shower(self, function: Callable[..., Shown], *, paged: bool = False) -> Callable[..., str]:
        """For a listener whose output is a view, where an error shows too. With `paged`, it also gets `page=`."""

        def show(request: gr.Request, event: gr.EventData, *values: Any) -> str:
            page = event._data.get("page") if isinstance(event._data, dict) else 0
            try:
                paging = {"page": page if isinstance(page, int) else 0} if paged else {}
                return draw(function(self.shelf(request), *values, **paging))
            except TokenArenaError as error:
                return problem(error)

        return show

    def live(self, name: str, function: Callable[..., Shown], inputs: Sequence[Any], *, paged: bool = False) -> gr.HTML:
        """A view that follows its inputs while it is on screen, and catches up when its tab or accordion opens.

        With `paged`, a button with the action `{"page": n}` calls the function with that `page`.
        """
        output = view(name, working("Loading. A tokenizer's first use downloads it"), live=True)
        show = self.shower(function, paged=paged)
        answered = output.submit(show, list(inputs), output, trigger_mode="always_last", **QUICK)
        answered.then(None, js=f"() => arenaSettled('{name}')")  # An unchanged answer repaints nothing.
        for component in inputs:
            if not isinstance(component, gr.State):
                self._watched.setdefault(component, []).append(name)
        return output

    def job(
        self,
        name: str,
        label: str,
        prepare: Callable[..., Callable[..., Any]],
        inputs: Sequence[Any],
        *,
        empty: str = "",
        show: Callable[[Any], Shown] = lambda result: result,
    ) -> "JobView":
        """Start and Stop buttons, and a view with a progress bar and then the result.

        `prepare(shelf, *values)` returns a `functools.partial` of a verb, which a child process calls with `progress=`.
        """
        with gr.Row(elem_classes="actions"):
            start, stop = gr.Button(label, variant="primary", scale=0), gr.Button("Stop", scale=0, interactive=False)
        output, result = view(name, empty and hint(empty)), gr.State(None, time_to_live=config.VISITOR_SECONDS.value)

        def run(request: gr.Request, *values: Any) -> Iterator[tuple[Any, Any]]:
            shelf = self.shelf(request)
            try:
                job = self.visitors.start(request.session_hash, name, prepare(shelf, *values))
                try:
                    yield working(job.doing), None
                    while not job.wait(0.3):
                        yield working(job.doing, job.fraction), gr.skip()
                finally:
                    self.visitors.finish(job)
                yield draw(show(job.result)), job.result
            except TokenArenaError as error:
                yield problem(TokenArenaError(str(error).replace(f"{shelf.folder}/", ""))), None

        def halt(request: gr.Request) -> None:
            self.visitors.stop(request.session_hash, name)

        def buttons(running: bool) -> dict[str, Any]:
            states = [gr.update(interactive=not running), gr.update(interactive=running)]
            return {"fn": lambda: states, "outputs": [start, stop], "queue": False, **PRIVATE}

        finished = start.click(**buttons(True)).then(
            run, list(inputs), [output, result], concurrency_limit=None, **PRIVATE
        )
        finished.then(**buttons(False))
        stop.click(halt, queue=False, **PRIVATE)
        return JobView(output, result, finished)

    def downloads(self, stem: str, make: Callable[..., Presentable | None], inputs: Sequence[Any]) -> gr.Row:
        """A button per format. The browser saves the file, so the server's disk never holds the text."""
        parcel = gr.JSON(visible=False)
        with gr.Row(elem_classes="downloads") as row:
            gr.HTML("<span>Download</span>", elem_classes="row-label")
            for format, label in _FORMAT_LABELS.items():

                def pack(shelf: Shelf, *values: Any, format: str = format) -> dict[str, str]:
                    result = make(shelf, *values)
                    if result is None:
                        raise TokenArenaError("There is no result to download yet. Start a run first.")
                    return {"name": stem + export.SUFFIXES[format], "content": export.render(result, format)}

                packed = gr.Button(label, size="sm", scale=0).click(self.handler(pack), list(inputs), parcel, **QUICK)
                packed.success(None, parcel, js="parcel => arenaSave(parcel)")
        return row

    def wire(self, page: gr.Blocks) -> None:
        """Call once, when all tabs are built."""
        for component, names in self._watched.items():
            # `change`, because `input` does not fire on paste, Backspace or IME text.
            component.change(None, js=f"() => arenaChanged({names})")

        def restock(shelf: Shelf) -> list[Any]:
            return [gr.update(choices=_choices(shelf.names())) for _ in self._pickers]

        def leave(request: gr.Request) -> None:
            self.visitors.stop(request.session_hash or "")

        for listen in (page.load, *(event.then for event in self._restocking)):
            listen(self.handler(restock), None, self._pickers, **QUICK)
        page.unload(leave)


@dataclass(frozen=True)
class JobView:
    view: gr.HTML
    result: gr.State  # None until a run has succeeded
    finished: Any  # the event to chain on


def _choices(own: list[str]) -> list[str]:
    """Enter takes the first name that holds the typed letters, so BERT must come before AraBERT."""
    ordered: list[str] = []
    for name in [*own, *(listing.name for listing in catalogue.LISTINGS)]:
        holders = (place for place, other in enumerate(ordered) if name.casefold() in other.casefold())
        ordered.insert(next(holders, len(ordered)), name)
    return ordered
