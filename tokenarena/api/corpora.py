"""The verb for whole corpora."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from tokenarena import config
from tokenarena.analysis import word_lists
from tokenarena.analysis.entrants import entrants, to_count
from tokenarena.analysis.prices import Prices, PricesLike
from tokenarena.analysis.results import CorpusCard, Report
from tokenarena.analysis.run import Measurement, Run, Settings
from tokenarena.analysis.scoring import score
from tokenarena.analysis.tally import Tally
from tokenarena.api.strictness import check_strictly
from tokenarena.api.text import load_selection
from tokenarena.corpus import Corpus, Fields, Reading, Sources, cleaning
from tokenarena.corpus.log import Summary
from tokenarena.corpus.opening import Languages, Opened, open_corpora, open_word_lists
from tokenarena.digest import Digest
from tokenarena.engine import cluster, local
from tokenarena.errors import TokenArenaError
from tokenarena.processes import Progress
from tokenarena.tokenizer_manager import Tokenizer, TokenizerLike
from tokenarena.utils import several

# A corpus or one of its groups, and for each tokenizer what was counted or why that failed.
_Counted = tuple[CorpusCard, list[Measurement | str]]


def benchmark(
    corpus: Sources | None,
    tokenizers: Sequence[TokenizerLike] | None = None,
    *,
    field: Fields = None,
    no_header: bool = False,
    group_by: str | None = None,
    input_format: str | None = None,
    encoding: str | None = None,
    per_file: bool = False,
    limit: int | None = None,
    parallel: bool = False,
    languages: Sequence[str] | None = None,
    reference: str | None = None,
    split: str | None = None,
    join: bool = False,
    morphemes: str | Path | None = None,
    word_list: str | Path | None = None,
    code: bool = False,
    clean: Sequence[str] = (),
    price: PricesLike = None,
    window: int | None = None,
    loss_limit: float = config.DEFAULT_LOSS_LIMIT,
    scheduler: str | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Rank tokenizers on whole corpora.

    Args:
        corpus: A path, folder or glob; a list of `Path`s, each a corpus of its own; "flores200"; or any iterable of
            documents, or of records such as conversations. None if there are only word lists.
        tokenizers: Names, paths or objects. By default XLM-R, mBERT and GPT-2.
        field: The column, key or dotted path that holds the text, such as "translation.ar". A list of them is joined.
        no_header: The table has no header, so `field` is a column's number, counted from 1.
        group_by: A column, such as "dialect", each of whose values gets results of its own.
        input_format: How to read the files, such as "csv", where their ending does not say it.
        encoding: Of the files, such as "cp1256". By default UTF-8, or what a byte-order mark says.
        per_file: Take each text file as one document, not each line.
        limit: Take only the first documents of each corpus.
        parallel: The files are translations of each other, line by line. FLORES and NTREX are known without it.
        languages: Of a parallel corpus, by code or name. By default all.
        reference: The language that premiums are against. By default English.
        split: Of FLORES: "dev", "devtest" (the default) or "all".
        join: Join each language into one text, as Petrov et al. do.
        morphemes: A gold file with lines like `unkind<TAB>un kind`, for morpheme precision and recall.
        word_list: A file with one word on each line, for STRR on a list.
        code: Take each source file as one document, grouped by its programming language.
        clean: Also count the tokens after these steps, such as "arabic-alef", or presets, such as "hindi".
        price: Per million tokens: 2.5, "2.5/10" for input and output, "GPT-4o=2.5/10" for one tokenizer, a list of
            such strings, or a dict by tokenizer.
        window: Your context window in tokens, for the metrics `context_words` and `overflow_rate`.
        loss_limit: A tokenizer that loses a larger share of a corpus has no rank on it.
        scheduler: The address of a Dask scheduler to count on.
        strict: Raise an error if a tokenizer fails or a record is left out.
        progress: Called with a description, and the fraction done or None.

    >>> benchmark(["one two", "three"], ["bytes"])["bytes"].metrics["fertility"]
    4.0
    """
    settings = Settings(
        loss_limit, Prices.parse(price), window, limit=limit, clean=(*cleaning.step_names(several(clean)),)
    )
    reading = Reading(field, group_by, encoding, per_file, limit, input_format, no_header, code)
    tell = progress or (lambda doing, fraction: None)
    lists = open_word_lists(morphemes, word_list, encoding)
    if corpus is None and not lists:
        raise TokenArenaError("There is no corpus. Give a file, a folder, a glob or flores200.")
    wanted = Languages(parallel, several(languages), reference or None, split or None, join)
    opened = Opened() if corpus is None else open_corpora(corpus, reading, wanted, tell)
    tell("Loading tokenizers", None)
    chosen = load_selection(tokenizers)
    working, prices = to_count(chosen), settings.prices.among([one.name for one in chosen])

    counted = [*_count(opened, reading, list(working.values()), settings.clean, scheduler, tell)]
    counted += [_count_list(one, list(working.values())) for one in lists]
    counts = {
        (identity, card.name): one
        for card, measured in counted
        for identity, one in zip(working, measured, strict=True)
    }
    summary = Summary.of((one.log for one in opened.corpora), reading)
    of_lists = Summary.of((one.log for one in lists), Reading())
    notices = opened.notices + summary.notices + of_lists.notices
    if prices != prices.for_input_only() and not any(map(_has_conversations, counts.values())):
        prices = prices.for_input_only()
        notices.append("There are no conversations, so all the text is priced as input.")
    has_code = any(file.kind == "code" for one in opened.corpora for file in one.log.files.values())
    settings = replace(
        settings,
        prices=prices,
        documents="joined" if join else "files" if has_code or "--per-file" in summary.applied else settings.documents,
        lexers=f"pygments-{version('pygments')}" if has_code else None,
        split=opened.split,
        reference=opened.reference,
    )
    cards = [card for card, _ in counted]
    report = score(
        Run("bench", entrants(chosen, counts), cards, settings, notices, summary.read + of_lists.read), counts
    )
    if strict:
        check_strictly(report.read, report)
    return report


