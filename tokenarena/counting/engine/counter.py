"""Count one shard. This process, its workers and a cluster's all run this code."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from tokenarena.corpus import cleaning
from tokenarena.corpus.cleaning import AS_WRITTEN, Steps
from tokenarena.corpus.digest import Digest
from tokenarena.corpus.stream import Document, Stream
from tokenarena.counting.arrays.segment_cache import Advance, Map, SegmentCache
from tokenarena.counting.arrays.segment_counts import CountedPassage
from tokenarena.counting.arrays.segments import Segmentation
from tokenarena.counting.batch import BatchTally, tally_batch
from tokenarena.counting.by_document import DocumentCounts
from tokenarena.counting.chunking import with_chunks
from tokenarena.counting.engine import shards, shortcut
from tokenarena.counting.engine.shards import CorpusCounts, GroupCounts, Shard
from tokenarena.counting.extras import Extras
from tokenarena.counting.word_tables import WordTable
from tokenarena.errors import Failure
from tokenarena.tokenizer_manager.backend.fast import FastBackend
from tokenarena.tokenizer_manager.backend.protocol import Backend

THREADS = 3  # for a counter's pool. Over a third of the work holds the interpreter lock, so more would only wait.
SMALLEST_FOR_SHORTCUT = 30_000
SMALLEST_FOR_CACHE = 500_000  # A smaller text would spend more on searching it than it saves.
_SHARED_BYTES = 100_000_000

Places = tuple[int, ...]  # of the tokenizers that share a cache
Outcomes = list[BatchTally | Failure]  # for each tokenizer
News = list[tuple[Places, CountedPassage]]


class Method(NamedTuple):
    """How a run counts, beside its tokenizers."""

    rooms: tuple[tuple[int, ...], ...]  # for each tokenizer, the sizes of the chunks to measure, in tokens
    fast: bool = False
    cleanings: tuple[Steps, ...] = ()  # After each of these the text is counted again.
    by_document: tuple[Steps, ...] = ()  # the texts whose single documents are wanted


class ShardCounter:
    """It remembers the words that it has met. Threads may share one."""

    def __init__(self, backends: Sequence[Backend], method: Method) -> None:
        self._backends = [FastBackend(backend) if method.fast else backend for backend in backends]
        self._method = method
        self._reading = threading.Lock()
        self.caches: dict[Places, SegmentCache] = {}

    def count(self, shard: Shard, mapper: Map = map, advance: Advance = lambda share: None) -> CorpusCounts:
        """Count a shard. If `mapper` is the `map` of a pool of threads, the tokenizers work side by side."""
        counts = CorpusCounts()
        batches = shards.batches(shard)
        while batch := self._next_batch(batches):
            counts.add(self._count_batch(batch, mapper, advance))
        if isinstance(shard, Stream):
            counts.log = shard.log
        for place, backend in enumerate(self._backends):
            if isinstance(backend, FastBackend) and backend.dropped:
                counts.not_fast[place] = backend.dropped
        return counts

    def _next_batch(self, batches: Iterator[list[Document]]) -> list[Document] | None:
        # Reading holds the interpreter lock. If threads take turns, the first can start to encode sooner.
        with self._reading:
            return next(batches, None)

    def _count_batch(self, batch: list[Document], mapper: Map, advance: Advance) -> CorpusCounts:
        places_by_group: dict[str | None, list[int]] = defaultdict(list)
        for place, document in enumerate(batch):
            places_by_group[document.group].append(place)
        shards.check_groups(len(places_by_group))
        counts = CorpusCounts(characters=sum(len(document.text) for document in batch))
        if self._method.by_document:
            counts.by_document.append(DocumentCounts.of(batch))
        for value, places in places_by_group.items():
            advance_group = _scaled(advance, len(places) / len(batch))
            counts.groups[value], outcomes = self._count_group(
                [batch[place] for place in places], mapper, advance_group
            )
            for steps in self._method.by_document:
                counts.by_document[0].fill_in(steps, places, outcomes[steps])
        return counts

    def _count_group(
        self, documents: list[Document], mapper: Map, advance: Advance
    ) -> tuple[GroupCounts, dict[Steps, Outcomes]]:
        """Count documents as they are written, and after each cleaning."""
        cleanings = self._method.cleanings
        advance_each = _scaled(advance, 1 / (1 + len(cleanings)))
        extras = Extras(documents)
        as_written = self.tally(extras.texts, mapper, advance_each)
        group = GroupCounts(Digest.of(document.signed for document in documents), [])

        outcomes: dict[Steps, Outcomes] = {AS_WRITTEN: as_written}
        for steps in cleanings:
            cleaned = [_cleaned(document, steps) for document in documents]
            cleaned_extras = Extras(cleaned)
            if cleaned_extras.texts == extras.texts:
                outcomes[steps] = as_written
                advance_each(1)
            else:
                outcomes[steps] = self.tally(cleaned_extras.texts, mapper, advance_each)
                group.changed_by.add(steps)
            group.cleaned[steps] = list(map(cleaned_extras.add_to, map(_bare_copy, outcomes[steps]), self._backends))
        # This changes the tallies, so it comes after they have been copied.
        chunked = mapper(with_chunks, as_written, self._backends, self._method.rooms)
        # Not in the pool, whose threads hold up the exit after Ctrl-C: a bill may take minutes.
        group.tallies = list(map(extras.add_to, chunked, self._backends))
        return group, outcomes

    def tally(self, documents: list[str], mapper: Map, advance: Advance) -> Outcomes:
        """Tally by distinct words where a back end allows it, and otherwise by whole documents."""
        size = sum(map(len, documents))
        everyone = range(len(self._backends))
        by_words: Places = ()
        if size >= SMALLEST_FOR_SHORTCUT:
            by_words = tuple(compress(everyone, shortcut.allowed(self._backends, documents)))
        by_documents = tuple(place for place in everyone if place not in by_words)

        outcomes: dict[int, BatchTally | Failure] = {}

        def tally_with(places: Places, segmentation: Segmentation, cache: SegmentCache) -> None:
            advance_these = _scaled(advance, len(places) / len(everyone))
            outcomes.update(
                zip(places, tally_batch(segmentation, cache, mapper=mapper, advance=advance_these), strict=True)
            )

        if by_words:
            cache = self.kept_cache(by_words) if size >= SMALLEST_FOR_CACHE else self._new_cache(by_words)
            tally_with(by_words, Segmentation.into_words(documents), cache)
        if by_documents:
            tally_with(by_documents, Segmentation.whole(documents), self._new_cache(by_documents))
        return [outcomes[place] for place in everyone]

    def kept_cache(self, places: Places) -> SegmentCache:
        """Return the cache of these tokenizers. Only the latest is kept."""
        cache = self.caches.get(places) or self._new_cache(places)
        self.caches = {places: cache}
        return cache

    def _new_cache(self, places: Places) -> SegmentCache:
        return SegmentCache([self._backends[place] for place in places])


class Exchange:
    """One end of the link between two counters, which tell each other their first and so commonest words."""

    def __init__(self, counter: ShardCounter) -> None:
        self._counter = counter
        self._both_have: set[bytes] = set()
        self._room = _SHARED_BYTES

    def news(self) -> News:
        news = []
        for places, cache in self._counter.caches.items():
            for name, passage in list(cache.passages.items()):
                if name not in self._both_have and self._room > 0:
                    self._both_have.add(name)
                    self._room -= passage.memory
                    news.append((places, passage))
        return news

    def learn(self, news: News) -> None:
        for places, passage in news:
            self._both_have.add(passage.name)
            self._counter.kept_cache(places).passages[passage.name] = passage


def _cleaned(document: Document, steps: Steps) -> Document:
    """Return the document after cleaning, as plain text: a ranking has no use for its conversation or its lexemes."""
    gold_words = tuple(cleaning.cleaned(word, steps) for word in document.gold_words)
    return Document(cleaning.cleaned(document.text, steps), surrogates=document.surrogates, gold_words=gold_words)


def _bare_copy(outcome: BatchTally | Failure) -> BatchTally | Failure:
    """Copy a tally without its table of words, which would take as much memory again for each cleaned text."""
    if isinstance(outcome, Failure):
        return outcome
    return replace(outcome, tally=deepcopy(replace(outcome.tally, words=WordTable())))


def _scaled(advance: Advance, weight: float) -> Advance:
    return lambda share: advance(share * weight)
