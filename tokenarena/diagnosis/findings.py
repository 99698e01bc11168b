"""What is wrong in a vocabulary. Tokens are compared by their bytes: decoding single ids would invent duplicates."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

from tokenarena import utils
from tokenarena.analysis.results import Presentable
from tokenarena.analysis.signature import signature
from tokenarena.backends.base import Backend, Entry, Info
from tokenarena.backends.spelling import continues_a_word, ends_a_word, spelling
from tokenarena.diagnosis import vocabulary
from tokenarena.errors import naming
from tokenarena.tokenizer_manager import Tokenizer

Severity = Literal["error", "warning", "harmless"]
_SEVERITIES = ("error", "warning", "harmless")
_NEVER_IN_UTF8 = {0xC0, 0xC1, *range(0xF5, 0x100)}
_WORDS_WITH_MARKS = ("किताब", "كَتَبَ", "தமிழ்", "cafe\u0301s")
_MOST_GAPS = 1_000


@dataclass(frozen=True)
class Item:
    """An entry that a finding is about, and the one that it collides with. A missing byte has no id."""

    id: int | None
    piece: str
    bytes: str  # in hexadecimal
    collides_with: int | None = None
    other_piece: str | None = None

    @classmethod
    def of(cls, entry: Entry, other: Entry | None = None) -> "Item":
        return cls(entry.id, entry.piece, entry.data.hex(), *(other[:2] if other else (None, None)))


@dataclass(frozen=True)
class Finding:
    name: str
    severity: Severity
    title: str
    explanation: str
    items: list[Item] = field(default_factory=list)


@dataclass(frozen=True)
class Audit(Presentable):
    kind = "audit"
    signature: str
    tokenizer: str
    counts: dict[str, int]
    findings: list[Finding]  # the most severe first
    scripts: dict[str, int]
    lengths: dict[int, int]  # entries by their length in characters, where they are UTF-8
    overlap: vocabulary.Overlap | None

    def records(self) -> list[dict[str, Any]]:
        return [
            {"finding": finding.name, "severity": finding.severity, **vars(item), "explanation": finding.explanation}
            for finding in self.findings
            for item in finding.items or [Item(None, "", "")]
        ]


def audit(tokenizer: Tokenizer, other: Tokenizer | None) -> Audit:
    backend, info = tokenizer.backend, tokenizer.backend.info
    with naming(tokenizer.name):
        everything = backend.vocabulary()
        entries = vocabulary.plain_entries(everything)
        texts = [vocabulary.text_of(entry.data) for entry in entries]
        whole = [entry for entry, text in zip(entries, texts, strict=True) if text is not None]
        unreachable, of_pipeline = _not_self_encoding(backend, whole), list(_pipeline_findings(backend))
    partial = [entry for entry, text in zip(entries, texts, strict=True) if text is None]
    duplicates, twins = _collisions(everything, info)
    missing = _missing_bytes(entries, info)
    listed = _entry_findings(duplicates, missing, unreachable, _gaps(everything, entries, info), twins, partial)
    findings = [*(finding for finding in listed if finding.items), *of_pipeline]
    scripts = Counter(map(vocabulary.script_of, entries, texts))
    counts = {
        "entries": len(entries),
        "duplicates": len(duplicates),
        "byte_twins": len(twins),
        "not_utf8": scripts.pop(vocabulary.NOT_UTF8, 0),
        "not_self_encoding": len(unreachable),
        "missing_bytes": len(missing),
        "mixed_scripts": scripts.pop(vocabulary.MIXED, 0),
        "no_letters": scripts.pop(vocabulary.NO_LETTERS, 0),
        "ascii_byte_pieces": scripts.pop(vocabulary.BYTE_PIECES, 0),
        "added_or_special": len(everything) - len(entries),
        "vocab_size": info.vocab_size,
    }
    return Audit(
        signature([one.stamp for one in (tokenizer, other) if one], words=None, special_tokens=None),
        tokenizer.shown_as,
        counts,
        sorted(findings, key=lambda finding: _SEVERITIES.index(finding.severity)),
        dict(scripts.most_common()),
        dict(sorted(Counter(len(text.strip(" ") or text) for text in texts if text).items())),
        vocabulary.overlap(tokenizer, entries, other) if other else None,
    )


def _collisions(entries: list[Entry], info: Info) -> tuple[list[Item], list[Item]]:
    """The real duplicates, and the byte pieces that equal an ordinary token."""
    first: dict[bytes, Entry] = {}
    duplicates = []
    for entry in entries:
        is_text = entry.kind in ("ordinary", "added")
        if is_text and (earlier := first.setdefault(spelling(entry, info), entry)) is not entry:
            duplicates.append(Item.of(entry, earlier))
    if info.shadowed:
        by_piece = {entry.piece: entry for entry in entries}
        repeated = ((token_id, by_piece[piece]) for token_id, piece in info.shadowed.items() if piece in by_piece)
        duplicates += [Item.of(entry._replace(id=token_id), entry) for token_id, entry in repeated]
    twins = [Item.of(entry, first[entry.data]) for entry in entries if entry.kind == "byte" and entry.data in first]
    return duplicates, twins


def _not_self_encoding(backend: Backend, whole: list[Entry]) -> list[Item]:
    tried = [entry for entry in whole if entry.kind == "ordinary" and not continues_a_word(entry, backend.info)]
    tried = list(filter(ends_a_word, tried)) or tried  # Where word ends are marked, a text alone ends with the mark.
    return [Item.of(entry) for entry, does in zip(tried, backend.encodes_to_itself(tried), strict=True) if not does]


def _missing_bytes(entries: list[Entry], info: Info) -> list[Item]:
    if not info.byte_based:
        return []
    present = {entry.data[0] for entry in entries if len(entry.data) == 1}
    return [Item(None, f"<0x{byte:02X}>", f"{byte:02x}") for byte in range(256) if byte not in present]


def _gaps(everything: list[Entry], entries: list[Entry], info: Info) -> list[Item]:
    if info.algorithm == "Characters" or not entries:  # Its ids are code points, and surrogates are none.
        return []
    used = {entry.id for entry in everything} | info.shadowed.keys()
    unused = (token_id for token_id in range(entries[-1].id) if token_id not in used)
    return [Item(token_id, "", "") for token_id in islice(unused, _MOST_GAPS)]


def _entry_findings(
    duplicates: list[Item],
    missing: list[Item],
    unreachable: list[Item],
    gaps: list[Item],
    twins: list[Item],
    partial: list[Entry],
) -> list[Finding]:
    needed = sum(int(item.bytes, 16) not in _NEVER_IN_UTF8 for item in missing)
    return [
        Finding(
            "duplicates",
            "error",
            "Duplicates",
            "Two ids stand for the same bytes, so one of them is wasted and a port may pick the other.",
            duplicates,
        ),
        Finding(
            "missing_bytes",
            "error" if needed else "harmless",
            "Missing bytes",
            f"These bytes have no token; {needed} of them can occur in UTF-8, and text that holds one loses it."
            if needed
            else "These bytes have no token, but none of them can occur in UTF-8.",
            missing,
        ),
        Finding(
            "not_self_encoding",
            "warning",
            "Tokens that do not encode to themselves",
            "The text of each, encoded alone, gives other ids: a hint that no text reaches the token, not a proof.",
            unreachable,
        ),
        Finding(
            "unused_ids",
            "warning",
            "Ids without a token",
            f"No token has these ids, as happens when a file lists a token twice (at most {_MOST_GAPS:,} are listed).",
            gaps,
        ),
        Finding(
            "byte_twins",
            "harmless",
            "Byte twins",
            "Each has the byte of an ordinary token, which is used instead, so it only looks like a duplicate.",
            twins,
        ),
        Finding(
            "high_bytes",
            "harmless",
            "Byte pieces that decode to U+FFFD",
            "Alone, each decodes to the same replacement character, but they are different bytes and no duplicates.",
            [Item.of(entry) for entry in partial if len(entry.data) == 1],
        ),
        Finding(
            "fragments",
            "harmless",
            "Longer tokens that are not UTF-8",
            "Each holds part of a character, as is usual in byte-level BPE, and decodes only with its neighbours.",
            [Item.of(entry) for entry in partial if len(entry.data) > 1],
        ),
    ]


def _pipeline_findings(backend: Backend) -> Iterator[Finding]:
    if backend.info.baked_in:
        explanation = (
            f"The file sets {' and '.join(backend.info.baked_in)}, which changes the ids when it is loaded as it is; "
            "it is turned off here."
        )
        yield Finding("baked_in", "warning", "Settings baked into the file", explanation)
    for word in _WORDS_WITH_MARKS:
        spans = backend.stages(word).pre_tokens or []
        if any(0 < start < len(word) and utils.classes_of(word[start]) & utils.MARK for start, _ in spans):
            explanation = (
                f"The pre-tokenizer cuts the one word {word} into {len(spans)} parts, so no token can hold a letter "
                "together with its vowel sign or accent."
            )
            yield Finding("cuts_at_marks", "warning", "The split pattern cuts at combining marks", explanation)
            break
    if not backend.info.has_decoder:
        explanation = (
            "The file has no decoder, so decoding joins the raw pieces with spaces and does not give the text."
        )
        yield Finding("no_decoder", "error", "No decoder", explanation)
