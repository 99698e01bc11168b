"""The first sheet of an Excel or OpenDocument workbook.

A sheet is held as a full grid, so a small file with one far cell can abort the process that reads it. A child reads it.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, islice
from typing import Any

from tokenarena import config
from tokenarena.corpus import tables, texts
from tokenarena.corpus.source import Record, Source
from tokenarena.errors import TokenArenaError, first_line
from tokenarena.processes import restrict
from tokenarena.utils import listed

_ADVICE = "Save the sheet as CSV, which is streamed."
_SAMPLE_ROWS = 200
_CHILD = f"from {__name__} import _print_rows; _print_rows()"


def read_workbook(source: Source) -> Iterator[Record]:
    rows = _rows(source)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        return
    if source.reading.no_header:
        line, header = 0, tables.numbers(len(sample[0][1]))
    else:
        line, header = next(tables.named_header(sample, source), None) or _unnamed_header(sample, source)
    yield from tables.records(header, (row for row in chain(sample, rows) if row[0] > line), source)


def _unnamed_header(sample: list[tables.Row], source: Source) -> tables.Row:
    if all(tables.filled(cells) == 1 for _, cells in sample):  # One column: a title is as full as the header.
        alone = [(line, ["".join(cells)]) for line, cells in sample]
        if named := next(tables.named_header(alone, source), None):
            return next(row for row in sample if row[0] == named[0])
    return tables.first_full_row(sample)


def _rows(source: Source) -> Iterator[tables.Row]:
    limit = config.WORKBOOK_MB
    limit.check(source.part.file.size / config.MEGABYTE, source.name, _ADVICE)
    with texts.opened(source.part.file) as stream:
        content = stream.read(limit.value * config.MEGABYTE + 1)
    limit.check(len(content) / config.MEGABYTE, source.name, _ADVICE)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-P", "-c", _CHILD], env=environment, **pipes) as child:
        assert child.stdin and child.stdout
        try:
            child.stdin.write(content)
            child.stdin.close()
            sheets = json.loads(child.stdout.readline() or "[]")
            if isinstance(sheets, str):
                raise TokenArenaError(
                    f"{source.name} cannot be read as a workbook ({sheets}). Save it again, or as CSV."
                )
            if sheets[1:]:
                source.notify(f"Of {source.name}, only the sheet {sheets[0]} was read, and not {listed(sheets[1:])}.")
            yield from (tuple(json.loads(line)) for line in child.stdout if line.endswith(b"\n"))
            if child.wait():
                raise config.SHEET_MB.exceeded(f"The memory for the first sheet of {source.name}", _ADVICE)
        finally:
            child.kill()


def _print_rows() -> None:
    """Runs in the child: first the names of the sheets or an error, then each row that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = BytesIO(sys.stdin.buffer.read())
    restrict(config.SHEET_MB.value)
    try:
        workbook = CalamineWorkbook.from_filelike(content)
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        names = [sheet.name for sheet in workbook.sheets_metadata if (sheet.typ, sheet.visible) == shown]
        rows = workbook.get_sheet_by_name(names[0]).to_python(skip_empty_area=False) if names else []
    except CalamineError as error:
        print(json.dumps(first_line(error)))
        return
    print(json.dumps(names))
    for number, row in enumerate(rows, 1):
        if tables.filled(cells := list(map(_as_shown, row))):
            print(json.dumps([number, cells]))


def _as_shown(value: Any) -> str:
    """A sheet stores 7 as 7.0."""
    if isinstance(value, bool):
        return str(value).upper()
    return str(int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value)
