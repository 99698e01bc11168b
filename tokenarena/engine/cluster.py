"""Count a corpus on a Dask cluster. Workers read their own shards, and only counts and word tables come back."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from tokenarena import config, tokenizer_manager
from tokenarena.corpus.inputs import STANDARD_INPUT
from tokenarena.corpus.log import Log
from tokenarena.corpus.stream import Document, Stream
from tokenarena.engine import local, shards
from tokenarena.engine.shards import CorpusCounts
from tokenarena.errors import TokenArenaError, first_line
from tokenarena.processes import within
from tokenarena.tokenizer_manager import Tokenizer
from tokenarena.tokenizer_manager.sources import Reference, resolve

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_SHARDS_PER_THREAD = 2


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise TokenArenaError("--scheduler needs Dask. Install this package with its extra `cluster`.") from None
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


def _answers(client: Any) -> bool:
    try:
        return client.status == "running" and bool(
            within(_CONNECT_SECONDS, lambda: client.sync(client.scheduler.identity))
        )
    except Exception:
        return False


def count(
    client: Any,
    documents: Iterable[Document],
    tokenizers: list[Tokenizer],
    clean: Sequence[str],
    tell: local.OnProgress,
) -> CorpusCounts:
    """Shards are merged in order, so the result is that of a local run. Dask runs a dead worker's shards again."""
    stream = documents if isinstance(documents, Stream) else None
    files = [part.file for part in stream.slices] if stream else []
    work: Iterable[Iterable[Document]]
    # Only this process can read its standard input or an iterable, or tell where the first N documents end.
    if stream and files and not stream.reading.limit and all(file.location != STANDARD_INPUT for file in files):
        work = [Stream(slices, stream.reading) for slices in shards.plan(files, stream.reading)]
    else:
        work = shards.batches(documents)
    specifications = list(map(_specification, tokenizers))
    counts, pending, merged = CorpusCounts(), deque[Any](), 0

    def merge_oldest() -> None:
        nonlocal merged
        counted, log = _result(client, pending.popleft())
        counts.add(counted)
        if stream:
            stream.log.add(log)
        merged += 1
        tell(merged / len(work) if isinstance(work, list) else stream and stream.fraction)  # type: ignore[arg-type]

    for shard in work:
        pending.append(
            client.submit(_count_on_worker, _Sealed(shard), specifications, clean, config.VERSION, pure=False)
        )
        while len(pending) > _SHARDS_PER_THREAD * max(sum(client.nthreads().values()), 1):
            merge_oldest()
    while pending:
        merge_oldest()
    return counts


class _Sealed:
    """Keeps Dask from searching a list of documents for tasks."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.documents = documents


def _specification(tokenizer: Tokenizer) -> tuple[Reference, str]:
    """How a worker finds this tokenizer, and the content that it must then have."""
    try:
        source = resolve(Reference(tokenizer.name))
    except TokenArenaError:
        raise TokenArenaError(
            f"Workers cannot load the object {tokenizer.name}. Save it where they can read it."
        ) from None
    settings = tokenizer.name.partition("?")[2]
    name = f"{source.location}?{settings}" if source.kind == "path" else tokenizer.name
    return Reference(name), tokenizer.backend.info.content_hash


def _result(client: Any, future: Any) -> tuple[CorpusCounts, Log]:
    from distributed import KilledWorker

    while True:
        try:
            return future.result(_WORKER_SECONDS)
        except TimeoutError:
            if not client.nthreads():
                raise TokenArenaError("The scheduler has no workers. Start some with `dask worker ADDRESS`.") from None
        except TokenArenaError as error:
            raise TokenArenaError(f"On a worker: {error}") from None
        except (KilledWorker, ImportError, OSError) as error:
            raise TokenArenaError(
                f"The cluster failed ({first_line(error)}). Give each worker tokenarena and about 2 GB per thread."
            ) from error


def _count_on_worker(
    shard: _Sealed, specifications: list[tuple[Reference, str]], clean: Sequence[str], version: str
) -> tuple[CorpusCounts, Log]:
    if version != config.VERSION:
        raise TokenArenaError(f"tokenarena is {config.VERSION} there and {version} here. Install the same release.")
    backends = [tokenizer_manager.load(reference).backend for reference, _ in specifications]
    for backend, (reference, content_hash) in zip(backends, specifications, strict=True):
        if backend.info.content_hash != content_hash:
            raise TokenArenaError(f"{reference.name} differs from the client's. Name a revision, or share the file.")
    counts = local.count(shard.documents, backends, clean)
    return counts, shard.documents.log if isinstance(shard.documents, Stream) else Log()
