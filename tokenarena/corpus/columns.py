"""Records of a corpus, and the choice of their text column."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tokenarena.corpus.inputs import Reading
from tokenarena.errors import TokenArenaError

NO_GROUP = "(none)"


class Record(NamedTuple):
    """A document, or what is wrong with the record that should have held one."""

    line: int
    text: str = ""
    group: str | None = None
    problem: str | None = None


def find_column(names: Sequence[str], wanted: str) -> list[int]:
    exact = [place for place, name in enumerate(names) if name == wanted]
    return exact or [place for place, name in enumerate(names) if name.strip().casefold() == wanted.strip().casefold()]


def choose_columns(names: Sequence[str], reading: Reading, file_name: str) -> tuple[int, int | None]:
    """The places of the text column and the grouping column."""

    def choose(wanted: str, flag: str, fallback: list[int]) -> int:
        found = find_column(names, wanted) or fallback
        if len(found) == 1:
            return found[0]
        listed = ", ".join(name[:40] for name in names[:30] if name.strip())
        problem = "more than one column" if find_column(names, wanted) else "no column"
        raise TokenArenaError(f"{file_name} has {problem} named {wanted!r}. Choose one with {flag}: {listed}.")

    named = [place for place, name in enumerate(names) if name.strip()]
    text = choose(reading.field or "text", "--field", [] if reading.field else named)
    return text, choose(reading.group_by, "--group-by", []) if reading.group_by else None


def record_of(line: int, text: Any, group: Any, reading: Reading) -> Record:
    if not isinstance(text, str):
        return Record(line, problem="its text is missing" if text is None else "its text is not a string")
    if not reading.group_by:
        return Record(line, text)
    return Record(line, text, NO_GROUP if group is None else str(group).strip() or NO_GROUP)
