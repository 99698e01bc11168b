"""One text on its way through a tokenizer."""

from dataclasses import asdict, dataclass
from typing import Any

from rapidfuzz.distance import Levenshtein

from tokenarena.analysis.results import Presentable, Token, tokens_of
from tokenarena.analysis.signature import signature
from tokenarena.diagnosis.characters import Unusual, unusual_characters
from tokenarena.digest import Digest
from tokenarena.tokenizer_manager import Tokenizer

_MOST_CHARS = 5_000


@dataclass(frozen=True)
class Change:
    """The normaliser turned `before`, at `start` of the input, into `after`, at `normalised_start` of its output."""

    start: int
    normalised_start: int
    before: str
    after: str


@dataclass(frozen=True)
class PreToken:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Explanation(Presentable):
    """The stages of the pipeline, with None for one that the back end hides, and the unusual characters."""

    kind = "explain"
    signature: str
    tokenizer: str
    format: str
    pipeline: dict[str, str]
    text: str
    normalised: str | None
    changes: list[Change]
    pre_tokens: list[PreToken] | None
    tokens: list[Token]
    model_input: list[Token]
    decoded: str
    characters: list[Unusual]
    notices: list[str]

    def records(self) -> list[dict[str, Any]]:
        return [asdict(one) | {"positions": " ".join(map(str, one.positions))} for one in self.characters]


def explain(whole: str, tokenizer: Tokenizer, notices: list[str]) -> Explanation:
    backend, text = tokenizer.backend, whole[:_MOST_CHARS]
    if text != whole:
        notices = [*notices, f"The stages cover the first {_MOST_CHARS:,} characters; the unusual characters, all."]
    normalised, spans = backend.stages(text)
    encoding = backend.encode([text])
    ids, model_input = encoding.ids.tolist(), backend.model_input(text)
    entries = backend.entries_by_id([*ids, *model_input])
    return Explanation(
        signature=signature([tokenizer.stamp], words=None, corpus=Digest.of([whole])),
        tokenizer=tokenizer.shown_as,
        format=backend.info.format,
        pipeline=backend.info.pipeline,
        text=text,
        normalised=normalised,
        changes=[] if normalised is None else _changes(text, normalised),
        pre_tokens=None if spans is None else [PreToken(text[start:end], start, end) for start, end in spans],
        tokens=tokens_of(entries, ids, encoding.spans()),
        model_input=tokens_of(entries, model_input),
        decoded=backend.decode([ids])[0],
        characters=unusual_characters(whole, backend),
        notices=notices,
    )


def _changes(text: str, normalised: str) -> list[Change]:
    """What lies between the stretches that stayed. SentencePiece's ▁ for a space is notation, not a change."""
    changes, start, new_start = [], 0, 0
    for same in Levenshtein.opcodes(text.replace("▁", " "), normalised.replace("▁", " ")).as_matching_blocks():
        if (same.a, same.b) != (start, new_start):
            changes.append(Change(start, new_start, text[start : same.a], normalised[new_start : same.b]))
        start, new_start = same.a + same.size, same.b + same.size
    return changes
