"""Count on this machine: in this process, and for a large run in child processes beside it.

This process is itself a worker, so it never waits for a child to start. A child that cannot start or that dies only
makes the run slower.
"""

import os
import queue
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cloudpickle
import loky
import psutil

from tokenarena import config
from tokenarena.corpus.stream import Stream
from tokenarena.counting.arrays.segment_cache import Map
from tokenarena.counting.engine.counter import THREADS, Exchange, Method, ShardCounter
from tokenarena.counting.engine.shards import CorpusCounts, Shard
from tokenarena.errors import TokenArenaError
from tokenarena.system.children import Channel, Child
from tokenarena.tokenizer_manager.loading import Reopen, Tokenizer

BYTES_PER_WORKER = 20_000_000  # Less text than this does not pay for loading the tokenizers again.
_WORKING_MEMORY = 800 * config.MEGABYTE
_ONE_THREAD = dict.fromkeys(["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def default_workers(tokenizers: Sequence[Tokenizer]) -> int:
    """Return one for each core, as far as memory allows."""
    if config.is_public():  # Its cores belong to all its visitors.
        return 1
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # There is no container, or it has no limit.
        free = min(free, int(_CONTAINER_LIMIT.read_text()) - psutil.Process().memory_info().rss)
    per_child = _WORKING_MEMORY + sum(tokenizer.backend.info.memory for tokenizer in tokenizers)
    children = max(free - _WORKING_MEMORY, 0) // per_child
    return min(loky.cpu_count(), 1 + children)  # Unlike os.cpu_count, it knows a container's share.


def turn_off_native_threads() -> None:
    """For a process that only counts. Where its own threads fill the cores, those of `tokenizers` get in their way."""
    if loky.cpu_count() <= THREADS:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


class _Setup(NamedTuple):
    """What a child needs to count as this process does."""

    reopen: list[Reopen]
    content_hashes: list[str]
    method: Method


class _QueuedShard:
    def __init__(self, shard: Shard) -> None:
        self.shard: Shard = shard
        self.share_done = 0.0
        self.outcome = Future[CorpusCounts]()

    def result(self, seconds: float) -> CorpusCounts:
        return self.outcome.result(seconds)


class LocalWorkers:
    are_near = True

    def __init__(self, tokenizers: list[Tokenizer], method: Method, most: int, size: int) -> None:
        """`size` is that of the corpora in bytes, as far as it is known."""
        self._counter = ShardCounter([tokenizer.backend for tokenizer in tokenizers], method)
        reopen = [tokenizer.reopen for tokenizer in tokenizers if tokenizer.reopen]
        hashes = [tokenizer.backend.info.content_hash for tokenizer in tokenizers]
        self._setup = _Setup(reopen, hashes, method)
        self._most = most if len(reopen) == len(tokenizers) else 1
        self._size = size
        self._submitted_size = 0
        self._closed = False
        self._queue: queue.SimpleQueue[_QueuedShard | None] = queue.SimpleQueue()
        self._children: list[Child] = []
        self._pool = ThreadPoolExecutor(THREADS)
        self._start_children()
        # Alone, a second thread reads and cuts its shard while the first encodes.
        for _ in range(1 if self._children else 2):
            threading.Thread(target=self._work_here, daemon=True).start()

    def capacity(self) -> int:
        return 3 * (len(self._children) + 1)

    def submit(self, shard: Shard) -> _QueuedShard:
        if isinstance(shard, Stream):
            self._submitted_size += shard.size
        else:
            self._submitted_size += sum(len(document.text) for document in shard)
        self._start_children()
        queued = _QueuedShard(shard)
        self._queue.put(queued)
        return queued

    def close(self) -> None:
        self._closed = True
        for _ in range(len(self._children) + 2):  # One ends each thread.
            self._queue.put(None)
        self._pool.shutdown(wait=False, cancel_futures=True)
        for child in self._children:
            child.close()

    def _start_children(self) -> None:
        worthwhile = max(self._size, self._submitted_size) // BYTES_PER_WORKER
        while len(self._children) + 1 < min(self._most, worthwhile):
            try:
                child = Child(_serve, environment=_ONE_THREAD)
            except OSError:
                self._most = 1
                return
            self._children.append(child)
            threading.Thread(target=self._work_through, args=(child,), daemon=True).start()

    def _waiting(self) -> Iterator[_QueuedShard]:
        return (queued for queued in iter(self._queue.get, None) if not self._closed)

    def _work_here(self) -> None:
        for queued in self._waiting():
            mapper: Map = map if self._children else self._pool.map  # Children fill the other cores.
            try:
                queued.outcome.set_result(self._counter.count(queued.shard, mapper, partial(self._advance, queued)))
            except BaseException as error:
                queued.outcome.set_exception(error)
            queued.shard = []  # Its documents may be large.

    def _advance(self, queued: _QueuedShard, share: float) -> None:
        if self._closed:
            raise TokenArenaError("The run was stopped.")
        queued.share_done += share

    def _work_through(self, child: Child) -> None:
        """On any failure the shard goes back, so that an error is raised by this process, with its traceback."""
        queued, exchange = None, Exchange(self._counter)
        try:
            child.send(cloudpickle.dumps(self._setup))
            child.receive()  # It is ready.
            for queued in self._waiting():
                child.send((queued.shard, exchange.news()))
                counts, news = child.receive()
                exchange.learn(news)
                queued.outcome.set_result(counts)
                queued.shard = []
        except Exception:
            if queued and not queued.outcome.done():
                self._queue.put(queued)


def _serve(parent: Channel) -> None:
    config.quieten_libraries()
    with suppress(Exception):  # The parent then counts the shard itself.
        setup: _Setup = cloudpickle.loads(parent.receive())
        backends = [reopen() for reopen in setup.reopen]
        if [backend.info.content_hash for backend in backends] != setup.content_hashes:  # A file has changed.
            return
        counter = ShardCounter(backends, setup.method)
        exchange = Exchange(counter)
        parent.send("ready")
        while True:
            shard, news = parent.receive()
            exchange.learn(news)
            parent.send((counter.count(shard), exchange.news()))
