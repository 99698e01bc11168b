"""Run tokenizers over documents. The work on the text is done once and shared among them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from time import perf_counter

import numpy as np

from tokenarena.analysis import counting, loss
from tokenarena.analysis.decoding import Decoder
from tokenarena.analysis.intervals import BLOCK_COLUMNS
from tokenarena.analysis.passage import Passage, Segmentation
from tokenarena.analysis.tally import Tally
from tokenarena.backends.base import Backend, Encoding
from tokenarena.errors import explanation


@dataclass(frozen=True)
class Measured:
    tally: Tally
    encoding: Encoding  # of the last passage, which for one document is all of it
    decoded: str  # the first document
    sizes: np.ndarray  # the tokens in each document


def measure(
    segmentation: Segmentation,
    backends: Sequence[Backend],
    *,
    threads: int = 1,
    advance: Callable[[float], None] | None = None,
) -> list[Measured | str]:
    """For each back end what was measured, or why that failed.

    `advance` is told the share of the work in each step that is done.
    With several threads, counting overlaps encoding, at the price of a less exact encoding time.
    """
    meters = [_Meter(backend) for backend in backends]
    with ThreadPoolExecutor(threads) as pool:
        passages = segmentation.passages()
        passage = next(passages, None)
        while passage:
            adding = [pool.submit(meter.add, passage) for meter in meters]
            done, passage = passage, next(passages, None)  # The next is built while the tokenizers run.
            for future in adding:
                future.result()
            if advance:
                advance(len(done.segments) / len(segmentation.segments))
        finish = partial(_Meter.finish, segmentation=segmentation, text=loss.Profile.of(segmentation.documents))
        return list(pool.map(finish, meters))


class _Meter:
    """Gathers one back end's tally, passage by passage. After a failure it does nothing more."""

    def __init__(self, backend: Backend) -> None:
        self.backend, self.tally = backend, Tally()
        self.error: str | None = None
        self.encoding = Encoding.from_lists([])
        self.decoder = Decoder(backend)
        self.block_columns: list[np.ndarray] = []

    def add(self, passage: Passage) -> None:
        try:
            if self.error is None:
                self._add(passage)
        except Exception as error:
            self.error = explanation(error)

    def _add(self, passage: Passage) -> None:
        tally, started = self.tally, perf_counter()
        self.encoding = self.backend.encode(passage.texts)
        tally.seconds += perf_counter() - started
        tokens = counting.Placed.of(passage, self.backend, self.encoding)
        by_segment = passage.counts | counting.count_tokens(passage, tokens)
        by_segment["undiacritised_tokens"] = self._without_diacritics(passage, by_segment["tokens"])
        if self.encoding.starts is not None:
            words = counting.count_words(passage, tokens, self.backend)
            by_segment |= words.by_segment | counting.count_digits(passage, tokens)
            tally.histogram += words.histogram
            tally.words.parts.append(words.table)
            tally.unknown += counting.unknown_characters(passage, tokens)
        tally.sums.update({name: int(passage.weights @ counts) for name, counts in by_segment.items()})
        tally.add_ids(tokens.ids, passage.weight_of(tokens.segment))
        nothing = np.zeros(len(passage.segments), np.int64)
        self.block_columns.append(np.stack([by_segment.get(name, nothing) for name in BLOCK_COLUMNS]))
        self.decoder.add(passage, tokens)

    def _without_diacritics(self, passage: Passage, tokens: np.ndarray) -> np.ndarray:
        """The tokens of each segment once its Arabic diacritics are gone. Only the segments that change are encoded."""
        if passage.undiacritised is None:
            return tokens
        chosen, plain = passage.undiacritised
        tokens = tokens.copy()
        tokens[chosen] = plain.by_segment(
            counting.Placed.of(plain, self.backend, self.backend.encode(plain.texts)).segment
        )
        return tokens

    def finish(self, segmentation: Segmentation, text: loss.Profile) -> Measured | str:
        try:
            return self.error or self._finish(segmentation, text)
        except Exception as error:
            return explanation(error)

    def _finish(self, segmentation: Segmentation, text: loss.Profile) -> Measured:
        tally, decoded = self.tally, self.decoder.documents(segmentation)
        tally.text = text
        tally.decoded = text if decoded == segmentation.documents else loss.Profile.of(decoded)
        tally.round_trip = loss.round_trip(
            segmentation.documents, decoded, text, tally.decoded, tally.sums["unk_tokens"] > 0
        )
        rows = [segmentation.sum_by_document(column) for column in np.hstack(self.block_columns)]
        tally.add_documents(np.column_stack(rows), len(segmentation.documents))
        tally.words.merge_parts()
        return Measured(tally, self.encoding, decoded[0], rows[BLOCK_COLUMNS.index("tokens")])
