"""From a run and its counts to its report. Comparisons, benchmarks and the leaderboard are all scored here."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tokenarena import languages
from tokenarena.analysis import intervals, metrics, remarks, verdicts
from tokenarena.analysis.fairness import fairness
from tokenarena.analysis.results import CorpusCard, Report, Result
from tokenarena.analysis.run import Counts, Entrant, Measurement, Run
from tokenarena.analysis.totals import added_up


class _Place(NamedTuple):
    rank: int | None = None
    within_noise_of: str | None = None
    wins: bool = False


def score(run: Run, counts: Counts, text: str | None = None) -> Report:
    """`text` is that of a comparison, for drawing."""
    scorer = _Scorer(run, counts)
    results = [result for corpus in run.corpora for result in scorer.results_on(corpus)]
    totals = scorer.totals()
    return Report(
        run.kind,
        run.signature,
        verdicts.verdict(run, results, totals),
        results,
        notices=run.notices + remarks.notices(run, results),
        reference=run.settings.reference,
        fairness=fairness(run, results, scorer.resampled_tokens) if run.settings.reference else [],
        corpora=run.corpora,
        read=run.read,
        totals=totals,
        text=text,
    )


def _spread(sizes: Mapping[int, int] | None) -> list[dict[str, int]]:
    """In steps of 1, 2, 3, 4, 6, 8, 12, 16 and so on, which are the same for every tokenizer.

    >>> _spread({5: 2, 6: 1, 13: 1})
    [{'up_to': 6, 'count': 3}, {'up_to': 16, 'count': 1}]
    """
    steps: Counter[int] = Counter()
    for size, count in (sizes or {}).items():
        power = 1 << max(size - 1, 0).bit_length()
        steps[3 * power // 4 if 2 < size <= 3 * power // 4 else power] += count
    return [{"up_to": edge, "count": count} for edge, count in sorted(steps.items())]


class _Scorer:
    def __init__(self, run: Run, counts: Counts) -> None:
        self._run, self._counts = run, counts
        self._measured = {key: one for key, one in counts.items() if isinstance(one, Measurement)}
        self._tokens = {
            key: one.counts["tokens"] or 0
            for key, one in self._measured.items()
            if one.round_trip and metrics.is_rankable(one.counts, run.settings.loss_limit)
        }  # of those that keep the text
        self._resampled: dict[tuple[str, str], np.ndarray | None] = {}
        arabic = (one.name for one in run.corpora if one.language and languages.is_standard_arabic(one.language))
        self._standard_arabic = next(arabic, None)

    def resampled_tokens(self, identity: str, corpus: str) -> np.ndarray | None:
        if (identity, corpus) not in self._resampled:
            totals = intervals.resample(self._measured[identity, corpus].blocks, ["tokens"])
            self._resampled[identity, corpus] = totals["tokens"] if totals else None
        return self._resampled[identity, corpus]

    def results_on(self, corpus: CorpusCard) -> list[Result]:
        """Fewest tokens first; then those that lose the text, the least first; then those that failed."""
        places, results = self._places(corpus.name), []
        for entrant in self._run.tokenizers:
            measured = entrant.error or self._counts.get((entrant.card.identity, corpus.name))
            if isinstance(measured, str):
                results.append(Result(entrant.name, corpus.name, entrant.card, error=measured, same_as=entrant.same_as))
            elif measured:
                results.append(self._result(entrant, corpus, measured, places.get(entrant.name, _Place())))
        return sorted(
            results,
            key=lambda one: (one.error is not None, one.rank is None, one.rank or one.metrics.get("share_lost") or 0),
        )

    def totals(self) -> list[Result]:
        """For each tokenizer that was counted on all the chosen corpora. Those that keep them all come first."""
        names = [one.name for one in self._run.corpora if one.chosen and not one.is_word_list]
        if self._run.kind != "bench" or len(names) < 2:
            return []
        found = []
        for entrant in self._run.tokenizers:
            keys = [(entrant.card.identity, name) for name in names]
            if entrant.error or not all(map(self._measured.__contains__, keys)):
                continue
            total, lost = added_up([self._measured[key] for key in keys]), sum(key not in self._tokens for key in keys)
            found.append(
                Result(
                    entrant.name,
                    "total",
                    entrant.card,
                    rankable=not lost,
                    counts=total.counts,
                    metrics=metrics.derive(self._facts(entrant, total)),
                    unranked_because=f"It loses text in {lost} of the {len(names)}." if lost else None,
                    notes=remarks.on_the_bill(entrant, total),
                    same_as=entrant.same_as,
                    length_spread=_spread(total.sizes),
                )
            )
        return sorted(found, key=lambda one: (not one.rankable, one.counts["tokens"]))

    def _places(self, corpus: str) -> dict[str, _Place]:
        """By name. Equal counts share a rank, and a tokenizer that is chosen twice takes up one place."""

        def tokens(entrant: Entrant) -> int:
            return self._tokens[entrant.card.identity, corpus]

        def too_close(ahead: Entrant, behind: Entrant) -> bool:
            first, second = (self.resampled_tokens(one.card.identity, corpus) for one in (ahead, behind))
            return first is not None and second is not None and intervals.within_noise(first, second)

        ranked = sorted(
            (one for one in self._run.tokenizers if (one.card.identity, corpus) in self._tokens), key=tokens
        )
        places = {}
        for entrant in ranked:
            ahead = [one for one in ranked if tokens(one) < tokens(entrant) and not one.same_as]
            neighbour = ahead[-1].card.label if ahead and too_close(ahead[-1], entrant) else None
            places[entrant.name] = _Place(len(ahead) + 1, neighbour, not ahead or too_close(ahead[0], entrant))
        return places

    def _result(self, entrant: Entrant, corpus: CorpusCard, measured: Measurement, place: _Place) -> Result:
        facts = self._facts(entrant, measured)
        resampled = intervals.resample(measured.blocks)
        for name, other in self._compared_with(corpus).items():
            key = (entrant.card.identity, other)
            facts[name] = self._tokens.get(key) if place.rank else None
            if resampled and facts[name]:
                resampled[name] = self.resampled_tokens(*key)
        values = metrics.derive(facts)
        unranked = place.rank is None and not corpus.is_word_list
        return Result(
            entrant.name,
            corpus.name,
            entrant.card,
            rank=place.rank,
            rankable=place.rank is not None,
            word_metrics_ok=metrics.word_metrics_ok(measured.counts),
            round_trip=measured.round_trip,
            counts=dict(measured.counts),
            metrics=values,
            unranked_because=remarks.why_unranked(measured, values["share_lost"]) if unranked else None,
            notes=[] if corpus.is_word_list else remarks.notes(entrant, measured, ranked=not unranked),
            lost=measured.lost,
            same_as=entrant.same_as,
            within_noise_of=place.within_noise_of,
            intervals=intervals.of_metrics(values, resampled) if resampled else {},
            pieces_per_word=measured.pieces_per_word,
            costly_words=measured.costly_words,
            wins=place.wins,
            length_spread=_spread(measured.sizes),
            trace=measured.trace,
        )

    def _facts(self, entrant: Entrant, measured: Measurement) -> dict[str, Any]:
        """What the formulas take. A result has each metric whose inputs are here."""
        facts: dict[str, Any] = dict(measured.counts)
        if measured.seconds is not None:
            facts["seconds"] = measured.seconds
        if measured.spectrum is not None:
            facts |= {"spectrum": measured.spectrum, "vocab_size": entrant.card.vocab_size}
        if measured.sizes is not None:
            settings = self._run.settings
            facts |= {"sizes": measured.sizes, "price": settings.prices.of(entrant.name), "window": settings.window}
            facts |= metrics.billed(measured.counts)
        return facts

    def _compared_with(self, corpus: CorpusCard) -> dict[str, str]:
        """The languages whose tokens a formula takes, by the name of that input."""
        if corpus.language is None or self._run.settings.reference is None:
            return {}
        others = {"reference_tokens": self._run.settings.reference}
        if self._standard_arabic and languages.is_arabic_dialect(corpus.language):
            others["standard_arabic_tokens"] = self._standard_arabic
        return others
