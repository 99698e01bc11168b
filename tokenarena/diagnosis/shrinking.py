"""Cut a text down to the least that still shows a fault."""

from bisect import bisect_left
from collections.abc import Callable

# For each of several texts, whether it shows the fault.
Shows = Callable[[list[str]], list[bool]]
_TRIED_IN_FULL = 3
_SHORT = 200


def shortest(text: str, shows: Shows) -> str | None:
    """The shortest part of up to three characters, or else a text from which no one character can be taken.

    A text that stays long, as for truncation, is only trimmed at its ends. None if the text does not show the fault.
    """
    if not shows([text])[0]:
        return None
    for length in range(1, _TRIED_IN_FULL + 1) if len(text) <= _SHORT else ():
        if part := _first([text[at : at + length] for at in range(len(text) - length + 1)], shows):
            return part
    # Bisection only ever settles on a length that it has seen to show the fault, or on the whole.
    text = text[: bisect_left(range(len(text)), True, lo=1, key=lambda length: shows([text[:length]])[0])]
    text = text[-bisect_left(range(len(text)), True, lo=1, key=lambda length: shows([text[-length:]])[0]) :]
    while 1 < len(text) <= _SHORT and (less := _first([text[:at] + text[at + 1 :] for at in range(len(text))], shows)):
        text = less
    return text


def _first(texts: list[str], shows: Shows) -> str | None:
    texts = list(dict.fromkeys(texts))
    return next((text for text, does in zip(texts, shows(texts), strict=True) if does), None)
