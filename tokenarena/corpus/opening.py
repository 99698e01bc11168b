"""From what the user names to the corpora that are counted. Every verb opens its corpus here."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from tokenarena.corpus import flores, word_lists
from tokenarena.corpus.inputs import STANDARD_INPUT, Reading, find_files
from tokenarena.corpus.parallel import find_parallel
from tokenarena.corpus.readers import Slice
from tokenarena.corpus.stream import Document, Stream
from tokenarena.errors import TokenArenaError
from tokenarena.processes import Progress

# A path, glob, "-" or hf:// path; a list of Path objects; or any other iterable, whose strings are the documents.
Sources = str | os.PathLike[str] | Iterable[Any]
# One pasted text; any documents; one language of a parallel corpus; a word list, plain or cut into its morphemes.
CorpusKind = Literal["text", "documents", "parallel", "words", "morphemes"]


class Location(str):
    """A string in a list that names a file. `Path` would spoil `hf://`, and a plain string there is a document."""

    __slots__ = ()


@dataclass(frozen=True)
class Corpus:
    name: str
    kind: CorpusKind
    language: str | None  # Only the corpora of a parallel one have it: any other name is just a name.
    documents: Iterable[Document]  # Iterate once.

    @property
    def notices(self) -> list[str]:
        """Complete once the documents have been read."""
        return self.documents.notices if isinstance(self.documents, Stream) else []


@dataclass(frozen=True)
class Languages:
    """What the user asked of a parallel corpus."""

    aligned: bool = False  # The files are translations of each other, whatever their names.
    wanted: Sequence[str] = ()
    reference: str | None = None
    split: str | None = None
    join: bool = False


@dataclass(frozen=True)
class Opened:
    corpora: list[Corpus] = field(default_factory=list)
    reference: str | None = None
    only_for_reference: bool = False  # The user did not choose that language.
    split: str | None = None
    notices: list[str] = field(default_factory=list)


def open_stream(sources: Sources, reading: Reading) -> Stream:
    """The documents of all the sources, as one."""
    paths = _named_paths(sources)
    if paths is None:
        return Stream([], reading, strings=sources)  # type: ignore[arg-type]
    found = [find_files(path) for path in paths]
    slices = [Slice(file, size=file.size) for files, _ in found for file in files]
    return Stream(slices, reading, passed_over=[notice for _, notices in found for notice in notices])


def open_corpora(sources: Sources, reading: Reading, languages: Languages, progress: Progress) -> Opened:
    """A corpus for each path, or for each language of a parallel corpus."""
    paths = [
        str(flores.fetch(progress)) if path == flores.NAME and not Path(path).exists() else path
        for path in dict.fromkeys(_named_paths(sources) or [])
    ]
    if paths and (parallel := find_parallel(paths, languages.split, languages.aligned)):
        if reading.group_by or reading.per_file:
            raise TokenArenaError(
                "A parallel corpus is grouped by language, line by line. Drop --group-by and --per-file."
            )
        chosen, reference = parallel.choose(languages.wanted, languages.reference)
        documents, notices = parallel.read(list(dict.fromkeys([reference, *chosen])), reading, languages.join)
        corpora = [Corpus(code, "parallel", code, own) for code, own in documents.items()]
        return Opened(corpora, reference, reference not in chosen, parallel.split, notices)
    if languages != Languages():
        raise TokenArenaError(
            "--lang, --reference and --join need a parallel corpus: FLORES, NTREX, or aligned files with --parallel."
        )
    if not paths:
        return Opened([Corpus("corpus", "documents", None, open_stream(sources, reading))])
    short = ["standard input" if path == STANDARD_INPUT else Path(path).name or path for path in paths]
    named = zip(short if len(set(short)) == len(short) else paths, paths, strict=True)
    return Opened([Corpus(name, "documents", None, open_stream(path, reading)) for name, path in named])


def open_word_lists(morphemes: str | Path | None, words: str | Path | None, encoding: str) -> list[Corpus]:
    """Each word is a document. In a list of morphemes it has a space between them."""
    corpora = []
    if morphemes:
        cut = [Document(" ".join(parts)) for parts in word_lists.read_morphemes(Path(morphemes), encoding)]
        corpora.append(Corpus(f"Morphemes in {Path(morphemes).name}", "morphemes", None, cut))
    if words:
        whole = [Document(word) for word in word_lists.read_words(Path(words), encoding)]
        corpora.append(Corpus(f"Words in {Path(words).name}", "words", None, whole))
    return corpora


def _named_paths(sources: Sources) -> list[str] | None:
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
