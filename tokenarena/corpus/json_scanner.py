"""A JSON text, one value at a time. Python's own decoder reads each: unlike streaming libraries, it takes NaN."""

import json
import math
from collections.abc import Iterator
from typing import Any

import regex

from tokenarena import config
from tokenarena.corpus.json_limits import check_depth, depth_of
from tokenarena.errors import TokenArenaError

_decode = json.JSONDecoder().raw_decode
_SPACE = regex.compile(r"[ \t\r\n]*")
_ESCAPE_CHARS = 6  # \u0628
_NEAR_THE_END = 16  # longer than any literal or escape that the end of a chunk may have cut


class Scanner:
    """
    >>> scanner = Scanner(iter(['{"a": [1', '0, NaN], "b": ', '"x"}']), "x.json")
    >>> [(key, scanner.value()) for key in scanner.children()]
    [('a', [10, nan]), ('b', 'x')]
    """

    def __init__(self, chunks: Iterator[str], name: str) -> None:
        self._chunks, self._name, self._text, self._at = chunks, name, "", 0
        self._most_depth = config.JSON_DEPTH.value

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _NEAR_THE_END
                if cut and self._read_more():
                    continue
                raise self.damaged() from error
            except ValueError as error:
                raise self.damaged() from error
            except RecursionError:
                check_depth(math.inf, self._name)
            if end <= len(self._text) - _NEAR_THE_END or not self._read_more():  # A number may go on.
                if end - self._at > 2 * self._most_depth:
                    check_depth(depth_of(value), self._name)
                self._at = end
                return value

    def children(self) -> Iterator[str | None]:
        """Each key of an object, or None for each item of a list. Read its value before taking the next."""
        closing = "}" if self._take("{[") == "{" else "]"
        more = self.peek() != closing or not self._take(closing)
        while more:
            key = None
            if closing == "}":
                key = str(self.value())
                self._take(":")
            yield key
            more = self._take("," + closing) == ","

    def values(self) -> Iterator[Any]:
        """Those of the list or object that comes next."""
        return (self.value() for _ in self.children())

    def damaged(self) -> TokenArenaError:
        return TokenArenaError(
            f"{self._name} is JSON that is cut short or damaged. With a record per line, use --input-format jsonl."
        )

    def _take(self, expected: str) -> str:
        char = self.peek()
        if not char or char not in expected:
            raise self.damaged()
        self._at += 1
        return char

    def _read_more(self) -> bool:
        """What is held doubles, so a long value is not decoded again for every chunk."""
        held, added, size = len(self._text) - self._at, [], 0
        config.DOCUMENT_CHARS.check(held / _ESCAPE_CHARS, f"A record of {self._name}", "Break it into shorter ones.")
        for chunk in self._chunks:
            added.append(chunk)
            if (size := size + len(chunk)) >= held:
                break
        if added:
            self._text, self._at = "".join([self._text[self._at :], *added]), 0
        return bool(added)
