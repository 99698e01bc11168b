"""The tokenizer inside a GGUF model, rebuilt from its metadata. Only rebuilds checked against llama.cpp are offered."""

from pathlib import Path
from typing import Any, NamedTuple

from tokenarena.backends.base import Backend
from tokenarena.backends.folder import Companions, chat_template
from tokenarena.backends.gguf_header import read_metadata
from tokenarena.backends.patterns import split_pattern
from tokenarena.errors import TokenizerError

_CONTROL, _USER_DEFINED, _BYTE = 3, 4, 6


class _Recipe(NamedTuple):
    pattern: str
    single_digits: bool = False
    ignore_merges: bool = False
    adds_bos: bool = False  # when the file does not say


PRE_TOKENIZERS = {
    "gpt-2": _Recipe("gpt2"),
    **dict.fromkeys(["llama-bpe", "llama3"], _Recipe("llama3", ignore_merges=True, adds_bos=True)),
    **dict.fromkeys(["qwen2", "deepseek-r1-qwen"], _Recipe("qwen2")),
    **dict.fromkeys(["starcoder", "smollm", "command-r"], _Recipe("gpt2", single_digits=True)),
    **dict.fromkeys(["gpt-4o", "llama4"], _Recipe("o200k-llama.cpp")),
    "tekken": _Recipe("tekken-llama.cpp", ignore_merges=True, adds_bos=True),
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
    # `legacy` is how a config says what llama.cpp always does: put a space after each special token.
    config = {
        "legacy": True,
        "add_bos_token": fields.get("add_bos_token", True),
        "add_eos_token": fields.get("add_eos_token"),
    }
    companions = Companions(config, chat_template=chat_template(metadata.get("tokenizer.chat_template"), named))
    if fields["model"] == "llama":
        if "pattern" in options:
            raise TokenizerError("The setting 'pattern' does not apply to a SentencePiece vocabulary. Remove it.")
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
    model.trainer_spec.eos_piece = fields["tokens"][fields.get("eos_token_id", 2)]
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
    recipe = PRE_TOKENIZERS.get(name, _Recipe(""))
    if pattern is not None:
        recipe = recipe._replace(pattern=pattern, single_digits=False)
    tokens = fields["tokens"]
    merges = [tuple(merge.split(" ")) for merge in fields["merges"]]
    tokenizer = byte_level_bpe(
        {piece: token_id for token_id, piece in enumerate(tokens)},
        merges,
        split_pattern(recipe.pattern),
        single_digits=recipe.single_digits,
        ignore_merges=recipe.ignore_merges,
    )
    kinds = zip(tokens, fields.get("token_type", ()), strict=False)
    tokenizer.add_tokens(
        [AddedToken(piece, special=kind == _CONTROL) for piece, kind in kinds if kind in (_CONTROL, _USER_DEFINED)]
    )
    wanted = {"bos": fields.get("add_bos_token", recipe.adds_bos), "eos": fields.get("add_eos_token")}
    ends = {end: fields[key] for end in wanted if wanted[end] and (key := f"{end}_token_id") in fields}
    if ends:
        tokenizer.post_processor = processors.TemplateProcessing(
            [part for part in ("bos", "$A", "eos") if part in ("$A", *ends)],
            special_tokens=[{"id": end, "ids": [place], "tokens": [tokens[place]]} for end, place in ends.items()],
        )
    settings = {"pattern": recipe.pattern + (", digits apart" if recipe.single_digits else "")}
    return JsonBackend(tokenizer.to_str().encode(), companions, format="GGUF", settings=settings)
