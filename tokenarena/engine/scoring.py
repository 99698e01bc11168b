"""From the tallies of a corpus to ranked results with intervals, costs and the words that cost most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tokenarena.analysis import intervals, metrics, ranking
from tokenarena.analysis.results import Result
from tokenarena.analysis.tally import Tally
from tokenarena.engine.shards import Outcome
from tokenarena.errors import TokenArenaError
from tokenarena.tokenizer_manager import Failure, Tokenizer

_COSTLY_WORDS = 25
_LARGEST_SIZE = 10


@dataclass(frozen=True)
class Terms:
    """The user's own numbers."""

    loss_limit: float
    price: float | None = None  # per million tokens
    window: int | None = None

    def __post_init__(self) -> None:
        metrics.check_loss_limit(self.loss_limit)
        for name, value in (("price", self.price), ("window", self.window)):
            if value is not None and not 0 <= value < float("inf"):
                raise TokenArenaError(f"The {name} is {value}. Give a number that is 0 or more.")


class Scoreboard:
    """Gathers corpus after corpus, and keeps nothing of a corpus but its results."""

    def __init__(self, chosen: Sequence[Tokenizer | Failure], terms: Terms) -> None:
        self.terms = terms
        self.tokenizers = [one for one in chosen if isinstance(one, Tokenizer)]
        self.failures = [one for one in chosen if isinstance(one, Failure)]
        self.results: list[Result] = []
        self.resampled: dict[tuple[str, str], np.ndarray] = {}
        self.digest = 0

    def add(self, corpus: str, outcomes: Sequence[Outcome]) -> None:
        results = [
            self._result(one, corpus, outcome)
            if isinstance(outcome, Tally)
            else ranking.failed(one, corpus, str(outcome))
            for one, outcome in zip(self.tokenizers, outcomes, strict=True)
        ]
        results = ranking.ranked(results + [ranking.failed(one, corpus, one.reason) for one in self.failures])
        noisy = {
            behind.tokenizer: ahead.card.label
            for ahead, behind in pairwise(result for result in results if result.rank)
            if ahead.rank != behind.rank and self._within_noise(ahead, behind)
        }
        self.results += [replace(result, within_noise_of=noisy.get(result.tokenizer)) for result in results]
        self.digest += next((outcome.digest for outcome in outcomes if isinstance(outcome, Tally)), 0)

    def _within_noise(self, ahead: Result, behind: Result) -> bool:
        first, second = (self.resampled.get((result.tokenizer, result.corpus)) for result in (ahead, behind))
        return first is not None and second is not None and intervals.within_noise(first, second)

    def _result(self, tokenizer: Tokenizer, corpus: str, tally: Tally) -> Result:
        result = ranking.from_tally(tokenizer, corpus, tally, self.terms.loss_limit)
        counts, size, terms = result.counts, tokenizer.backend.info.vocab_size, self.terms
        words_per_token = metrics.ratio(counts["words"], counts["tokens"]) if result.word_metrics_ok else None
        more = {
            "renyi_efficiency": metrics.renyi_efficiency(tally.id_counts, len(tally.ids)),
            "renyi_efficiency_declared": metrics.renyi_efficiency(tally.id_counts, size),
            "vocabulary_use": metrics.ratio(len(tally.ids), size),
            "cost": None if terms.price is None else terms.price * counts["tokens"] / 1e6,
            "context_words": None if terms.window is None or not words_per_token else terms.window * words_per_token,
            "encode_ms": 1000 * tally.seconds,
        }
        result = replace(result, metrics=result.metrics | more)
        if totals := intervals.resample(tally.blocks):
            self.resampled[tokenizer.name, corpus] = totals["tokens"].copy()
            defined = {
                name: ends
                for name, ends in intervals.ratio_intervals(totals).items()
                if result.metrics[name] is not None
            }
            result = replace(result, intervals=defined)
        if not tally.words.parts:
            return result
        sizes = [tally.histogram[size] for size in range(_LARGEST_SIZE)]
        costly = [
            {"word": row["word"], "count": row["count"], "tokens": row["pieces"]}
            for row in tally.words.costliest(_COSTLY_WORDS).to_pylist()
            if row["pieces"] > row["count"]
        ]
        notes = (
            []
            if tally.words.complete
            else ["Too many distinct words: type counts are n/a, costliest words approximate."]
        )
        return replace(
            result,
            pieces_per_word=[*sizes, tally.histogram.total() - sum(sizes)],
            costly_words=costly,
            notes=result.notes + notes,
        )

    def with_twins(self) -> list[Result]:
        totals: dict[str, dict[str, int]] = {}
        for result in self.results:
            if not result.error:
                totals.setdefault(result.tokenizer, {})[result.corpus] = result.counts["tokens"]
        same = ranking.twins(self.tokenizers, totals)
        return [replace(result, same_as=same.get(result.tokenizer)) for result in self.results]
