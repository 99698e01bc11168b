"""BERT's `vocab.txt`: one WordPiece per line. Lower-casing is not in the file."""

import regex
from tokenizers import BertWordPieceTokenizer

from tokenarena.backends.base import Backend
from tokenarena.backends.folder import Companions
from tokenarena.backends.tokenizer_json import JsonBackend
from tokenarena.errors import TokenizerError


def load(source: bytes, companions: Companions, options: dict[str, str]) -> Backend:
    pieces = [line.decode().rstrip(" \t") for line in source.rstrip(b"\r\n").splitlines()]
    if not {"[UNK]", "[CLS]", "[SEP]"} <= set(pieces):
        raise TokenizerError(
            "It looks like a vocab.txt without [UNK], [CLS] and [SEP]. If it is cut short, get it again."
        )
    if pieces[0] == "":
        raise TokenizerError("This vocab.txt starts with an empty line, which shifts every id. Remove that line.")
    config = companions.config
    stated = options["lowercase"] == "true" if "lowercase" in options else config.get("do_lower_case")
    plain = (piece for piece in pieces if not regex.fullmatch(r"\[.+\]|<.+>", piece))
    lowercase = all(piece == piece.lower() for piece in plain) if stated is None else bool(stated)
    tokenizer = BertWordPieceTokenizer(
        {piece: token_id for token_id, piece in enumerate(pieces)},
        lowercase=lowercase,
        strip_accents=config.get("strip_accents"),
        handle_chinese_chars=config.get("tokenize_chinese_chars", True),
    )
    return JsonBackend(
        tokenizer.to_str().encode(),
        companions,
        format="vocab.txt",
        settings={"lowercase": str(lowercase).lower()},
        guessed=("lowercase",) if stated is None else (),
    )
