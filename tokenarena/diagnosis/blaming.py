"""The causes of one differing document."""

from tokenarena.diagnosis import causes
from tokenarena.diagnosis.alignment import Gap, gaps
from tokenarena.diagnosis.by_stages import ByStages
from tokenarena.diagnosis.by_tokens import ByTokens
from tokenarena.diagnosis.causes import Blame
from tokenarena.diagnosis.sides import Encoded, Side, place_of

_MOST_GAPS = 50


class Diagnosis:
    """For one pair of sides. `right` is `left` when ids from elsewhere stand in for a second tokenizer."""

    def __init__(self, left: Side, right: Side) -> None:
        self._left, self._right = left, right
        both_open = left is not right and all(side.stages("").normalised is not None for side in (left, right))
        self._method = ByStages(left, right) if both_open else ByTokens(left, right)

    def blames(self, text: str, left: Encoded, right: Encoded) -> list[Blame]:
        """Each cause once, in the order of the text. The tokens are those of `Side.encode`, or the given ids."""
        cut = [causes.TRUNCATION] if self._left.truncates(left) or self._right.truncates(right) else []
        if self._left is self._right:
            left, right = self._left.without_frame(left), self._left.without_frame(right)
        if left.keys == right.keys:
            return cut or [causes.SPECIAL_ONLY]
        found = self._gaps(left, right)
        if isinstance(self._method, ByStages):
            places = [place_of(gap, left, right, len(text)) or (0, len(text)) for gap in found]
            blames = self._method.blames(text, places)
        else:
            blames = self._method.blames(text, left, right, found)
        first: dict[str, Blame] = {}
        for blame in [*(blames or [causes.CANNOT_TELL]), *cut]:
            first.setdefault(blame.cause, blame)
        return list(first.values())

    def _gaps(self, left: Encoded, right: Encoded) -> list[Gap]:
        surplus = len(left.ids) - len(right.ids)
        if surplus > 0 and left.keys[surplus:] == right.keys != left.keys[:-surplus]:
            return [Gap(0, surplus, 0, 0)]
        found = gaps(left.keys, right.keys)
        # Unrelated vocabularies part at every other word, so there the first place stands for the document.
        return found[:_MOST_GAPS] + found[_MOST_GAPS:][-1:] if self._left.basis == "ids" else found[:1]
