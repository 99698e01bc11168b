"""Run tokenizers over documents. The work on the text is done once and shared among them."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from tokenarena import utils
from tokenarena.analysis import counting, loss
from tokenarena.analysis.passage import ANCHOR, Passage, Split
from tokenarena.analysis.tally import BLOCK_COLUMNS, Tally, digest
from tokenarena.backends.base import UNKNOWN, Backend, Encoding
from tokenarena.errors import TokenArenaError, contained

_FAILED = "It failed on this text"


@dataclass(frozen=True)
class Measured:
    tally: Tally
    encoding: Encoding  # of the last passage, which for one document is all of it
    decoded: str  # the first document


def measure(
    split: Split, backends: Sequence[Backend], *, threads: int = 1, advance: Callable[[float], None] | None = None
) -> list[Measured | TokenArenaError]:
    """One outcome per back end. `advance` is told the share of the work in each step that is done.

    With two threads, one back end's counting overlaps another's encoding, at the price of a less exact encoding time.
    """
    meters = [_Meter(backend) for backend in backends]
    with ThreadPoolExecutor(threads) as pool:
        for passage in split.passages():
            list(pool.map(partial(_Meter.add, passage=passage), meters))
            if advance:
                advance(len(passage.pieces) / len(split.pieces))
        finish = partial(
            _Meter.finish, split=split, text=loss.Profile.of(split.documents), hashed=digest(split.documents)
        )
        return list(pool.map(finish, meters))


def anchor_survives(backend: Backend) -> bool:
    """Pieces from inside a document are decoded behind the anchor, which must therefore come back."""
    return backend.decode(backend.encode_ids([ANCHOR]))[0].strip() == ANCHOR


class _Meter:
    """Gathers one back end's tally, passage by passage. After a failure it does nothing more."""

    def __init__(self, backend: Backend) -> None:
        self.backend, self.tally = backend, Tally()
        self.error: TokenArenaError | None = None
        self.encoding = Encoding.from_lists([])
        self.decoded_pieces: list[str] = []
        self.block_columns: list[np.ndarray] = []

    def add(self, passage: Passage) -> None:
        try:
            if self.error is None:
                with contained(_FAILED):
                    self._add(passage)
        except TokenArenaError as error:
            self.error = error

    def _add(self, passage: Passage) -> None:
        tally, started = self.tally, time.perf_counter()
        self.encoding = self.backend.encode(passage.texts)
        tally.seconds += time.perf_counter() - started
        tokens = counting.Placed.of(passage, self.backend, self.encoding)
        by_piece = passage.counts | counting.count_tokens(passage, tokens)
        by_piece["undiacritised_tokens"] = self._without_diacritics(passage, by_piece["tokens"])
        if self.encoding.starts is not None:
            words = counting.count_words(passage, tokens, self.backend)
            by_piece |= words.by_piece
            tally.histogram += words.histogram
            tally.words.parts.append(words.table)
            tally.unknown += counting.unknown_characters(passage, tokens)
        tally.sums.update({name: int(passage.weights @ counts) for name, counts in by_piece.items()})
        tally.add_ids(tokens.ids, passage.weight_of(tokens.piece))
        nothing = np.zeros(len(passage.pieces), np.int64)
        self.block_columns.append(np.stack([by_piece.get(name, nothing) for name in BLOCK_COLUMNS]))
        self.decoded_pieces += self._decode_pieces(passage, tokens)

    def _without_diacritics(self, passage: Passage, tokens: np.ndarray) -> np.ndarray:
        """The tokens of each piece once its Arabic diacritics are gone. Only the pieces that change are encoded."""
        if passage.undiacritised is None:
            return tokens
        chosen, plain = passage.undiacritised
        tokens = tokens.copy()
        tokens[chosen] = plain.by_piece(counting.Placed.of(plain, self.backend, self.backend.encode(plain.texts)).piece)
        return tokens

    def _decode_pieces(self, passage: Passage, tokens: counting.Placed) -> list[str]:
        """What each piece adds to the decoded text of its document."""
        known = ~tokens.flagged(UNKNOWN) & (tokens.piece < len(passage.pieces))
        ids, ends = tokens.ids[known].tolist(), np.cumsum(passage.by_piece(tokens.piece[known])).tolist()
        sequences = list(map(ids.__getitem__, map(slice, [0, *ends], ends)))
        if passage.opens.all():
            return self.backend.decode(sequences)
        anchor, opens = self.backend.encode_ids([ANCHOR])[0], passage.opens.tolist()
        anchored = [ids if first else anchor + ids for ids, first in zip(sequences, opens, strict=True)]
        *decoded, lead = self.backend.decode([*anchored, anchor])
        return [text if first else text[len(lead) :] for text, first in zip(decoded, opens, strict=True)]

    def finish(self, split: Split, text: loss.Profile, hashed: int) -> Measured | TokenArenaError:
        if self.error:
            return self.error
        tally = self.tally
        try:
            with contained(_FAILED):
                decoded = self._decode_documents(split)
        except TokenArenaError as error:
            return error
        tally.text, tally.digest = text, hashed
        tally.decoded = text if decoded == split.documents else loss.Profile.of(decoded)
        tally.round_trip = loss.round_trip(split.documents, decoded, text, tally.decoded, tally.sums["unk_tokens"] > 0)
        rows = [split.sum_by_document(column) for column in np.hstack(self.block_columns)]
        tally.add_documents(np.column_stack(rows), len(split.documents))
        tally.words.merge_parts()
        return Measured(tally, self.encoding, decoded[0])

    def _decode_documents(self, split: Split) -> list[str]:
        if self.decoded_pieces == split.pieces:
            return split.documents
        pieces, bounds = np.array(self.decoded_pieces, object)[split.order].tolist(), split.bounds.tolist()
        parts = list(map(slice, bounds, bounds[1:]))
        decoded = ["".join(pieces[part]) for part in parts]
        # Decoders treat the first token apart. Where the first piece left nothing, a later piece holds that token.
        redo = [i for i, part in enumerate(parts) if part.stop - part.start > 1 and utils.is_blank(pieces[part.start])]
        for start in range(0, len(redo), 256):
            batch = redo[start : start + 256]
            encoded = self.backend.encode_ids([split.documents[i] for i in batch])
            known = [[token for token in ids if token != self.backend.info.unknown_id] for ids in encoded]
            for index, text in zip(batch, self.backend.decode(known), strict=True):
                decoded[index] = text
        return decoded
