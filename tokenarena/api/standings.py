"""The leaderboard: the shipped figures, and any tokenizers that the user has measured on the same text."""

from collections.abc import Sequence

from tokenarena import board, config
from tokenarena import languages as language_names
from tokenarena.analysis import parallel, ranking
from tokenarena.analysis.results import Report, Result
from tokenarena.errors import TokenArenaError

ENGLISH = "eng_Latn"


def leaderboard(
    languages: Sequence[str] | None = None,
    *,
    scripts: Sequence[str] | None = None,
    reference: str | None = None,
    added: Sequence[Report] = (),
) -> Report:
    """Tokenizers on FLORES-200 devtest, in the given languages and scripts, or in all 204. It needs no network.

    `added` holds results of `benchmark("flores200", ...)` for other tokenizers, which then take their place too.

    >>> round(leaderboard(["Hindi"])["GPT-2", "hin_Deva"].metrics["fertility"], 3)
    7.818
    """
    shipped = board.shipped()
    codes, against = board_languages(languages, scripts, reference)
    by_language: dict[str, dict[str, Result]] = {code: {} for code in codes}
    for result in [*shipped.results(codes), *(result for report in added for result in _comparable(report))]:
        if result.corpus in by_language:
            by_language[result.corpus][result.card.label] = result
    names = {label for results in by_language.values() for label in results}
    partial = sorted(label for label in names if any(label not in results for results in by_language.values()))
    results = [result for group in by_language.values() for result in ranking.ranked(list(group.values()))]
    results = parallel.with_premiums(results, against, {})
    signature = ranking.signature(
        dict.fromkeys(result.card.stamp for result in results),
        documents="lines or records",
        split="devtest",
        reference=against,
        loss_limit=config.DEFAULT_LOSS_LIMIT,
        corpus=shipped.corpus_hash,
    )
    notices = [f"Not yet measured in all these languages: {ranking.listed(partial)}."] if partial else []
    fairness = parallel.fairness([result for result in results if result.card.label not in partial], {})
    verdict = parallel.verdict(results, is_parallel=True)
    return Report("leaderboard", signature, verdict, results, notices, against, fairness)


def board_languages(
    languages: Sequence[str] | None, scripts: Sequence[str] | None, reference: str | None
) -> tuple[list[str], str]:
    """The codes to show, and the reference. A dialect brings Standard Arabic with it, which its cost is against."""
    available = list(language_names.NAMES)
    typed, in_scripts = ([names] if isinstance(names, str) else names or [] for names in (languages, scripts))
    codes = [code for name in typed for code in language_names.find(name, available)]
    codes += [code for script in in_scripts for code in language_names.in_script(script)]
    against = language_names.find(reference, available)[0] if reference else ENGLISH
    standard = [language_names.STANDARD_ARABIC] if any(map(language_names.is_arabic_dialect, codes)) else []
    return list(dict.fromkeys([*(codes or available), *standard, against])), against


def _comparable(report: Report) -> list[Result]:
    """The results of a run, reduced to what the shipped figures have, if it was on the same text."""
    reduced = []
    for one in report.results:
        if one.error:
            raise TokenArenaError(f"{one.tokenizer}: {one.error}")
        known = board.shipped().results([one.corpus])[0].counts if one.corpus in language_names.NAMES else {}
        if any(one.counts.get(name) != known.get(name, -1) for name in ("documents", "bytes", "words")):
            raise TokenArenaError(f"{one.corpus} is not the board's text. Benchmark FLORES-200 devtest, line by line.")
        facts = (one.tokenizer, one.corpus, one.card, one.counts, str(one.round_trip))
        reduced.append(ranking.from_counts(*facts, config.DEFAULT_LOSS_LIMIT))
    return reduced
