"""The counts that only some runs have: a bill, lexemes and treebank words."""

import numpy as np

from tokenarena.corpus.stream import Document
from tokenarena.counting.batch import BatchTally
from tokenarena.counting.blocks import in_blocks
from tokenarena.counting.requests import Requests
from tokenarena.counting.source_code import Lexemes
from tokenarena.counting.tally import Tally
from tokenarena.counting.treebank_words import GoldWords
from tokenarena.errors import Failure
from tokenarena.tokenizer_manager.backend.protocol import Backend


class Extras:
    """Adds them for one batch of documents. The tokenizers share its preparation."""

    def __init__(self, documents: list[Document]) -> None:
        self.texts = [document.text for document in documents]
        self._surrogates = sum(document.surrogates for document in documents)
        self._is_message = np.array([document.kind == "message" for document in documents])
        conversations = [document.conversation for document in documents if document.conversation]
        self._requests = Requests(conversations) if conversations else None
        source_files = [document for document in documents if document.kind == "code"]
        self._code = [Lexemes.of(file.text, file.group or "") for file in source_files]
        gold_words = [document.gold_words for document in documents]
        self._gold_words = GoldWords(gold_words) if any(gold_words) else None

    def add_to(self, outcome: BatchTally | Failure, backend: Backend) -> Tally | Failure:
        if isinstance(outcome, Failure):
            return outcome
        try:
            self._add_to(outcome, backend)
        except Exception as error:
            return Failure.of(error)
        return outcome.tally

    def _add_to(self, outcome: BatchTally, backend: Backend) -> None:
        tally, sizes = outcome.tally, outcome.by_document(["tokens"])["tokens"]
        tally.sums["surrogates_replaced"] = self._surrogates
        tally.sizes.update(sizes[~self._is_message].tolist())
        if self._is_message.any():
            tally.sums["message_tokens"] = int(sizes[self._is_message].sum())
        if self._requests:
            self._requests.add_to(tally, backend)
        if self._gold_words:
            by_document = self._gold_words.count(backend)
            tally.sums.update({name: int(counts.sum()) for name, counts in by_document.items()})
            tally.blocks |= in_blocks(by_document)
        if backend.info.no_spans:
            return
        for lexemes in self._code:
            tally.sums.update(lexemes.count(backend))
