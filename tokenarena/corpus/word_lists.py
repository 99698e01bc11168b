"""Lists of words, plain or with their morphemes."""

from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from typing import TypeVar

import regex

from tokenarena import config
from tokenarena.corpus.inputs import File, Reading, read_whole
from tokenarena.errors import TokenArenaError

T = TypeVar("T")
_HEADER_WORDS = {"word", "words"}


def _rows(path: Path, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and its items, whatever separates them. A header, and a title above it, are passed over."""
    text = read_whole(File(str(path.absolute())), Reading(encoding=encoding), config.DOCUMENT_CHARS)
    lines = enumerate(regex.split(r"\r\n?|\n", text), 1)
    rows = [(number, items) for number, line in lines if (items := regex.findall(r'[^\s,;|"]+', line))]
    header = next((i for i, (_, items) in enumerate(rows[:5]) if _is_header(items, i)), -1)
    return dropwhile(lambda row: row[1][0] == "sep=", rows[header + 1 :])


def _is_header(items: list[str], place: int) -> bool:
    return items[0].casefold() in _HEADER_WORDS and "".join(items[1:]) != items[0] and (len(items) > 1 or not place)


def read_words(path: Path, encoding: str) -> list[str]:
    words = []
    for number, items in _rows(path, encoding):
        if len(items) > 1:
            raise TokenArenaError(f"{path.name} line {number} holds more than one word. Give one word per line.")
        words.append(items[0])
    return _not_empty(words, path)


def read_morphemes(path: Path, encoding: str) -> list[list[str]]:
    segmented = []
    for number, (word, *segments) in _rows(path, encoding):
        if "".join(segments) != word:
            raise TokenArenaError(
                f"{path.name} line {number}: the segments do not spell the word. Write lines like: unkind<TAB>un kind"
            )
        segmented.append(segments)
    return _not_empty(segmented, path)


def _not_empty(items: list[T], path: Path) -> list[T]:
    if not items:
        raise TokenArenaError(f"{path.name} holds no words. Give one word per line.")
    return items
