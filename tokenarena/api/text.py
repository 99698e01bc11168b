"""The verbs for one text: compare, inspect and decode; and the list of tokenizers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import regex

from tokenarena import catalogue, config, tokenizer_manager
from tokenarena.analysis import metrics, ranking
from tokenarena.analysis.measure import Measured, measure
from tokenarena.analysis.passage import Segmentation
from tokenarena.analysis.results import Catalogue, Chat, Decoding, Inspection, Report, Result, Trace, tokens_of
from tokenarena.analysis.tally import digest
from tokenarena.errors import TokenArenaError, TokenizerError, contained
from tokenarena.tokenizer_manager import Failure, Tokenizer, TokenizerLike
from tokenarena.tokenizer_manager.sources import stored_names
from tokenarena.utils import replace_surrogates

_CORPUS = "text"


def checked_text(text: str) -> tuple[str, int]:
    """The text with its surrogates replaced, and their number."""
    if not isinstance(text, str):
        raise TokenArenaError(f"The text must be a string, not {type(text).__name__}. For a corpus, use benchmark.")
    config.TEXT_CHARS.check(len(text), "The text", "Shorten it, or benchmark it as a corpus.")
    return replace_surrogates(text)


def compare(
    text: str, tokenizers: Sequence[TokenizerLike] | None = None, *, loss_limit: float = config.DEFAULT_LOSS_LIMIT
) -> Report:
    """Rank tokenizers on one text. One that fails, or loses more than `loss_limit` of the text, gets no rank.

    >>> compare("héllo", ["bytes", "characters"]).verdict
    'characters suits this text best: 5 tokens, 17% fewer than bytes.'
    """
    text, replaced = checked_text(text)
    metrics.check_loss_limit(loss_limit)
    chosen = load_selection(tokenizers)
    working = [one for one in chosen if isinstance(one, Tokenizer)]
    outcomes = measure(Segmentation.whole([text]), [one.backend for one in working])
    results = [_result(one, outcome, replaced, loss_limit) for one, outcome in zip(working, outcomes, strict=True)]
    same = ranking.twins(working, {result.tokenizer: result.counts["tokens"] for result in results if not result.error})
    results = [replace(result, same_as=same.get(result.tokenizer)) for result in results]
    results += [ranking.failed(one, _CORPUS, one.reason) for one in chosen if isinstance(one, Failure)]
    results = ranking.ranked(results)
    signature = ranking.signature(
        (one.stamp for one in working), documents="whole", loss_limit=loss_limit, corpus=f"{digest([text]):016x}"
    )
    return Report("compare", signature, ranking.verdict(results), results, ranking.text_notices(results), text=text)


def load_selection(tokenizers: Sequence[TokenizerLike] | None) -> list[Tokenizer | Failure]:
    chosen = tokenizer_manager.load_all(catalogue.DEFAULT_SET if tokenizers is None else tokenizers)
    if not chosen:
        raise TokenArenaError("No tokenizer is chosen. Name at least one.")
    return chosen


def _result(tokenizer: Tokenizer, outcome: Measured | TokenArenaError, replaced: int, loss_limit: float) -> Result:
    if not isinstance(outcome, Measured):
        return ranking.failed(tokenizer, _CORPUS, str(outcome))
    outcome.tally.sums["surrogates_replaced"] = replaced
    result = ranking.from_tally(tokenizer, _CORPUS, outcome.tally, loss_limit)
    timed = result.metrics | {"encode_ms": 1000 * outcome.tally.seconds}
    return replace(result, metrics=timed, trace=Trace(tokenizer.backend, outcome.encoding, outcome.decoded))


def inspect(
    text: str,
    tokenizer: TokenizerLike,
    *,
    special_tokens: bool = False,
    chat: bool = False,
    loss_limit: float = config.DEFAULT_LOSS_LIMIT,
) -> Inspection:
    """One tokenizer on one text, token by token.

    `special_tokens` adds the input that the model would get, and `chat` the text inside the chat template. Neither
    changes a count.

    >>> [token.id for token in inspect("é", "bytes").tokens]
    [195, 169]
    """
    report = compare(text, [tokenizer], loss_limit=loss_limit)
    result, text = report.results[0], report.text or ""
    if result.trace is None:
        raise TokenizerError(f"{result.tokenizer}: {result.error}")
    backend, wrapped = result.trace.backend, None
    with contained(f"{result.tokenizer} failed on this text"):
        model_input = tokens_of(backend, backend.model_input(text)) if special_tokens else None
        if chat:
            prompt, ids = backend.chat(text)
            wrapped = Chat(prompt, tokens_of(backend, ids), len(ids) - result.counts["tokens"])
    notices = report.notices + ([] if result.counts["content_chars"] else [report.verdict])
    return Inspection(report.signature, text, result, notices, model_input, wrapped)


def decode(ids: str | Iterable[int], tokenizer: TokenizerLike) -> Decoding:
    """The text of some ids, given as numbers or typed with commas, spaces or brackets.

    >>> decode("[104, 105]", "bytes").decoded
    'hi'
    """
    numbers = _parse_ids(ids) if isinstance(ids, str) else [int(token_id) for token_id in ids]
    loaded = tokenizer_manager.load(tokenizer)
    tokens = tokens_of(loaded.backend, numbers)
    if outside := next((token for token in tokens if token.kind == "outside the vocabulary"), None):
        raise TokenArenaError(
            f"{loaded.name} has no id {outside.id}: its ids run from 0 to {loaded.backend.info.vocab_size - 1}. "
            "Check that the ids come from this tokenizer."
        )
    with contained(f"{loaded.name} failed on these ids"):
        return Decoding(ranking.signature([loaded.stamp]), loaded.name, loaded.backend.decode([numbers])[0], tokens)


def _parse_ids(typed: str) -> list[int]:
    config.TEXT_CHARS.check(len(typed), "The list of ids", "Decode it in parts.")
    items = regex.findall(r"[^\s,;،\[\](){}]+", regex.sub(r"^\s*(?:tensor|array)", "", typed))
    if bad := next((item for item in items if not regex.fullmatch(r"-?\d{1,18}", item)), None):
        raise TokenArenaError(f"{bad[:30]!r} is no id. Type whole numbers with commas or spaces between: 15496, 995")
    return [int(item) for item in items]


def list_tokenizers() -> Catalogue:
    """The catalogue, then the tokenizers trained in the app. Nothing is loaded."""
    trained = [catalogue.Listing(name, "stored", "You", "Trained", "") for name in stored_names()]
    return Catalogue(f"version:{config.VERSION}", [*catalogue.LISTINGS, *trained])
