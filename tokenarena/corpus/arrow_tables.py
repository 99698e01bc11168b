"""Parquet, and the Arrow files in which `datasets` saves a data set. Only the columns that are needed are read."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from tokenarena import config
from tokenarena.corpus import conversations, texts
from tokenarena.corpus.columns import TEXT, find_column, first_step
from tokenarena.corpus.inputs import File, Reading, Slice
from tokenarena.corpus.picking import Numbered, pick
from tokenarena.corpus.source import Record, Source
from tokenarena.errors import TokenArenaError, first_line

_ROWS_AT_ONCE = 1024


def read_parquet(source: Source) -> Iterator[Record]:
    part = source.part
    with _parquet(part.file) as table:
        needed = _needed(table.schema_arrow.names, source.reading)

        def rows(start: int, stop: int | None) -> Numbered:
            groups = range(start, table.num_row_groups if stop is None else stop)
            return _rows(table.iter_batches(_ROWS_AT_ONCE, groups, needed), needed)

        groups = range(part.start, table.num_row_groups if part.stop is None else part.stop)
        source.log.lines += sum(table.metadata.row_group(group).num_rows for group in groups)
        yield from pick(rows(part.start, part.stop), source, rows(0, None) if part.start else None)


def read_arrow(source: Source) -> Iterator[Record]:
    from pyarrow import ipc

    with _opened(source.part.file, "Arrow") as stream:
        if stream.read(8) != b"ARROW1\0\0":  # Behind this mark, the file format holds the stream format.
            stream.seek(0)
        batches = ipc.open_stream(stream)
        needed = _needed(batches.schema.names, source.reading)
        yield from pick(_rows((batch.select(needed or batch.schema.names) for batch in batches), needed), source)


def row_group_slices(file: File, reading: Reading, size: int) -> list[Slice]:
    with _parquet(file) as table:
        groups = table.num_row_groups
    step = max(groups * size // file.size, 1)
    return [Slice(file, at, min(at + step, groups), file.size * step // groups) for at in range(0, groups, step)]


def _needed(names: list[str], reading: Reading) -> list[str] | None:
    """None for all: the first records then show what can be chosen."""
    wanted = reading.fields or [TEXT]
    if (
        not reading.fields
        and not find_column(names, TEXT)
        and any(find_column(names, key) for key in conversations.KEYS)
    ):
        return None
    steps = [first_step(names, path) for path in filter(None, [*wanted, reading.group_by])]
    return list(dict.fromkeys(step[0] for step in steps if step)) if all(steps) else None


def _rows(batches: Iterable[Any], needed: list[str] | None) -> Numbered:
    """A time that nobody asked for is left out: Python may be unable to hold it."""
    from pyarrow import types

    def rows(part: Any) -> Iterator[dict[str, Any]]:
        names = part.schema.names
        cells = (
            [None] * len(part)
            if types.is_temporal(column.type) and not needed
            else column.to_pylist(maps_as_pydicts="lossy")
            for column in part.columns
        )
        return (dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True))

    parts = (batch.slice(at, _ROWS_AT_ONCE) for batch in batches for at in range(0, len(batch), _ROWS_AT_ONCE))
    return enumerate(chain.from_iterable(map(rows, parts)), 1)


@contextmanager
def _parquet(file: File) -> Iterator[Any]:
    from pyarrow import parquet

    with _opened(file, "Parquet") as stream:
        yield parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)


@contextmanager
def _opened(file: File, kind: str) -> Iterator[Any]:
    import pyarrow

    with texts.opened(file) as stream:
        room = config.CORPUS_MB.value * config.MEGABYTE
        held = io.BytesIO()
        while not stream.seekable() and held.write(stream.read(1 << 20)):  # a pipe, or a compressed file
            if held.tell() > room:
                raise texts.corpus_too_large()
        held.seek(0)
        try:
            yield stream if stream.seekable() else held
        except (pyarrow.ArrowException, UnicodeError, OverflowError) as error:
            raise TokenArenaError(
                f"{file.name} is no sound {kind} file ({first_line(error)}). Get it again."
            ) from error
