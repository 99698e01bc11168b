"""The text box and the picker that all tabs share."""

from pathlib import Path

import gradio as gr

from tokenarena import catalogue, config, corpus
from tokenarena.corpus.texts import NotText
from tokenarena.errors import TokenArenaError
from tokenarena.hosting.workspace import Workspace
from tokenarena.tabs.common import LOOK, PRIVATE, Shared, scripted, view
from tokenarena.ui_components.states import hint, problem

_FIRST_SAMPLE = "Standard Arabic"


def build(shared: Shared) -> None:
    with gr.Row(elem_id="shared"):
        with gr.Column(scale=3, elem_id="shared-text"):
            _text(shared)
        with gr.Column(scale=2, elem_id="shared-picker"):
            _selection(shared)


def presets(label: str, name: str, values: dict[str, str] | dict[str, list[str]], target: gr.Component) -> None:
    """Buttons that fill a component in the browser, with no request."""
    chips = scripted(name, "arenaPresets", title=label, presets=values)
    chips.select(None, chips, target, js="chosen => [JSON.parse(chosen)]")


def _text(shared: Shared) -> None:
    shared.text = gr.Textbox(
        catalogue.SAMPLES[_FIRST_SAMPLE],
        label="Your text",
        placeholder="Type or paste a text in any script, or drop a text file here.",
        lines=4,
        max_lines=8,
        elem_id="text",
    )
    opener = gr.UploadButton("Open a file", size="sm", elem_id="open-text")
    presets("Samples", "samples", catalogue.SAMPLES, shared.text)
    opener.upload(shared.handler(_read_dropped), opener, shared.text, **PRIVATE)


def _read_dropped(workspace: Workspace, path: str) -> str:
    try:
        return corpus.read_text(path)[0]  # Control characters need no notice here: the token view spells them out.
    except NotText:  # There is no --encoding here.
        raise TokenArenaError(f"{Path(path).name} is not UTF-8 text. Save it as UTF-8, or paste it.") from None
    finally:
        workspace.remove_files([path])


def _selection(shared: Shared) -> None:
    shared.picker = shared.tokenizer_picker(
        "Tokenizers", catalogue.DEFAULT_SET, info="Search the list, or type a Hub id and press Enter.", elem_id="picker"
    )
    presets("Sets", "sets", catalogue.SETS, shared.picker)
    with gr.Accordion("Your own tokenizer, and settings", open=False, elem_id="settings"):
        upload = gr.UploadButton("Upload a tokenizer", file_count="multiple", size="sm", elem_id="upload-tokenizer")
        status = view(
            "upload-status",
            hint("Any format. Choose files that belong together, such as vocab.json and merges.txt, at once."),
        )
        settings = gr.Textbox(
            label="Settings for the next upload",
            placeholder="Only if needed: lowercase=false, or pattern=llama3",
            max_lines=1,
        )
        shared.loss_percent = gr.Number(
            100 * config.DEFAULT_LOSS_LIMIT,
            label="Loss limit (%)",
            info="A tokenizer that loses more gets no rank.",
            step=0.5,
        )

    def add(workspace: Workspace, paths: list[str], typed: str, chosen: list[str]) -> tuple[list[str], str]:
        try:
            name = workspace.add_tokenizer(paths or [], typed or "")
        except TokenArenaError as error:
            return gr.skip(), problem(workspace.without_paths(str(error)))
        return [*(chosen or []), name], hint(f"{name} is now in every picker.")

    added = upload.upload(shared.handler(add), [upload, settings, shared.picker], [shared.picker, status], **PRIVATE)
    added.then(None, js=LOOK)


def loss_limit(percent: float | None) -> float:
    if percent is not None and not 0 <= percent <= 100:
        raise TokenArenaError(f"The loss limit is {percent:g}%. Set it from 0 to 100 in the settings.")
    return config.DEFAULT_LOSS_LIMIT if percent is None else round(percent / 100, 8)
