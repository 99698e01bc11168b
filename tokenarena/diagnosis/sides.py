"""The two sides of a diff, and what is compared between them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from tokenarena.backends.base import Backend, Entry, surrounding
from tokenarena.diagnosis.alignment import Gap
from tokenarena.errors import contained
from tokenarena.tokenizer_manager import Tokenizer

Basis = Literal["ids", "boundaries", "pieces"]
_EVERYTHING = slice(None)
_SAMPLED_IDS = range(0, 5_000, 50)


@dataclass(slots=True)
class Encoded:
    """One side's tokens for one document. `keys` are what is compared; `starts` and `ends` are known on demand."""

    ids: list[int]
    keys: list[int]
    starts: list[int] | None = None
    ends: list[int] | None = None

    def __getitem__(self, part: slice) -> "Encoded":
        return Encoded(
            self.ids[part], self.keys[part], self.starts and self.starts[part], self.ends and self.ends[part]
        )

    def place(self, start: int, end: int, length: int) -> tuple[int, int] | None:
        """The text between the tokens on either side of a stretch, and so with whatever was dropped there."""
        if self.starts is None or self.ends is None:
            return None
        first = self.ends[start - 1] if start else 0
        last = self.starts[end] if end < len(self.ids) else length
        if start < end:  # Tokens that share a character overlap.
            first, last = min(first, self.starts[start]), max(last, self.ends[end - 1])
        return min(first, last), max(first, last)


def basis_for(left: Backend, right: Backend) -> Basis:
    # Hashing reads a whole vocabulary, and a few entries tell most pairs apart.
    pairs = zip(left.entries(_SAMPLED_IDS), right.entries(_SAMPLED_IDS), strict=True)
    alike = all(one.data == two.data for one, two in pairs if one and two and one.kind == two.kind == "ordinary")
    if left is right or (alike and left.vocabulary_hash() == right.vocabulary_hash()):
        return "ids"
    return "pieces" if left.info.no_spans or right.info.no_spans else "boundaries"


def place_of(gap: Gap, left: Encoded, right: Encoded, length: int) -> tuple[int, int] | None:
    return left.place(gap.start, gap.end, length) or right.place(gap.other_start, gap.other_end, length)


class Side:
    """A tokenizer as one side of a diff."""

    def __init__(self, tokenizer: Tokenizer, basis: Basis, *, truncate: bool, special_tokens: bool) -> None:
        self.name, self.backend, self.basis = tokenizer.name, tokenizer.backend, basis
        info = self.backend.info
        self.special_ids = set(info.special_tokens.values()) - {info.unknown_id}
        self.entries: dict[int, Entry | None] = {}  # of the ids met so far that are in the vocabulary
        with contained(f"{self.name} failed on a text"):
            self.frame = self._find_frame()
        self._before, self._after = self.frame if special_tokens else ([], [])
        self._kept = _EVERYTHING
        if truncate and info.truncation:
            length, from_left = info.truncation
            room = max(length - len(self._before) - len(self._after), 0)
            self._kept = slice(-room, None) if from_left and room else slice(room)

    def _find_frame(self) -> tuple[list[int], list[int]]:
        """The special tokens that the model expects before and after a text."""
        plain, framed = self.backend.encode_ids(["a"])[0], self.backend.model_input("a")
        before, after = surrounding(framed, plain)
        return framed[before], framed[after]

    def encode(self, texts: list[str], *, spans: bool = False) -> list[Encoded]:
        """The tokens of the texts themselves: not truncated, and without special tokens."""
        with contained(f"{self.name} failed on a document"):
            if self.backend.info.no_spans or not (spans or self.basis == "boundaries"):
                return [Encoded(ids, self._keys(ids)) for ids in self.backend.encode_ids(texts)]
            encoding = self.backend.encode(texts)
        assert encoding.starts is not None and encoding.ends is not None
        ids, starts, ends = encoding.ids.tolist(), encoding.starts.tolist(), encoding.ends.tolist()
        parts = [slice(*bounds) for bounds in pairwise(encoding.bounds.tolist())]
        if self.basis != "boundaries":
            return [Encoded(own := ids[part], self._keys(own), starts[part], ends[part]) for part in parts]
        # Only ends are compared, because tokenizers differ on whether a token starts at the space before it.
        previous = np.r_[0, encoding.ends]
        previous[encoding.bounds] = 0
        keys = (previous[:-1] << 30 | encoding.ends).tolist()
        return [Encoded(ids[part], keys[part], starts[part], ends[part]) for part in parts]

    def _keys(self, ids: list[int]) -> list[int]:
        if self.basis == "ids":
            return ids
        self.learn([ids])
        return [hash(entry and entry.data.strip(b" ")) for entry in map(self.entries.get, ids)]

    def learn(self, sequences: Iterable[list[int]]) -> None:
        """Fetch the entries of many ids in one call."""
        if new := list(set[int]().union(*sequences).difference(self.entries)):
            self.entries |= {entry.id: entry for entry in self.backend.entries(new) if entry}

    def truncates(self, tokens: Encoded) -> bool:
        return self._kept is not _EVERYTHING and len(tokens.ids[self._kept]) < len(tokens.ids)

    def delivered(self, tokens: Encoded) -> Encoded:
        """What a user of this side gets: truncated and framed, if that was asked for."""
        if self.truncates(tokens):
            tokens = tokens[self._kept]
        if not self._before and not self._after:
            return tokens
        before, after = self._before, self._after
        ids = before + tokens.ids + after
        keys = ids if self.basis == "ids" else [0] * len(before) + tokens.keys + [0] * len(after)
        if tokens.starts is None or tokens.ends is None:
            return Encoded(ids, keys)
        opening, closing = [0] * len(before), (tokens.ends[-1:] or [0]) * len(after)
        return Encoded(ids, keys, opening + tokens.starts + closing, opening + tokens.ends + closing)

    def without_frame(self, tokens: Encoded) -> Encoded:
        """Without the special tokens and padding at either end."""
        ids, start, end = tokens.ids, 0, len(tokens.ids)
        while start < end and ids[start] in self.special_ids:
            start += 1
        while start < end and ids[end - 1] in self.special_ids:
            end -= 1
        return tokens if end - start == len(ids) else tokens[start:end]
