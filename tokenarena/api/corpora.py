"""The verb for whole corpora."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from tokenarena import config
from tokenarena.analysis import parallel as across
from tokenarena.analysis import ranking, word_lists
from tokenarena.analysis.results import Report, Result
from tokenarena.analysis.tally import digest
from tokenarena.api.text import load_selection
from tokenarena.corpus import Reading, Sources, flores, named_paths
from tokenarena.corpus.inputs import STANDARD_INPUT, find_files
from tokenarena.corpus.parallel import find_parallel
from tokenarena.corpus.readers import Slice
from tokenarena.corpus.stream import Document, Stream
from tokenarena.corpus.word_lists import read_morphemes, read_words
from tokenarena.engine import cluster, local
from tokenarena.engine.scoring import Scoreboard, Terms
from tokenarena.errors import TokenArenaError, contained
from tokenarena.processes import Progress
from tokenarena.tokenizer_manager import TokenizerLike


@dataclass
class _Plan:
    """The corpora to count, by name."""

    corpora: Iterator[tuple[str, Iterable[Document]]]
    number: int
    reference: str | None = None
    split: str | None = None
    notices: list[str] = field(default_factory=list)


def benchmark(
    corpus: Sources | None,
    tokenizers: Sequence[TokenizerLike] | None = None,
    *,
    field: str | None = None,
    group_by: str | None = None,
    input_format: str | None = None,
    encoding: str = "utf-8",
    per_file: bool = False,
    limit: int | None = None,
    parallel: bool = False,
    languages: Sequence[str] | None = None,
    reference: str | None = None,
    split: str | None = None,
    join: bool = False,
    morphemes: str | Path | None = None,
    word_list: str | Path | None = None,
    price: float | None = None,
    window: int | None = None,
    loss_limit: float = config.DEFAULT_LOSS_LIMIT,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Rank tokenizers on a corpus: a path or glob, a list of `Path`s, "flores200", or an iterable of documents.

    The keywords are the options of `tokenarena bench`; `price` is per million tokens.

    >>> benchmark(["one two", "three"], ["bytes"])["bytes"].metrics["fertility"]
    4.0
    """
    terms, reading = Terms(loss_limit, price, window), Reading(field, group_by, encoding, per_file, limit, input_format)
    tell = progress or (lambda doing, fraction: None)
    lists = _read_word_lists(morphemes, word_list, encoding)
    if corpus is None and not lists:
        raise TokenArenaError("There is no corpus. Give a file, a folder, a glob or flores200.")
    wanted = [languages] if isinstance(languages, str) else languages or []
    plan = (
        _Plan(iter(()), 0) if corpus is None else _plan(corpus, reading, tell, parallel, wanted, reference, split, join)
    )
    tell("Loading tokenizers", None)
    board = Scoreboard(load_selection(tokenizers), terms)
    if board.tokenizers:
        _count(plan, board, scheduler, tell)
    elif corpus is not None:
        board.add("corpus", [])

    results = board.with_twins()
    if plan.reference:
        results = across.with_premiums(results, plan.reference, board.resampled)
    signature = ranking.signature(
        (one.stamp for one in board.tokenizers),
        documents="joined" if join else "files" if per_file else "lines or records",
        split=plan.split,
        limit=limit,
        reference=plan.reference,
        loss_limit=loss_limit,
        price=price,
        window=window,
        corpus=f"{(board.digest + sum(digest(list(map(str, words))) for _, words, _ in lists)) % 2**64:016x}",
    )
    return Report(
        "bench",
        signature,
        across.verdict(results, is_parallel=bool(plan.reference)) if results else "Each word is encoded after a space.",
        results + [result for name, words, score in lists for result in _score_list(board, name, words, score)],
        plan.notices + ranking.text_notices(results),
        plan.reference,
        across.fairness(results, board.resampled) if plan.reference else [],
    )


def _plan(
    corpus: Sources,
    reading: Reading,
    tell: Progress,
    aligned: bool,
    languages: Sequence[str],
    reference: str | None,
    split: str | None,
    join: bool,
) -> _Plan:
    paths = named_paths(corpus)
    paths = paths and [
        str(flores.fetch(tell)) if path == flores.NAME and not Path(path).exists() else path for path in paths
    ]
    found = paths and find_parallel(paths, split, aligned)
    if found:
        if reading.group_by or reading.per_file:
            raise TokenArenaError(
                "A parallel corpus is grouped by language, line by line. Drop --group-by and --per-file."
            )
        codes, against = found.choose(languages, reference)
        return _Plan(found.documents(codes, reading, join), len(codes), against, found.split)
    if languages or reference or join or aligned or split:
        raise TokenArenaError(
            "--lang, --reference and --join need a parallel corpus: FLORES, NTREX, or aligned files with --parallel."
        )
    if not paths:
        return _Plan(iter([("corpus", Stream([], reading, corpus))]), 1)  # type: ignore[arg-type]
    located = {path: find_files(path) for path in paths}
    short = ["standard input" if path == STANDARD_INPUT else Path(path).name or path for path in located]
    names = short if len(set(short)) == len(short) else list(located)
    streams = (Stream([Slice(file, size=file.size) for file in files], reading) for files, _ in located.values())
    notices = [notice for _, passed_over in located.values() for notice in passed_over]
    return _Plan(zip(names, streams, strict=True), len(names), notices=notices)


def _count(plan: _Plan, board: Scoreboard, scheduler: str | None, tell: Progress) -> None:
    def report(place: int, name: str, fraction: float | None) -> None:
        tell(f"Counting {name}", None if fraction is None else (place + fraction) / plan.number)

    with ExitStack() as stack:
        client = stack.enter_context(cluster.connect(scheduler)) if scheduler else None
        for place, (name, documents) in enumerate(plan.corpora):
            step = partial(report, place, name)
            step(0)
            if client:
                counts = cluster.count(client, documents, board.tokenizers, step)
            else:
                counts = local.count(documents, [one.backend for one in board.tokenizers], step)
            plan.notices += counts.account.notices()
            if not counts.groups:
                why = " ".join(counts.account.notices()) or "Check that it is the right file and column."
                raise TokenArenaError(f"{name} holds no text. {why}")
            for group, outcomes in sorted(counts.groups.items(), key=lambda item: item[0] or ""):
                board.add(name if group is None else group if plan.number == 1 else f"{name}: {group}", outcomes)


_WordList = tuple[str, list[Any], Callable[..., word_lists.Scores]]


def _read_word_lists(morphemes: str | Path | None, words: str | Path | None, encoding: str) -> list[_WordList]:
    lists: list[_WordList] = []
    if morphemes:
        name = f"Morphemes in {Path(morphemes).name}"
        lists.append((name, read_morphemes(Path(morphemes), encoding), word_lists.score_morphemes))
    if words:
        lists.append((f"Words in {Path(words).name}", read_words(Path(words), encoding), word_lists.score_retention))
    return lists


def _score_list(
    board: Scoreboard, name: str, words: list[Any], score: Callable[..., word_lists.Scores]
) -> list[Result]:
    results = []
    for one in board.tokenizers:
        try:
            with contained("It failed on this list"):
                counts, metrics = score(one.backend, words)
            results.append(Result(one.name, name, ranking.card_of(one), counts=counts, metrics=metrics))
        except TokenArenaError as error:
            results.append(ranking.failed(one, name, str(error)))
    return results + [ranking.failed(one, name, one.reason) for one in board.failures]
