"""Records from a file, or from one slice of a large file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

from tokenarena import config
from tokenarena.corpus import inputs
from tokenarena.corpus.columns import Record, choose_columns, record_of
from tokenarena.corpus.delimited import read_delimited
from tokenarena.corpus.inputs import File, Reading
from tokenarena.corpus.json_records import Picker, is_object, read_json, read_json_lines
from tokenarena.errors import TokenArenaError, first_line

_NOT_TEXT = {b"PK\x03\x04": "a zip archive or an Excel workbook", b"%PDF-": "a PDF", b"\xfd7zXZ": "an xz archive"}


@dataclass(frozen=True)
class Slice:
    """The lines that begin between two byte positions, or a range of Parquet row groups. No `stop` means all."""

    file: File
    start: int = 0
    stop: int | None = None
    size: int = 0


def slices_of(file: File, reading: Reading, size: int) -> list[Slice]:
    """Cut a file into slices of about `size` bytes, where its format allows a reader to start in the middle."""
    kind, whole = file.kind(reading), [Slice(file, size=file.size)]
    if file.size <= size or kind not in ("text", "jsonl", "parquet") or reading.per_file or not reading.is_utf8:
        return whole
    with inputs.explained(file.name, reading), file.open() as stream:
        if inputs.is_gzip(stream) or (kind != "parquet" and b"\n" not in stream.read(1 << 20)):
            return whole
        if kind != "parquet":
            return [Slice(file, at, at + size, min(size, file.size - at)) for at in range(0, file.size, size)]
        with _parquet(stream, file) as table:
            groups = table.num_row_groups
    step = max(groups * size // file.size, 1)
    return [Slice(file, at, min(at + step, groups), file.size * step // groups) for at in range(0, groups, step)]


class SliceReader:
    """Iterates over the records of a slice, blank ones included. Lines are counted from the slice's start."""

    def __init__(self, part: Slice, reading: Reading) -> None:
        self.part, self.reading, self.name = part, reading, part.file.name
        self.kind = part.file.kind(reading)
        self._stream: IO[bytes] | None = None

    @property
    def bytes_read(self) -> int:
        stream = self._stream
        if stream is None or stream.closed or self.kind in ("parquet", "json") or not stream.seekable():
            return 0
        return min(stream.tell(), self.part.size)

    def __iter__(self) -> Iterator[Record]:
        with inputs.explained(self.name, self.reading):
            if self.kind in ("json", "parquet") and self.part.file.location == inputs.STANDARD_INPUT:
                raise TokenArenaError(f"{self.kind} cannot be streamed from standard input. Give the file's path.")
            if self.kind == "parquet":
                yield from self._read_parquet()
            elif self.kind == "json":
                yield from read_json(self._open_text, Picker(self.reading, self.name))
            elif self.kind == "text" and self.reading.per_file:
                yield Record(1, inputs.read_whole(self.part.file, self.reading, config.DOCUMENT_CHARS))
            else:
                with self._open_text() as text:
                    yield from self._read_lines(inputs.lines_of(text, self.name))

    @contextmanager
    def _open_text(self) -> Iterator[IO[str]]:
        with self.part.file.open() as stream:
            head = stream.peek(8)  # type: ignore[attr-defined]
            if thing := next((name for magic, name in _NOT_TEXT.items() if head.startswith(magic)), None):
                raise TokenArenaError(f"{self.name} is {thing}. Save it as text, CSV or JSON Lines, plain or gzipped.")
            if self.part.stop is None:
                self._stream = stream
                yield inputs.as_text(inputs.unpacked(stream), self.reading)
                return
            self._stream = io.BytesIO(_lines_beginning_in(stream, self.part.start, self.part.stop))
            yield io.TextIOWrapper(self._stream, "utf-8" if self.part.start else "utf-8-sig", newline="")

    def _read_lines(self, lines: Iterator[str]) -> Iterator[Record]:
        kind, reading = self.kind, self.reading
        if self.part.file.location == inputs.STANDARD_INPUT and reading.kind is None:  # It has no ending to go by.
            first = next(lines, "")
            kind = "jsonl" if is_object(first) else "csv" if reading.field or reading.group_by else "text"
            lines = chain([first], lines)
        if kind == "jsonl":
            return read_json_lines(lines, self._picker())
        if kind != "text":
            return read_delimited(lines, reading, self.name, kind)
        if reading.group_by:
            raise TokenArenaError(f"{self.name} is read as plain text, which has no columns. Leave out --group-by.")
        return (Record(number, line.rstrip("\r\n")) for number, line in enumerate(lines, 1))

    def _picker(self) -> Picker:
        """Every slice takes its keys from the first object of the file."""
        picker = Picker(self.reading, self.name)
        if self.part.start:
            with self.part.file.open() as stream:
                opening = islice(inputs.lines_of(inputs.as_text(stream, self.reading), self.name), 100)
                any(picker.keys for _ in read_json_lines(opening, picker))
        return picker

    def _read_parquet(self) -> Iterator[Record]:
        with self.part.file.open() as stream, _parquet(inputs.unpacked(stream), self.part.file) as table:
            names = table.schema_arrow.names
            text, group = choose_columns(names, self.reading, self.name)
            columns = [names[text]] if group is None else [names[text], names[group]]
            groups = range(self.part.start, table.num_row_groups if self.part.stop is None else self.part.stop)
            batches = table.iter_batches(1024, groups, columns)
            rows = (
                row for batch in batches for row in zip(*(batch[name].to_pylist() for name in columns), strict=True)
            )
            for number, row in enumerate(rows, 1):
                yield record_of(number, row[0], row[-1], self.reading)


@contextmanager
def _parquet(stream: IO[bytes], file: File) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        yield pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except pyarrow.ArrowException as error:
        raise TokenArenaError(f"{file.name} is no sound Parquet file ({first_line(error)}). Get it again.") from error


def _lines_beginning_in(stream: IO[bytes], start: int, stop: int) -> bytes:
    longest = 4 * config.DOCUMENT_CHARS.value + 16  # A longer line is refused by the slice in which it begins.
    if start:
        stream.seek(start - 1)
        stream.readline(longest)
    data = stream.read(max(stop - stream.tell(), 0))
    rest = b"" if not data or data.endswith(b"\n") else stream.readline(longest)
    return data + rest
