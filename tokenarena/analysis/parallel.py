"""Across the languages of a parallel corpus: premium, dialect cost and Gini."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tokenarena import languages
from tokenarena.analysis import intervals, metrics, ranking
from tokenarena.analysis.results import Fairness, Result

Resampled = Mapping[tuple[str, str], np.ndarray]  # tokens in each resample, by tokenizer and language


def with_premiums(results: Sequence[Result], reference: str, resampled: Resampled) -> list[Result]:
    cells = {(result.tokenizer, result.corpus): result for result in results}
    standard = next((result.corpus for result in results if languages.is_standard_arabic(result.corpus)), None)

    def against(result: Result, name: str, language: str | None) -> Result:
        own, other = (result.tokenizer, result.corpus), (result.tokenizer, language or "")
        if result.error or not (result.rankable and other in cells and cells[other].rankable):
            return result if result.error else replace(result, metrics=result.metrics | {name: None})
        ends = intervals.interval(resampled[own], resampled[other]) if own in resampled else None
        value = result.counts["tokens"] / cells[other].counts["tokens"]
        return replace(
            result, metrics=result.metrics | {name: value}, intervals=result.intervals | ({name: ends} if ends else {})
        )

    priced = [against(result, "premium", reference) for result in results]
    return [
        against(r, "dialect_cost", standard) if standard and languages.is_arabic_dialect(r.corpus) else r
        for r in priced
    ]


def fairness(results: Sequence[Result], resampled: Resampled) -> list[Fairness]:
    """Gini for each tokenizer. One that loses most languages stays out of the shared set, which it would empty."""
    everything = {result.corpus for result in results}
    kept: dict[str, dict[str, int]] = defaultdict(dict)
    for result in results:
        if result.rankable:
            kept[result.tokenizer][result.corpus] = result.counts["tokens"]
    broad = {name for name, costs in kept.items() if 2 * len(costs) > len(everything)}
    shared = sorted(everything.intersection(*(kept[name] for name in broad)))

    def row(name: str) -> Fairness:
        costs = kept[name]
        samples = [resampled[name, language] for language in costs if (name, language) in resampled]
        return Fairness(
            name,
            gini=_gini(list(costs.values())),
            languages=len(costs),
            left_out=len(everything) - len(costs),
            gini_shared=_gini([costs[language] for language in shared]) if name in broad else None,
            shared_languages=len(shared) if name in broad else 0,
            interval=intervals.interval(metrics.gini(np.column_stack(samples))) if len(samples) > 1 else None,
        )

    rows = map(row, dict.fromkeys(result.tokenizer for result in results if not result.error))
    return sorted(rows, key=lambda one: (one.gini_shared is None, one.gini_shared or 0, one.left_out))


def _gini(costs: list[int]) -> float | None:
    return float(metrics.gini(np.array(costs))) if len(costs) > 1 else None


def verdict(results: Sequence[Result], *, is_parallel: bool) -> str:
    """One sentence on several corpora: who needs fewest tokens in all, and who wins most often."""
    corpora = {result.corpus for result in results}
    wins = Counter(result.card.label for result in results if result.rank == 1)
    if len(corpora) == 1 or not wins:
        return ranking.verdict(results, "this corpus")
    noun, nouns = ("language", "languages") if is_parallel else ("corpus", "corpora")
    rows = defaultdict(list)
    for result in results:
        if result.rankable:
            rows[result.card.label].append(result.counts["tokens"])
    totals = {label: sum(tokens) for label, tokens in rows.items() if len(tokens) == len(corpora)}
    most = max(wins.values())
    leaders = [label for label, count in wins.items() if count == most]
    scope = (
        f"both {nouns}"
        if most == len(corpora) == 2
        else f"{'all' if most == len(corpora) else f'{most} of'} {len(corpora)} {nouns}"
    )
    winning = f"{ranking.listed(leaders)} {'wins' if len(leaders) == 1 else 'each win'} in {scope}"
    if not totals:
        return f"{winning}; no tokenizer here keeps every {noun} intact."
    overall = min(totals, key=totals.__getitem__)
    if leaders == [overall]:
        return f"{winning}, and needs the fewest tokens in total."
    return f"{overall} needs the fewest tokens in total while keeping every {noun}; {winning}."
