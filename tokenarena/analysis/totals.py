"""One tokenizer's measurements on several corpora as one: what they cost together, and the like."""

from collections import Counter
from collections.abc import Sequence

from tokenarena.analysis.metrics import LATER_COUNTS
from tokenarena.analysis.run import Measurement

_ADDED_UP = ("documents", "tokens", *LATER_COUNTS)


def added_up(parts: Sequence[Measurement]) -> Measurement:
    """A count that none of them has stays None."""
    known = {name: [count for one in parts if (count := one.counts.get(name)) is not None] for name in _ADDED_UP}
    sizes: Counter[int] = Counter()
    for one in parts:
        sizes.update(one.sizes)
    refusal = next((one.refusal for one in parts if one.refusal), None)
    return Measurement({name: sum(own) if own else None for name, own in known.items()}, sizes=sizes, refusal=refusal)
