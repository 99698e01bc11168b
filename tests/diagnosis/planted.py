"""Real tokenizers, and copies of them with a planted fault."""

import json
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, normalizers


def hub_file(repo, name):
    return Path(hf_hub_download(repo, name))


@cache
def bert_source():
    return hub_file("google-bert/bert-base-uncased", "tokenizer.json").read_text("utf-8")


def bert(fault=None):
    """The maker's own object, so that expected ids never come from our code."""
    tokenizer = Tokenizer.from_str(bert_source())
    plain = tokenizer.normalizer
    match fault:
        case "quotes straightened":
            tokenizer.normalizer = normalizers.Sequence([normalizers.Replace("’", "'"), plain])
        case "quotes dropped":
            tokenizer.normalizer = normalizers.Sequence([normalizers.Replace("’", ""), plain])
        case "accents kept":
            tokenizer.normalizer = normalizers.BertNormalizer(strip_accents=False)
        case "capitals kept":
            tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False, strip_accents=True)
        case "Chinese unspaced":
            tokenizer.normalizer = normalizers.BertNormalizer(handle_chinese_chars=False)
        case "truncation":
            tokenizer.enable_truncation(8)
        case "left truncation":
            tokenizer.enable_truncation(8, direction="left")
        case "no frame":
            tokenizer.post_processor = None
        case _:
            assert fault is None
    return tokenizer


def ids_of(tokenizer, texts, special=False):
    return [tokenizer.encode(text, add_special_tokens=special).ids for text in texts]


def write_lines(path, rows):
    path.write_text("".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows), "utf-8")
    return path
