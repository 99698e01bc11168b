"""The tokenizers that the user has chosen for one run, loaded all at once or as they come."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from functools import partial

from tokenarena import config
from tokenarena.system.processes import in_background
from tokenarena.tokenizer_manager import catalogue
from tokenarena.tokenizer_manager.loading import LoadFailure, Tokenizer, TokenizerLike, name_of, readiness, try_load
from tokenarena.tokenizer_manager.origins import Reference, part_of_the_catalogue

_LOADS_AT_ONCE = 12  # of those that wait for a server


class Selection:
    """Tokenizers by name. It holds on to none that the shared cache can give again."""

    def __init__(self, tokenizers: Sequence[TokenizerLike]) -> None:
        self.given = distinct(tokenizers)

    def load(self, name: str) -> Tokenizer | LoadFailure:
        given = self.given[name]
        loaded = try_load(given, name)
        is_an_object = not isinstance(given, str | os.PathLike | Reference)
        if is_an_object and isinstance(loaded, Tokenizer):
            self.given[name] = loaded
        return loaded

    def as_they_load(self) -> Iterator[list[Tokenizer | LoadFailure]]:
        """Yield the tokenizers in the order in which they become ready. Only a few are loaded ahead."""
        states = {name: readiness(given) for name, given in self.given.items()}
        loaded, local, remote = (
            [name for name in states if states[name] == state] for state in ("loaded", "local", "remote")
        )
        # After each keystroke all are loaded already, and threads would cost more than the rest.
        if loaded:
            yield list(map(self.load, loaded))

        waiting = deque(remote)
        under_way: set[Future[Tokenizer | LoadFailure]] = set()
        while local or waiting or under_way:
            while waiting and len(under_way) < _LOADS_AT_ONCE:
                under_way.add(in_background(partial(self.load, waiting.popleft())))
            # Parsing a file holds the interpreter lock. In other threads it would only keep the caller from its work.
            ready = [self.load(local.pop(0))] if local else []
            done, under_way = wait(under_way, timeout=0 if ready else None, return_when=FIRST_COMPLETED)
            yield ready + [future.result() for future in done]

    def load_all(self) -> list[Tokenizer | LoadFailure]:
        """Return them all, in the order in which they were given. A failure takes the place of its tokenizer."""
        by_name = {tokenizer.name: tokenizer for ready in self.as_they_load() for tokenizer in ready}
        return [by_name[name] for name in self.given]


def distinct(tokenizers: Sequence[TokenizerLike]) -> dict[str, TokenizerLike]:
    """Return the tokenizers by name. A repeated name counts once; different objects of one name are numbered."""
    if isinstance(tokenizers, str | os.PathLike):
        tokenizers = [tokenizers]
    config.TOKENIZERS.check(len(tokenizers), "The selection", "Choose fewer.")
    named: dict[str, TokenizerLike] = {}
    for tokenizer in _with_parts_spelled_out(tokenizers):
        name = name_of(tokenizer)
        number = 1
        while name in named and named[name] != tokenizer:
            number += 1
            name = f"{name_of(tokenizer)} ({number})"
        named[name] = tokenizer
    config.TOKENIZERS.check(len(named), "The selection", "Choose fewer.")
    return named


def _with_parts_spelled_out(tokenizers: Sequence[TokenizerLike]) -> Iterator[TokenizerLike]:
    """Put the catalogue's names in the place of `all` and the like, but for those that are also given one by one."""
    given_by_name = {catalogue.find(name_of(tokenizer)) for tokenizer in tokenizers}
    for tokenizer in tokenizers:
        reference = Reference(tokenizer) if isinstance(tokenizer, str) else tokenizer
        names = part_of_the_catalogue(reference) if isinstance(reference, Reference) else None
        if names is None:
            yield tokenizer
            continue
        for name in names:
            if catalogue.find(name) not in given_by_name:
                yield name if isinstance(tokenizer, str) else replace(reference, name=name)
