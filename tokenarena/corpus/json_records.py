"""JSON Lines, and JSON that holds a list of documents."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import IO, Any

import ijson

from tokenarena import config
from tokenarena.corpus.columns import Record, choose_columns, find_column, record_of
from tokenarena.corpus.inputs import Reading, corpus_too_large
from tokenarena.errors import TokenArenaError

# The C back end turns a lone surrogate into a question mark without a word.
_ijson = ijson.get_backend("python")


class Picker:
    """Takes the text and the group from each value. The first object with a text decides the keys."""

    def __init__(self, reading: Reading, name: str) -> None:
        self.reading, self.name = reading, name
        self.keys: tuple[str, str | None] | None = None
        self._for_want_of_others = False

    def record(self, line: int, value: Any) -> Record:
        if not isinstance(value, dict):
            return record_of(line, value, None, self.reading)
        if self.keys is None:
            names = list(value)
            if not any(isinstance(item, str) for item in value.values()):
                return record_of(line, None, None, self.reading)
            text, group = choose_columns(names, self.reading, self.name)
            self.keys = names[text], None if group is None else names[group]
            self._for_want_of_others = not find_column(names, self.reading.field or "text")
        if self._for_want_of_others and len(value) > 1:
            raise TokenArenaError(f"The records of {self.name} differ. Choose a key with --field: {', '.join(value)}.")
        text_key, group_key = self.keys
        return record_of(line, _get(value, text_key), group_key and _get(value, group_key), self.reading)


def _get(value: dict[str, Any], key: str) -> Any:
    if key in value:
        return value[key]
    names = list(value)
    return next((value[names[place]] for place in find_column(names, key)), None)


def read_json_lines(lines: Iterable[str], picker: Picker) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        try:
            value = json.loads(line) if line.strip() else ""
        except (ValueError, RecursionError):
            yield Record(number, problem="it is not valid JSON")
        else:
            yield picker.record(number, value)


def is_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


class _Utf8:
    """The bytes that ijson wants, from text in any encoding."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._room = text, config.CORPUS_MB.value * config.MEGABYTE

    def read(self, size: int) -> bytes:
        self._room -= size
        if self._room < 0:
            raise corpus_too_large()
        return self._text.read(size).encode()


def read_json(reopen: Callable[[], AbstractContextManager[IO[str]]], picker: Picker) -> Iterator[Record]:
    """A list, a list under one key of an object, or objects one after another. Records are numbered, not lines."""
    try:
        with reopen() as text:
            place = _place_of_documents(_ijson.parse(_Utf8(text), multiple_values=True), picker)
        with reopen() as text:
            for number, value in enumerate(_ijson.items(_Utf8(text), place, multiple_values=True), 1):
                yield picker.record(number, value)
    except ijson.JSONError as error:
        raise TokenArenaError(
            f"{picker.name} is JSON that is cut short or damaged. With a record per line, use --input-format jsonl."
        ) from error


def _place_of_documents(events: Iterator[tuple[str, str, Any]], picker: Picker) -> str:
    lists, key, wanted = [], None, picker.reading.field or "text"
    for place, event, value in events:
        if not place and event == "start_array":
            return "item"
        if not place and event == "end_map":
            break
        if not place and event == "map_key":
            key = value
        elif place == key and find_column([place], wanted):
            return f"{place}.item" if event == "start_array" else ""
        elif place == key and event == "start_array":
            lists.append(place)
    if not lists or next(events, None):
        return ""
    if len(lists) > 1:
        raise TokenArenaError(
            f"{picker.name} holds several lists ({', '.join(lists[:10])}). Save the one you mean alone."
        )
    return f"{lists[0]}.item"
