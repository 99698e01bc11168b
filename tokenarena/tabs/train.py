import base64
import io
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
import regex

from tokenarena import api, config
from tokenarena.api.text import checked_text
from tokenarena.errors import TokenArenaError
from tokenarena.tabs.common import PRIVATE, QUICK, Shared
from tokenarena.tabs.corpus_input import CorpusInput
from tokenarena.tabs.header import loss_limit
from tokenarena.tokenizer_manager.shelf import Shelf
from tokenarena.training import cleaning
from tokenarena.training.recipe import DEFAULT_MIN_FREQUENCY, DEFAULT_VOCAB_SIZE, MODELS
from tokenarena.training.results import Extension, Training
from tokenarena.utils import is_blank

_TRAIN, _EXTEND = "Train a new tokenizer", "Extend an existing one"
_ALGORITHMS = [(label, key) for key, label in MODELS.items()]
_SWEEP = (1_000, 2_000, 4_000, 8_000, 16_000, 32_000, 64_000)
_SAVE = "p => arenaSave({name: p.name, content: Uint8Array.from(atob(p.base64), c => c.charCodeAt(0))})"
_CONFIRM = "(name, chosen) => [!name || confirm(`Delete ${name} for good?`) ? name : '', chosen]"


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
    mode.change(
        lambda chosen: [gr.update(visible=verb == chosen) for verb, controls in only_for.items() for _ in controls],
        mode,
        [*only_for[_TRAIN], *only_for[_EXTEND]],
        queue=False,
        **PRIVATE,
    )
    settings = [mode, name, frequency, *only_for[_TRAIN], *only_for[_EXTEND]]
    inputs = [text, shared.picker, shared.loss_percent, *settings, *corpus.inputs]
    empty = "Paste a text or add a corpus, and press Start. The result is measured beside the chosen tokenizers."
    job = shared.job("train", "Start", _prepare, inputs, empty=empty)
    shared.downloads("training", lambda shelf, report: report, [job.result])
    mine = _own_tokenizers(shared)
    joined = job.finished.then(shared.handler(_join), [job.result, shared.picker], [mine, shared.picker], **QUICK)
    shared.restock_after(joined)


def _prepare(
    shelf: Shelf,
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
) -> Callable[..., Training | Extension]:
    name = (name or "").strip()
    output = shelf.place_for_trained(name)
    if output.suffix.lower() == ".json":
        raise TokenArenaError("The name ends in .json, like a file's. Leave that ending out.")
    corpus, options = CorpusInput.read(reading)
    pasted = checked_text(text or "")[0]
    if corpus and not is_blank(pasted):
        raise TokenArenaError("There is both a pasted text and a corpus. Clear one of them.")
    corpus = corpus or regex.split(r"\r\n?|\n", pasted)
    rivals = shelf.references(chosen)
    options |= {"name": name, "min_frequency": frequency or 0, "tokenizers": rivals, "loss_limit": loss_limit(percent)}
    if mode == _EXTEND:
        if not base:
            raise TokenArenaError("Choose the tokenizer to extend first.")
        return partial(api.extend, shelf.reference(base), corpus, output, add=add or 0, **options)
    sizes = [one for one in _SWEEP if sweep and one <= config.VOCAB_SIZE.value]
    options |= {"vocab_size": size or 0, "model": model, "sweep": sizes, "normalization": form, "clean": clean}
    return partial(api.train, corpus, output, **options)


def _own_tokenizers(shared: Shared) -> gr.Dropdown:
    kept = "Yours alone, until you leave or reload." if config.is_public() else "Kept in your data folder."
    mine = gr.Dropdown([], label="Your trained tokenizers", info=kept, allow_custom_value=True, elem_id="trained")
    parcel = gr.JSON(visible=False)
    with gr.Row(elem_classes="actions"):
        for label, pack in {"Download tokenizer.json": _as_file, "Download folder as zip": _as_zip}.items():
            packed = gr.Button(label, size="sm", scale=0, min_width=200).click(
                shared.handler(pack), mine, parcel, **QUICK
            )
            packed.success(None, parcel, js=_SAVE)
        delete = gr.Button("Delete", size="sm", variant="stop", scale=0)
    both = [mine, shared.picker]
    shared.restock_after(delete.click(shared.handler(_delete), both, both, js=_CONFIRM, **QUICK))
    gr.on(None, shared.handler(_listed), [], mine, **QUICK)  # when the page loads
    return mine


def _listed(shelf: Shelf, chosen: str | None = None) -> Any:
    names = shelf.trained_names()
    return gr.update(choices=names, value=chosen or next(iter(names), None))


def _join(shelf: Shelf, result: Training | Extension | None, chosen: list[str] | None) -> tuple[Any, Any]:
    if result is None:
        return _listed(shelf), gr.skip()
    return _listed(shelf, result.tokenizer), list(dict.fromkeys([*(chosen or []), result.tokenizer]))


def _delete(shelf: Shelf, name: str | None, chosen: list[str] | None) -> tuple[Any, Any]:
    if name == "":  # The question was answered with no.
        return gr.skip(), gr.skip()
    shelf.delete_trained(name or "")
    return _listed(shelf), [one for one in chosen or [] if one != name]


def _folder(shelf: Shelf, name: str | None) -> Path:
    if name is None or name not in shelf.trained_names():
        raise TokenArenaError("Choose one of your trained tokenizers first.")
    return shelf.trained_path(name)


def _as_file(shelf: Shelf, name: str | None) -> dict[str, str]:
    return _parcel("tokenizer.json", (_folder(shelf, name) / "tokenizer.json").read_bytes())


def _as_zip(shelf: Shelf, name: str | None) -> dict[str, str]:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(_folder(shelf, name).iterdir()):
            archive.write(file, f"{name}/{file.name}")
    return _parcel(f"{name}.zip", content.getvalue())


def _parcel(name: str, content: bytes) -> dict[str, str]:
    """Sent to this one page. A file among the server's downloads would be open to anyone with its address."""
    return {"name": name, "base64": base64.b64encode(content).decode()}
