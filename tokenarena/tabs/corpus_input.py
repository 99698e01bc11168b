"""The form for a corpus, which the Benchmark, Diff and Train tabs share."""

from collections.abc import Sequence
from typing import Any

import gradio as gr

from tokenarena import config
from tokenarena.corpus import Location, Sources
from tokenarena.corpus.formats import FORMATS
from tokenarena.errors import TokenArenaError

_SWITCHES = [
    ("Each file is one document", "per_file"),
    ("The first row is data (--no-header)", "no_header"),
    ("Fail if anything is left out", "strict"),
]


class CorpusInput:
    """Uploaded files, or on one's own machine a typed path, with the options for reading them.

    Put `inputs` last among a listener's inputs, and give their values to `read`.
    """

    def __init__(self, name: str) -> None:
        with gr.Group():
            files = gr.File(
                label="Corpus: text, a table, JSON, conversations or code",
                file_count="multiple",
                height=96,
                elem_id=f"{name}-files",
            )
            path = gr.Textbox(
                label="Or a path on this machine",
                placeholder="A file, folder, glob or hf://datasets/… path",
                max_lines=1,
                visible=not config.is_public(),
                elem_id=f"{name}-path",
            )
        with gr.Accordion("Reading options", open=False):
            with gr.Row():
                field = gr.Textbox(
                    label="Text column (--field)",
                    placeholder="text",
                    info="A name, a number or a path such as translation.ar. Join several with +.",
                    max_lines=1,
                )
                formats = [("By the file's ending", ""), *((one.label, kind) for kind, one in FORMATS.items())]
                kind = gr.Dropdown(formats, value="", label="Format (--input-format)")
                encoding = gr.Textbox(label="Encoding (--encoding)", placeholder="UTF-8", max_lines=1)
                limit = gr.Textbox(label="First documents only", placeholder="all", max_lines=1)
            switches = gr.CheckboxGroup(_SWITCHES, label="Switches", show_label=False)
        self.inputs = [files, path, field, kind, encoding, limit, switches]

    @staticmethod
    def read(values: Sequence[Any]) -> tuple[Sources | None, dict[str, Any]]:
        """The corpus, or None if none was given, and the keywords for a verb."""
        uploaded, path, field, kind, encoding, limit, switches = values
        options = {
            "field": [name.strip() for name in (field or "").split("+")],
            "input_format": kind or None,
            "encoding": (encoding or "").strip() or None,
            "limit": number(limit, "The number of documents", int),
            **{keyword: keyword in (switches or []) for _, keyword in _SWITCHES},
        }
        typed = [Location(path.strip())] if path and path.strip() and not config.is_public() else []
        return [*map(Location, uploaded or []), *typed] or None, options


def number(typed: str | None, what: str, kind: type[int] | type[float]) -> Any:
    """A number from a box that may be left empty, which Gradio's number box would turn into 0."""
    try:
        return kind(typed) if typed and typed.strip() else None
    except ValueError:
        raise TokenArenaError(
            f"{what} is {typed!r}. Type plain digits, such as {kind(1500.5)}, or leave it empty."
        ) from None
