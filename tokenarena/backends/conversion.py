"""Native formats rebuilt as a `tokenizer.json`. Whoever uses one checks it against the original."""

from typing import Any

import regex
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, processors

from tokenarena.backends.base import Backend, frame_of
from tokenarena.backends.patterns import to_byte_alphabet
from tokenarena.backends.vocab_merges import byte_level_bpe
from tokenarena.errors import TokenizerError

_NORMAL, _USER_DEFINED = 1, 4


def _merges(vocab: dict[str, int], scores: dict[str, float] | None = None) -> list[tuple[str, ...]]:
    """Every way to make each piece from two others, in the order of the ranks or the scores."""
    from transformers.tokenization_utils_base import generate_merges

    return generate_merges(vocab, scores)


def from_ranks(backend: Backend, tokens: dict[int, bytes], pattern: str, *, composes: bool) -> str:
    vocab = {to_byte_alphabet(token): rank for rank, token in tokens.items()}
    # In the library's dialect {1,3}+ repeats the group, and $ ends any line.
    pattern = regex.sub(r"(\{\d+,\d+\})\+", r"\1", pattern).replace(r"\s++$", r"\s++\z")
    tokenizer = byte_level_bpe(vocab | backend.info.special_tokens, _merges(vocab), [pattern], ignore_merges=True)
    tokenizer.normalizer = normalizers.NFC() if composes else None
    return _finished(tokenizer, backend, backend.info.special_tokens)


def from_sentencepiece(backend: Backend, model: Any) -> str:
    """Metaspace would add no prefix to a text that starts with a space, so a normaliser adds it."""
    info, spec, pieces = backend.info, model.normalizer_spec, model.pieces
    if info.algorithm not in ("BPE", "Unigram") or model.trainer_spec.treat_whitespace_as_suffix:
        raise TokenizerError("A tokenizer.json cannot express this kind of SentencePiece model. Use the model file.")
    assert info.unknown_id is not None
    vocab, unknown = {piece.piece: place for place, piece in enumerate(pieces)}, pieces[info.unknown_id].piece
    if info.algorithm == "BPE":
        scores = {piece.piece: piece.score for piece in pieces if piece.type == _NORMAL}
        merges = _merges({piece: vocab[piece] for piece in scores}, scores)
        options = {"unk_token": unknown, "fuse_unk": True, "byte_fallback": info.byte_based}
        tokenizer = Tokenizer(models.BPE(vocab | info.special_tokens, merges, **options))
    else:
        scored = [(piece.piece, piece.score) for piece in pieces]
        tokenizer = Tokenizer(models.Unigram(scored, info.unknown_id, info.byte_based))
    steps = [normalizers.Precompiled(spec.precompiled_charsmap)] if spec.precompiled_charsmap else []
    if spec.remove_extra_whitespaces:
        steps.append(normalizers.Replace(Regex(r"\A +| +\z|(?<= ) +"), ""))
    prefix = [normalizers.Prepend("▁")] if spec.add_dummy_prefix else []
    tokenizer.normalizer = normalizers.Sequence([*steps, *prefix, normalizers.Replace(" ", "▁")])
    strip = [decoders.Strip(" ", left=1)] if spec.add_dummy_prefix else []
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), *strip]
    )
    own = [piece.piece for piece in pieces if piece.type == _USER_DEFINED and piece.piece not in info.special_tokens]
    tokenizer.add_tokens([AddedToken(piece, normalized=not spec.add_dummy_prefix) for piece in own])
    return _finished(tokenizer, backend, {unknown: info.unknown_id} | info.special_tokens)


def _finished(tokenizer: Tokenizer, backend: Backend, special: dict[str, int]) -> str:
    strips = {
        name: backend.info.stripping.get(name, (False, False)) for name in sorted(special, key=special.__getitem__)
    }
    tokenizer.add_special_tokens(
        [
            AddedToken(name, lstrip=left, rstrip=right, normalized=False, special=True)
            for name, (left, right) in strips.items()
        ]
    )
    before, after = ([f"id{token_id}" for token_id in ids] for ids in frame_of(backend))
    if before or after:
        names = {f"id{token_id}": name for name, token_id in special.items()}
        used = [{"id": key, "ids": [int(key[2:])], "tokens": [names[key]]} for key in dict.fromkeys(before + after)]
        single = [*before, "$A", *after]
        pair = [*single, *(f"{part}:1" for part in [*before, "$B", *after])]
        tokenizer.post_processor = processors.TemplateProcessing(single, pair, special_tokens=used)
    return tokenizer.to_str()
