"""Rank files: one `base64 rank` line per token. The split pattern is not in the file, so it is never guessed."""

import base64
from typing import Any, NamedTuple

from tokenarena.backends.base import Backend, sha256
from tokenarena.backends.folder import Companions
from tokenarena.backends.patterns import PATTERNS
from tokenarena.backends.ranks import RanksBackend
from tokenarena.errors import TokenizerError


class _Known(NamedTuple):
    pattern: str
    special_count: int
    named: dict[int, str]  # by place after the last rank; the other places are reserved


_LLAMA3 = "begin_of_text end_of_text - - finetune_right_pad_id step_id start_header_id end_header_id eom_id eot_id"
_LLAMA4 = "begin_of_text end_of_text fim_prefix fim_middle fim_suffix header_start header_end eom eot step"
_KNOWN_FILES = {
    "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55": _Known(
        "llama3", 256, {**dict(enumerate(_LLAMA3.split())), 10: "python_tag", 11: "image"}
    ),
    "d0bdbaf59b0762c8c807617e2d8ea51420eb1b1de266df2495be755c8e0ed6ed": _Known(
        "o200k", 2048, {**dict(enumerate(_LLAMA4.split())), 16: "python_start", 17: "python_end"}
    ),
}


def load(source: bytes, companions: Companions, options: dict[str, str]) -> Backend:
    lines = [line.strip() for line in source.splitlines() if line.strip()]
    known = _KNOWN_FILES.get(sha256(b"\n".join(lines) + b"\n"))  # Line ends changed by Git do not hide a known file.
    pattern = options.get("pattern") or (known and known.pattern)
    if not pattern:
        raise TokenizerError(
            "It is a rank file, which does not hold its split pattern. "
            f"Add ?pattern=NAME with one of {', '.join(PATTERNS)}, or ?pattern=REGEX with the maker's own."
        )
    ranks = _parse(lines)
    special = {token["content"]: token_id for token_id, token in companions.added_tokens.items()}
    if known:
        names = [known.named.get(place, "-") for place in range(known.special_count)]
        special = {
            f"<|{f'reserved_{len(ranks) + place}' if name == '-' else name}|>": len(ranks) + place
            for place, name in enumerate(names)
        }
    facts: dict[str, Any] = {"settings": {"pattern": pattern}, "chat_template": companions.chat_template}
    before = [len(ranks)] if known else []
    return RanksBackend(ranks, PATTERNS.get(pattern, pattern), special, before, format="rank file", **facts)


def _parse(lines: list[bytes]) -> dict[bytes, int]:
    ranks: dict[bytes, int] = {}
    for number, line in enumerate(lines, 1):
        try:
            token, rank = line.split()
            ranks[base64.b64decode(token, validate=True)] = int(rank)
        except ValueError as error:
            raise TokenizerError(
                f"It looks like a rank file, but entry {number:,} is cut short or damaged. Download it again."
            ) from error
    return ranks
