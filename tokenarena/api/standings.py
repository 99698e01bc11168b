"""The leaderboard: the shipped figures, and any tokenizers that the user has measured on the same text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tokenarena import board
from tokenarena import languages as language_names
from tokenarena.analysis.metrics import COUNT_NAMES
from tokenarena.analysis.results import Card, CorpusCard, Report, Result
from tokenarena.analysis.run import Entrant, Measurement, Run, Settings
from tokenarena.analysis.scoring import score
from tokenarena.errors import TokenArenaError
from tokenarena.utils import several

ENGLISH = "eng_Latn"
_SAME_TEXT = ("documents", "bytes", "words")
_SAME_TOKENS = ("tokens", "distinct_ids", "word_pieces", "lost_chars")


def leaderboard(
    languages: Sequence[str] | None = None,
    *,
    scripts: Sequence[str] | None = None,
    reference: str | None = None,
    added: Sequence[Report] = (),
) -> Report:
    """Tokenizers on FLORES-200 devtest. It needs no network.

    Args:
        languages: Codes or names, such as "hin_Deva" or "Hindi". Without them and `scripts`, all 204.
        scripts: Adds every language that is written in one of these, such as "Devanagari".
        reference: The language that premiums are against. By default English.
        added: Results of `benchmark("flores200", ...)` for other tokenizers, which then take their place too.

    >>> round(leaderboard(["Hindi"])["GPT-2", "hin_Deva"].metrics["fertility"], 3)
    7.818
    """
    shipped = board.shipped()
    corpora, against = board_languages(languages, scripts, reference)
    counts = {key: one for corpus in corpora for key, one in shipped.counts(corpus.name).items()}
    entrants = [Entrant(name, card) for name, card in shipped.cards.items()]
    for results in _by_tokenizer(added):
        entrant = _newcomer(results, entrants)
        if entrant not in entrants:
            entrants.append(entrant)
        for one in results:
            measured = Measurement({name: one.counts.get(name) for name in COUNT_NAMES}, one.round_trip)
            counts.setdefault((entrant.card.identity, one.corpus), measured)
    return score(Run("leaderboard", entrants, corpora, Settings(split="devtest", reference=against)), counts)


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


def _by_tokenizer(added: Sequence[Report]) -> list[list[Result]]:
    """The results of the added runs, if they were on the board's text."""
    shipped, grouped = board.shipped(), defaultdict(list)
    for report in added:
        hashes = {corpus.name: corpus.hash for corpus in report.corpora}
        for one in report.results:
            if one.error:
                raise TokenArenaError(f"{one.tokenizer}: {one.error}")
            # Results that an earlier release saved have no hash for each language.
            known = one.corpus in shipped.hashes and hashes[one.corpus] in ("", shipped.hashes[one.corpus])
            if not known or not _agrees(one, next(iter(shipped.cards.values())), _SAME_TEXT):
                raise TokenArenaError(
                    f"{one.corpus} is not the board's text. Benchmark FLORES-200 devtest, line by line."
                )
            grouped[one.card.identity, one.card.label].append(one)
    return list(grouped.values())


def _agrees(result: Result, card: Card, names: Sequence[str]) -> bool:
    """Whether a result has these counts in common with the shipped tokenizer of that card."""
    known = board.shipped().counts(result.corpus).get((card.identity, result.corpus))
    return known is not None and all(result.counts.get(name) == known.counts[name] for name in names)


def _newcomer(results: list[Result], entrants: list[Entrant]) -> Entrant:
    """The entrant that some added results belong to, which may be on the board already."""
    name, card = results[0].tokenizer, results[0].card
    for other in entrants:
        same_files, same_label = other.card.identity == card.identity, other.card.label == card.label
        # The board may have the same tokenizer from a file in another format.
        if same_label and (same_files or all(_agrees(one, other.card, _SAME_TOKENS) for one in results)):
            return other
    taken = {text for other in entrants for text in (other.name, other.card.label)}
    name = f"{name} ({card.identity})" if name in taken else name
    original = next((other.card.label for other in entrants if other.card.identity == card.identity), None)
    return Entrant(name, replace(card, label=name) if card.label in taken else card, same_as=original)
