"""The decoded text of documents, put together from that of their segments.

Decoders treat the start of a text apart: SentencePiece turns "▁be" into "be" there, and into " be" anywhere else. So a
segment from inside a document is decoded behind the anchor "a", which is then cut off. Here " be" is decoded once, and
used three times:

>>> from tokenarena.backends.baselines import Bytes
>>> opens, closes = np.array([True, False, False]), np.zeros(3, bool)
>>> order, bounds = np.array([0, 1, 0, 1, 2, 1]), np.array([0, 2, 6])
>>> segmentation = Segmentation(["to be", "to be or be"], ["to", " be", " or"], order, bounds, opens, closes)
>>> backend, (passage,) = Bytes(), segmentation.passages()
>>> decoder = Decoder(backend)
>>> decoder.add(passage, Placed.of(passage, backend, backend.encode(passage.texts)))
>>> decoder.documents(segmentation)
['to be', 'to be or be']
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import regex

from tokenarena import utils
from tokenarena.analysis.counting import Placed
from tokenarena.analysis.passage import ANCHOR, Passage, Segmentation
from tokenarena.backends.base import FRAGMENT, UNKNOWN, Backend

_DOCUMENTS_AT_ONCE = 256
# No text holds the byte FF, so it can divide the segments. Stray bytes decode to surrogates.
_DIVIDER, _BROKEN = "\udcff", regex.compile(r"[\udc80-\udcfe]")


def anchor_survives(backend: Backend) -> bool:
    """Segments from inside a document are decoded behind the anchor, which must therefore come back."""
    return backend.restore(backend.encode_ids([ANCHOR]))[0].strip() == ANCHOR


class Decoder:
    """Unknown tokens are left out. Give it the passages of a segmentation in order, then ask for the documents."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._segments: list[str] = []
        self._inner_bytes: dict[int, bytes] = {}  # what an id adds to the text anywhere but at its start

    def add(self, passage: Passage, tokens: Placed) -> None:
        known = ~tokens.flagged(UNKNOWN) & (tokens.segment < len(passage.segments))
        ids, bounds = tokens.ids[known], np.r_[0, np.cumsum(passage.by_segment(tokens.segment[known]))]

        def sequences(segments: Iterable[int]) -> list[list[int]]:
            return [ids[bounds[segment] : bounds[segment + 1]].tolist() for segment in segments]

        decoded = [""] * len(passage.segments)
        if not passage.opens.all():
            joined = self._joined(ids, bounds)
            decoded = joined.split(_DIVIDER)
            # Decoders differ in how they replace broken UTF-8.
            broken = [i for i, text in enumerate(decoded) if _BROKEN.search(text)] if _BROKEN.search(joined) else []
            for segment, text in zip(broken, self._behind_anchor(sequences(broken)), strict=True):
                decoded[segment] = text
        opening = np.flatnonzero(passage.opens).tolist()
        for segment, text in zip(opening, self._backend.restore(sequences(opening)), strict=True):
            decoded[segment] = text
        self._segments += decoded

    def _joined(self, ids: np.ndarray, bounds: np.ndarray) -> str:
        """Inside a text, a decoder that keeps words apart works token by token, so each id is decoded only once."""
        distinct = np.flatnonzero(np.bincount(ids))
        new = np.array([token_id for token_id in distinct.tolist() if token_id not in self._inner_bytes], np.int64)
        partial = (self._backend.flags(new) & FRAGMENT) > 0
        self._inner_bytes |= {entry.id: entry.data for entry in self._backend.entries(new[partial].tolist()) if entry}
        whole = new[~partial].tolist()
        self._inner_bytes |= zip(whole, map(str.encode, self._behind_anchor([[one] for one in whole])), strict=True)
        table = pa.array([self._inner_bytes[token_id] for token_id in distinct.tolist()], pa.large_binary())
        _, offsets, data = table.take(np.searchsorted(distinct, ids)).buffers()
        edges = np.frombuffer(offsets, np.int64, len(ids) + 1)[bounds]
        divided = np.insert(np.frombuffer(data.to_pybytes(), np.uint8)[: edges[-1]], edges[1:-1], 0xFF)
        return divided.tobytes().decode("utf-8", "surrogateescape")

    def _behind_anchor(self, sequences: list[list[int]]) -> list[str]:
        anchor = self._backend.encode_ids([ANCHOR])[0]
        *decoded, lead = self._backend.restore([*(anchor + ids for ids in sequences), anchor])
        return [text[len(lead) :] for text in decoded]

    def documents(self, segmentation: Segmentation) -> list[str]:
        if self._segments == segmentation.segments:
            return segmentation.documents
        segments, bounds = np.array(self._segments, object)[segmentation.order].tolist(), segmentation.bounds.tolist()
        parts = list(map(slice, bounds, bounds[1:]))
        decoded = ["".join(segments[part]) for part in parts]
        # Decoders treat the first token apart. Where the first segment left nothing, a later segment holds that token.
        redo = [
            i for i, part in enumerate(parts) if part.stop - part.start > 1 and utils.is_blank(segments[part.start])
        ]
        for start in range(0, len(redo), _DOCUMENTS_AT_ONCE):
            batch = redo[start : start + _DOCUMENTS_AT_ONCE]
            encoded = self._backend.encode_ids([segmentation.documents[index] for index in batch])
            known = [[token for token in ids if token != self._backend.info.unknown_id] for ids in encoded]
            for index, text in zip(batch, self._backend.restore(known), strict=True):
                decoded[index] = text
        return decoded
