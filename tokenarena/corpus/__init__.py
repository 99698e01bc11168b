"""Files to documents, streamed."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tokenarena import config
from tokenarena.corpus.inputs import STANDARD_INPUT, File, Reading, find_files, read_whole
from tokenarena.corpus.readers import Slice
from tokenarena.corpus.stream import Stream
from tokenarena.errors import TokenArenaError

__all__ = ["Documents", "Location", "Reading", "Sources", "named_paths", "read_text"]

# A path, glob, "-" or hf:// path; a list of Path objects; or any other iterable, whose strings are the documents.
Sources = str | os.PathLike[str] | Iterable[Any]


class Location(str):
    """A string in a list that names a file. `Path` would spoil `hf://`, and a plain string there is a document."""

    __slots__ = ()


def named_paths(sources: Sources) -> list[str] | None:
    """The paths that were given, or None when the documents themselves were."""
    if isinstance(sources, str | os.PathLike):
        return [os.fspath(sources)]
    if (
        isinstance(sources, list | tuple)
        and sources
        and all(isinstance(one, os.PathLike | Location) for one in sources)
    ):
        return [os.fspath(one) for one in sources]
    if not isinstance(sources, Iterable) or hasattr(sources, "columns"):
        raise TokenArenaError("The corpus must be a path, or an iterable of strings such as one column of a table.")
    return None


class Documents:
    """The documents of all the sources, as one stream of strings. Iterate once."""

    def __init__(self, sources: Sources, reading: Reading | None = None) -> None:
        paths = named_paths(sources)
        found = [find_files(path) for path in paths or []]
        self._passed_over = [notice for _, notices in found for notice in notices]
        slices = [Slice(file, size=file.size) for files, _ in found for file in files]
        self._stream = Stream(slices, reading or Reading(), () if paths else sources)  # type: ignore[arg-type]

    def __iter__(self) -> Iterator[str]:
        return (document.text for document in self._stream)

    @property
    def fraction(self) -> float | None:
        return self._stream.fraction

    @property
    def notices(self) -> list[str]:
        """Complete once the documents have been read."""
        return self._passed_over + self._stream.account.notices()


def read_text(path: str | Path, encoding: str = "utf-8") -> str:
    """One file, or standard input for "-", as one text to compare or inspect."""
    location = STANDARD_INPUT if path == STANDARD_INPUT else str(Path(path).absolute())
    return read_whole(File(location), Reading(encoding=encoding), config.TEXT_CHARS)
