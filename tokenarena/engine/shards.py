"""Count one shard of a corpus, and add the counts of shards together. A worker and a local run share this code."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from tokenarena import config, utils
from tokenarena.analysis.extras import TokenCounter, add_bill
from tokenarena.analysis.lexemes import Lexemes
from tokenarena.analysis.measure import Measured, measure
from tokenarena.analysis.passage import Segmentation
from tokenarena.analysis.tally import Tally
from tokenarena.backends.base import Backend
from tokenarena.corpus import cleaning
from tokenarena.corpus.formats import slices_of
from tokenarena.corpus.inputs import File, Reading, Slice
from tokenarena.corpus.stream import Document
from tokenarena.digest import Digest
from tokenarena.engine import shortcut
from tokenarena.errors import explanation

# A larger batch repeats fewer distinct words, and takes more memory.
BATCH_CHARS = 16_000_000
SHARD_BYTES = 24_000_000
_DOCUMENT_OVERHEAD = 40
_THREADS = 3
_SMALLEST_FOR_SHORTCUT = 30_000

Advance = Callable[[float], None]  # told the share of the current batch that is done


@dataclass
class GroupCounts:
    digest: Digest
    tallies: list[Tally | str]  # for each tokenizer; a string says why it failed

    def add(self, later: "GroupCounts") -> None:
        self.digest += later.digest
        self.tallies = list(map(_merged, self.tallies, later.tallies))


@dataclass
class CorpusCounts:
    """By the value of the grouping column, or None without one."""

    groups: dict[str | None, GroupCounts] = field(default_factory=dict)

    def add(self, later: "CorpusCounts") -> None:
        for value, group in later.groups.items():
            if self.groups.setdefault(value, group) is not group:
                self.groups[value].add(group)
        _check_groups(len(self.groups))
        for of_one_tokenizer in zip(*(group.tallies for group in self.groups.values()), strict=True):
            _bound_word_tables([tally for tally in of_one_tokenizer if isinstance(tally, Tally)])


def _merged(earlier: Tally | str, later: Tally | str) -> Tally | str:
    if isinstance(earlier, str) or isinstance(later, str):
        return earlier if isinstance(earlier, str) else later
    earlier.add(later)
    return earlier


def _check_groups(number: int) -> None:
    config.GROUPS.check(number, "The number of groups", "Group by a column with fewer values.")


def _bound_word_tables(tallies: list[Tally]) -> None:
    limit = config.DISTINCT_WORDS.value
    if sum(len(tally.words) for tally in tallies) > limit:
        for tally in tallies:
            tally.words.merge_parts()
    if sum(len(tally.words) for tally in tallies) > limit or not all(tally.words.complete for tally in tallies):
        for tally in tallies:
            if tally.words.parts:
                tally.words.thin_out(1 / len(tallies))


def plan(files: list[File], reading: Reading) -> list[list[Slice]]:
    """Shards of about equal size: a large file is cut, and small files are put together."""
    shards: list[list[Slice]] = []
    room = 0
    for part in (part for file in files for part in slices_of(file, reading, SHARD_BYTES)):
        if not shards or part.size > room:
            shards.append([])
            room = SHARD_BYTES
        shards[-1].append(part)
        room -= part.size
    return shards


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    return utils.batches(documents, BATCH_CHARS, lambda document: len(document.text) + _DOCUMENT_OVERHEAD)


def count_batch(
    batch: list[Document], backends: list[Backend], clean: Sequence[str] = (), advance: Advance | None = None
) -> CorpusCounts:
    groups: dict[str | None, list[Document]] = defaultdict(list)
    for document in batch:
        groups[document.group].append(document)
    _check_groups(len(groups))
    total, done = sum(len(document.text) for document in batch) * len(backends), 0

    def count_work(amount: int) -> None:
        nonlocal done
        done += amount
        if advance and total:
            advance(done / total)

    counts = CorpusCounts()
    for value, documents in groups.items():
        group = _Group(documents, clean)
        tallies = list(map(group.complete, measure_documents(group.texts, backends, count_work), backends))
        counts.groups[value] = GroupCounts(Digest.of(document.signed for document in documents), tallies)
    return counts


class _Group:
    """The documents of one group in a batch, and what is counted beyond the usual. The tokenizers share this."""

    def __init__(self, documents: list[Document], clean: Sequence[str]) -> None:
        self.texts = [document.text for document in documents]
        self._surrogates = sum(document.surrogates for document in documents)
        self._is_message = np.array([document.kind == "message" for document in documents])
        self._conversations = [document.conversation for document in documents if document.conversation]
        self._code = [Lexemes.of(one.text, one.group or "") for one in documents if one.kind == "code"]
        normaliser = cleaning.normaliser(None, clean)
        self._cleaned = list(map(normaliser.normalize_str, self.texts)) if normaliser else []

    def complete(self, measured: Measured | str, backend: Backend) -> Tally | str:
        try:
            return measured if isinstance(measured, str) else self._complete(measured, backend)
        except Exception as error:
            return explanation(error)

    def _complete(self, measured: Measured, backend: Backend) -> Tally:
        tally, sizes = measured.tally, measured.sizes
        tally.sums["surrogates_replaced"] = self._surrogates
        tally.sizes.update(sizes[~self._is_message].tolist())
        if self._is_message.any():
            tally.sums["message_tokens"] = int(sizes[self._is_message].sum())
        counter = TokenCounter(backend, self.texts, sizes)
        if self._conversations:
            add_bill(tally, backend, self._conversations, counter)
        if self._cleaned:
            tally.sums["cleaned_tokens"] = sum(counter.count(self._cleaned))
        for lexemes in [] if backend.info.no_spans else self._code:
            tally.sums.update(lexemes.count(backend))
        return tally


def measure_documents(
    documents: list[str], backends: list[Backend], worked: Callable[[int], None]
) -> list[Measured | str]:
    """By distinct words where a back end allows it, otherwise by whole documents."""
    size = sum(map(len, documents))
    by_words = shortcut.allowed(backends, documents) if size >= _SMALLEST_FOR_SHORTCUT else [False] * len(backends)
    found: dict[int, Measured | str] = {}
    for way, segment in ((True, shortcut.split_into_words), (False, Segmentation.whole)):
        places = [place for place, allowed in enumerate(by_words) if allowed == way]
        if places:
            amount = size * len(places)

            def advance(share: float, amount: int = amount) -> None:
                worked(int(share * amount))

            measured = measure(segment(documents), [backends[i] for i in places], threads=_THREADS, advance=advance)
            found |= zip(places, measured, strict=True)
    return [found[place] for place in range(len(backends))]
