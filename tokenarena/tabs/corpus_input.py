"""The form for a corpus, which the Benchmark, Diff and Train tabs share."""

from collections.abc import Sequence
from typing import Any

import gradio as gr

from tokenarena import config
from tokenarena.corpus import Location, Sources
from tokenarena.errors import TokenArenaError


class CorpusInput:
    """Uploaded files, or on one's own machine a typed path, with the options for reading them.

    Put `inputs` last among a listener's inputs, and give their values to `read`.
    """

    def __init__(self, name: str) -> None:
        with gr.Group():
            files = gr.File(
                label="Corpus: text, JSON, CSV or Parquet",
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
        with gr.Accordion("Reading options", open=False), gr.Row():
            field = gr.Textbox(label="Text column (--field)", placeholder="text", max_lines=1)
            encoding = gr.Textbox("utf-8", label="Encoding (--encoding)", max_lines=1)
            limit = gr.Textbox(label="First documents only", placeholder="all", max_lines=1)
            per_file = gr.Checkbox(label="Each file is one document")
        self.inputs = [files, path, field, encoding, limit, per_file]

    @staticmethod
    def read(values: Sequence[Any]) -> tuple[Sources | None, dict[str, Any]]:
        """The corpus, or None if none was given, and the keywords for a verb."""
        uploaded, path, field, encoding, limit, per_file = values
        options = {
            "field": (field or "").strip() or None,
            "encoding": (encoding or "").strip() or "utf-8",
            "limit": number(limit, "The number of documents", int),
            "per_file": bool(per_file),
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
