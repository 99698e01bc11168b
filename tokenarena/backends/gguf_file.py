"""The tokenizer inside a GGUF model, rebuilt from its metadata. Only rebuilds checked against llama.cpp are offered."""

from pathlib import Path
from typing import Any

from tokenarena.backends.base import Backend
from tokenarena.backends.folder import Companions, chat_template
from tokenarena.backends.gguf_header import read_metadata
from tokenarena.backends.patterns import PATTERNS
from tokenarena.errors import TokenizerError

_CONTROL, _USER_DEFINED, _BYTE = 3, 4, 6
_LLAMA3 = {"pattern": PATTERNS["llama3"], "ignore_merges": True}
_DIGITS_APART = {"pattern": PATTERNS["gpt2"], "single_digits": True}
PRE_TOKENIZERS: dict[str, dict[str, Any]] = {
    "gpt-2": {"pattern": PATTERNS["gpt2"]},
    "llama-bpe": _LLAMA3,
    "llama3": _LLAMA3,
    "qwen2": {"pattern": PATTERNS["qwen2"]},
    "starcoder": _DIGITS_APART,
    "smollm": _DIGITS_APART,
    "command-r": _DIGITS_APART,
}


def load(path: Path, options: dict[str, str]) -> Backend:
    with path.open("rb") as file:
        metadata = read_metadata(file.read)
    fields = {key.removeprefix("tokenizer.ggml."): value for key, value in metadata.items()}
    if "tokens" not in fields:
        raise TokenizerError("This GGUF file holds no tokenizer. For a model in several parts, give the first.")
    named = {
        f"{end}_token": fields["tokens"][fields[key]] for end in ("bos", "eos") if (key := f"{end}_token_id") in fields
    }
    companions = Companions(
        {"add_bos_token": fields.get("add_bos_token", fields["model"] == "llama")},
        chat_template=chat_template(metadata.get("tokenizer.chat_template"), named),
    )
    if fields["model"] == "llama":
        return _sentencepiece(fields, companions)
    if fields["model"] == "gpt2":
        return _byte_level(fields, companions, options)
    raise TokenizerError(
        f"This GGUF file has a {fields['model']!r} tokenizer, which cannot be rebuilt exactly. Use the original repo."
    )


def _sentencepiece(fields: dict[str, Any], companions: Companions) -> Backend:
    from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec

    from tokenarena.backends.sentencepiece_model import SentencePieceBackend

    model = ModelProto()
    for piece, score, kind in zip(fields["tokens"], fields["scores"], fields["token_type"], strict=True):
        model.pieces.add(piece=piece.replace(" ", "▁"), score=score, type=kind)
    model.trainer_spec.model_type = TrainerSpec.BPE
    model.trainer_spec.byte_fallback = _BYTE in fields["token_type"]
    model.trainer_spec.bos_piece = fields["tokens"][fields.get("bos_token_id", 1)]
    model.normalizer_spec.name = "identity"
    model.normalizer_spec.add_dummy_prefix = fields.get("add_space_prefix", True)
    model.normalizer_spec.remove_extra_whitespaces = False
    return SentencePieceBackend(model.SerializeToString(), companions, format="GGUF")


def _byte_level(fields: dict[str, Any], companions: Companions, options: dict[str, str]) -> Backend:
    from tokenizers import AddedToken, processors

    from tokenarena.backends.tokenizer_json import JsonBackend
    from tokenarena.backends.vocab_merges import byte_level_bpe

    name, pattern = fields.get("pre", "default"), options.get("pattern")
    if pattern is None and name not in PRE_TOKENIZERS:
        raise TokenizerError(
            f"This GGUF file names the pre-tokenizer {name!r}, whose pattern is not known here. "
            "Use the original repo, or add ?pattern=REGEX with the maker's own."
        )
    recipe = PRE_TOKENIZERS[name] if pattern is None else {"pattern": PATTERNS.get(pattern, pattern)}
    tokens = fields["tokens"]
    merges = [tuple(merge.split(" ")) for merge in fields["merges"]]
    tokenizer = byte_level_bpe({piece: token_id for token_id, piece in enumerate(tokens)}, merges, **recipe)
    kinds = zip(tokens, fields.get("token_type", ()), strict=False)
    tokenizer.add_tokens(
        [AddedToken(piece, special=kind == _CONTROL) for piece, kind in kinds if kind in (_CONTROL, _USER_DEFINED)]
    )
    if companions.config["add_bos_token"]:
        begin = {"id": "begin", "ids": [fields["bos_token_id"]], "tokens": [tokens[fields["bos_token_id"]]]}
        tokenizer.post_processor = processors.TemplateProcessing("begin $A", special_tokens=[begin])
    return JsonBackend(tokenizer.to_str().encode(), companions, format="GGUF", settings={"pattern": pattern or name})
