"""The likely cause of a difference, read from the text at that place and from what each side made of it."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

from tokenarena import utils
from tokenarena.explain.alignment import Gap, gaps
from tokenarena.explain.sides import Run, Side, place_of

SPECIAL_ONLY, TRUNCATION, NO_IDS = "only special tokens", "truncation", "no ids"
_MOST_GAPS = 50
_MOST_TOKENS, _MOST_CHARS = 32, 200  # of one stretch; a cause shows at its start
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

    def causes(self, text: str, left: Run, right: Run) -> list[Blame]:
        """Each cause once, in the order of the text. The runs are those of `Side.runs`, or the given ids."""
        cut = [Blame(TRUNCATION)] if self._left.truncates(left) or self._right.truncates(right) else []
        if self._left is self._right:
            left, right = self._left.without_frame(left), self._left.without_frame(right)
            if left.ids and not right.ids and _ORDINARY.search(text):
                return [Blame(NO_IDS)]
        if left.keys == right.keys:
            return cut or [Blame(SPECIAL_ONLY)]
        found: dict[str, Blame] = {}
        # Unrelated vocabularies part at every other word, so there the first place stands for the document.
        stretches = gaps(left.keys, right.keys)
        for gap in stretches[:_MOST_GAPS] + stretches[_MOST_GAPS:][-1:] if self._same_vocabulary else stretches[:1]:
            place = place_of(gap, left, right, len(text))
            here = (text[place[0] : place[1]] if place else text)[:_MOST_CHARS]
            if self._left is self._right and self._is_cut_short(gap, here, left, right):
                cause, character = TRUNCATION, None
            else:
                ours, theirs = left.ids[gap.start : gap.end], right.ids[gap.other_start : gap.other_end]
                cause, character = self._blame_stretch(here, tuple(ours[:_MOST_TOKENS]), tuple(theirs[:_MOST_TOKENS]))
            if cause not in found:
                found[cause] = Blame(cause, character, place)
        return [*found.values(), *cut]

    def _is_cut_short(self, gap: Gap, here: str, left: Run, right: Run) -> bool:
        """Whether given ids lack an end of the text. A lone odd character there was more likely dropped."""
        lacks_end = gap.end == len(left.ids) and gap.other_end == len(right.ids)
        lacks_start = gap == (0, len(left.ids) - len(right.ids), 0, 0)
        if gap.other_start < gap.other_end or not (lacks_end or lacks_start):
            return False
        if (lacks_end and _ORDINARY.search(here)) or sum(map(str.isalnum, here)) > 1:
            self._cut_lengths.add(len(right.ids))
        return len(right.ids) in self._cut_lengths

    def _blame_stretch_uncached(
        self, text: str, ours: tuple[int, ...], theirs: tuple[int, ...]
    ) -> tuple[str, str | None]:
        left, right = _spelled(self._left, ours), _spelled(self._right, theirs)
        if "outside" in left.kinds | right.kinds:
            return "an id outside the vocabulary", None
        if "special" in left.kinds | right.kinds or text.strip() in self._left.backend.info.special_tokens:
            return "a special token inside the text", None
        same_content = left.text == right.text and ("unknown" in left.kinds) == ("unknown" in right.kinds)
        if same_content and not self._same_vocabulary:
            return "different vocabularies", None
        suspects = list(dict.fromkeys(text.strip(" ")))
        if not same_content:
            if "unknown" in left.kinds | right.kinds:  # It hides a whole word; the other side shows what was changed.
                changed = [char for char in suspects if char not in left.text and char not in right.text]
            else:
                changed = [char for char in suspects if left.text.count(char) != right.text.count(char)]
            suspects = [char for char in changed if char != " "] or suspects
        if self._same_vocabulary and self._left is not self._right:
            suspects = [char for char in suspects if self._disagree_on(char)] or suspects
        if not left.text.strip(" ") and not right.text.strip(" ") and "unknown" not in left.kinds | right.kinds:
            suspects = [char for char in suspects if not char.isalnum()]
        elif same_content and left.spaced != right.spaced and all(map(str.isalnum, suspects)):
            suspects = [char for char in suspects if _group_of(char).endswith("letters")]
            if not suspects:
                return "whitespace", None
        character = max(suspects, key=_oddness, default=" ")
        if character == " ":
            return "whitespace", None
        if same_content and _oddness(character) <= _oddness("A"):
            return "the same text, merged differently", None
        if _oddness(character) == _oddness("a"):
            return ("unknown tokens" if "unknown" in left.kinds | right.kinds else "other text"), None
        return _group_of(character), character

    def _disagree_on_uncached(self, char: str) -> bool:
        texts = [char, f"a{char}a"]
        return [run.keys for run in self._left.runs(texts)] != [run.keys for run in self._right.runs(texts)]


class _Spelled(NamedTuple):
    text: str  # without spaces
    spaced: str
    kinds: set[str]


def _spelled(side: Side, ids: tuple[int, ...]) -> _Spelled:
    entries = [side.entries.get(token_id) for token_id in ids]
    spaced = b"".join([entry.data for entry in entries if entry]).decode("utf-8", "ignore")
    return _Spelled(spaced.replace(" ", ""), spaced, {entry.kind if entry else "outside" for entry in entries})


@lru_cache(1 << 16)
def _oddness(char: str) -> int:
    """How readily a character is blamed."""
    if char == " ":
        return 0
    if not char.isalpha():
        return 6 if " " < char <= "~" and not char.isdigit() else 5 if "0" <= char <= "9" else 8
    if _group_of(char) in ("accents and marks", "Han letters", "Hangul letters"):
        return 7
    return 4 if not unicodedata.is_normalized("NFKC", char) else 3 if char.isupper() else 1 if char.isascii() else 2


@lru_cache(1 << 16)
def _group_of(char: str) -> str:
    """Characters that one setting acts on together share a cause. Any other is a cause of its own."""
    classes = [utils.classes_of(part) for part in unicodedata.normalize("NFD", char)]
    if any(found & utils.MARK and not found & utils.INVISIBLE for found in classes):
        return "accents and marks"
    if (script := utils.letter_script(char)) in ("Han", "Hangul"):
        return f"{script} letters"
    return "letter case" if char.isupper() else "digits" if "0" <= char <= "9" else utils.character_name(char)
