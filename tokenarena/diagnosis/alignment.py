"""Where two sequences of tokens part, and where they meet again."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

_MOST_CELLS = 10**9


class Gap(NamedTuple):
    """`left[start:end]` stands where `right[other_start:other_end]` does."""

    start: int
    end: int
    other_start: int
    other_end: int


def gaps(left: Sequence[int], right: Sequence[int]) -> list[Gap]:
    """The stretches that differ, in order.

    >>> [tuple(gap) for gap in gaps([1, 2, 3, 4], [1, 9, 9, 3])]
    [(1, 2, 1, 3), (3, 4, 4, 4)]
    """
    # Unequal last items stop the library from pairing the ends first, which would hide that one side is cut short.
    padded = [*left, "left"], [*right, "right"]
    if len(left) * len(right) <= _MOST_CELLS:
        edits = Indel.editops(*padded)
    else:  # This one needs little memory, but may join two stretches that have few tokens between them.
        edits = Levenshtein.editops(*padded, score_hint=64)
    found: list[Gap] = []
    start = other_start = 0
    for same in edits.as_matching_blocks():
        end, other_end, size = (same.a, same.b, same.size) if same.size else (len(left), len(right), 0)
        if end > start or other_end > other_start:
            gap = Gap(start, end, other_start, other_end)
            if found and (joined := _joined(found[-1], gap, left, right)):
                found[-1] = joined
            else:
                found.append(gap)
        start, other_start = end + size, other_end + size
    return found


def _joined(first: Gap, second: Gap, left: Sequence[int], right: Sequence[int]) -> Gap | None:
    """The two as one, if the tokens between them were paired by chance and pair as well at the end of the second."""
    between = second.start - first.end
    end, other_end = second.end - between, second.other_end - between
    if left[end : second.end] == right[other_end : second.other_end]:
        return Gap(first.start, end, first.other_start, other_end)
    return None
