from collections.abc import Callable
from functools import partial

import gradio as gr

from tokenarena import api, config, languages
from tokenarena.analysis.results import Report
from tokenarena.api.standings import ENGLISH, board_languages
from tokenarena.corpus import flores
from tokenarena.errors import TokenArenaError
from tokenarena.tabs.common import QUICK, Shared, Shown, hint
from tokenarena.tabs.header import presets
from tokenarena.tokenizer_manager.shelf import Shelf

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
    added = gr.State([], time_to_live=config.VISITOR_SECONDS.value)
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
        job = shared.job("board-run", "Add to the board", _prepare, [newcomer, archive, *selection], show=_announce)
    kept = job.finished.then(_keep, [job.result, added], added, **QUICK)
    kept.then(None, js="() => arenaChanged(['board'])")  # The browser does not see a change of state.
    shared.live("board", _board, [*selection, added])
    shared.downloads("leaderboard", _board, [*selection, added])


def _board(shelf: Shelf, chosen: list[str], scripts: list[str], reference: str, added: list[Report]) -> Report:
    return api.leaderboard(chosen, scripts=scripts, reference=reference, added=added)


def _prepare(
    shelf: Shelf, name: str | None, archive: str | None, chosen: list[str], scripts: list[str], reference: str
) -> Callable[..., Report]:
    if not name:
        raise TokenArenaError("Choose a tokenizer to add, or type its Hub id.")
    codes, against = board_languages(chosen, scripts, reference)
    corpus = archive.strip() if archive and archive.strip() and not config.is_public() else flores.NAME
    return partial(api.benchmark, corpus, [shelf.reference(name)], languages=codes, reference=against)


def _announce(report: Report) -> Shown:
    api.leaderboard([ENGLISH], added=[report])  # refuses a run that failed, or was on another text
    return hint(f"{report.results[0].card.label} is now on the board below.")


def _keep(report: Report | None, added: list[Report]) -> list[Report]:
    return [*added, report][-config.TOKENIZERS.value :] if report else added
