"""The likely cause of a difference, read from the text at that place and from what each side made of it."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel

from tokenarena import utils
from tokenarena.diagnosis.alignment import Gap, gaps
from tokenarena.diagnosis.sides import Encoded, Side, place_of

SPECIAL_ONLY, TRUNCATION, NO_IDS, ANOTHER_TEXT = "only special tokens", "truncation", "no ids", "ids of another text"
_MARKS = "accents and marks"
_ODDEST = 7
_FEWEST_TO_TELL, _LEAST_LIKENESS = 5, 0.6
_MOST_GAPS = 50
_MOST_TOKENS, _MOST_CHARS = 32, 200  # of one stretch; a cause shows at its start
_STRAY_BYTE = regex.compile(r"[\udc80-\udcff]")
_ORDINARY = regex.compile(r"[\p{L}\p{N}!-~]")


class Blame(NamedTuple):
    cause: str
    character: str | None = None
    place: tuple[int, int] | None = None


class Diagnosis:
    """Names causes for one pair of sides. `right` is `left` when ids from elsewhere stand in for a second tokenizer."""

    def __init__(self, left: Side, right: Side) -> None:
        self._left, self._right = left, right
        self._same_vocabulary = left.basis == "ids"
        self._cut_lengths: set[int] = set()
        self._blame_stretch = lru_cache(1 << 15)(self._blame_stretch_uncached)
        self._disagree_on = lru_cache(1 << 15)(self._disagree_on_uncached)

    def causes(self, text: str, left: Encoded, right: Encoded) -> list[Blame]:
        """Each cause once, in the order of the text. The runs are those of `Side.encode`, or the given ids."""
        cut = [Blame(TRUNCATION)] if self._left.truncates(left) or self._right.truncates(right) else []
        if self._left is self._right:
            left, right = self._left.without_frame(left), self._left.without_frame(right)
            if left.ids and not right.ids and _ORDINARY.search(text):
                return [Blame(NO_IDS)]
        if left.keys == right.keys:
            return cut or [Blame(SPECIAL_ONLY)]
        stretches = self._stretches(left, right)
        if self._left is self._right and self._is_another_text(stretches, left, right):
            return [Blame(ANOTHER_TEXT)]
        found: dict[str, Blame] = {}
        doubtful: dict[str, Blame] = {}
        for gap in stretches[:_MOST_GAPS] + stretches[_MOST_GAPS:][-1:]:
            place = place_of(gap, left, right, len(text))
            start, end = place or (0, len(text))
            here = text[start : min(end, start + _MOST_CHARS)]
            if self._left is self._right and self._is_cut_short(gap, here, left, right):
                cause, character, sure = TRUNCATION, None, True
            else:
                ours, theirs = left.ids[gap.start : gap.end], right.ids[gap.other_start : gap.other_end]
                before = text[start - 1] if start and _oddness(text[start - 1]) == _ODDEST else ""
                tokens = tuple(ours[:_MOST_TOKENS]), tuple(theirs[:_MOST_TOKENS])
                cause, character, sure = self._blame_stretch(before, here, *tokens)
            if cause not in found:
                (found if sure else doubtful)[cause] = Blame(cause, character, place)
        # A token paired by chance splits one stretch in two, of which one may show nothing in particular.
        return [*(found or doubtful).values(), *cut]

    def _stretches(self, left: Encoded, right: Encoded) -> list[Gap]:
        surplus = len(left.ids) - len(right.ids)
        if surplus > 0 and left.keys[surplus:] == right.keys != left.keys[:-surplus]:
            return [Gap(0, surplus, 0, 0)]
        # Unrelated vocabularies part at every other word, so there the first place stands for the document.
        return gaps(left.keys, right.keys)[: None if self._same_vocabulary else 1]

    def _is_another_text(self, stretches: list[Gap], left: Encoded, right: Encoded) -> bool:
        """Whether given ids share few tokens with ours and spell something else, as when the rows are out of step."""
        shared = len(left.ids) - sum(gap.end - gap.start for gap in stretches)
        shorter, unknown = min(len(left.ids), len(right.ids)), self._left.backend.info.unknown_id
        if shorter < _FEWEST_TO_TELL or 2 * shared > shorter or (unknown is not None and unknown in right.ids):
            return False
        ours, theirs = (_spelled(self._left, run.ids[: min(shorter, _MOST_CHARS)]) for run in (left, right))
        likeness = Indel.normalized_similarity(utils.fold(ours.text), utils.fold(theirs.text))
        return likeness < _LEAST_LIKENESS and "outside" not in theirs.kinds

    def _is_cut_short(self, gap: Gap, here: str, left: Encoded, right: Encoded) -> bool:
        """Whether given ids lack an end of the text. A lone odd character there was more likely dropped."""
        lacks_end = gap.end == len(left.ids) and gap.other_end == len(right.ids)
        lacks_start = gap == (0, len(left.ids) - len(right.ids), 0, 0)
        if gap.other_start < gap.other_end or not (lacks_end or lacks_start):
            return False
        if (lacks_end and _ORDINARY.search(here)) or sum(map(str.isalnum, here)) > 1:
            self._cut_lengths.add(len(right.ids))
        return len(right.ids) in self._cut_lengths

    def _blame_stretch_uncached(
        self, before: str, text: str, ours: tuple[int, ...], theirs: tuple[int, ...]
    ) -> tuple[str, str | None, bool]:
        """The cause, the character behind it, and whether the evidence is good. `before` is a sign just ahead."""
        left, right = _spelled(self._left, ours), _spelled(self._right, theirs)
        kinds = left.kinds | right.kinds
        if "outside" in kinds:
            return "an id outside the vocabulary", None, True
        if "special" in kinds or text.strip() in self._left.backend.info.special_tokens:
            return "a special token inside the text", None, True
        if "unknown" in kinds:  # It hides a whole word, but the other side shows which characters were changed.
            changed = [char for char in text.strip() if char not in left.text + right.text]
        elif left.text != right.text and (self._same_vocabulary or not _STRAY_BYTE.search(left.text + right.text)):
            changed = [char for char in text if left.text.count(char) != right.text.count(char)]
        elif not self._same_vocabulary:
            return "different vocabularies", None, True
        elif left.spaced != right.spaced or not left.text:
            return "whitespace", None, True
        else:
            character = self._likeliest(before + text)
            if _oddness(character) <= _oddness("A"):
                return "the same text, merged differently", None, True
            return _group_of(character), character, True
        character = self._likeliest("".join(changed).strip(" ") or text)
        if not _oddness(character):
            return "unknown tokens" if "unknown" in kinds else "other text", None, False
        is_plain = _oddness(character) in (_oddness("ж"), _oddness("1"))
        return _group_of(character), character, not is_plain or bool(left.text and right.text)

    def _likeliest(self, text: str) -> str:
        suspects = list(dict.fromkeys(text.replace(" ", "")))
        if self._same_vocabulary and self._left is not self._right:
            suspects = list(filter(self._disagree_on, suspects)) or suspects
        return max(suspects, key=_oddness, default="a")

    def _disagree_on_uncached(self, char: str) -> bool:
        texts = [char, f"a{char}a"]
        return [run.keys for run in self._left.encode(texts)] != [run.keys for run in self._right.encode(texts)]


class _Spelled(NamedTuple):
    text: str  # without spaces
    spaced: str
    kinds: set[str]


def _spelled(side: Side, ids: Sequence[int]) -> _Spelled:
    entries = [side.entries.get(token_id) for token_id in ids]
    spaced = b"".join([entry.data for entry in entries if entry]).decode("utf-8", "surrogateescape")
    return _Spelled(spaced.replace(" ", ""), spaced, {entry.kind if entry else "outside" for entry in entries})


@lru_cache(1 << 16)
def _oddness(char: str) -> int:
    """How readily a character is blamed: by the last of these signs that it shows."""
    signs = [
        not char.isascii(),
        char.isupper(),
        not unicodedata.is_normalized("NFKC", char),
        char.isdigit(),
        not char.isalnum(),
        _group_of(char) in (_MARKS, "Han letters", "Hangul letters"),
        not char.isalnum() and not " " <= char <= "~" and _group_of(char) != _MARKS,
    ]
    return max((rank for rank, shown in enumerate(signs, 1) if shown), default=0)


@lru_cache(1 << 16)
def _group_of(char: str) -> str:
    """Characters that one setting acts on together share a cause. Any other is a cause of its own."""
    classes = [utils.classes_of(part) for part in unicodedata.normalize("NFD", char)]
    if any(found & utils.MARK and not found & utils.INVISIBLE for found in classes):
        return _MARKS
    if (script := utils.letter_script(char)) in ("Han", "Hangul"):
        return f"{script} letters"
    return "letter case" if char.isupper() else "digits" if "0" <= char <= "9" else utils.character_name(char)
