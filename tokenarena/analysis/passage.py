"""The text as arrays: everything about it that does not depend on the tokenizer.

Documents are made of weighted pieces. In the plain case each document is one piece of weight 1. A corpus can instead be
given as its distinct words, each weighted by its frequency, and the same counting code gives the same integers.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from tokenarena import utils
from tokenarena.utils import ARABIC, DIACRITIC, INVISIBLE, PUNCTUATION, WHITESPACE

# Put before a piece from inside a document, with weight 0, so that the piece is not encoded as the start of a text.
ANCHOR = "a"
# Lies between texts in the arrays: whitespace that joins no grapheme cluster.
_SEPARATOR = "\x85"
_TEXT_CHARS = 400  # The libraries are quickest on texts of about a paragraph.
_PASSAGE_CHARS = 250_000


@dataclass(frozen=True)
class Split:
    """Documents as sequences of pieces: document i is `pieces[j] for j in order[bounds[i]:bounds[i + 1]]`."""

    documents: list[str]
    pieces: list[str]
    order: np.ndarray
    bounds: np.ndarray
    opens: np.ndarray  # the piece starts a document
    closes: np.ndarray  # no other piece may be encoded after it

    @classmethod
    def whole(cls, documents: list[str]) -> "Split":
        always = np.ones(len(documents), bool)
        return cls(documents, documents, np.arange(len(documents)), np.arange(len(documents) + 1), always, always)

    def passages(self) -> Iterator["Passage"]:
        """The pieces in order, in portions that bound the memory in use."""
        weights = np.bincount(self.order, minlength=len(self.pieces))
        portion = np.cumsum(np.fromiter(map(len, self.pieces), np.int64, len(self.pieces))) // _PASSAGE_CHARS
        edges = [0, *(np.flatnonzero(np.diff(portion)) + 1).tolist(), len(self.pieces)]
        for part in map(slice, edges, edges[1:]):
            yield Passage(self.pieces[part], weights[part], self.opens[part], self.closes[part])

    def sum_by_document(self, by_piece: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_piece[self.order], self.bounds[:-1])


@dataclass(frozen=True)
class Ranges:
    """Sorted ranges of positions that do not overlap, and the piece that each lies in."""

    starts: np.ndarray
    ends: np.ndarray
    piece: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray]:
        size = self.ends.max(initial=0) + 2
        return np.cumsum(np.bincount(self.ends, minlength=size)), np.cumsum(
            np.bincount(self.starts + 1, minlength=size)
        )

    def overlapping(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each span overlaps the ranges from `first` up to, not including, `last`."""
        ended_by, started_before = self._tables
        return ended_by.take(starts, mode="clip"), started_before.take(ends, mode="clip")


