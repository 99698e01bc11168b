"""The verb for whole corpora."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from tokenarena.analysis import choosing, differences
from tokenarena.analysis.billing.finding_terms import terms_for
from tokenarena.analysis.billing.terms import Terms
from tokenarena.analysis.entrants import entrants, to_count
from tokenarena.analysis.results import Report
from tokenarena.analysis.run import CleanedCounts, Counts, Run, Settings
from tokenarena.analysis.scoring import score
from tokenarena.api.corpus_counts import Counted
from tokenarena.api.strictness import check_strictly
from tokenarena.api.text import selection_of
from tokenarena.corpus import cleaning, plainer
from tokenarena.corpus.cleaning import AS_WRITTEN, Steps
from tokenarena.corpus.log import Summary
from tokenarena.corpus.opening import CorpusLike, Opened, open_corpora, open_word_lists
from tokenarena.counting.engine.counter import Method
from tokenarena.errors import TokenArenaError
from tokenarena.export import document_table
from tokenarena.messages import Message
from tokenarena.options.base import takes
from tokenarena.options.measuring import BenchOptions
from tokenarena.options.reading import Reading
from tokenarena.system.processes import Progress, no_progress
from tokenarena.tokenizer_manager.backend.fast_encoder import encoder_version
from tokenarena.tokenizer_manager.loading import LoadFailure, Tokenizer, TokenizerLike


class Measured(NamedTuple):
    run: Run
    counts: Counts
    cleaned: CleanedCounts


@takes(BenchOptions)
def benchmark(
    corpus: CorpusLike | None,
    tokenizers: Sequence[TokenizerLike] | None = None,
    *,
    options: BenchOptions,
    progress: Progress | None = None,
) -> Report:
    """Rank tokenizers on whole corpora.

    Args:
        corpus: A path, folder or glob; a list of `Path`s, each a corpus of its own; "flores200"; or any iterable of
            documents, or of records such as conversations. None if there are only word lists.
        tokenizers: Names, paths or objects. By default XLM-R, mBERT and GPT-2.
        progress: Called with a description, and the fraction done or None.

    >>> benchmark(["one two", "three"], ["bytes"])["bytes"].metrics["fertility"]
    4.0
    """
    report = score(*measure(corpus, tokenizers, options, progress))
    if options.strict:
        check_strictly(report.read, report)
    try:
        return choosing.as_chosen(report, options)
    except TokenArenaError as error:
        if options.strict:
            raise
        # The run may have taken hours, and can be shown in another way.
        return replace(report, notices=[*report.notices, str(error)])


def measure(
    corpus: CorpusLike | None,
    tokenizers: Sequence[TokenizerLike] | None,
    options: BenchOptions,
    progress: Progress | None,
    *,
    always_plainer: bool = False,
) -> Measured:
    """Count a benchmark. Unless `always_plainer`, the plainer spellings are counted only if they may be needed."""
    progress = progress or no_progress
    settings = _settings_asked_for(options)  # first, so that a wrong one is refused before any download
    lists = open_word_lists(options.morphemes, options.word_list, options.encoding)
    if corpus is None and not lists:
        raise TokenArenaError("There is no corpus. Give a file, a folder, a glob or flores200.")
    opened = Opened() if corpus is None else open_corpora(corpus, options, options, progress)
    opened.check_sizes()
    if options.per_document and corpus is None:
        raise TokenArenaError(BenchOptions.per_document, " needs a corpus. A word list has no documents.")
    if options.per_document:
        document_table.check_destination(Path(options.per_document), [*opened.corpora, *lists])
    progress("Loading tokenizers", None)
    chosen = selection_of(tokenizers).load_all()
    terms = terms_for(chosen, options)
    if options.pair:
        differences.names_of(options.pair, {entrant.name: entrant.card.label for entrant in entrants(chosen, {})})

    counted = Counted(list(to_count(chosen).values()), options, progress)
    with _document_writer(chosen, options) as writer:
        method = _method(_rooms(chosen, terms), settings.clean, opened, options, always_plainer=always_plainer)
        counted.add_corpora(opened, method, writer)
    if corpus is not None and not method.cleanings and counted.needs_plainer_texts():
        counted.add_plainer_texts(open_corpora(corpus, options, options, progress))
    for word_list in lists:
        counted.add_list(word_list)

    summary = Summary.of([corpus.log for corpus in opened.corpora], options)
    summary_of_lists = Summary.of([word_list.log for word_list in lists], Reading())
    terms, on_prices = _terms_that_apply(terms, options, has_conversations=counted.has_conversations())
    notices = [*opened.notices, *summary.notices, *summary_of_lists.notices, *counted.notices(), *on_prices]
    settings = _with_what_was_read(replace(settings, terms=terms), options, opened, summary)
    read = summary.read + summary_of_lists.read
    run = Run("bench", entrants(chosen, counted.counts), counted.cards, settings, notices, read)
    least_cleaning_first = {steps: counted.cleaned[steps] for steps in sorted(counted.cleaned, key=len)}
    return Measured(run, counted.counts, least_cleaning_first)


def _method(
    rooms: tuple[tuple[int, ...], ...], clean: Steps, opened: Opened, options: BenchOptions, *, always_plainer: bool
) -> Method:
    """Decide which spellings of the text the first reading counts, and for which it keeps single documents."""
    asked_for = (clean,) if clean else ()
    has_one_reading = not all(corpus.can_be_read_again for corpus in opened.corpora)
    cleanings = asked_for or (plainer.PLAINER if always_plainer or has_one_reading else ())
    by_document = (AS_WRITTEN, *asked_for) if options.per_document else ()
    return Method(rooms, options.fast, cleanings, by_document)


def _terms_that_apply(terms: Terms, options: BenchOptions, *, has_conversations: bool) -> tuple[Terms, list[str]]:
    """Return the prices and windows for the kind of corpus that was read, with notices on those that are of no use."""
    notices = []
    if not has_conversations:
        if terms.prices_output:
            notices.append("There are no conversations, so all the text is priced as input.")
        terms = terms.for_plain_text()
    wants_a_cost = has_conversations or options.price or options.monthly
    if wants_a_cost and terms.by_name and not any(model.price for model in terms.by_name.values()):
        notices.append(
            Message("No list price is known for these tokenizers. For a cost, give ", BenchOptions.price, ".")
        )
    return terms, notices


def _document_writer(
    chosen: Sequence[Tokenizer | LoadFailure], options: BenchOptions
) -> AbstractContextManager[document_table.Writer | None]:
    identities = list(to_count(chosen))
    if not options.per_document or not identities:
        return nullcontext()
    loaded = [tokenizer for tokenizer in chosen if isinstance(tokenizer, Tokenizer)]
    places = {tokenizer.name: identities.index(tokenizer.identity) for tokenizer in loaded}
    return document_table.writing(Path(options.per_document), places)


def _settings_asked_for(options: BenchOptions) -> Settings:
    if options.metric:
        choosing.metric_named(options.metric)
    return Settings(
        options.loss_limit,
        limit=options.limit,
        clean=tuple(cleaning.step_names(options.clean)),
        fast=encoder_version() if options.fast else None,
    )


def _rooms(chosen: Sequence[Tokenizer | LoadFailure], terms: Terms) -> tuple[tuple[int, ...], ...]:
    """Return the sizes of chunk for each counted tokenizer. Models that share one may differ in their windows."""
    rooms: dict[str, set[int | None]] = {identity: set() for identity in to_count(chosen)}
    for tokenizer in chosen:
        if isinstance(tokenizer, Tokenizer):
            rooms[tokenizer.identity].add(terms[tokenizer.name].room)
    return tuple(tuple(sorted(filter(None, of_one))) for of_one in rooms.values())


def _with_what_was_read(settings: Settings, options: BenchOptions, opened: Opened, summary: Summary) -> Settings:
    """Add the settings that are known only once the files have been read."""
    has_code = any(file.kind == "code" for corpus in opened.corpora for file in corpus.log.files.values())
    documents = settings.documents
    if options.join:
        documents = "joined"
    elif has_code or Reading.per_file in summary.applied:
        documents = "files"
    return replace(
        settings,
        documents=documents,
        reading=options.signed(summary.applied),
        lexers=f"pygments-{version('pygments')}" if has_code else None,
        split=opened.split,
        reference=opened.reference,
    )
