"""Every ratio, derived from the counts in this one place, with its label, direction and explanation."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from tokenarena.errors import TokenArenaError

Counts = Mapping[str, Any]  # an int, or None where it cannot be known
RENYI_ORDER = 2.5


@dataclass(frozen=True)
class Metric:
    label: str
    better: Literal["lower", "higher"] | None
    layout: str
    explanation: str
    formula: Callable[[Counts], float | None] | None = None  # None where it takes more than one result's counts
    per_word: bool = False

    def show(self, value: float | None) -> str:
        if value is None:
            return "n/a"
        return "<0.1%" if self.layout == ".1%" and 0 < value < 0.0005 else format(value, self.layout)


def ratio(numerator: float | None, denominator: float | None) -> float | None:
    """Undefined, never 0, when there is nothing to divide by."""
    return None if numerator is None or not denominator else numerator / denominator


def _of(numerator: str, denominator: str) -> Callable[[Counts], float | None]:
    return lambda counts: ratio(counts[numerator], counts[denominator])


def _at_stake(counts: Counts) -> tuple[int, int]:
    return counts["lost_chars"] + counts["indent_lost"], counts["content_chars"] + counts["indent_chars"]


# fmt: off
METRICS = {
    "fertility": Metric(
        "Fertility", "lower", ".2f", "Tokens per word. Under 1.5 is excellent, under 2.5 good, and the rest poor.",
        _of("tokens", "words"), per_word=True),
    "compression": Metric(
        "Compression", "higher", ".2f", "UTF-8 bytes of text per token.", _of("bytes", "tokens")),
    "chars_per_token": Metric(
        "Characters per token", "higher", ".2f", "Characters of text per token. It suits scripts without spaces.",
        _of("chars", "tokens")),
    "reduction": Metric(
        "Reduction", "higher", ".1%", "How much shorter the tokens are than one token per character.",
        lambda counts: ratio(counts["chars"] - counts["tokens"], counts["chars"])),
    "strr": Metric(
        "STRR", "higher", ".1%", "Single-token retention rate: the share of words that are one intact token.",
        _of("single_words", "scored_words"), per_word=True),
    "type_strr": Metric(
        "Type STRR", "higher", ".1%", "The share of distinct words that are one intact token at least once.",
        _of("single_types", "types"), per_word=True),
    "continued_rate": Metric(
        "Continued words", "lower", ".1%", "The share of words cut into two or more tokens.",
        _of("continued_words", "scored_words"), per_word=True),
    "mean_subwords": Metric(
        "Mean subwords", "lower", ".2f", "Tokens per word, leaving out spaces and edge punctuation.",
        _of("word_pieces", "scored_words"), per_word=True),
    "oov_rate": Metric(
        "OOV", "lower", ".1%", "Out of vocabulary: the share of tokens that are the unknown token.",
        _of("unk_tokens", "tokens")),
    "fragment_rate": Metric(
        "Fragments", "lower", ".1%", "The share of tokens that hold only part of a character.",
        _of("fragment_tokens", "tokens")),
    "share_lost": Metric(
        "Lost", "lower", ".1%", "The share of content and indentation that does not come back from the tokens.",
        lambda counts: ratio(*_at_stake(counts))),
    "split_grapheme_rate": Metric(
        "Split graphemes", "lower", ".1%", "The share of letters with marks, conjuncts and emoji that are cut inside.",
        _of("split_graphemes", "grapheme_clusters")),
    "mark_retention": Metric(
        "Marks kept", "higher", ".1%", "The share of accents, vowel signs and other marks that come back.",
        _of("marks_kept", "marks")),
    "arabic_fertility": Metric(
        "Arabic fertility", "lower", ".2f", "Tokens on Arabic letters, per Arabic word.",
        _of("arabic_tokens", "arabic_words"), per_word=True),
    "diacritic_retention": Metric(
        "Diacritics kept", "higher", ".1%", "The share of Arabic diacritics that come back.",
        _of("diacritics_kept", "diacritics")),
    "diacritic_cost": Metric(
        "Diacritic cost", "lower", ".2f", "Tokens of the text, over its tokens without Arabic diacritics.",
        lambda counts: ratio(counts["tokens"], counts["undiacritised_tokens"]) if counts["diacritics"] else None),
    "encode_ms": Metric(
        "Encoding time (ms)", "lower", ",.1f", "The time of one encoding on this machine. It varies from run to run."),
    "renyi_efficiency": Metric(
        "Rényi efficiency", "higher", ".3f", "How evenly the tokens that occur are used, from 0 to 1."),
    "renyi_efficiency_declared": Metric(
        "Rényi, whole vocabulary", "higher", ".3f", "How evenly the whole vocabulary is used, from 0 to 1."),
    "vocabulary_use": Metric(
        "Vocabulary use", None, ".1%", "The share of the vocabulary that occurs in the text."),
    "cost": Metric(
        "Cost", "lower", ",.4f", "The cost of the text at your price per million tokens."),
    "context_words": Metric(
        "Words in window", "higher", ",.0f", "The number of words of this text that fit your context window."),
    "premium": Metric(
        "Premium", "lower", ".2f", "Tokens in this language, over the tokens of the same text in the reference one."),
    "dialect_cost": Metric(
        "Dialect cost", "lower", ".2f", "Tokens in this dialect, over the tokens of the same text in Standard Arabic."),
    "morpheme_precision": Metric(
        "Morpheme precision", "higher", ".1%", "The share of cuts inside words that fall on a morpheme boundary."),
    "morpheme_recall": Metric(
        "Morpheme recall", "higher", ".1%", "The share of morpheme boundaries at which the tokenizer cuts."),
    "whole_word_rate": Metric(
        "Left whole", None, ".1%", "The share of the listed words that are not cut at all."),
    "list_strr": Metric(
        "STRR on the list", "higher", ".1%", "The share of the listed words that are one intact token after a space."),
    "gini": Metric(
        "Gini", "lower", ".3f", "How unequal the cost is among the languages that the tokenizer keeps. 0 is equal."),
    "gini_shared": Metric(
        "Gini, same languages", "lower", ".3f", "Gini on the languages that all these tokenizers keep. Compare this."),
}
# fmt: on


def word_metrics_ok(counts: Counts) -> bool:
    return bool(counts["words"] > 0 and 5 * counts["unspaced_letters"] <= counts["letters"])


def derive(counts: Counts) -> dict[str, float | None]:
    spaced = word_metrics_ok(counts)
    return {
        name: metric.formula(counts) if spaced or not metric.per_word else None
        for name, metric in METRICS.items()
        if metric.formula
    }


def check_loss_limit(loss_limit: float) -> None:
    if not 0 <= loss_limit <= 1:
        raise TokenArenaError(f"The loss limit is {loss_limit}. Give a fraction from 0 to 1: 0.02 is 2%.")


def is_rankable(counts: Counts, loss_limit: float) -> bool:
    lost, total = _at_stake(counts)
    return bool(counts["tokens"] and counts["content_chars"] and lost <= Fraction(str(loss_limit)) * total)


def fertility_band(fertility: float) -> str:
    return "excellent" if fertility < 1.5 else "good" if fertility < 2.5 else "poor"


def renyi_efficiency(frequencies: np.ndarray, vocab_size: int) -> float | None:
    """
    >>> round(renyi_efficiency(np.array([4, 2, 1, 1]), 4), 4)
    0.7302
    """
    if len(frequencies) < 2:
        return None
    shares = frequencies / frequencies.sum()
    return math.log2(np.sum(shares**RENYI_ORDER)) / (1 - RENYI_ORDER) / math.log2(vocab_size)


def gini(costs: np.ndarray) -> np.ndarray:
    """Over the last axis. Sorting turns the sum over all pairs into one pass.

    >>> float(gini(np.array([1, 3])))
    0.25
    """
    size = costs.shape[-1]
    return np.sort(costs) @ (2 * np.arange(size) - size + 1) / (size * costs.sum(-1))
