"""Why two sides part when one cannot be looked into: a file of ids, or a tokenizer that hides its stages.

All that is known of it is what its tokens spell. A normaliser treats a character alike wherever it stands, so a
character is blamed only if the other side has lost it, or gained it, in the whole document.
"""

import unicodedata
from collections import Counter
from functools import lru_cache

import regex
from rapidfuzz.distance import Indel

from tokenarena import utils
from tokenarena.diagnosis import causes
from tokenarena.diagnosis.alignment import Gap
from tokenarena.diagnosis.causes import Blame
from tokenarena.diagnosis.sides import Encoded, Side, Spelled, place_of

_FEWEST_TO_TELL, _LEAST_LIKENESS = 5, 0.6
_MOST_TOKENS, _MOST_CHARS = 32, 200  # of one gap; a cause shows at its start
_ORDINARY = regex.compile(r"[\p{L}\p{N}!-~]")


class ByTokens:
    """`right` is `left` when ids from elsewhere stand in for a second tokenizer."""

    def __init__(self, left: Side, right: Side) -> None:
        self._left, self._right = left, right
        self._cut_lengths: set[int] = set()
        self._form = lru_cache(1 << 15)(left.normalised)
        self._we_would_cut = lru_cache(1 << 15)(self._we_would_cut_uncached)

    def blames(self, text: str, left: Encoded, right: Encoded, found: list[Gap]) -> list[Blame]:
        given = self._left is self._right
        if given and left.ids and not right.ids and _ORDINARY.search(text):
            return [causes.NO_IDS]
        documents = self._left.spelled(left.ids), self._right.spelled(right.ids)
        same_tokens = self._left.basis == "ids" and documents[0].tokens == documents[1].tokens
        if (same_tokens or (given and _are_renumbered(left.ids, right.ids))) and "outside" not in documents[1].kinds:
            return [causes.OTHER_IDS]
        if given and self._is_another_text(found, left, right):
            return [causes.ANOTHER_TEXT]
        blames = []
        for gap in found:
            gap = _to_whole_characters(gap, left, right)
            place = place_of(gap, left, right, len(text))
            start, end = place or (0, len(text))
            here = text[start : min(end, start + _MOST_CHARS)]
            if given and self._is_cut_short(gap, here, left, right):
                blames.append(causes.TRUNCATION._replace(place=place))
                continue
            ours = self._left.spelled(left.ids[gap.start : gap.end][:_MOST_TOKENS])
            theirs = self._right.spelled(right.ids[gap.other_start : gap.other_end][:_MOST_TOKENS])
            if blame := self._blame(here, ours, theirs, documents):
                blames.append(blame._replace(place=place))
        return blames

    def _is_another_text(self, found: list[Gap], left: Encoded, right: Encoded) -> bool:
        """Whether given ids share few tokens with ours and spell something else, as when the rows are out of step."""
        shared = len(left.ids) - sum(gap.end - gap.start for gap in found)
        shorter, unknown = min(len(left.ids), len(right.ids)), self._left.backend.info.unknown_id
        if shorter < _FEWEST_TO_TELL or 2 * shared > shorter or (unknown is not None and unknown in right.ids):
            return False
        ours, theirs = (self._left.spelled(side.ids[:_MOST_CHARS]) for side in (left, right))
        one, other = (causes.without_marks(utils.fold(side.text)) for side in (ours, theirs))
        length = min(len(one), len(other))
        return (
            Indel.normalized_similarity(one[:length], other[:length]) < _LEAST_LIKENESS
            and "outside" not in theirs.kinds
        )

    def _is_cut_short(self, gap: Gap, here: str, left: Encoded, right: Encoded) -> bool:
        """Whether given ids lack an end of the text. A lone odd character there was more likely dropped."""
        lacks_end = gap.end == len(left.ids) and gap.other_end == len(right.ids)
        lacks_start = gap == (0, len(left.ids) - len(right.ids), 0, 0)
        if gap.other_start < gap.other_end or not (lacks_end or lacks_start):
            return False
        if (lacks_end and _ORDINARY.search(here)) or sum(map(str.isalnum, here)) > 1:
            self._cut_lengths.add(len(right.ids))
        return len(right.ids) in self._cut_lengths

    def _blame(self, here: str, ours: Spelled, theirs: Spelled, documents: tuple[Spelled, Spelled]) -> Blame | None:
        kinds, same_vocabulary = ours.kinds | theirs.kinds, self._left.basis == "ids"
        if "outside" in kinds:
            return causes.OUTSIDE
        if "special" in kinds or here.strip() in self._left.backend.info.special_tokens:
            return causes.SPECIAL_INSIDE
        if "unknown" in kinds:  # Where they stand for no text, several in a row were only paired wrongly.
            return self._behind_unknown(here, ours, theirs) if here.strip(" ") else None
        if ours.text != theirs.text and (rewritten := self._rewriting(here, ours, theirs, documents)):
            return rewritten
        if not same_vocabulary and (self._left.lacks(theirs.tokens) or self._right.lacks(ours.tokens)):
            return causes.VOCABULARIES
        if ours.text != theirs.text or ours.tokens == theirs.tokens:
            return causes.OTHER_IDS if same_vocabulary and len(ours.tokens) == len(theirs.tokens) else None
        if ours.spaced == theirs.spaced:
            crossed = any(map(self._we_would_cut, set(theirs.tokens) - set(ours.tokens)))
            return causes.SPLIT_PATTERN if crossed else causes.MERGES._replace(stage=None)
        if spaced_out := [char for char in here if not char.isspace() and " " in self._form(char)]:
            return causes.rewriting(spaced_out[0], ours.spaced, theirs.spaced)
        return causes.SPLIT_PATTERN if self._left.backend.info.continuing_prefix else causes.WHITESPACE

    def _we_would_cut_uncached(self, token: bytes) -> bool:
        return len(self._left.stages(token.decode(errors="ignore")).pre_tokens or []) > 1

    def _behind_unknown(self, here: str, ours: Spelled, theirs: Spelled) -> Blame:
        """An unknown token hides a word. A character in it that is not in the vocabulary as typed explains that."""
        chars = [char for char in dict.fromkeys(here) if not char.isspace()]
        if "unknown" in ours.kinds:
            chars = [char for char in chars if "unknown" not in theirs.kinds and char not in theirs.text]
        else:
            chars = [char for char in chars if self._form(char).strip() != char]
        lacking = [char for char in chars if all(self._left.lacks([(edge + char).encode()]) for edge in ("", " "))]
        if not lacking:
            return causes.UNKNOWN
        char = causes.most_unusual(lacking)
        return causes.rewriting(char, self._form(char), char if "unknown" in theirs.kinds else "")

    def _rewriting(self, here: str, ours: Spelled, theirs: Spelled, documents: tuple[Spelled, Spelled]) -> Blame | None:
        lost, gained = set(Counter(ours.text) - Counter(theirs.text)), set(Counter(theirs.text) - Counter(ours.text))
        alike = causes.without_marks(utils.fold(ours.text)) == causes.without_marks(utils.fold(theirs.text))
        one_for_one = len(ours.tokens) == len(theirs.tokens)
        if not lost and not gained:  # The Unicode forms put marks in order.
            changed = [char for char in here if alike and unicodedata.combining(char)]
        elif lost and not any(char in documents[1].text for char in lost):
            whole_word = one_for_one and not alike and sum(map(str.isalpha, lost)) > 1
            changed = [] if whole_word else [char for char in here if lost.intersection(self._form(char))]
        elif gained <= _with_other_forms(here) and not any(char in documents[0].text for char in gained):
            changed = [char for char in here if gained & _with_other_forms(char)] or list(here if gained else "")
        else:
            return None
        if not changed:
            return None
        blame = causes.rewriting(causes.most_unusual(changed), ours.text, theirs.text)
        # One token in the place of another may as well be the same token with another id.
        return blame._replace(stage=None) if one_for_one and not alike else blame


