"""Dropping the entries that a corpus needs least. Those that stay keep their order."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Any

import regex

from tokenarena import utils
from tokenarena.backends.base import Backend
from tokenarena.errors import TokenArenaError, TokenizerError
from tokenarena.training.models import Spec

_BYTE_PIECE = regex.compile(r"<0x[0-9A-Fa-f]{2}>")
_OWN_SCRIPT_SHARE = 0.2  # of the corpus's letters
_BATCH_CHARS = 500_000


class Pruner:
    def __init__(self, name: str, spec: Spec, backend: Backend, keep: int, named_ids: Collection[int] = ()) -> None:
        """`named_ids` are those that a model's config refers to. A size that cannot be is refused now."""
        self._spec, self._model, self._backend, self._keep = spec, spec["model"], backend, keep
        if self._model["type"] not in ("BPE", "Unigram", "WordPiece"):
            raise TokenizerError(
                f"{name} is a {self._model['type']} tokenizer. Choose a BPE, Unigram or WordPiece one."
            )
        vocab = self._model["vocab"]
        self._ids: dict[str, int] = vocab if isinstance(vocab, dict) else {one[0]: at for at, one in enumerate(vocab)}
        # A list may have a piece twice.
        listed = self._ids.items() if isinstance(vocab, dict) else ((one[0], at) for at, one in enumerate(vocab))
        self._pieces = {token_id: piece for piece, token_id in listed}
        self._ranks = {tuple(pair): rank for rank, pair in enumerate(self._model.get("merges", ()))}
        self._prefix, self._suffix = (
            self._model.get(key) or "" for key in ("continuing_subword_prefix", "end_of_word_suffix")
        )
        added = {token["id"] for token in spec["added_tokens"]}
        self._all = self._pieces.keys() | added
        self.size = len(self._all)
        essential = {*added, *self._alphabet(), backend.info.unknown_id, *named_ids, *_ids_in(spec["post_processor"])}
        self._essential = {part for token in self._all & essential for part in self._parts(token)}
        if keep < len(self._essential):
            raise TokenArenaError(
                f"{keep:,} entries are too few for {name}: its special tokens, bytes and single characters must stay. "
                f"The smallest size that works is {len(self._essential)}."
            )
        if keep >= len(self._all):
            raise TokenArenaError(f"{name} has only {len(self._all):,} entries, so none would go. Keep fewer.")

    def _symbols(self, piece: str) -> list[str]:
        """A piece as single characters, each in the form that it has in that place: `##b` inside a word."""
        starts, ends = not piece.removeprefix(self._prefix) or not piece.startswith(self._prefix), piece != self._suffix
        prefix, suffix = "" if starts else self._prefix, self._suffix if ends and piece.endswith(self._suffix) else ""
        bare = piece.removeprefix(prefix).removesuffix(suffix)
        symbols = [(self._prefix if place else prefix) + char for place, char in enumerate(bare)]
        return [*symbols[:-1], symbols[-1] + suffix] if symbols else []

    def _alphabet(self) -> Iterable[int]:
        """Single characters and bytes, and any piece that single characters could not spell."""
        for token_id, piece in self._pieces.items():
            symbols = self._symbols(piece)
            is_needed = (
                not self._ranks
                and not self._model.get("byte_fallback")
                and any(one not in self._ids for one in symbols)
            )
            if len(symbols) <= 1 or is_needed or (self._model.get("byte_fallback") and _BYTE_PIECE.fullmatch(piece)):
                yield token_id

    def _parts(self, token_id: int) -> list[int]:
        """The token, and in BPE each one that is made on the way to it."""
        made = [token_id]
        symbols = self._symbols(self._pieces.get(token_id, "")) if self._ranks else []
        while steps := [(self._ranks[pair], at) for at, pair in enumerate(pairwise(symbols)) if pair in self._ranks]:
            at = min(steps)[1]
            symbols[at : at + 2] = [self._joined(*symbols[at : at + 2])]
            made.append(self._ids[symbols[at]])
        return made if len(symbols) == 1 else [token_id]

    def _joined(self, left: str, right: str) -> str:
        return left + right.removeprefix(self._prefix)

    def choose(self, documents: Iterable[str]) -> list[int]:
        """The old ids that stay. A token is needed as often as it occurs, or is made on the way to another."""
        uses, letters = Counter[int](), Counter[str | None]()
        for batch in utils.batches(documents, _BATCH_CHARS):
            for ids in self._backend.encode_ids(batch):
                uses.update(ids)
        needs = Counter[int]()
        for token_id, count in uses.items():
            needs.update(dict.fromkeys(self._parts(token_id), count))
        script = {entry.id: _script_of(entry.data) for entry in self._backend.vocabulary()}
        for token_id, count in uses.items():
            letters[script.get(token_id)] += count
        del letters[None]
        own = {name for name, count in letters.items() if count >= _OWN_SCRIPT_SHARE * letters.total()}
        # Of the tokens that the corpus lacks, other text in its script is likeliest to need the early ones.
        kept = set(self._essential)
        for token_id in sorted(self._all - kept, key=lambda one: (-needs[one], script.get(one) not in own, one)):
            if len(kept) == self._keep:
                break
            if len(kept) + len(more := set(self._parts(token_id)) - kept) <= self._keep:
                kept |= more
        return sorted(kept)

    def pruned(self, kept: list[int]) -> Spec:
        new_id, model = {old: new for new, old in enumerate(kept)}, dict(self._model)
        if model["type"] == "Unigram":
            model["vocab"] = [entry for old, entry in enumerate(model["vocab"]) if old in new_id]
            model["unk_id"] = new_id.get(model["unk_id"])
        else:
            model["vocab"] = vocab = {piece: new_id[old] for piece, old in self._ids.items() if old in new_id}
        if model["type"] == "BPE":
            model["merges"] = [
                [a, b] for a, b in model["merges"] if a in vocab and b in vocab and self._joined(a, b) in vocab
            ]
        added = [token | {"id": new_id[token["id"]]} for token in self._spec["added_tokens"]]
        frame = _renumbered(self._spec["post_processor"], new_id)
        return self._spec | {"model": model, "added_tokens": added, "post_processor": frame}


def _script_of(data: bytes) -> str | None:
    return next(filter(None, map(utils.letter_script, data.decode(errors="ignore"))), None)


def _ids_in(part: Any, key: str = "") -> list[int]:
    """A post-processor has its ids in lists, under `ids`, `cls` or `sep`."""
    if isinstance(part, dict):
        return [one for name, value in part.items() for one in _ids_in(value, name)]
    if isinstance(part, list):
        return [one for value in part for one in _ids_in(value, key)]
    return [part] if key in ("ids", "cls", "sep") and isinstance(part, int) else []


def _renumbered(part: Any, new_id: dict[int, int], key: str = "") -> Any:
    if isinstance(part, dict):
        return {name: _renumbered(value, new_id, name) for name, value in part.items()}
    if isinstance(part, list):
        return [_renumbered(value, new_id, key) for value in part]
    return new_id.get(part, part) if _ids_in(part, key) else part
