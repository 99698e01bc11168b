import base64
import io
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
import regex

from tokenarena import api, config
from tokenarena.api.text import checked_text
from tokenarena.corpus import cleaning
from tokenarena.errors import TokenArenaError
from tokenarena.hosting.packing import Packed
from tokenarena.hosting.supervisor import Task
from tokenarena.hosting.workspace import Workspace
from tokenarena.tabs import downloads
from tokenarena.tabs.common import LOOK, PRIVATE, Shared
from tokenarena.tabs.corpus_input import CorpusInput
from tokenarena.tabs.header import loss_limit
from tokenarena.tabs.job_form import JobForm, result_task
from tokenarena.training.recipe import DEFAULT_MIN_FREQUENCY, DEFAULT_VOCAB_SIZE, MODELS
from tokenarena.training.results import Extension, Training
from tokenarena.utils import duration, is_blank

_PLACE = "train"
_TRAIN, _EXTEND = "Train a new tokenizer", "Extend an existing one"
_ALGORITHMS = [(label, key) for key, label in MODELS.items()]
_SWEEP = (1_000, 2_000, 4_000, 8_000, 16_000, 32_000, 64_000)
_SAVE = "({name, base64}) => arenaSave({name, content: Uint8Array.from(atob(base64), c => c.charCodeAt(0))})"
_CONFIRM = "name => !name || confirm(`Delete ${name} for good?`) ? name : ''"


def build(shared: Shared) -> None:
    mode = gr.Radio([_TRAIN, _EXTEND], value=_TRAIN, label="What to do", show_label=False, container=False)
    with gr.Row():
        with gr.Column():
            corpus = CorpusInput("train")
        with gr.Column():
            text = gr.Textbox(label="Or paste a text, one document a line", lines=4, max_lines=4, elem_id="train-text")
            with gr.Row():
                name = gr.Textbox("My tokenizer", label="Name", max_lines=1, elem_id="train-name")
                size = gr.Number(DEFAULT_VOCAB_SIZE, label="Vocabulary size", precision=0, elem_id="train-size")
                model = gr.Dropdown(_ALGORITHMS, value="bpe", label="Algorithm", elem_id="train-model")
                base = shared.tokenizer_picker("BPE to extend", "GPT-2", visible=False, elem_id="train-base")
                add = gr.Number(2_000, label="Entries to add", precision=0, visible=False, elem_id="train-add")
            sweep = gr.Checkbox(label="Also draw fertility against vocabulary size")
    with gr.Accordion("Frequency and cleaning", open=False):
        with gr.Row():
            frequency = gr.Number(DEFAULT_MIN_FREQUENCY, label="Minimum frequency of a merge", precision=0)
            form = gr.Dropdown([("None", ""), *cleaning.FORMS], value="", label="Unicode normalisation")
        steps = [(f"{key.replace('-', ' ').capitalize()}. {step.change}", key) for key, step in cleaning.STEPS.items()]
        clean = gr.CheckboxGroup(steps, label="Cleaning", info="A cleaned text comes back in its cleaned form.")
    only_for = {_TRAIN: [size, model, sweep, form, clean], _EXTEND: [base, add]}
    shared.show_when(mode, only_for)
    settings = [mode, name, frequency, *only_for[_TRAIN], *only_for[_EXTEND]]
    inputs = [text, shared.picker, shared.loss_percent, *settings, *corpus.inputs]
    empty = "Paste a text or add a corpus, and press Start. The result is measured beside the chosen tokenizers."
    JobForm(shared, _PLACE, "Start", _prepare, inputs, empty=empty)
    downloads.of_job(shared, "training", _PLACE)
    _own_tokenizers(shared)


