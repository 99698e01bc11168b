"""Lists of words, plain or with their morphemes."""

from collections.abc import Iterator
from itertools import accumulate, dropwhile
from pathlib import Path

import regex

from tokenarena.corpus.inputs import File, Reading, Slice
from tokenarena.corpus.log import Log
from tokenarena.corpus.source import FileLog, Source
from tokenarena.corpus.stream import Document, start_of
from tokenarena.errors import TokenArenaError

_HEADER_WORDS = {"word", "words"}
_Row = tuple[int, list[list[str]]]  # a line's number, and the items of each of its columns


def read_list(path: Path, encoding: str | None, *, with_morphemes: bool) -> tuple[list[Document], Log]:
    """Each word is a document. With morphemes, it has a space between them."""
    file, log = File(str(path.absolute())), FileLog(path.name, "text")
    try:
        rows = _rows(Source(Slice(file), Reading(encoding=encoding), log).whole())
        words = [(_morphemes if with_morphemes else _word)(*row, path.name) for row in rows]
    except TokenArenaError as error:
        raise TokenArenaError(" ".join([str(error), *log.notices])) from error
    if not words:
        raise TokenArenaError(f"{path.name} holds no words. Give one word per line.")
    log.documents, log.first = len(words), start_of(words[0])
    return list(map(Document, words)), Log({file.location: log})


def _rows(text: str) -> Iterator[_Row]:
    """Whatever separates the columns. A header, and a title above it, are passed over."""
    lines = enumerate(regex.split(r"\r\n?|\n", text), 1)
    cells = (
        (number, [regex.findall(r'[^\s"]+', cell) for cell in regex.split(r"[\t,;|]", line)]) for number, line in lines
    )
    rows = [(number, columns) for number, all_columns in cells if (columns := list(filter(None, all_columns)))]
    header = next((place for place, (_, columns) in enumerate(rows[:5]) if _is_header(columns, place)), -1)
    return dropwhile(lambda row: row[1][0][0] == "sep=", rows[header + 1 :])


def _is_header(columns: list[list[str]], place: int) -> bool:
    word, *rest = (item for column in columns for item in column)
    return word.casefold() in _HEADER_WORDS and word not in accumulate(rest) and (bool(rest) or not place)


def _word(number: int, columns: list[list[str]], name: str) -> str:
    if columns[1:] or columns[0][1:]:
        raise TokenArenaError(f"{name} line {number} holds more than one word. Give one word per line.")
    return columns[0][0]


def _morphemes(number: int, columns: list[list[str]], name: str) -> str:
    """The segments end with the column in which they have spelled the word. `@@` marks a later one in SIGMORPHON."""
    word, segments = columns[0][0], list[str]()
    for column in [columns[0][1:], *columns[1:]]:
        segments += [item.removeprefix("@@") or item for item in column]
        if "".join(segments) == word:
            return " ".join(segments)
    raise TokenArenaError(
        f"{name} line {number}: the segments do not spell the word. Write lines like: unkind<TAB>un kind"
    )