def _has_conversations(measured: Measurement | str) -> bool:
    return isinstance(measured, Measurement) and bool(measured.counts.get("conversations"))


def _count(
    opened: Opened,
    reading: Reading,
    tokenizers: list[Tokenizer],
    clean: Sequence[str],
    scheduler: str | None,
    tell: Progress,
) -> Iterator[_Counted]:
    """Of each corpus only its measurements are kept, so that memory does not grow with their number."""

    def advance(place: int, name: str, fraction: float | None) -> None:
        tell(f"Counting {name}", None if fraction is None else (place + fraction) / len(opened.corpora))

    with ExitStack() as stack:
        client = stack.enter_context(cluster.connect(scheduler)) if scheduler and tokenizers else None
        for place, corpus in enumerate(opened.corpora):
            chosen = not (opened.only_for_reference and corpus.name == opened.reference)
            card = CorpusCard(corpus.name, corpus.kind, corpus.language, chosen=chosen)
            if not tokenizers:
                yield card, []
                continue
            on_progress = partial(advance, place, corpus.name)
            on_progress(0)
            if client:
                counts = cluster.count(client, corpus.documents, tokenizers, clean, on_progress)
            else:
                counts = local.count(corpus.documents, [one.backend for one in tokenizers], clean, on_progress)
            if not counts.groups:
                why = opened.notices + Summary.of([corpus.log], reading).notices
                advice = " ".join(why) or "Check that it is the right file and column."
                raise TokenArenaError(f"{corpus.name} holds no text. {advice}")
            for value, group in sorted(counts.groups.items(), key=lambda item: item[0] or ""):
                name = corpus.name if value is None else f"{corpus.name}: {value}" if opened.corpora[1:] else value
                measured = [one.of_corpus() if isinstance(one, Tally) else one for one in group.tallies]
                yield replace(card, name=name, hash=str(group.digest)), measured


def _count_list(corpus: Corpus, tokenizers: list[Tokenizer]) -> _Counted:
    words = [document.text for document in corpus.documents]
    card = CorpusCard(corpus.name, corpus.kind, hash=str(Digest.of(words)))
    return card, [word_lists.measure(one.backend, words, corpus.kind) for one in tokenizers]
