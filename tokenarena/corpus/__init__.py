"""Files to documents, streamed."""

from collections.abc import Iterator
from pathlib import Path

from tokenarena import config
from tokenarena.corpus.inputs import STANDARD_INPUT, File, Reading, read_whole
from tokenarena.corpus.opening import Corpus, Location, Sources, open_stream

__all__ = ["Corpus", "Documents", "Location", "Reading", "Sources", "read_text"]


class Documents:
    """The documents of all the sources as plain strings, for a verb that takes one corpus. Iterate once."""

    def __init__(self, sources: Sources, reading: Reading | None = None) -> None:
        self.stream = open_stream(sources, reading or Reading())

    def __iter__(self) -> Iterator[str]:
        return (document.text for document in self.stream)


def read_text(path: str | Path, encoding: str = "utf-8") -> str:
    """One file, or standard input for "-", as one text to compare or inspect."""
    location = STANDARD_INPUT if path == STANDARD_INPUT else str(Path(path).absolute())
    return read_whole(File(location), Reading(encoding=encoding), config.TEXT_CHARS)
