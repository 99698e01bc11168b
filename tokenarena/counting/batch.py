"""Tally a batch of documents: the counts of each distinct segment, weighted by how often it occurs.

The work on the text is done once and shared among the tokenizers.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pyarrow as pa

from tokenarena import packed, utils
from tokenarena.counting import loss, word_tables
from tokenarena.counting.arrays.decoding import decode_documents
from tokenarena.counting.arrays.segment_cache import Advance, Lookup, Map, SegmentCache
from tokenarena.counting.arrays.segment_counts import SegmentCounts
from tokenarena.counting.arrays.segments import Segmentation
from tokenarena.counting.arrays.text_order import Amounts, TokensInOrder
from tokenarena.counting.blocks import in_blocks
from tokenarena.counting.names import BLOCK_COLUMNS
from tokenarena.counting.tally import Tally
from tokenarena.errors import Failure
from tokenarena.tokenizer_manager.backend.encoding import Encoding
from tokenarena.tokenizer_manager.backend.protocol import Backend

_SAME_FOR_ALL_TOKENIZERS = ("words", "bytes", "scored_words")


@dataclass(frozen=True)
class BatchTally:
    """One tokenizer's tally of a batch, with what is known only until the next batch."""

    tally: Tally
    encoding: Encoding | None  # where there is one document, taken whole
    classes: np.ndarray | None  # of that encoding's tokens
    decoded: str  # the first document
    by_document: Callable[[Sequence[str]], dict[str, np.ndarray]]  # gives those of these counts that it has
    in_text_order: Callable[[], TokensInOrder]  # for a tokenizer with spans


def tally_batch(
    segmentation: Segmentation,
    backends: Sequence[Backend] | SegmentCache,
    *,
    mapper: Map = map,
    advance: Advance | None = None,
) -> list[BatchTally | Failure]:
    """Return a tally for each back end.

    If `mapper` is a pool's, counting overlaps encoding, at the price of a less exact encoding time.
    """
    known = backends if isinstance(backends, SegmentCache) else SegmentCache(backends)
    weighing = _Weighing(segmentation, known.look_up(segmentation.segments, mapper, advance))
    outcomes = list(mapper(weighing.tally_of, range(len(known.backends)), known.backends))
    word_tables.merge(outcome.tally.words for outcome in outcomes if isinstance(outcome, BatchTally))
    return outcomes


