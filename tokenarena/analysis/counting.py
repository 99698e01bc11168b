"""Counts of tokens and words in one passage, by segment. This is the one definition of each."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tokenarena import utils
from tokenarena.analysis.passage import Passage, Ranges
from tokenarena.backends.base import BLANK, FRAGMENT, SPECIAL, UNKNOWN, Backend, Encoding
from tokenarena.errors import TokenizerError


@dataclass(frozen=True)
class Placed:
    """An encoding with its spans as positions in the passage. Without spans, each token has its text's start."""

    ids: np.ndarray
    flags: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    segment: np.ndarray

    @classmethod
    def of(cls, passage: Passage, backend: Backend, encoding: Encoding) -> "Placed":
        per_text = np.diff(encoding.bounds)
        starts = ends = origins = np.repeat(passage.text_starts, per_text)
        if encoding.starts is not None and encoding.ends is not None:
            limits = np.repeat(np.r_[passage.text_starts[1:], len(passage.points)] - 1, per_text)
            starts = np.clip(encoding.starts + origins, origins, np.maximum(origins, limits - 1))
            ends = np.clip(encoding.ends + origins, starts, limits)
        if len(starts) and not any(passage.segments):
            raise TokenizerError("It makes tokens out of an empty text. Check its file.")
        return cls(encoding.ids, backend.flags(encoding.ids), starts, ends, passage.segment_at[starts])

    def flagged(self, flag: int) -> np.ndarray:
        return (self.flags & flag) > 0


@dataclass(frozen=True)
class WordCounts:
    by_segment: dict[str, np.ndarray]
    histogram: Counter[int]  # scored words by their number of pieces
    table: pa.Table  # one row per distinct core


def count_tokens(passage: Passage, tokens: Placed) -> dict[str, np.ndarray]:
    flags = {"unk_tokens": UNKNOWN, "blank_tokens": BLANK, "fragment_tokens": FRAGMENT, "special_tokens": SPECIAL}
    counts = {name: passage.by_segment(tokens.segment[tokens.flagged(flag)]) for name, flag in flags.items()}
    return {"tokens": passage.by_segment(tokens.segment), **counts}


def count_words(passage: Passage, tokens: Placed, backend: Backend) -> WordCounts:
    """Everything that needs spans."""
    cores, blank = passage.cores, tokens.flagged(BLANK)
    solid = np.flatnonzero(~blank & (tokens.ends > tokens.starts))
    first, last = cores.overlapping(tokens.starts[solid], tokens.ends[solid])
    pieces = _add_over(cores, first, last)
    alone = np.flatnonzero(pieces == 1)
    only_token = _add_over(cores, first, last, solid)[alone]  # The sum of one index is that index.
    single = np.zeros(len(cores), bool)
    single[alone] = _holds_whole_core(passage, backend, alone, tokens.ids[only_token])

    # In "▁", "कि" the lone "▁" is given the span of the letter after it. It holds none of it, so it cuts nothing.
    borrowed = blank & ((passage.classes[tokens.starts] & utils.WHITESPACE) == 0)
    cutting = np.flatnonzero(~borrowed & (tokens.ends > tokens.starts))
    clusters = passage.clusters
    cluster_tokens = _add_over(clusters, *clusters.overlapping(tokens.starts[cutting], tokens.ends[cutting]))

    by_segment = {
        "word_pieces": passage.by_segment(cores.segment, pieces),
        "single_words": passage.by_segment(cores.segment[single]),
        "damaged_words": passage.by_segment(cores.segment[(pieces == 1) & ~single]),
        "continued_words": passage.by_segment(cores.segment[pieces > 1]),
        "zero_token_words": passage.by_segment(cores.segment[pieces == 0]),
        "spanning_tokens": passage.by_segment(tokens.segment[solid[last - first > 1]]),
        "arabic_tokens": passage.by_segment(tokens.segment[~blank & passage.has_arabic(tokens.starts, tokens.ends)]),
        "split_graphemes": passage.by_segment(clusters.segment[cluster_tokens > 1]),
    }
    weights = passage.weights[cores.segment]
    histogram = np.bincount(pieces, weights)
    types, type_of = passage.types
    columns = {"count": weights, "pieces": weights * pieces, "single": weights * single}
    table = {name: np.bincount(type_of, column, len(types)).astype(np.int64) for name, column in columns.items()}
    return WordCounts(
        by_segment,
        Counter({size: int(histogram[size]) for size in np.flatnonzero(histogram).tolist()}),
        pa.table({"word": types, **table}),
    )


def count_digits(passage: Passage, tokens: Placed) -> dict[str, np.ndarray]:
    """Digits that became the unknown token are left out, or losing a number would look cheap."""
    counts: dict[str, np.ndarray] = {}
    for system, places in passage.digits.items():
        digits = spelling = np.zeros(len(passage.segments), np.int64)
        if len(places):
            near = np.flatnonzero(passage.has_digit[tokens.segment] & ~tokens.flagged(BLANK))
            first, last = np.searchsorted(places, tokens.starts[near]), np.searchsorted(places, tokens.ends[near])
            unknown, size = (tokens.flags[near] & UNKNOWN) > 0, len(places) + 1
            hidden = np.cumsum(np.bincount(first[unknown], minlength=size) - np.bincount(last[unknown], minlength=size))
            digits = passage.by_segment(passage.segment_at[places[hidden[:-1] == 0]])
            spelling = passage.by_segment(tokens.segment[near[(last > first) & ~unknown]])
        counts |= {f"{system}_digits": digits, f"{system}_digit_tokens": spelling}
    return counts


def unknown_characters(passage: Passage, tokens: Placed) -> Counter[str]:
    """The characters inside the spans of unknown tokens."""
    unknown, size = tokens.flagged(UNKNOWN), len(passage.points)
    if not unknown.any():
        return Counter()
    depth = np.bincount(tokens.starts[unknown], minlength=size) - np.bincount(tokens.ends[unknown], minlength=size)
    inside = np.cumsum(depth) > 0
    return utils.count_characters(passage.points[inside], passage.weight_of(passage.segment_at[inside]))


def _add_over(ranges: Ranges, first: np.ndarray, last: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
    """For each range, the number of the tokens that overlap it, or the sum of their amounts."""
    size = len(ranges) + 1
    return np.cumsum(np.bincount(first, amounts, size) - np.bincount(last, amounts, size))[:-1].astype(np.int64)


def _holds_whole_core(passage: Passage, backend: Backend, cores: np.ndarray, ids: np.ndarray) -> list[bool]:
    """An unknown token has no bytes, so it never does."""
    known = (entry for entry in backend.entries(np.unique(ids).tolist()) if entry)
    texts = {entry.id: entry.data.decode("utf-8", "ignore").strip(" ") for entry in known if entry.kind != "unknown"}
    pairs = list(zip(map(passage.core_texts.__getitem__, cores.tolist()), map(texts.get, ids.tolist()), strict=True))
    holds = {
        (core, text): text is not None and (core == text or utils.fold(core) in utils.fold(text))
        for core, text in set(pairs)
    }
    return [holds[pair] for pair in pairs]