def _prepare(
    workspace: Workspace,
    text: str | None,
    chosen: list[str] | None,
    percent: float | None,
    mode: str,
    name: str | None,
    frequency: int | None,
    size: int | None,
    model: str,
    sweep: bool,
    form: str,
    clean: list[str],
    base: str | None,
    add: int | None,
    *reading: Any,
) -> Task:
    name = (name or "").strip()
    workspace.shelf.check_new_name(name)
    if name.lower().endswith(".json"):
        raise TokenArenaError("The name ends in .json, like a file's. Leave that ending out.")
    corpus, options = CorpusInput.read(reading)
    pasted = checked_text(text or "")[0]
    if corpus and not is_blank(pasted):
        raise TokenArenaError("There is both a pasted text and a corpus. Clear one of them.")
    corpus = corpus or regex.split(r"\r\n?|\n", pasted)
    rivals = workspace.shelf.references(chosen)
    options |= {"name": name, "min_frequency": frequency or 0, "tokenizers": rivals, "loss_limit": loss_limit(percent)}
    if mode == _EXTEND:
        if not base:
            raise TokenArenaError("Choose the tokenizer to extend first.")
        return _task(
            workspace, name, partial(api.extend, workspace.shelf.reference(base), corpus, add=add or 0, **options)
        )
    sizes = [one for one in _SWEEP if sweep and one <= config.VOCAB_SIZE.value]
    options |= {"vocab_size": size or 0, "model": model, "sweep": sizes, "normalization": form, "clean": clean}
    return _task(workspace, name, partial(api.train, corpus, **options))


def _task(workspace: Workspace, name: str, verb: Callable[..., Training | Extension]) -> Task:
    """The job writes a draft, which the server takes in only on success. So a job that is stopped leaves nothing."""
    draft = workspace.new_folder() / name

    def keep(packed: Packed) -> None:
        workspace.add_trained(name, draft)
        workspace.keep_result(_PLACE, packed)

    return replace(result_task(workspace, _PLACE, verb, draft), keep=keep, scratch=draft.parent, makes=name)


def _own_tokenizers(shared: Shared) -> None:
    kept = "Kept in your data folder."
    if config.is_public():
        kept = f"Yours alone, until {duration(config.VISITOR_SECONDS.value)} after you last use this page."
    mine = gr.Dropdown([], label="Your trained tokenizers", info=kept, allow_custom_value=True, elem_id="trained")
    shared.mirror(mine, lambda workspace: {"choices": workspace.shelf.trained_names()})
    file = gr.JSON(visible=False)
    with gr.Row(elem_classes="actions"):
        for label, make in {"Download tokenizer.json": _as_file, "Download folder as zip": _as_zip}.items():
            button = gr.Button(label, size="sm", scale=0, min_width=200)
            button.click(shared.handler(make), mine, file, **PRIVATE).success(None, file, js=_SAVE)
        delete = gr.Button("Delete", size="sm", variant="stop", scale=0)
    delete.click(shared.handler(_delete), mine, js=_CONFIRM, **PRIVATE).then(None, js=LOOK)


def _delete(workspace: Workspace, name: str | None) -> None:
    if name != "":  # The question was answered with no.
        workspace.delete_trained(_folder(workspace, name).name)


def _folder(workspace: Workspace, name: str | None) -> Path:
    if name is None or name not in workspace.shelf.trained_names():
        raise TokenArenaError("Choose one of your trained tokenizers first.")
    return workspace.shelf.path_of(name)


def _as_file(workspace: Workspace, name: str | None) -> dict[str, str]:
    return _download("tokenizer.json", (_folder(workspace, name) / "tokenizer.json").read_bytes())


def _as_zip(workspace: Workspace, name: str | None) -> dict[str, str]:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(_folder(workspace, name).iterdir()):
            archive.write(file, f"{name}/{file.name}")
    return _download(f"{name}.zip", content.getvalue())


def _download(name: str, content: bytes) -> dict[str, str]:
    """The file travels in the event's answer, since the file route serves only uploads."""
    return {"name": name, "base64": base64.b64encode(content).decode()}