class Passage:
    """Pieces packed into texts for the tokenizer, and laid end to end in one array."""

    def __init__(self, pieces: list[str], weights: np.ndarray, opens: np.ndarray, closes: np.ndarray) -> None:
        self.pieces, self.weights, self.opens, self.closes = pieces, weights, opens, closes
        lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        starts_text = opens | np.r_[True, closes[:-1] | (np.diff(np.cumsum(lengths) // _TEXT_CHARS) > 0)]
        anchored = starts_text & ~opens
        firsts = np.flatnonzero(starts_text).tolist()
        self.texts = [
            ANCHOR * bool(anchored[first]) + "".join(pieces[first:last])
            for first, last in zip(firsts, [*firsts[1:], len(pieces)], strict=True)
        ]
        self.joined = _SEPARATOR.join(self.texts) + _SEPARATOR
        self.points = utils.code_points(self.joined)
        self.classes = utils.classify(self.points)
        self.text_starts = np.cumsum([0, *(len(text) + 1 for text in self.texts)])[:-1]
        # The piece at each position. Anchors and separators get the extra index len(pieces), which has no weight.
        gaps = starts_text.astype(np.int64) + anchored
        gaps[0] -= 1
        runs = np.column_stack([np.full(len(pieces), len(pieces)), np.arange(len(pieces))]).ravel()
        self.piece_at = np.repeat(np.r_[runs, len(pieces)], np.r_[np.column_stack([gaps, lengths]).ravel(), 1])

    def by_piece(self, piece: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
        """Add up amounts, or count items, in the piece that each belongs to."""
        return np.bincount(piece, amounts, len(self.pieces) + 1)[:-1].astype(np.int64)

    def weight_of(self, piece: np.ndarray) -> np.ndarray:
        return np.r_[self.weights, 0][piece]

    def _ranges(self, starts: np.ndarray, ends: np.ndarray) -> Ranges:
        piece = self.piece_at[starts]
        real = piece < len(self.pieces)
        return Ranges(starts[real], ends[real], piece[real])

    @cached_property
    def words(self) -> Ranges:
        edges = np.flatnonzero(np.diff((self.classes & WHITESPACE) == 0, prepend=False))
        return self._ranges(edges[0::2], edges[1::2])

    @cached_property
    def cores(self) -> Ranges:
        """Words less their leading and trailing punctuation and invisibles."""
        solid = np.flatnonzero((self.classes & (WHITESPACE | PUNCTUATION | INVISIBLE)) == 0)
        first, last = np.searchsorted(solid, self.words.starts), np.searchsorted(solid, self.words.ends)
        scored = first < last
        return self._ranges(solid[first[scored]], solid[last[scored] - 1] + 1)

    @cached_property
    def core_texts(self) -> list[str]:
        spans = zip(self.cores.starts.tolist(), self.cores.ends.tolist(), strict=True)
        return [self.joined[start:end] for start, end in spans]

    @cached_property
    def types(self) -> tuple[pa.Array, np.ndarray]:
        """The distinct cores, and the index of each core among them."""
        encoded = pa.array(self.core_texts, pa.large_string()).dictionary_encode()
        return encoded.dictionary, encoded.indices.to_numpy()

    @cached_property
    def clusters(self) -> Ranges:
        """Grapheme clusters of two or more code points."""
        # Two ordinary characters never join, so the slow pattern need only see the others and their neighbours.
        joining = np.r_[False, (self.classes & utils.CLUSTERING) > 0, False]
        seen = np.flatnonzero(joining[:-2] | joining[1:-1] | joining[2:])
        excerpt = self.points[seen].tobytes().decode("utf-32-le")
        lengths = np.fromiter(map(len, utils.GRAPHEME.findall(excerpt)), np.int64)
        ends, several = np.cumsum(lengths), lengths > 1
        return self._ranges(seen[(ends - lengths)[several]], seen[ends[several] - 1] + 1)

    @cached_property
    def _arabic_before(self) -> np.ndarray:
        return np.r_[0, np.cumsum((self.classes & ARABIC) > 0)]

    def has_arabic(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return self._arabic_before[ends] > self._arabic_before[starts]

    @cached_property
    def counts(self) -> dict[str, np.ndarray]:
        """By piece, the counts that need no tokenizer and no context."""
        words = self.words
        return {
            "bytes": self.by_piece(self.piece_at, utils.utf8_lengths(self.points)),
            "words": self.by_piece(words.piece),
            "scored_words": self.by_piece(self.cores.piece),
            "arabic_words": self.by_piece(words.piece, self.has_arabic(words.starts, words.ends)),
            "grapheme_clusters": self.by_piece(self.clusters.piece),
        }

    @cached_property
    def undiacritised(self) -> tuple[np.ndarray, "Passage"] | None:
        """Which pieces have Arabic diacritics, and a passage of those pieces without them."""
        chosen = np.unique(self.piece_at[(self.classes & DIACRITIC) > 0])
        if not len(chosen):
            return None
        plain = [utils.DIACRITICS.sub("", self.pieces[index]) for index in chosen.tolist()]
        return chosen, Passage(plain, self.weights[chosen], self.opens[chosen], self.closes[chosen])
