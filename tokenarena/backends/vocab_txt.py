"""BERT's `vocab.txt`: one WordPiece per line. Lower-casing is not in the file."""

import regex
from tokenizers import BertWordPieceTokenizer

from tokenarena.backends.base import Backend, shadowed_ids
from tokenarena.backends.folder import Companions
from tokenarena.backends.tokenizer_json import JsonBackend
from tokenarena.errors import TokenizerError


def load(source: bytes, companions: Companions, options: dict[str, str]) -> Backend:
    try:
        pieces = [line.decode().rstrip(" \t") for line in source.rstrip().splitlines()]
    except UnicodeDecodeError as error:
        raise TokenizerError(
            "This vocab.txt is cut short, or is not UTF-8. Get it again, or save it as UTF-8."
        ) from error
    if not {"[UNK]", "[CLS]", "[SEP]"} <= set(pieces):
        raise TokenizerError(
            "It looks like a vocab.txt without [UNK], [CLS] and [SEP]. If it is cut short, get it again."
        )
    # A few published vocabularies have an empty entry, and their models count it.
    blank = pieces.count("")
    if pieces[0] == "" or blank > 3:
        line = pieces.index("") + 1
        raise TokenizerError(f"Line {line:,} of this vocab.txt is empty, which shifts later ids. Remove empty lines.")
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
    settings = {"lowercase": str(lowercase).lower()} | ({"empty_lines": "counted"} if blank else {})
    guessed = tuple(key for key in settings if key != "lowercase" or stated is None)
    shadowed = shadowed_ids([(piece, token_id) for token_id, piece in enumerate(pieces)])
    rebuilt = tokenizer.to_str().encode()
    return JsonBackend(rebuilt, companions, format="vocab.txt", settings=settings, guessed=guessed, shadowed=shadowed)
