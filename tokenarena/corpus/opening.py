"""From what the user names to the corpora that are counted. Every verb opens its corpus here."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tokenarena.corpus import word_lists
from tokenarena.corpus.descriptions import CorpusKind
from tokenarena.corpus.files.inputs import File, Slice
from tokenarena.corpus.finding import find_files
from tokenarena.corpus.formats import kind_of
from tokenarena.corpus.log import Log
from tokenarena.corpus.parallel import ParallelCorpus, find_parallel, flores
from tokenarena.corpus.size_check import check_size
from tokenarena.corpus.stream import Document, Stream
from tokenarena.errors import TokenArenaError
from tokenarena.messages import Message
from tokenarena.options.reading import Parallel, Reading
from tokenarena.system.processes import Progress

# A path, glob, "-" or hf:// path; a list of Path objects; or any other iterable, of documents or of records.
CorpusLike = str | os.PathLike[str] | Iterable[object]


class Location(str):
    """A string in a list that names a file. `Path` would spoil `hf://`, and a plain string there is a document."""

    __slots__ = ()


@dataclass(frozen=True)
class Corpus:
    name: str
    kind: CorpusKind
    language: str | None  # Only the corpora of a parallel one have it: any other name is just a name.
    documents: Iterable[Document]  # Iterate once.
    log: Log  # complete once the documents have been read
    size: int = 0  # of its files in bytes, where that is known
    can_be_read_again: bool = True  # by opening it anew
    files: Sequence[File] = ()

    @classmethod
    def of(cls, name: str, stream: Stream) -> "Corpus":
        size = 0 if stream.reading.limit else stream.size
        files = [part.file for part in stream.slices]
        return cls(name, "documents", None, stream, stream.log, size, stream.can_be_read_again, files)


@dataclass(frozen=True)
class Opened:
    """The corpora of a run. The reference language and the split are those of a parallel corpus."""

    corpora: list[Corpus] = field(default_factory=list)
    reference: str | None = None
    only_for_reference: bool = False  # The user did not choose that language.
    split: str | None = None
    notices: list[str] = field(default_factory=list)

    def check_sizes(self) -> None:
        """Refuse any corpus past the size limit. The files of a parallel one have been read already."""
        for corpus in self.corpora:
            if isinstance(corpus.documents, Stream):
                check_size(corpus.documents)


def open_stream(sources: CorpusLike, reading: Reading) -> Stream:
    """Return the documents of all the sources as one stream."""
    paths = _named_paths(sources)
    if paths is None:
        return Stream([], reading, given=sources)  # type: ignore[arg-type]
    slices, passed_over = [], []
    for path in paths:
        files, notices = find_files(path, reading)
        slices += [Slice(file, size=file.size) for file in files]
        passed_over += notices
    stream = Stream(slices, reading)
    stream.log.passed_over = passed_over
    return stream


def open_corpora(sources: CorpusLike, reading: Reading, asked: Parallel, progress: Progress) -> Opened:
    """Return a corpus for each path, or for each language of a parallel corpus."""
    paths = list(dict.fromkeys(_named_paths(sources) or []))
    if flores.NAME in paths and not Path(flores.NAME).exists():
        paths[paths.index(flores.NAME)] = str(flores.fetch(progress))
    if paths and (parallel := find_parallel(paths, asked.split, asked.parallel)):
        return _open_languages(parallel, reading, asked)
    if needless := [option for option in Parallel.declared() if asked.is_set(option)]:
        advice = Message("Give the files of FLORES or NTREX, or ", Parallel.parallel.set_to(), ".")
        raise TokenArenaError(needless[0], " needs a parallel corpus. ", advice)
    if not paths:
        return Opened([Corpus.of("corpus", open_stream(sources, reading))])
    return Opened(_open_each(paths, reading))


def _open_languages(parallel: ParallelCorpus, reading: Reading, asked: Parallel) -> Opened:
    """Return a corpus for the reference language and for each chosen one."""
    for option in (Reading.group_by, Reading.per_file, Reading.code):
        if reading.is_set(option):
            raise TokenArenaError("A parallel corpus is grouped by language. It cannot go with ", option, ".")
    chosen, reference = parallel.choose(asked.languages, asked.reference)
    codes = list(dict.fromkeys([reference, *chosen]))
    languages, notices = parallel.read(codes, reading, asked.join)
    corpora = []
    for code, (documents, log) in languages.items():
        size = 0 if reading.limit else sum(file.size for file in parallel.files[code])
        corpora.append(Corpus(code, "parallel", code, documents, log, size, files=parallel.files[code]))
    return Opened(corpora, reference, reference not in chosen, parallel.split, parallel.passed_over + notices)


def _open_each(paths: list[str], reading: Reading) -> list[Corpus]:
    """Return a corpus for each path, and one for all the source files among them."""
    # A shell hands over `*.py` as many files, which belong together like those of a folder.
    source_files = [Location(path) for path in paths if kind_of(File(path), reading) == "code" and Path(path).is_file()]
    corpora = [Corpus.of("source files", open_stream(source_files, reading))] if source_files else []

    pooled = set(source_files)
    others = [path for path in paths if path not in pooled]
    names = [File(path).name or path for path in others]
    if len(set(names)) < len(names):
        names = others
    return corpora + [Corpus.of(name, open_stream(path, reading)) for name, path in zip(names, others, strict=True)]


def open_word_lists(morphemes: str | None, words: str | None, encoding: str | None) -> list[Corpus]:
    """Return a corpus for each of the two paths that is given."""
    paths: dict[CorpusKind, str | None] = {"morphemes": morphemes, "words": words}
    corpora = []
    for kind, path in paths.items():
        if path:
            documents, log = word_lists.read_list(Path(path), encoding, with_morphemes=kind == "morphemes")
            corpora.append(
                Corpus(f"{kind.capitalize()} in {Path(path).name}", kind, None, documents, log, files=[File(path)])
            )
    return corpora


def _named_paths(sources: CorpusLike) -> list[str] | None:
    """Return the paths that were given, or None when the documents themselves were."""
    if isinstance(sources, str | os.PathLike):
        return [os.fspath(sources)]
    if isinstance(sources, list | tuple):
        are_paths = all(isinstance(source, os.PathLike | Location) for source in sources)
        if sources and are_paths:
            return [os.fspath(source) for source in sources]
    if isinstance(sources, Mapping):
        keys = ", ".join(repr(key)[:30] for key in list(sources)[:5])
        raise TokenArenaError(
            f"The corpus is a dict (with the keys {keys}). Give the texts under one key, or its values."
        )
    is_data_frame = hasattr(sources, "columns")  # Iterating over one gives the names of its columns.
    if not isinstance(sources, Iterable) or is_data_frame:
        raise TokenArenaError("The corpus must be a path, or an iterable of strings such as one column of a table.")
    return None
