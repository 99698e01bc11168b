"""Why two tokenizers part, established by running both on the words in question, stage by stage."""

from functools import lru_cache

import regex

from tokenarena import utils
from tokenarena.analysis.passage import ANCHOR
from tokenarena.backends.base import Stages
from tokenarena.diagnosis import causes
from tokenarena.diagnosis.alignment import gaps
from tokenarena.diagnosis.causes import Blame
from tokenarena.diagnosis.sides import Encoded, Side

_MOST_CHARS = 200  # of one place; a cause shows at its start
_WORD_REACH, _WIDE_REACH = 40, 300
_WORD_BEFORE, _WORD_AFTER = regex.compile(r"(?r)\s*\S*"), regex.compile(r"\S*")


class ByStages:
    def __init__(self, left: Side, right: Side) -> None:
        self._left, self._right = left, right
        self._same_vocabulary = left.basis == "ids"
        self._examine = lru_cache(1 << 16)(self._examine_uncached)
        self._forms = lru_cache(1 << 15)(self._forms_uncached)

    def blames(self, text: str, places: list[tuple[int, int]]) -> list[Blame]:
        """Nothing is blamed on words that do not show the difference by themselves."""
        found = [blame for place in places for blame in self._around(text, place, 0)]
        return found or self._around(text, places[0], _WIDE_REACH)

    def _around(self, text: str, place: tuple[int, int], reach: int) -> list[Blame]:
        start, end = max(place[0] - reach, 0), min(min(place[1], place[0] + _MOST_CHARS) + reach, len(text))
        if not text[start : start + 1].isspace() or text[start - 1 : start].isspace() or start == end:
            start = _WORD_BEFORE.match(text, max(start - _WORD_REACH, 0), start).start()  # type: ignore[union-attr]
        end = _WORD_AFTER.match(text, end, end + _WORD_REACH).end()  # type: ignore[union-attr]
        anchor = ANCHOR if start and text[start].isspace() else ""
        return [blame._replace(place=place) for blame in self._examine(anchor, text[start:end])]

    def _examine_uncached(self, anchor: str, words: str) -> list[Blame]:
        text = anchor + words
        ours, theirs = self._tokens(text, anchor)
        if ours.keys == theirs.keys:
            return []
        stages = self._stages(text)
        one, other = map(_plain, stages)
        if one == other:
            return [self._after_normalising(text, ours, theirs, stages)]
        # Take the normalisers out of it: give both sides a text that one of them, or both, have normalised already.
        for normalised in (one, other, both := _plain(self._left.stages(other))):
            ours, theirs = self._tokens(normalised, anchor)
            if ours.keys == theirs.keys:
                return self._rewritings(text, one, other)
        stages = self._stages(both)
        later = [self._after_normalising(both, ours, theirs, stages)] if len(set(map(_plain, stages))) == 1 else []
        return self._rewritings(text, one, other) + later if self._same_vocabulary or not later else later

    def _tokens(self, text: str, anchor: str) -> tuple[Encoded, Encoded]:
        ours, theirs = (side.encode([text], spans=True)[0].after(len(anchor)) for side in (self._left, self._right))
        return ours, theirs

    def _stages(self, text: str) -> tuple[Stages, Stages]:
        return self._left.stages(text), self._right.stages(text)

    def _rewritings(self, text: str, one: str, other: str) -> list[Blame]:
        """The characters that the normalisers treat differently, alone or else beside their neighbours."""
        chars = list(dict.fromkeys(text))
        if alone := [char for char in chars if len(set(self._forms(char))) > 1]:
            return [causes.rewriting(char, *self._forms(char)) for char in alone]
        if utils.without_whitespace(one) == utils.without_whitespace(other):
            return [causes.WHITESPACE._replace(stage=causes.NORMALISER)]
        needed = [char for char in chars if len(set(map(_plain, self._stages(text.replace(char, ""))))) == 1]
        if needed and not (char := causes.most_unusual(needed)).isalpha():
            return [causes.rewriting(char, one, other)]
        return [Blame("other text", causes.NORMALISER)]

    def _forms_uncached(self, char: str) -> tuple[str, str]:
        return self._left.normalised(char), self._right.normalised(char)

    def _after_normalising(self, text: str, ours: Encoded, theirs: Encoded, stages: tuple[Stages, Stages]) -> Blame:
        """Both normalisers made the same of the text, so the first later stage that differs is the cause."""
        left, right = self._left, self._right
        our_whole, their_whole = left.spelled(ours.ids), right.spelled(theirs.ids)
        if self._same_vocabulary and our_whole.tokens == their_whole.tokens:
            return causes.OTHER_IDS
        kinds = _kinds_apart(left, right, ours, theirs)
        if "special" in kinds:
            return causes.SPECIAL_INSIDE
        if not self._same_vocabulary and (left.lacks(their_whole.tokens) or right.lacks(our_whole.tokens)):
            return causes.VOCABULARIES
        if "added" in kinds:
            return causes.ADDED_TOKEN
        our_cuts, their_cuts = (self._cuts(text, side) for side in stages)
        if theirs.crosses(our_cuts - their_cuts) or ours.crosses(their_cuts - our_cuts):
            return causes.SPLIT_PATTERN
        # A cut that no token crosses changes nothing in BPE. WordPiece marks what follows it.
        if our_cuts != their_cuts and self._same_vocabulary and our_whole.spaced != their_whole.spaced:
            return causes.SPLIT_PATTERN
        if "unknown" in kinds:
            return causes.UNKNOWN
        if our_whole.spaced != their_whole.spaced:
            return self._about_spaces(stages) if our_whole.text == their_whole.text else causes.CANNOT_TELL
        return causes.MERGES if our_cuts == their_cuts else causes.MERGES._replace(stage=None)

    def _cuts(self, text: str, stages: Stages) -> set[int]:
        """Tokenizers with other vocabularies also differ in which side a space goes to, which is no fault."""
        cuts = {edge for span in stages.pre_tokens or [] for edge in span} - {0, len(text)}
        return cuts if self._same_vocabulary else {at for at in cuts if not regex.search(r"\s", text[at - 1 : at + 1])}

    def _about_spaces(self, stages: tuple[Stages, Stages]) -> Blame:
        """One format adds a prefix space in its normaliser, and another in its pre-tokenizer."""
        if self._left.backend.info.format != self._right.backend.info.format:
            return causes.WHITESPACE
        in_normaliser = stages[0].normalised != stages[1].normalised
        return causes.WHITESPACE._replace(stage=causes.NORMALISER if in_normaliser else causes.SPLIT_PATTERN.stage)


def _kinds_apart(left: Side, right: Side, ours: Encoded, theirs: Encoded) -> set[str]:
    """The kinds of the tokens in which the two differ."""
    found = gaps(ours.keys, theirs.keys)
    one = left.spelled([token for gap in found for token in ours.ids[gap.start : gap.end]])
    other = right.spelled([token for gap in found for token in theirs.ids[gap.other_start : gap.other_end]])
    return one.kinds | other.kinds


def _plain(stages: Stages) -> str:
    """The normalised text without SentencePiece's notation: its sign for a space, and the space at the start."""
    return (stages.normalised or "").replace("▁", " ").strip(" ")
