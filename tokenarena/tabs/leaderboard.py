from functools import partial

import gradio as gr

from tokenarena import api, config, languages
from tokenarena.analysis.results import Report
from tokenarena.api.standings import ENGLISH, board_languages
from tokenarena.corpus import flores
from tokenarena.errors import TokenArenaError
from tokenarena.hosting.supervisor import Task
from tokenarena.hosting.workspace import Workspace
from tokenarena.tabs import downloads
from tokenarena.tabs.common import Shared
from tokenarena.tabs.header import presets
from tokenarena.tabs.job_form import JobForm

_SETS = {
    "Widely spoken": [
        "arb_Arab",
        "arz_Arab",
        "hin_Deva",
        "ben_Beng",
        "zho_Hans",
        "spa_Latn",
        "rus_Cyrl",
        "swh_Latn",
        "amh_Ethi",
    ],
    "Arabic dialects": [languages.STANDARD_ARABIC, *languages.ARABIC_DIALECTS],
    "Indic": [
        "hin_Deva",
        "ben_Beng",
        "mar_Deva",
        "tel_Telu",
        "tam_Taml",
        "urd_Arab",
        "guj_Gujr",
        "kan_Knda",
        "mal_Mlym",
    ],
    "All 204": [],
}
_CREDIT = "Counted on the 1,012 devtest sentences of FLORES-200 (NLLB Team et al. 2022, CC BY-SA 4.0)."


def build(shared: Shared) -> None:
    choices = sorted((name, code) for code, name in languages.NAMES.items())
    with gr.Row():
        chosen = gr.Dropdown(
            choices,
            value=_SETS["Widely spoken"],
            multiselect=True,
            label="Languages",
            info=_CREDIT,
            scale=4,
            num_choices_shown=None,
            elem_id="languages",
        )
        scripts = gr.Dropdown(
            sorted(set(languages.SCRIPTS.values())),
            value=[],
            multiselect=True,
            label="Scripts",
            info="Adds every language in a script.",
            elem_id="scripts",
        )
        reference = gr.Dropdown(
            choices, value=ENGLISH, label="Reference", info="Its premium is 1.", num_choices_shown=None
        )
    presets("Sets", "language-sets", _SETS, chosen)
    selection = [chosen, scripts, reference]
    with gr.Accordion("Add another tokenizer to the board", open=False, elem_id="board-add"):
        newcomer = shared.tokenizer_picker(
            "Tokenizer", None, info="It is measured in the languages chosen above.", elem_id="newcomer"
        )
        archive = gr.Textbox(
            label="Your copy of FLORES-200 (optional)",
            placeholder="The path of its archive or folder. Without it, 26 MB are downloaded once.",
            max_lines=1,
            visible=not config.is_public(),
            elem_id="flores-path",
        )
        JobForm(shared, "board-run", "Add to the board", _prepare, [newcomer, archive, *selection])
    shared.live("board", _board, selection)
    downloads.of_view(shared, "leaderboard", _board, selection)


def _board(workspace: Workspace, chosen: list[str], scripts: list[str], reference: str) -> Report:
    return api.leaderboard(chosen, scripts=scripts, reference=reference, added=workspace.board_additions())


def _prepare(
    workspace: Workspace, name: str | None, archive: str | None, chosen: list[str], scripts: list[str], reference: str
) -> Task:
    if not name:
        raise TokenArenaError("Choose a tokenizer to add, or type its Hub id.")
    corpora, against = board_languages(chosen, scripts, reference)
    codes = [one.name for one in corpora]
    corpus = archive.strip() if archive and archive.strip() and not config.is_public() else flores.NAME
    work = partial(api.benchmark, corpus, [workspace.shelf.reference(name)], languages=codes, reference=against)
    return Task(work, partial(_add, workspace))


def _add(workspace: Workspace, report: Report) -> str:
    api.leaderboard([ENGLISH], added=[report])  # refuses a run that failed, or was on another text
    workspace.add_to_board(report)
    return f"{report.results[0].card.label} is on the board below."
