"""The causes of differing documents."""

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

    def blames(self, documents: list[tuple[str, Encoded, Encoded]]) -> list[list[Blame]]:
        """For each text with the tokens of both sides: each cause once, in the order of the text."""
        cut = [self._left.truncates(left) or self._right.truncates(right) for _, left, right in documents]
        if self._left is self._right:
            documents = [(text, *map(self._left.without_frame, sides)) for text, *sides in documents]  # type: ignore[misc]
        inside = iter(self._inside([(text, left, right) for text, left, right in documents if left.keys != right.keys]))
        found = []
        for (_, left, right), is_cut in zip(documents, cut, strict=True):
            blames = [] if left.keys == right.keys else next(inside) or [causes.CANNOT_TELL]
            first: dict[str, Blame] = {}
            for blame in [*blames, causes.TRUNCATION] if is_cut else blames:
                first.setdefault(blame.cause, blame)
            found.append(list(first.values()) or [causes.SPECIAL_ONLY])
        return found

    def _inside(self, documents: list[tuple[str, Encoded, Encoded]]) -> list[list[Blame]]:
        if isinstance(self._method, ByTokens):
            return [self._method.blames(text, left, right, self._gaps(left, right)) for text, left, right in documents]
        return self._method.blames(
            [
                (text, [place_of(gap, left, right, len(text)) or (0, len(text)) for gap in self._gaps(left, right)])
                for text, left, right in documents
            ]
        )

    def _gaps(self, left: Encoded, right: Encoded) -> list[Gap]:
        surplus = len(left.ids) - len(right.ids)
        if surplus > 0 and left.keys[surplus:] == right.keys != left.keys[:-surplus]:
            return [Gap(0, surplus, 0, 0)]
        found = gaps(left.keys, right.keys)
        # Unrelated vocabularies part at every other word, so there the first place stands for the document.
        return found[:_MOST_GAPS] + found[_MOST_GAPS:][-1:] if self._left.basis == "ids" else found[:1]
