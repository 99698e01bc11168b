from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

from tokenarena import api
from tokenarena.corpus import cleaning, flores
from tokenarena.errors import TokenArenaError
from tokenarena.hosting import packing
from tokenarena.hosting.supervisor import Task
from tokenarena.hosting.workspace import Workspace
from tokenarena.tabs import downloads
from tokenarena.tabs.common import Shared
from tokenarena.tabs.corpus_input import CorpusInput, number
from tokenarena.tabs.header import loss_limit
from tokenarena.tabs.job_form import JobForm, result_task

_PLACE = "benchmark"
_SPLITS = {"devtest": ("devtest", False), "dev": ("dev", False), "Both, joined (Petrov et al.)": ("all", True)}


def build(shared: Shared) -> None:
    corpus = CorpusInput("benchmark")
    use_flores = gr.Checkbox(label="Or use FLORES-200: the same sentences in 204 languages, downloaded once (26 MB)")
    with gr.Accordion("Groups, languages and cost", open=False):
        with gr.Row():
            group_by = gr.Textbox(label="Group by column", placeholder="such as dialect", max_lines=1)
            price = gr.Textbox(
                label="Price per million tokens",
                placeholder="2.5, or 2.5/10, or GPT-4o=2.5/10",
                info="Input/output. Put ; between several.",
                max_lines=1,
            )
            window = gr.Textbox(label="Context window, in tokens", placeholder="none", max_lines=1)
        parallel = gr.Checkbox(
            label="The files are translations of each other, line by line (FLORES and NTREX need no tick)"
        )
        with gr.Row():
            languages = gr.Textbox(label="Languages", placeholder="all, or: Hindi, arb_Arab", max_lines=1)
            reference = gr.Textbox(label="Reference language", placeholder="English", max_lines=1)
            split = gr.Dropdown(list(_SPLITS), value="devtest", label="FLORES split")
    with gr.Accordion("Code and spelling", open=False):
        code = gr.Checkbox(label="The files are source code: group them by programming language")
        steps = [(name.replace("-", " ").capitalize(), name) for name in cleaning.STEPS]
        clean = gr.CheckboxGroup(steps, label="Also count the tokens after cleaning")
    inputs = [
        shared.picker,
        shared.loss_percent,
        group_by,
        price,
        window,
        parallel,
        languages,
        reference,
        split,
        use_flores,
        code,
        clean,
    ]
    empty = "Add a corpus above and press Run benchmark to rank the chosen tokenizers on all of it."
    job = JobForm(shared, _PLACE, "Run benchmark", _prepare, [*inputs, *corpus.inputs], empty=empty)
    with downloads.of_job(shared, "benchmark", _PLACE):
        saved = gr.UploadButton("Open saved results", size="sm", scale=0, elem_id="open-results")
    job.start_on(saved.upload, _reopen, [saved])


def _prepare(
    workspace: Workspace,
    names: list[str],
    percent: float | None,
    group_by: str | None,
    price: str | None,
    window: str | None,
    parallel: bool,
    languages: str | None,
    reference: str | None,
    split: str,
    use_flores: bool,
    code: bool,
    clean: list[str] | None,
    *reading: Any,
) -> Task:
    corpus, options = CorpusInput.read(reading)
    _check_names_differ([] if code else reading[0] or [])
    if use_flores and corpus:
        raise TokenArenaError("There is both a corpus and a tick for FLORES-200. Clear one of them.")
    corpus = flores.NAME if use_flores else corpus
    if corpus is None:
        raise TokenArenaError("There is no corpus yet. Drop a file in the box above.")
    if split != "devtest":
        options["split"], options["join"] = _SPLITS[split]
    return result_task(
        workspace,
        _PLACE,
        api.benchmark,
        corpus,
        workspace.shelf.references(names),
        group_by=(group_by or "").strip() or None,
        price=[one.strip() for one in (price or "").split(";") if one.strip()],
        code=code,
        clean=clean or (),
        window=number(window, "The context window", int),
        parallel=parallel,
        languages=[name.strip() for name in (languages or "").split(",") if name.strip()],
        reference=(reference or "").strip() or None,
        loss_limit=loss_limit(percent),
        **options,
    )


def _check_names_differ(uploads: list[str]) -> None:
    """Each file is reported under its name."""
    for name, times in Counter(Path(path).name for path in uploads).items():
        if times > 1:
            raise TokenArenaError(f"{times} of the files are called {name}. Remove or rename all but one.")


def _reopen(workspace: Workspace, path: str | None) -> Task:
    """Saved results are anyone's file, so they are read by a job, within its limits."""
    if path is None:
        raise TokenArenaError("No file is chosen. Choose results that were saved as JSON.")
    return replace(result_task(workspace, _PLACE, packing.open_saved, Path(path)), uses_up=True)
