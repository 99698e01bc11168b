"""Tokenizers on lists of words, each encoded after a space: morpheme boundaries, and STRR as in Nayeem et al."""

from itertools import accumulate

import numpy as np

from tokenarena.analysis import counting, metrics
from tokenarena.analysis.passage import Passage
from tokenarena.backends.base import BLANK, Backend
from tokenarena.errors import TokenizerError

Scores = tuple[dict[str, int], dict[str, float | None]]


def _encode_after_a_space(backend: Backend, words: list[str]) -> tuple[Passage, counting.Placed]:
    if backend.info.no_spans:
        raise TokenizerError(f"{backend.info.no_spans}, so it cannot be scored on a word list.")
    # Not opening a text, each word is put after the anchor: a tokenizer that adds its own space then gets only one.
    inner, closes = np.zeros(len(words), bool), np.ones(len(words), bool)
    passage = Passage([f" {word}" for word in words], np.ones(len(words), np.int64), inner, closes)
    return passage, counting.Placed.of(passage, backend, backend.encode(passage.texts))


def score_retention(backend: Backend, words: list[str]) -> Scores:
    passage, tokens = _encode_after_a_space(backend, words)
    singles = counting.count_words(passage, tokens, backend).by_segment["single_words"]
    whole = int(np.count_nonzero((singles == 1) & (passage.counts["scored_words"] == 1)))
    return {"list_words": len(words), "single_words": whole}, {"list_strr": metrics.ratio(whole, len(words))}


def score_morphemes(backend: Backend, segmented: list[list[str]]) -> Scores:
    passage, tokens = _encode_after_a_space(backend, ["".join(morphemes) for morphemes in segmented])
    word_starts = passage.words.starts
    gold = [
        start + offset
        for start, morphemes in zip(word_starts.tolist(), segmented, strict=True)
        for offset in accumulate(map(len, morphemes[:-1]))
    ]
    word = passage.segment_at[np.maximum(tokens.ends - 1, tokens.starts)]
    inside = ~tokens.flagged(BLANK) & (word < len(segmented))
    inside[inside] = tokens.ends[inside] > word_starts[word[inside]]
    starts, ends, word = tokens.starts[inside], tokens.ends[inside], word[inside]
    cut = word[1:] == word[:-1]
    between_characters = cut & (starts[1:] >= ends[:-1])  # Tokens that share a character cut inside it: a miss.
    counts = {
        "list_words": len(segmented),
        "whole_words": int(np.count_nonzero(passage.by_segment(word) == 1)),
        "gold_boundaries": len(gold),
        "token_boundaries": int(cut.sum()),
        "matched_boundaries": int(np.isin(starts[1:][between_characters], gold).sum()),
    }
    return counts, {
        "morpheme_precision": metrics.ratio(counts["matched_boundaries"], counts["token_boundaries"]),
        "morpheme_recall": metrics.ratio(counts["matched_boundaries"], counts["gold_boundaries"]),
        "whole_word_rate": metrics.ratio(counts["whole_words"], counts["list_words"]),
    }
