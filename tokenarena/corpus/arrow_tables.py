"""Parquet, and the Arrow files in which `datasets` saves a data set. Only the columns that are needed are read."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from tokenarena import config
from tokenarena.corpus import conversations, texts
from tokenarena.corpus.columns import TEXT, find_column, first_step, offer
from tokenarena.corpus.inputs import File, Reading, Slice
from tokenarena.corpus.picking import Numbered, pick
from tokenarena.corpus.source import Record, Source
from tokenarena.errors import TokenArenaError, first_line

_ROWS_AT_ONCE, _FEW_ROWS = 1024, 16
_SAFE_CELL, _LARGE_COLUMN, _MOST_PACKING = 100_000, 100_000_000, 200


def read_parquet(source: Source) -> Iterator[Record]:
    part = source.part
    with _parquet(part.file) as table:
        needed = _needed(table.schema_arrow, source)

        def rows(start: int, stop: int | None) -> Numbered:
            groups = range(start, table.num_row_groups if stop is None else stop)
            sized = ((_rows_at_once(table.metadata.row_group(one), needed, source.name), [one]) for one in groups)
            return _rows(chain.from_iterable(table.iter_batches(*one, needed) for one in sized), needed, source.name)

        groups = range(part.start, table.num_row_groups if part.stop is None else part.stop)
        source.log.lines += sum(table.metadata.row_group(group).num_rows for group in groups)
        yield from pick(rows(part.start, part.stop), source, rows(0, None) if part.start else None)


def _rows_at_once(group: Any, needed: list[str] | None, name: str) -> int:
    """A cell's length shows only once it is unpacked. The sizes of the columns tell how long one can be."""
    longest, rows = config.DOCUMENT_CHARS.value, _ROWS_AT_ONCE
    for column in map(group.column, range(group.num_columns)):
        size = column.total_uncompressed_size
        if size <= _SAFE_CELL or (
            needed and not any(f"{column.path_in_schema}.".startswith(f"{one}.") for one in needed)
        ):
            continue
        if size > _LARGE_COLUMN and size > min(
            longest * column.num_values, _MOST_PACKING * column.total_compressed_size
        ):
            raise TokenArenaError(
                f"In {name}, one row group of {column.path_in_schema!r} unpacks to {size // config.MEGABYTE:,} MB, "
                f"so its cells are likely over the limit of {longest:,} characters. "
                "Break them up, or write smaller row groups."
            )
        # A few long cells, which a dictionary may repeat, pack far better than many short ones.
        is_suspect = size > min(_SAFE_CELL * column.num_values, _MOST_PACKING * column.total_compressed_size)
        rows = min(rows, 1 if is_suspect else _FEW_ROWS)
    return rows


def read_arrow(source: Source) -> Iterator[Record]:
    from pyarrow import ipc

    with _opened(source.part.file, "Arrow") as stream:
        if stream.read(8) != b"ARROW1\0\0":  # Behind this mark, the file format holds the stream format.
            stream.seek(0)
        batches = ipc.open_stream(stream)
        needed = _needed(batches.schema, source)
        chosen = (batch.select(needed or batch.schema.names) for batch in batches)
        yield from pick(_rows(chosen, needed, source.name), source)


def row_group_slices(file: File, reading: Reading, size: int) -> list[Slice]:
    with _parquet(file) as table:
        groups = table.num_row_groups
    step = max(groups * size // file.size, 1)
    return [Slice(file, at, min(at + step, groups), file.size * step // groups) for at in range(0, groups, step)]


def _paths(name: str, kind: Any) -> Iterator[str]:
    """To the values of a column, through its structs and lists."""
    if hasattr(kind, "value_field"):
        yield from _paths(name, kind.value_type)
    elif hasattr(kind, "get_field_index"):
        yield from chain.from_iterable(_paths(f"{name}.{field.name}", field.type) for field in kind)
    else:
        yield name


def _needed(schema: Any, source: Source) -> list[str] | None:
    """None for all: the first records then show what can be chosen."""
    names, reading = schema.names, source.reading
    offer(source, chain.from_iterable(_paths(field.name, field.type) for field in schema))
    wanted = reading.fields or [TEXT]
    if (
        not reading.fields
        and not find_column(names, TEXT)
        and any(find_column(names, key) for key in conversations.KEYS)
    ):
        return None
    steps = [first_step(names, path) for path in filter(None, [*wanted, reading.group_by])]
    return list(dict.fromkeys(step[0] for step in steps if step)) if all(steps) else None


def _rows(batches: Iterable[Any], needed: list[str] | None, name: str) -> Numbered:
    """A time that nobody asked for is left out: Python may be unable to hold it."""
    from pyarrow import types

    def rows(part: Any) -> Iterator[dict[str, Any]]:
        names = part.schema.names
        cells = [
            [None] * len(part)
            if types.is_temporal(column.type) and not needed
            else column.to_pylist(maps_as_pydicts="lossy")
            for column in part.columns
        ]
        # The first records are held together, to find their column.
        longest = max((len(one) for column in cells for one in column if needed and isinstance(one, str)), default=0)
        config.DOCUMENT_CHARS.check(longest, f"A cell of {name}", "Break it into shorter documents.")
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
        except MemoryError:
            raise
        except (pyarrow.ArrowException, UnicodeError, OverflowError) as error:
            raise TokenArenaError(
                f"{file.name} is no sound {kind} file ({first_line(error)}). Get it again."
            ) from error
