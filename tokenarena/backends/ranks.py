"""Byte-level BPE given as ranked byte strings and a split pattern, run by tiktoken."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex
import tiktoken

from tokenarena.backends import structure
from tokenarena.backends.base import Backend, Encoding, Entry, Info, Span, Stages, check_id, sha256
from tokenarena.backends.patterns import to_byte_alphabet
from tokenarena.errors import TokenizerError


class RanksBackend(Backend):
    def __init__(
        self, ranks: dict[bytes, int], pattern: str, special: dict[str, int], before: Sequence[int] = (), **facts: Any
    ) -> None:
        """`before` holds the special tokens that the model expects at the start."""
        self._tokens = {rank: token for token, rank in ranks.items()}
        if len(self._tokens) < len(ranks):
            raise TokenizerError("Two tokens share one rank, so its ids are ambiguous. Check how the file was written.")
        if any(bytes([byte]) not in ranks for byte in range(256)):
            raise TokenizerError("Some of the 256 single bytes have no rank. If the file is cut short, get it again.")
        for extreme in (min, max):
            check_id(extreme([*self._tokens, *special.values()]))
        self._special = {token_id: text for text, token_id in special.items()}
        self._pattern, self._before = pattern, list(before)
        self._encoding = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens=special)
        self._lengths = np.zeros(self._encoding.n_vocab, np.int64)
        self._lengths[list(self._tokens)] = [len(token) for token in self._tokens.values()]
        self.info = Info(
            **facts,
            algorithm="Byte-level BPE",
            vocab_size=self._encoding.n_vocab,
            content_hash=sha256(
                pattern.encode()
                + b"\n".join(self._tokens[rank] for rank in sorted(self._tokens))
                + self._lengths.tobytes()
            ),
            pipeline={"Normaliser": "none", "Pre-tokenizer": pattern[:1000], "Model": "BPE by rank"},
            special_tokens=special,
            byte_based=True,
            memory=500 * len(ranks),
        )

    def encode(self, texts: list[str]) -> Encoding:
        plain = Encoding.from_lists(self.encode_ids(texts))
        encoding = plain.spelling(texts, self._lengths[plain.ids])
        if encoding is None:
            raise TokenizerError("Its split pattern skips part of the text. Give a pattern that matches everything.")
        return encoding

    def encode_ids(self, texts: list[str]) -> list[list[int]]:
        return [self._encoding.encode_ordinary(text) for text in texts]

    def decode(self, sequences: list[list[int]]) -> list[str]:
        return [self._encoding.decode(ids) for ids in sequences]

    def entry(self, token_id: int) -> Entry | None:
        if (token := self._tokens.get(token_id)) is not None:
            return Entry(token_id, to_byte_alphabet(token), token, "ordinary")
        text = self._special.get(token_id)
        return None if text is None else Entry(token_id, text, text.encode(), "special")

    def model_input(self, text: str) -> list[int]:
        return self._before + self._encoding.encode_ordinary(text)

    def stages(self, text: str) -> Stages:
        return Stages(text, self._pre_tokens(text))

    def _pre_tokens(self, text: str) -> list[Span] | None:
        try:
            return [found.span() for found in regex.finditer(self._pattern, text)]
        except regex.error:  # syntax that only tiktoken's own engine knows
            return None

    def keeps_words_apart(self) -> bool:
        def cuts(text: str) -> list[int]:
            return [start for start, _ in self._pre_tokens(text) or []]

        cuts_well = structure.pattern_cuts_before_spaces(self._pattern, cuts)
        return cuts_well and not structure.crosses_a_space(self._tokens.values())
