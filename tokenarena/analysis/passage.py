"""The text as arrays: everything about it that does not depend on the tokenizer.

Documents are made of weighted segments. In the plain case each document is one segment of weight 1. A corpus can
instead be given as its distinct words, each weighted by its frequency, and the same code gives the same integers.

The documents "to be" and "to be or be" have three distinct segments, and so only 8 characters to encode:

>>> opens, closes = np.array([True, False, False]), np.zeros(3, bool)
>>> order, bounds = np.array([0, 1, 0, 1, 2, 1]), np.array([0, 2, 6])
>>> segmentation = Segmentation(["to be", "to be or be"], ["to", " be", " or"], order, bounds, opens, closes)
>>> (passage,) = segmentation.passages()
>>> passage.texts, passage.weights.tolist()
(['to be or'], [2, 3, 1])

Each count is taken by segment. The weights give its total, and the order gives it for each document:

>>> size = passage.counts["bytes"]
>>> size.tolist(), int(size @ passage.weights), segmentation.sum_by_document(size).tolist()
([2, 3, 3], 16, [5, 11])
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from tokenarena import utils
from tokenarena.utils import ARABIC, DIACRITIC, INVISIBLE, PUNCTUATION, WHITESPACE

# Tokenizers treat the start of a text apart. So " be" is encoded as "a be", and the tokens of the "a" are not counted.
ANCHOR = "a"
# Lies between texts in the arrays: whitespace that joins no grapheme cluster.
_SEPARATOR = "\x85"
_TEXT_CHARS = 400  # The libraries are quickest on texts of about a paragraph.
_PASSAGE_CHARS = 250_000


@dataclass(frozen=True)
class Segmentation:
    """Documents as sequences of segments: document i is `segments[j] for j in order[bounds[i]:bounds[i + 1]]`."""

    documents: list[str]
    segments: list[str]
    order: np.ndarray
    bounds: np.ndarray
    opens: np.ndarray  # the segment starts a document
    closes: np.ndarray  # no other segment may be encoded after it

    @classmethod
    def whole(cls, documents: list[str]) -> "Segmentation":
        always = np.ones(len(documents), bool)
        return cls(documents, documents, np.arange(len(documents)), np.arange(len(documents) + 1), always, always)

    def passages(self) -> Iterator["Passage"]:
        """The segments in order, in portions that bound the memory in use."""
        weights = np.bincount(self.order, minlength=len(self.segments))
        portion = np.cumsum(np.fromiter(map(len, self.segments), np.int64, len(self.segments))) // _PASSAGE_CHARS
        edges = [0, *(np.flatnonzero(np.diff(portion)) + 1).tolist(), len(self.segments)]
        for part in map(slice, edges, edges[1:]):
            yield Passage(self.segments[part], weights[part], self.opens[part], self.closes[part])

    def sum_by_document(self, by_segment: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_segment[self.order], self.bounds[:-1])


@dataclass(frozen=True)
class Ranges:
    """Sorted ranges of positions that do not overlap, and the segment that each lies in."""

    starts: np.ndarray
    ends: np.ndarray
    segment: np.ndarray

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
    """Segments packed into texts for the tokenizer, and laid end to end in one array."""

    def __init__(self, segments: list[str], weights: np.ndarray, opens: np.ndarray, closes: np.ndarray) -> None:
        self.segments, self.weights, self.opens, self.closes = segments, weights, opens, closes
        lengths = np.fromiter(map(len, segments), np.int64, len(segments))
        starts_text = opens | np.r_[True, closes[:-1] | (np.diff(np.cumsum(lengths) // _TEXT_CHARS) > 0)]
        anchored = starts_text & ~opens
        firsts = np.flatnonzero(starts_text).tolist()
        self.texts = [
            (ANCHOR if anchored[first] else "") + "".join(segments[first:last])
            for first, last in zip(firsts, [*firsts[1:], len(segments)], strict=True)
        ]
        self.joined = _SEPARATOR.join(self.texts) + _SEPARATOR
        self.points = utils.code_points(self.joined)
        self.classes = utils.classify(self.points)
        self.text_starts = np.cumsum([0, *(len(text) + 1 for text in self.texts)])[:-1]
        # The segment at each position. Anchors and separators get the extra index len(segments), which has no weight.
        gaps = starts_text.astype(np.int64) + anchored
        gaps[0] -= 1
        runs = np.column_stack([np.full(len(segments), len(segments)), np.arange(len(segments))]).ravel()
        self.segment_at = np.repeat(np.r_[runs, len(segments)], np.r_[np.column_stack([gaps, lengths]).ravel(), 1])

    def by_segment(self, segment: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
        """Add up amounts, or count items, in the segment that each belongs to."""
        return np.bincount(segment, amounts, len(self.segments) + 1)[:-1].astype(np.int64)

    def weight_of(self, segment: np.ndarray) -> np.ndarray:
        return np.r_[self.weights, 0][segment]

    def _ranges(self, starts: np.ndarray, ends: np.ndarray) -> Ranges:
        segment = self.segment_at[starts]
        real = segment < len(self.segments)
        return Ranges(starts[real], ends[real], segment[real])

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
    def digits(self) -> dict[str, np.ndarray]:
        """The positions of the digits of each system."""
        found = np.flatnonzero(self.classes & sum(system.bit for system in utils.DIGIT_SYSTEMS.values()))
        return {name: found[(self.classes[found] & system.bit) > 0] for name, system in utils.DIGIT_SYSTEMS.items()}

    @cached_property
    def has_digit(self) -> np.ndarray:
        """For each segment, and for the extra one."""
        return (
            np.bincount(self.segment_at[np.concatenate(list(self.digits.values()))], minlength=len(self.segments) + 1)
            > 0
        )

    @cached_property
    def counts(self) -> dict[str, np.ndarray]:
        """By segment, the counts that need no tokenizer and no context."""
        words = self.words
        return {
            "bytes": self.by_segment(self.segment_at, utils.utf8_lengths(self.points)),
            "words": self.by_segment(words.segment),
            "scored_words": self.by_segment(self.cores.segment),
            "arabic_words": self.by_segment(words.segment, self.has_arabic(words.starts, words.ends)),
            "grapheme_clusters": self.by_segment(self.clusters.segment),
        }

    @cached_property
    def undiacritised(self) -> tuple[np.ndarray, "Passage"] | None:
        """Which segments have Arabic diacritics, and a passage of those segments without them."""
        chosen = np.unique(self.segment_at[(self.classes & DIACRITIC) > 0])
        if not len(chosen):
            return None
        plain = [utils.DIACRITICS.sub("", self.segments[index]) for index in chosen.tolist()]
        return chosen, Passage(plain, self.weights[chosen], self.opens[chosen], self.closes[chosen])
