"""A tokenizer as a `tokenizer.json` that is checked to give the same ids."""

import json
from collections.abc import Iterable

from tokenarena import catalogue, utils
from tokenarena.backends.base import frame_of
from tokenarena.backends.companions import Companions
from tokenarena.backends.forwarding import ContainedBackend
from tokenarena.backends.tokenizer_json import JsonBackend
from tokenarena.diagnosis.probes import PROBES
from tokenarena.diagnosis.shrinking import shortest
from tokenarena.errors import TokenizerError, naming
from tokenarena.tokenizer_manager import Tokenizer
from tokenarena.training.models import Spec

# Model-written, and rich in what converters get wrong: spaces at the edges and in runs, digits, contractions.
SAMPLES = [
    *catalogue.SAMPLES.values(),
    *map("".join, PROBES.values()),
    *(" one", "  two   three ", "\n\nfour\r\n\tfive \n", "I'M sure they'll pay 1234567.89, or ½.", "a" * 40 + " " * 9),
]
_BATCH_CHARS, _MOST_GAPS = 200_000, 10_000
_ALREADY_JSON = ("tokenizer.json", "transformers")


def loaded(name: str, spec: Spec) -> Tokenizer:
    source = json.dumps(spec, ensure_ascii=False).encode()
    return Tokenizer(name, ContainedBackend(JsonBackend(source, Companions())))


def _without_gaps(spec: Spec) -> Spec:
    """transformers takes the number of entries for the next free id, so each unused id gets a placeholder."""
    if not isinstance(vocab := spec["model"]["vocab"], dict):
        return spec
    vocab = vocab | {token["content"]: token["id"] for token in spec["added_tokens"]}
    if not 0 < max(vocab.values()) + 1 - len(vocab) <= _MOST_GAPS:
        return spec
    unused = {f"<|unused_{token_id}|>": token_id for token_id in set(range(max(vocab.values()))) - set(vocab.values())}
    return spec | {"model": spec["model"] | {"vocab": dict(sorted((vocab | unused).items(), key=lambda item: item[1]))}}


class Converted:
    def __init__(self, original: Tokenizer) -> None:
        self.original, info = original, original.backend.info
        with naming(original.name):
            source = original.backend.tokenizer_json()
        if source is None:
            raise TokenizerError(
                f"{original.name} is a {info.algorithm} tokenizer that only code defines. Choose another."
            )
        self.spec = _without_gaps(json.loads(source))
        self.checked = 0
        self._copy = None if info.format in _ALREADY_JSON else loaded(original.name, self.spec).backend
        if self._copy and frame_of(self._copy) != frame_of(original.backend):
            raise TokenizerError(f"{original.name} cannot be converted: its special tokens would get other ids.")
        self.check(SAMPLES)

    def check(self, texts: Iterable[str]) -> None:
        for batch in utils.batches(texts, _BATCH_CHARS):
            self.checked += len(batch)
            if text := next((text for text, differs in zip(batch, self._differ(batch), strict=True) if differs), None):
                raise self._refusal(shortest(text, self._differ) or text)

    def _differ(self, texts: list[str]) -> list[bool]:
        if self._copy is None:
            return [False] * len(texts)
        with naming(self.original.name):
            pairs = zip(self.original.backend.encode_ids(texts), self._copy.encode_ids(texts), strict=True)
        return [ours != theirs for ours, theirs in pairs]

    def _refusal(self, text: str) -> TokenizerError:
        assert self._copy
        before, after = (backend.encode_ids([text])[0][:12] for backend in (self.original.backend, self._copy))
        return TokenizerError(
            f"{self.original.name} cannot be converted exactly: {utils.shortened(text, 200)!r} is {before} in it, "
            f"and would be {after}. Nothing was written. Use the model's own tokenizer.json, if it has one."
        )

    def notices(self) -> list[str]:
        original, template = self.original.backend, self.original.backend.info.chat_template
        if self._copy is None or template is None:
            return []
        try:
            prompt, ids = original.chat("Hello")
        except TokenizerError:
            return []
        if self._copy.encode_prompt(prompt) == ids:
            return []
        return [
            "Plain text has the same ids as before, but in a chat prompt a space is now put after each special token, "
            "as in transformers' legacy mode."
        ]
