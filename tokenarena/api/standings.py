"""The leaderboard: the shipped figures, and any tokenizers that the user has measured on the same text."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tokenarena import board, catalogue, config
from tokenarena import languages as language_names
from tokenarena.analysis import metrics
from tokenarena.analysis.results import CorpusCard, Report
from tokenarena.analysis.run import Counts, Entrant, Measurement, Run, Settings
from tokenarena.analysis.scoring import score
from tokenarena.api import newcomers
from tokenarena.board import additions
from tokenarena.board.additions import Addition
from tokenarena.corpus.flores import NAME
from tokenarena.errors import TokenArenaError
from tokenarena.processes import Progress
from tokenarena.tokenizer_manager import TokenizerLike
from tokenarena.utils import listed, several

ENGLISH = "eng_Latn"
_SAME_TOKENS = ("tokens", "distinct_ids", "word_pieces", "lost_chars")


def leaderboard(
    languages: Sequence[str] | None = None,
    *,
    scripts: Sequence[str] | None = None,
    reference: str | None = None,
    kinds: Sequence[str] | None = None,
    one_per_family: bool = False,
    added: Sequence[Report] = (),
    add: Sequence[TokenizerLike] = (),
    remove: Sequence[str] = (),
    flores: str | Path = NAME,
    progress: Progress | None = None,
) -> Report:
    """Tokenizers on FLORES-200 devtest. It needs no network, except to add one.

    Args:
        languages: Codes or names, such as "hin_Deva" or "Hindi". Without them and `scripts`, all 204.
        scripts: Adds every language that is written in one of these, such as "Devanagari".
        reference: The language that premiums are against. By default English.
        kinds: Only tokenizers of these kinds: "LLM", "encoder" or "stand-alone".
        one_per_family: Of each family, such as Llama, only the one that does best in the chosen languages.
        added: Results of `benchmark("flores200", ...)` for other tokenizers, which take their place in this report.
        add: Tokenizers to measure in all 204 languages, and to keep on the board, in the data folder.
        remove: The names of tokenizers that were added so, to take off again.
        flores: For `add`: your copy of FLORES-200. By default it is downloaded once.
        progress: Called with a description, and the fraction done or None.

    >>> round(leaderboard(["Hindi"])["GPT-2", "hin_Deva"].metrics["fertility"], 3)
    7.818
    """
    shipped = board.shipped()
    corpora, against = board_languages(languages, scripts, reference)
    wanted = list(dict.fromkeys(map(catalogue.kind_named, several(kinds))))
    notices = newcomers.remove(several(remove)) + newcomers.add(add, flores, progress)
    stored, unreadable = additions.stored()

    counts = {key: one for corpus in corpora for key, one in shipped.counts(corpus.name).items()}
    entrants = [Entrant(name, card) for name, card in shipped.cards.items()]
    for addition in [*stored, *(one for report in added for one in newcomers.measured_in(report))]:
        entrant = _entrant_of(addition, entrants)
        if entrant not in entrants:
            entrants.append(entrant)
        counts = {(entrant.card.identity, code): one for code, one in addition.counts.items()} | counts
    entrants = [one for one in entrants if not wanted or one.card.kind in wanted]
    if one_per_family:
        entrants = _best_of_each_family(entrants, corpora, counts)
    if not entrants:
        raise TokenArenaError(f"No tokenizer on the board is of the kind {listed(wanted)}. Choose another kind.")
    labels = {one.card.label for one in entrants}
    entrants = [one if one.same_as in labels else replace(one, same_as=None) for one in entrants]
    settings = Settings(split="devtest", reference=against)
    return score(Run("leaderboard", entrants, corpora, settings, notices + unreadable), counts)


def board_languages(
    languages: Sequence[str] | None, scripts: Sequence[str] | None, reference: str | None
) -> tuple[list[CorpusCard], str]:
    """The languages to show, and the reference. A dialect brings Standard Arabic with it, which its cost is against."""
    available = list(language_names.NAMES)
    chosen = [code for name in several(languages) for code in language_names.find(name, available)]
    chosen += [code for script in several(scripts) for code in language_names.in_script(script)]
    chosen = chosen or available
    against = language_names.find(reference, available)[0] if reference else ENGLISH
    standard = [language_names.STANDARD_ARABIC] if any(map(language_names.is_arabic_dialect, chosen)) else []
    codes, hashes = dict.fromkeys([*chosen, *standard, against]), board.shipped().hashes
    return [CorpusCard(code, "parallel", code, hashes[code], chosen=code in chosen) for code in codes], against


def _entrant_of(addition: Addition, entrants: list[Entrant]) -> Entrant:
    """It may be on the board already."""
    name, card = addition.name, addition.card
    for other in entrants:
        same_files, same_label = other.card.identity == card.identity, other.card.label == card.label
        # The board may have the same tokenizer from a file in another format.
        if same_label and (same_files or newcomers.agrees(addition, other.card, _SAME_TOKENS)):
            return other
    taken = {text for other in entrants for text in (other.name, other.card.label)}
    name = f"{name} ({card.identity})" if name in taken else name
    original = next((other.card.label for other in entrants if other.card.identity == card.identity), None)
    # What the user has added is always shown, so it has no family.
    return Entrant(name, replace(card, label=name if card.label in taken else card.label, family=""), same_as=original)


def _best_of_each_family(entrants: list[Entrant], corpora: list[CorpusCard], counts: Counts) -> list[Entrant]:
    """The one that keeps the most of the chosen languages, in the fewest tokens."""

    def standing(entrant: Entrant) -> tuple[int, int]:
        own = (counts.get((entrant.card.identity, corpus.name)) for corpus in corpora if corpus.chosen)
        measured = [one.counts for one in own if isinstance(one, Measurement)]
        kept = [one["tokens"] or 0 for one in measured if metrics.is_rankable(one, config.DEFAULT_LOSS_LIMIT)]
        return -len(kept), sum(kept)

    best: dict[str, Entrant] = {}
    for entrant in sorted((one for one in entrants if one.card.family), key=standing):
        best.setdefault(entrant.card.family, entrant)
    return [one for one in entrants if best.get(one.card.family, one) is one]
