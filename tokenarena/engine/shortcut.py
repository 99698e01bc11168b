"""Count a corpus from its distinct words, where that provably gives the same integers as whole documents."""

import weakref

import numpy as np
import pyarrow as pa

from tokenarena import utils
from tokenarena.analysis.decoding import anchor_survives
from tokenarena.analysis.measure import Measured, measure
from tokenarena.analysis.passage import Segmentation
from tokenarena.backends.base import Backend
from tokenarena.errors import TokenizerError

# Marks the first segment of a document. Surrogates have been replaced by now, so no text holds one.
_OPENING = "\ud800"
_SAMPLE_CHARS = 4_000
_structure_allows: weakref.WeakKeyDictionary[Backend, bool] = weakref.WeakKeyDictionary()


def split_into_words(documents: list[str]) -> Segmentation:
    """Cut before each lone space between two steady characters. Irregular whitespace stays inside a segment."""
    points = utils.code_points(_OPENING + _OPENING.join(documents) + _OPENING)
    classes = utils.classify(points)
    spaces = np.flatnonzero(points == ord(" "))
    spaces = spaces[((classes[spaces + 1] & utils.STEADY) > 0) & _steady_before(classes, spaces)]
    starts = np.sort(np.r_[spaces, np.flatnonzero(points == ord(_OPENING))])
    buffers = [None, pa.py_buffer(4 * starts), pa.py_buffer(points)]
    distinct = pa.Array.from_buffers(pa.large_binary(), len(starts) - 1, buffers).dictionary_encode()

    edges = np.frombuffer(distinct.dictionary.buffers()[1], np.int64, len(distinct.dictionary) + 1) // 4
    points_of_segments = np.frombuffer(distinct.dictionary.buffers()[2], np.uint32, edges[-1])
    text = points_of_segments.tobytes().decode("utf-32-le", "surrogatepass")
    opens = points_of_segments[edges[:-1]] == ord(_OPENING)
    segments = [text[start:end] for start, end in zip((edges[:-1] + opens).tolist(), edges[1:].tolist(), strict=True)]
    closes = ~_steady_before(utils.classify(points_of_segments), edges[1:])
    bounds = np.flatnonzero(points[starts] == ord(_OPENING))
    return Segmentation(documents, segments, distinct.indices.to_numpy(), bounds, opens, closes)


def _steady_before(classes: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Whether a steady character, with at most a few marks on it, ends just before each position."""
    previous = positions - 1
    for _ in range(4):
        previous = previous - ((classes[previous] & (utils.MARK | utils.INVISIBLE)) == utils.MARK)
    return (classes[previous] & utils.STEADY) > 0


def allowed(backends: list[Backend], documents: list[str]) -> list[bool]:
    """For each back end, whether its structure allows the shortcut and a sample of the documents confirms it."""
    candidates = [backend for backend in backends if _has_the_structure(backend)]
    sample = [document[: _SAMPLE_CHARS // 4] for document in documents[:: max(len(documents) // 8, 1)][:8]]
    whole, short = measure(Segmentation.whole(sample), candidates), measure(split_into_words(sample), candidates)
    confirmed = [backend for backend, one, other in zip(candidates, whole, short, strict=True) if _agree(one, other)]
    return [backend in confirmed for backend in backends]


def _has_the_structure(backend: Backend) -> bool:
    if backend not in _structure_allows:
        try:
            _structure_allows[backend] = backend.keeps_words_apart() and anchor_survives(backend)
        except TokenizerError:
            return False
    return _structure_allows[backend]


def _agree(one: Measured | str, other: Measured | str) -> bool:
    if not (isinstance(one, Measured) and isinstance(other, Measured)):
        return False
    first, second = one.tally, other.tally
    same_ids = np.array_equal(first.ids, second.ids) and np.array_equal(first.id_counts, second.id_counts)
    return same_ids and (first.sums, first.decoded, first.round_trip) == (
        second.sums,
        second.decoded,
        second.round_trip,
    )
