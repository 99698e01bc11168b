"""Count a corpus on this machine."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from tokenarena.backends.base import Backend
from tokenarena.corpus.stream import Document, Stream
from tokenarena.engine.shards import CorpusCounts, batches, count_batch

OnProgress = Callable[[float | None], None]  # told the share of the corpus that is done, if that is known


def count(
    documents: Iterable[Document], backends: list[Backend], clean: Sequence[str], tell: OnProgress | None = None
) -> CorpusCounts:
    counts, before = CorpusCounts(), 0.0
    for batch in batches(documents):
        after = documents.fraction if isinstance(documents, Stream) else 1.0
        counts.add(count_batch(batch, backends, clean, tell and partial(_tell_between, tell, before, after)))
        before = after or 0.0
    return counts


def _tell_between(tell: OnProgress, before: float, after: float | None, share: float) -> None:
    tell(None if after is None else before + share * (after - before))