def _with_other_forms(text: str) -> set[str]:
    forms = (unicodedata.normalize(form, text) for form in ("NFC", "NFD", "NFKC"))
    return {char for form in (text, *forms) for char in form + form.lower()}


def _are_renumbered(ours: list[int], theirs: list[int]) -> bool:
    """Whether most ids differ, yet each of ours always stands against the same one of theirs."""
    if len(ours) != len(theirs) or len(ours) < _FEWEST_TO_TELL:
        return False
    pairs = set(zip(ours, theirs, strict=True))
    shifted = len({one - other for one, other in pairs}) == 1
    mostly_other = 2 * sum(one != other for one, other in pairs) > len(pairs)
    return shifted or (mostly_other and len(pairs) == len(set(ours)) == len(set(theirs)) < len(ours))


def _to_whole_characters(gap: Gap, left: Encoded, right: Encoded) -> Gap:
    """A byte-level token may hold part of a character. The equal tokens around a gap have the rest."""
    if left.starts is None or left.ends is None:
        return gap
    start, end, other_start, other_end = gap

    def can_take(ours: int, theirs: int, inside: int) -> bool:
        equal = 0 <= ours < len(left.ids) and 0 <= theirs < len(right.ids) and left.keys[ours] == right.keys[theirs]
        return equal and 0 < inside < len(left.ids) and left.starts[inside] < left.ends[inside - 1]  # type: ignore[index]

    while can_take(start - 1, other_start - 1, start):
        start, other_start = start - 1, other_start - 1
    while can_take(end, other_end, end):
        end, other_end = end + 1, other_end + 1
    return Gap(start, end, other_start, other_end)
