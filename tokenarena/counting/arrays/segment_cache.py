"""The counts of the segments met so far, so that a frequent word is encoded once and not in every batch."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokenarena import packed
from tokenarena.counting.arrays.passage import Passage
from tokenarena.counting.arrays.segment_counts import CountedPassage, SegmentCounts, count_segments
from tokenarena.counting.arrays.segments import Segments
from tokenarena.errors import Failure
from tokenarena.tokenizer_manager.backend.fast import FastBackend
from tokenarena.tokenizer_manager.backend.protocol import Backend

MOST_BYTES = 200_000_000
_LEAST_USE = 0.02  # the share of its segments that a batch must need, or a passage costs more than it saves
_PASSAGES_AHEAD = 2  # so that a pool has work for each thread, even with one tokenizer
Advance = Callable[[float], None]  # told the share of the work in each step that is done
Map = Callable[..., Iterator[Any]]  # `map`, or that of a pool of threads


class Lookup(NamedTuple):
    passages: list[CountedPassage]
    rows: np.ndarray  # for each segment that was asked for, its place among those of all the passages
    seconds: list[float]  # that each tokenizer took to encode the new ones


class SegmentCache:
    """Threads may share one. They take turns, so that no word is encoded twice."""

    def __init__(self, backends: Sequence[Backend]) -> None:
        self.backends = backends
        self.passages: dict[bytes, CountedPassage] = {}  # by name. Another thread may add some at any time.
        self._turn = threading.RLock()

    def look_up(self, segments: Segments, mapper: Map, advance: Advance | None) -> Lookup:
        """Find the counts of some distinct segments. Those that have not been met are counted now."""
        with self._turn:
            known, fast = list(self.passages.values()), self._fast_backends()
            rows = _rows_in(known, segments)
            self._forget_the_least_used(known, rows)
            missing = np.flatnonzero(rows < 0)
            new_segments = segments.take(missing) if known else segments
            if fast and len(new_segments):
                order = _easiest_first(new_segments, fast)
                missing, new_segments = missing[order], new_segments.take(order)
            new = []
            for passage in self._counted(new_segments, mapper):
                new.append(passage)
                if not passage.has_failure:  # A failure spoils only this batch.
                    self.passages[passage.name] = passage
                if advance:
                    advance(len(passage) / len(new_segments))
            if self._fast_backends() != fast:  # One was found to differ, so this batch is done again without it.
                self.passages = {}
                return self.look_up(segments, mapper, None)
        rows[missing] = sum(map(len, known)) + np.arange(len(missing))
        return Lookup(known + new, rows, [_seconds_of(place, new) for place in range(len(self.backends))])

    def _fast_backends(self) -> list[FastBackend]:
        return [backend for backend in self.backends if isinstance(backend, FastBackend) and not backend.dropped]

    def _counted(self, segments: Segments, mapper: Map) -> Iterator[CountedPassage]:
        """Count the segments in passages. The next are built and started while the tokenizers finish one."""
        started: deque[tuple[Passage, Iterator[SegmentCounts | Failure]]] = deque()
        for passage in map(Passage, segments.portions()):
            started.append((passage, mapper(partial(count_segments, passage), self.backends)))
            if len(started) > _PASSAGES_AHEAD:
                yield CountedPassage.of(*started.popleft())
        while started:
            yield CountedPassage.of(*started.popleft())

    def _forget_the_least_used(self, known: list[CountedPassage], rows: np.ndarray) -> None:
        if not known:
            return
        lengths = np.array(list(map(len, known)))
        passage_of_row = np.searchsorted(lengths.cumsum(), rows[rows >= 0], "right")
        share_used = np.bincount(passage_of_row, minlength=len(known)) / lengths
        room = MOST_BYTES
        for place in np.argsort(-share_used, kind="stable").tolist():
            room -= known[place].memory
            if room < 0 or share_used[place] < _LEAST_USE:
                del self.passages[known[place].name]


def _easiest_first(segments: Segments, fast: list[FastBackend]) -> np.ndarray:
    """Order the segments by their hardest character, so that few texts have to fall back to the library."""
    grades = [np.maximum.reduceat(backend.grades(segments.points), segments.edges[:-1]) for backend in fast]
    return np.lexsort(grades)


def _seconds_of(place: int, passages: list[CountedPassage]) -> float:
    parts = [passage.by_tokenizer[place] for passage in passages]
    return sum(part.seconds for part in parts if isinstance(part, SegmentCounts))


def _rows_in(passages: list[CountedPassage], segments: Segments) -> np.ndarray:
    """Return the place of each segment among those of the passages, or -1 for one that is in none."""
    spare = len(segments)  # It takes the rows whose segment is not asked for.
    rows = np.full(spare + 1, -1)
    if passages:
        asked_as = pc.index_in(pa.chunked_array([passage.keys for passage in passages]), value_set=segments.keys)
        asked_as = packed.numbers(asked_as.combine_chunks(), np.int32, missing=spare)
        rows[asked_as] = np.arange(len(asked_as))
    return rows[:spare]
