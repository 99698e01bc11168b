"""The documents of some slices, or of an iterable, and a list of what could not be read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tokenarena import config
from tokenarena.corpus.columns import Record
from tokenarena.corpus.inputs import File, Reading, corpus_too_large
from tokenarena.corpus.readers import Slice, SliceReader
from tokenarena.errors import TokenArenaError
from tokenarena.utils import is_blank, plural, replace_surrogates

_EXAMPLES = 10


class Document(NamedTuple):
    text: str
    group: str | None = None
    surrogates: int = 0


@dataclass(frozen=True)
class _Example:
    file: File
    unit: str
    number: int
    problem: str


@dataclass
class LeftOut:
    """Malformed records. Those of later slices are added in order, which puts their line numbers right."""

    malformed: int = 0
    examples: list[_Example] = field(default_factory=list)
    lines: Counter[File] = field(default_factory=Counter)

    def add(self, later: "LeftOut") -> None:
        moved = [replace(example, number=example.number + self.lines[example.file]) for example in later.examples]
        self.malformed += later.malformed
        self.examples = (self.examples + moved)[:_EXAMPLES]
        self.lines.update(later.lines)

    def notices(self) -> list[str]:
        if not self.malformed:
            return []
        places = "; ".join(f"{one.file.name} {one.unit} {one.number}: {one.problem}" for one in self.examples)
        more = f"; and {self.malformed - len(self.examples):,} more" if self.malformed > len(self.examples) else ""
        return [f"Left out {plural(self.malformed, 'malformed record')}: {places}{more}."]


class Stream:
    """Iterate once. Blank documents are passed over, and the limits are kept."""

    def __init__(
        self, slices: list[Slice], reading: Reading, *, strings: Iterable[str] = (), passed_over: Sequence[str] = ()
    ) -> None:
        self.slices, self.reading, self.strings, self._passed_over = slices, reading, strings, passed_over
        self.left_out = LeftOut()
        self.size = sum(part.size for part in slices)
        self._bytes_done, self._taken = 0, 0
        self._reader: SliceReader | None = None

    @property
    def notices(self) -> list[str]:
        """Complete once the documents have been read."""
        return [*self._passed_over, *self.left_out.notices()]

    @property
    def fraction(self) -> float | None:
        """The share that has been read, where the size is known."""
        done = self._bytes_done + (self._reader.bytes_read if self._reader else 0)
        shares = [done / self.size] if self.size else []
        shares += [self._taken / self.reading.limit] if self.reading.limit else []
        return min(max(shares), 1) if shares else None

    def __iter__(self) -> Iterator[Document]:
        longest, room = config.DOCUMENT_CHARS.value, config.CORPUS_MB.value * config.MEGABYTE
        for record in self._records():
            if is_blank(record.text):
                continue
            if len(record.text) > longest:
                raise config.DOCUMENT_CHARS.exceeded(f"Document {self._taken + 1:,}", "Break it into shorter ones.")
            room -= len(record.text)
            if room < 0:
                raise corpus_too_large()
            self._taken += 1
            text, replaced = replace_surrogates(record.text)
            yield Document(text, record.group and replace_surrogates(record.group)[0], replaced)
            if self._taken == self.reading.limit:
                return

    def _records(self) -> Iterator[Record]:
        for number, text in enumerate(self.strings):
            if not isinstance(text, str):
                raise TokenArenaError(f"Document {number} is {type(text).__name__}, not a string. Give only strings.")
            yield Record(number, text)
        for part in self.slices:
            self._reader = SliceReader(part, self.reading)
            unit = "record" if self._reader.kind in ("json", "parquet") else "line"
            before, record = self.left_out.lines[part.file], Record(0)
            for record in self._reader:
                if record.problem:
                    self.left_out.malformed += 1
                    if len(self.left_out.examples) < _EXAMPLES:
                        self.left_out.examples.append(_Example(part.file, unit, before + record.line, record.problem))
                else:
                    yield record
            self.left_out.lines[part.file] += record.line
            self._bytes_done += part.size
            self._reader = None
