"""Count a corpus on a Dask cluster. Workers read their own shards, and only counts and word tables come back."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from tokenarena import config
from tokenarena.counting.engine.counter import THREADS, Method, ShardCounter
from tokenarena.counting.engine.shards import CorpusCounts, Shard
from tokenarena.errors import TokenArenaError, first_line
from tokenarena.options.measuring import BenchOptions
from tokenarena.system.processes import within
from tokenarena.tokenizer_manager import loading
from tokenarena.tokenizer_manager.backend.fast_encoder import encoder_version
from tokenarena.tokenizer_manager.loading import Tokenizer
from tokenarena.tokenizer_manager.origins import Reference, resolve

if TYPE_CHECKING:
    from distributed import Client, Future

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_SHARDS_PER_THREAD = 2


@contextmanager
def connect(address: str) -> Iterator["Client"]:
    try:
        from distributed import Client
    except ImportError:
        raise TokenArenaError(
            BenchOptions.scheduler, " needs Dask. Install this package with its extra `cluster`."
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TokenArenaError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error
    try:
        yield client
    except Exception as error:  # Dask has a dozen errors for a lost connection, and its client notices only later.
        if isinstance(error, TokenArenaError) or _answers(client):
            raise
        raise TokenArenaError(f"The Dask scheduler at {address} has gone away. Start it and run again.") from error
    finally:
        with suppress(Exception):
            client.close(timeout=_CONNECT_SECONDS)


def _answers(client: "Client") -> bool:
    try:
        return client.status == "running" and bool(
            within(_CONNECT_SECONDS, lambda: client.sync(client.scheduler.identity))
        )
    except Exception:
        return False


class ClusterWorkers:
    """Dask runs a dead worker's shards again."""

    are_near = False

    def __init__(self, client: "Client", tokenizers: list[Tokenizer], method: Method) -> None:
        self._client = client
        self._orders = _Orders(config.VERSION, tuple(map(_specification, tokenizers)), method)

    def capacity(self) -> int:
        return _SHARDS_PER_THREAD * max(sum(self._client.nthreads().values()), 1)

    def submit(self, shard: Shard) -> "_Submitted":
        return _Submitted(self._client, self._client.submit(_count_on_worker, _Sealed(shard), self._orders, pure=False))


@dataclass(frozen=True)
class _Orders:
    """What a worker needs to count as the client would."""

    version: str
    tokenizers: tuple[tuple[Reference, str], ...]
    method: Method


class _Sealed:
    """Keeps Dask from searching a list of documents for tasks."""

    def __init__(self, shard: Shard) -> None:
        self.shard = shard


def _specification(tokenizer: Tokenizer) -> tuple[Reference, str]:
    """Return how a worker finds this tokenizer, and the content that it must then have."""
    try:
        source = resolve(Reference(tokenizer.name))
    except TokenArenaError:
        raise TokenArenaError(
            f"Workers cannot load the object {tokenizer.name}. Save it where they can read it."
        ) from None
    settings = tokenizer.name.partition("?")[2]
    name = f"{source.location}?{settings}" if source.kind == "path" else tokenizer.name
    return Reference(name), tokenizer.backend.info.content_hash


class _Submitted:
    share_done = 0.0

    def __init__(self, client: "Client", future: "Future") -> None:
        self._client, self._future, self._submitted = client, future, time.monotonic()

    def result(self, seconds: float) -> CorpusCounts:
        from distributed import KilledWorker

        try:
            return self._future.result(seconds)
        except TimeoutError:
            if time.monotonic() > self._submitted + _WORKER_SECONDS and not self._client.nthreads():
                raise TokenArenaError("The scheduler has no workers. Start some with `dask worker ADDRESS`.") from None
            raise
        except TokenArenaError as error:
            raise TokenArenaError("On a worker: ", str(error)) from None
        except (KilledWorker, ImportError, OSError) as error:
            if not _answers(self._client):
                raise
            raise TokenArenaError(
                f"The cluster failed ({first_line(error)}). Give each worker tokenarena and about 2 GB per thread."
            ) from error


def _count_on_worker(sealed: _Sealed, orders: _Orders) -> CorpusCounts:
    with ThreadPoolExecutor(THREADS) as pool:
        return _counter_for(orders).count(sealed.shard, pool.map)


@lru_cache(maxsize=1)
def _counter_for(orders: _Orders) -> ShardCounter:
    if orders.version != config.VERSION:
        raise TokenArenaError(
            f"tokenarena is {config.VERSION} there and {orders.version} here. Install the same release."
        )
    if orders.method.fast:
        encoder_version()
    backends = [loading.load(reference).backend for reference, _ in orders.tokenizers]
    for backend, (reference, content_hash) in zip(backends, orders.tokenizers, strict=True):
        if backend.info.content_hash != content_hash:
            raise TokenArenaError(f"{reference.name} differs from the client's. Name a revision, or share the file.")
    return ShardCounter(backends, orders.method)
