"""The sizes and token ids in config.json and generation_config.json."""

from collections.abc import Callable
from typing import Any

import regex

NewId = Callable[[int], int | None]  # None for an id that is gone
_ONE_OR_MORE = regex.compile(r"_token_(?:id|ids|index)$|_token$|_to_id$|^token_id$")
_SUPPRESSED = ("suppress_tokens", "begin_suppress_tokens")
_DROPPABLE = (*_SUPPRESSED, "bad_words_ids", "sequence_bias")
# These number their positions from the id of the padding token, which must therefore not move.
_COUNTS_FROM_PADDING = regex.compile(
    "roberta|camembert|longformer|luke|mpnet|data2vec|ibert|esm|xmod|markuplm|layoutlmv3|lilt|m2m|nllb|xglm|fsmt|seamless"
)


def rows_in(config: dict[str, Any]) -> int | None:
    """A model that also sees or hears keeps its language model's settings apart."""
    parts = (config.get("text_config"), config)
    return next(
        (part["vocab_size"] for part in parts if isinstance(part, dict) and isinstance(part.get("vocab_size"), int)),
        None,
    )


def named_ids(config: dict[str, Any]) -> set[int]:
    """Those that the model cannot do without."""
    found: set[int] = set()

    def note(token_id: int) -> int:
        found.add(token_id)
        return token_id

    updated({key: value for key, value in config.items() if key not in _DROPPABLE}, 0, 0, note)
    if _COUNTS_FROM_PADDING.search(str(config.get("model_type"))) and isinstance(config.get("pad_token_id"), int):
        found.update(range(config["pad_token_id"]))
    return found


def updated(config: dict[str, Any], old_rows: int, new_rows: int, new_id: NewId) -> dict[str, Any]:
    """
    >>> updated({"vocab_size": 9, "eos_token_id": [7, 8], "suppress_tokens": [3, 7]}, 9, 5, {7: 3, 8: 4}.get)
    {'vocab_size': 5, 'eos_token_id': [3, 4], 'suppress_tokens': [3]}
    """

    def ids(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(ids, value))
        if isinstance(value, dict):
            return {name: ids(one) for name, one in value.items()}
        found = new_id(value) if type(value) is int else None
        return value if found is None else found

    def changed(key: str, value: Any) -> Any:
        if key.endswith("vocab_size") and key != "type_vocab_size" and value == old_rows:
            return new_rows
        if value and key in _SUPPRESSED:
            return [new for new in map(new_id, value) if new is not None]
        if value and key == "bad_words_ids":
            return [ids(words) for words in value if None not in map(new_id, words)]
        if value and key == "sequence_bias":
            return [[ids(words), bias] for words, bias in value if None not in map(new_id, words)]
        if value and key == "forced_decoder_ids":
            return [[place, ids(token_id)] for place, token_id in value]
        if _ONE_OR_MORE.search(key):
            return ids(value)
        return updated(value, old_rows, new_rows, new_id) if isinstance(value, dict) else value

    return {key: changed(key, value) for key, value in config.items()}