class _Weighing:
    """Multiplies the counts of segments by how often each occurs in the batch.

    "to be" and "to be or be" have the segments "to", " be" and " or", with the weights 2, 3 and 1. A segment that
    a passage holds from an earlier batch, and that this one lacks, has the weight 0.
    """

    def __init__(self, segmentation: Segmentation, lookup: Lookup) -> None:
        self._segmentation, self._lookup = segmentation, lookup
        self._text = loss.Profile.of(segmentation.documents)
        passages = lookup.passages

        edges = packed.edges_of(np.array([len(passage) for passage in passages]))
        weights = np.zeros(edges[-1], np.int64)
        weights[lookup.rows] = np.bincount(segmentation.order, minlength=len(lookup.rows))
        self._weights_by_passage = np.split(weights, edges[1:-1])

        core_weights = self._weights_of([passage.core_segment for passage in passages])
        self._used_cores = np.flatnonzero(core_weights)
        self._core_weights = core_weights[self._used_cores]
        self._words = packed.take(pa.concat_arrays([passage.cores for passage in passages]), self._used_cores)
        self._shared_document_sums: dict[str, np.ndarray] = {}

    def _weights_of(self, segments: list[np.ndarray]) -> np.ndarray:
        """Return the weight of each item, such as a token. `segments` has, for each passage, its items' segments."""
        pairs = zip(self._weights_by_passage, segments, strict=True)
        return np.concatenate([weights.take(of_items) for weights, of_items in pairs])

    @cached_property
    def _rows_in_text_order(self) -> np.ndarray:
        return self._lookup.rows.take(self._segmentation.order)

    def tally_of(self, place: int, backend: Backend) -> BatchTally | Failure:
        parts = []
        for passage in self._lookup.passages:
            part = passage.by_tokenizer[place]
            if isinstance(part, Failure):
                return part
            parts.append(part)
        try:
            return self._tally(parts, backend, self._lookup.seconds[place])
        except Exception as error:
            return Failure.of(error)

    def _tally(self, parts: list[SegmentCounts], backend: Backend, seconds: float) -> BatchTally:
        documents = self._segmentation.documents
        tally = Tally(text=self._text, decoded=self._text, seconds=seconds)
        totals = np.zeros(len(parts[0].counts), np.int64)
        for part, weights in zip(parts, self._weights_by_passage, strict=True):
            totals += np.array(list(part.counts.values())) @ weights
        tally.sums.update(dict(zip(parts[0].counts, totals.tolist(), strict=True)))
        tally.add_ids(_joined(parts, "ids"), self._weights_of([part.id_segment for part in parts]))
        if parts[0].pieces is not None:  # It has spans.
            self._add_words(tally, parts)

        decoded = documents
        if not _joined(parts, "is_exact")[self._lookup.rows].all():
            segments = packed.take(pa.concat_arrays([part.decoded for part in parts]), self._lookup.rows)
            decoded = decode_documents(self._segmentation, segments, backend)
            tally.decoded = loss.Profile.of(decoded)
        tally.round_trip = loss.round_trip(documents, decoded, self._text, tally.decoded, tally.sums["unk_tokens"] > 0)

        count_by_document = cache(partial(self._by_document, parts))

        def by_document(names: Sequence[str]) -> dict[str, np.ndarray]:
            return {name: count_by_document(name) for name in names if name in parts[0].counts}

        tally.sums["documents"] = len(documents)
        tally.blocks = in_blocks(by_document(BLOCK_COLUMNS))
        in_text_order = partial(self._tokens_in_order, parts)
        return BatchTally(tally, parts[0].encoding, parts[0].classes, decoded[0], by_document, in_text_order)

    def _tokens_in_order(self, parts: list[SegmentCounts]) -> TokensInOrder:
        tokens, words = (np.concatenate([part.counts[name] for part in parts]) for name in ("tokens", "words"))
        chars = np.concatenate([passage.lengths for passage in self._lookup.passages])
        return TokensInOrder(
            rows=self._rows_in_text_order,
            bounds=self._segmentation.bounds,
            token_edges=packed.edges_of(tokens),
            chars=Amounts(chars, _joined(parts, "chars_reached")),
            words=Amounts(words, _joined(parts, "words_reached")),
        )

    def _add_words(self, tally: Tally, parts: list[SegmentCounts]) -> None:
        weights = self._core_weights
        pieces = _joined(parts, "pieces")[self._used_cores]
        is_single = _joined(parts, "single")[self._used_cores]
        histogram = np.bincount(pieces, weights)
        tally.histogram = Counter({size: int(histogram[size]) for size in np.flatnonzero(histogram).tolist()})
        sums = np.array([weights, weights * pieces, weights * is_single])
        tally.words.parts = [word_tables.WordSums(self._words, sums)]
        unknown_weights = self._weights_of([part.unknown_segment for part in parts])
        tally.unknown = utils.count_characters(_joined(parts, "unknown"), unknown_weights)

    def _by_document(self, parts: list[SegmentCounts], name: str) -> np.ndarray:
        """Return one count for each document."""
        if name in self._shared_document_sums:
            return self._shared_document_sums[name]
        in_text_order = np.concatenate([part.counts[name] for part in parts]).take(self._rows_in_text_order)
        sums = np.add.reduceat(in_text_order, self._segmentation.bounds[:-1], dtype=np.int64)
        if name in _SAME_FOR_ALL_TOKENIZERS:
            self._shared_document_sums[name] = sums
        return sums


def _joined(parts: list[SegmentCounts], name: str) -> np.ndarray:
    """Put one array of all the passages end to end."""
    return np.concatenate([getattr(part, name) for part in parts])
