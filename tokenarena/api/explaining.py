"""The verbs that explain: explain, probe, diff, audit and search."""

from collections.abc import Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path

from tokenarena import tokenizer_manager
from tokenarena.api.text import checked_text, load_selection
from tokenarena.corpus import Documents, Reading, Sources
from tokenarena.diagnosis import findings, probes, stages, vocabulary
from tokenarena.diagnosis.comparison import Comparison
from tokenarena.diagnosis.differences import Diff
from tokenarena.diagnosis.ids_file import IdsLike, read_ids
from tokenarena.errors import TokenArenaError, contained
from tokenarena.processes import Progress
from tokenarena.tokenizer_manager import TokenizerLike
from tokenarena.utils import replace_surrogates

LISTED_DIFFERENCES = 1_000
_MOST_PROBES, _MOST_PROBE_CHARS = 50, 200


def explain(text: str, tokenizer: TokenizerLike) -> stages.Explanation:
    """The text after each stage of the tokenizer, and what became of its unusual characters.

    >>> [(one.code_point, one.fate) for one in explain("it’s", "bytes").characters]
    [('U+2019', 'split into bytes')]
    """
    text, replaced = checked_text(text)
    notices = [f"Unpaired surrogates were replaced with U+FFFD: {replaced:,}."] if replaced else []
    loaded = tokenizer_manager.load(tokenizer)
    with contained(f"{loaded.name} failed on this text"):
        return stages.explain(text, loaded, notices)


def probe(tokenizers: Sequence[TokenizerLike] | None = None, *, extra: Sequence[str] = ()) -> probes.Probing:
    """What each tokenizer does with dashes, quotes, joiners and the like. Your `extra` texts come first."""
    texts = [checked_text(text)[0] for text in ([extra] if isinstance(extra, str) else extra) if text]
    if len(texts) > _MOST_PROBES or any(len(text) > _MOST_PROBE_CHARS for text in texts):
        raise TokenArenaError(
            f"There is room for {_MOST_PROBES} probes of {_MOST_PROBE_CHARS} characters. Give fewer or shorter ones."
        )
    return probes.probe(load_selection(tokenizers), texts)


def diff(
    corpus: Sources,
    tokenizer: TokenizerLike,
    other: TokenizerLike | None = None,
    *,
    ids: IdsLike | None = None,
    ids_key: str | None = None,
    limit: int | None = None,
    document: int | None = None,
    special_tokens: bool = False,
    listed: int = LISTED_DIFFERENCES,
    field: str | None = None,
    input_format: str | None = None,
    encoding: str = "utf-8",
    per_file: bool = False,
    progress: Progress | None = None,
) -> Diff:
    """Where a tokenizer parts from an `other`, or from `ids` made elsewhere (a file, or a list for each document).

    `corpus` is a path or an iterable of documents. `limit` takes the first documents, and `document` only that one,
    counted from 0. `special_tokens` compares the input that the model would get. Every document is counted, but
    only the first `listed` that differ are described.

    >>> diff(["same", "naïve"], "bytes", "characters").differences[0].document
    1
    """
    if (other is None) == (ids is None):
        raise TokenArenaError("Give either a second tokenizer or a file of ids (--ids) to compare with.")
    if document is not None and (document < 0 or limit is not None):
        raise TokenArenaError("Give either one document's number, counted from 0, or a limit.")
    if listed < 0:
        raise TokenArenaError(f"Cannot list {listed} documents. Give 0 or more.")
    first, last = (0, limit) if document is None else (document, document + 1)
    documents = Documents(corpus, Reading(field, None, encoding, per_file, last, input_format))
    loaded = tokenizer_manager.load(tokenizer)
    right = _name_of(ids) if other is None else tokenizer_manager.load(other)
    comparison = Comparison(loaded, right, special_tokens=special_tokens, listed=listed, in_full=document is not None)
    rows = None if ids is None else islice(read_ids(ids, ids_key), first, last)

    def report(done: int) -> None:
        if progress:
            progress(f"Compared {done:,} documents", documents.fraction)

    comparison.read(islice(documents, first, last), rows, first, report)
    return comparison.result([*_surplus(rows), *documents.notices])


def _name_of(ids: IdsLike | None) -> str:
    return replace_surrogates(Path(ids).name)[0] if isinstance(ids, str | PathLike) else "the given ids"


def _surplus(rows: Iterator[list[int]] | None) -> Iterator[str]:
    if rows is not None and next(rows, None) is not None:
        yield "The ids go on after the corpus ends. Check that they are of this corpus, without its blank lines."


def audit(tokenizer: TokenizerLike, *, other: TokenizerLike | None = None) -> findings.Audit:
    """What is wrong in a vocabulary, its scripts and token lengths, and its overlap with that of an `other`.

    >>> audit("bytes").counts["not_utf8"]
    128
    """
    loaded = tokenizer_manager.load(tokenizer)
    second = None if other is None else tokenizer_manager.load(other)
    with contained(f"The vocabulary of {loaded.name} cannot be read"):
        return findings.audit(loaded, second)


def search(
    query: str, tokenizer: TokenizerLike, *, by: vocabulary.SearchBy = "text", page: int = 1
) -> vocabulary.Matches:
    """One page of the vocabulary's entries that match. An empty query matches all.

    >>> [match.text for match in search("65-67", "bytes", by="id").matches]
    ['A', 'B', 'C']
    """
    if page < 1:
        raise TokenArenaError(f"There is no page {page}. Pages are counted from 1.")
    query, loaded = checked_text(query)[0], tokenizer_manager.load(tokenizer)
    with contained(f"The vocabulary of {loaded.name} cannot be read"):
        return vocabulary.search(loaded, query, by, page)
