"""From counts to ranked results, with the reasons, the verdict and the signature."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from tokenarena import catalogue, config, utils
from tokenarena.analysis import metrics
from tokenarena.analysis.results import Card, Result
from tokenarena.analysis.tally import Tally
from tokenarena.errors import TokenArenaError, contained
from tokenarena.tokenizer_manager import Failure, Tokenizer
from tokenarena.utils import plural

_LOST_SHOWN = 12
_PROBE = "\n".join([*catalogue.SAMPLES.values(), "  Café\tNAÏVE’s\u00a0ﬁ\u200c \r\n\n I'M 1234567"])


def card_of(tokenizer: Tokenizer | Failure) -> Card:
    listing = tokenizer.listing if isinstance(tokenizer, Tokenizer) else catalogue.find(tokenizer.name)
    named = Card(listing.name, listing.maker, listing.description) if listing else Card(tokenizer.name)
    if isinstance(tokenizer, Failure):
        return named
    info = tokenizer.backend.info
    return replace(
        named,
        label=tokenizer.name if "?" in tokenizer.name else named.label,
        format=info.format,
        algorithm=info.algorithm,
        vocab_size=info.vocab_size,
        stamp=tokenizer.stamp,
        pipeline=info.pipeline,
        settings=info.settings,
        guessed=list(info.guessed),
        has_chat_template=info.chat_template is not None,
    )


def failed(tokenizer: Tokenizer | Failure, corpus: str, reason: str) -> Result:
    return Result(tokenizer.name, corpus, card_of(tokenizer), error=reason)


def from_tally(tokenizer: Tokenizer, corpus: str, tally: Tally, loss_limit: float) -> Result:
    counts, lost = tally.counts()
    result = from_counts(tokenizer.name, corpus, card_of(tokenizer), counts, tally.round_trip, loss_limit, lost)
    info = tokenizer.backend.info
    notes = [f"{info.no_spans}, so the metrics that need them are n/a."] if info.no_spans else []
    notes += [f"The setting {key}={info.settings[key]} is a guess." for key in info.guessed]
    return replace(result, notes=result.notes + notes)


def from_counts(
    name: str,
    corpus: str,
    card: Card,
    counts: metrics.Counts,
    round_trip: str,
    loss_limit: float,
    lost: Counter[str] | None = None,
) -> Result:
    rankable, ratios = metrics.is_rankable(counts, loss_limit), metrics.derive(counts)
    commonest = dict(sorted((lost or {}).items(), key=lambda item: (-item[1], item[0]))[:_LOST_SHOWN])
    return Result(
        name,
        corpus,
        card,
        rankable=rankable,
        word_metrics_ok=metrics.word_metrics_ok(counts),
        round_trip=round_trip,
        counts=dict(counts),
        metrics=ratios,
        unranked_because=None if rankable else _why_unranked(counts, ratios["share_lost"], commonest),
        notes=_notes(counts, commonest if rankable else {}),
        lost=commonest,
    )


def _show_lost(lost: Iterable[str]) -> str:
    # The left-to-right marks keep the list in order when its members are Arabic or Hebrew.
    return "\u200e ".join(utils.readable(char.encode()) for char in lost) + "\u200e"


def _why_unranked(counts: metrics.Counts, share_lost: float | None, lost: Mapping[str, int]) -> str:
    if not counts["content_chars"]:
        return "The text is blank, so there is nothing to rank."
    causes = []
    if counts["lost_chars"]:
        causes.append(plural(counts["lost_chars"], "character") + (f" ({_show_lost(lost)})" if lost else ""))
    if counts["indent_lost"]:
        causes.append(f"{plural(counts['indent_lost'], 'space')} of indentation")
    return f"Loses {metrics.METRICS['share_lost'].show(share_lost)} of the text: {' and '.join(causes)}."


def _notes(counts: metrics.Counts, lost: Mapping[str, int]) -> list[str]:
    notes = [f"Loses {plural(counts['lost_chars'], 'character')} ({_show_lost(lost)})."] if lost else []
    if counts["line_breaks_lost"]:
        notes.append(f"Drops {plural(counts['line_breaks_lost'], 'line break')}.")
    if counts["invisible_lost"]:
        notes.append(f"Drops {plural(counts['invisible_lost'], 'invisible character')}.")
    if counts["special_tokens"]:
        notes.append(f"Reads typed text as {plural(counts['special_tokens'], 'special token')}.")
    return notes


def ranked(results: Sequence[Result]) -> list[Result]:
    """Fewest tokens first, equal counts sharing a rank; then those that lose the text; then those that failed."""
    sizes = sorted(result.counts["tokens"] for result in results if result.rankable)
    placed = [
        replace(result, rank=sizes.index(result.counts["tokens"]) + 1) if result.rankable else result
        for result in results
    ]
    return sorted(
        placed, key=lambda r: (r.error is not None, r.rank is None, r.rank or r.metrics.get("share_lost") or 0)
    )


def twins(tokenizers: Sequence[Tokenizer], totals: Mapping[str, object]) -> dict[str, str]:
    """For each tokenizer that repeats an earlier one, that one's label.

    Twins have equal totals on the user's text, equal ids on a probe in many scripts, and equal vocabularies.
    """
    found: dict[str, str] = {}
    for first, second in combinations([one for one in tokenizers if one.name in totals], 2):
        if second.name not in found and totals[first.name] == totals[second.name] and _same(first, second):
            found[second.name] = card_of(first).label
    return found


def _same(first: Tokenizer, second: Tokenizer) -> bool:
    one, other = first.backend, second.backend
    try:
        with contained("It failed"):
            return (
                one.encode_ids([_PROBE]) == other.encode_ids([_PROBE])
                and one.vocabulary_hash() == other.vocabulary_hash()
            )
    except TokenArenaError:
        return False


def verdict(results: Sequence[Result], subject: str = "this text") -> str:
    """One sentence on ranked results."""
    placed = [result for result in results if result.rank]
    working = [result for result in results if not result.error]
    if not working:
        return "No tokenizer could be loaded: see the reasons below."
    if not working[0].counts["content_chars"]:
        return f"{subject.capitalize()} is blank, so there is nothing to rank."
    if not placed:
        return f"No tokenizer here keeps {subject} intact, so none is ranked."
    winners = [result.card.label for result in placed if result.rank == 1]
    best, others = placed[0].counts["tokens"], placed[len(winners) :]
    losers = [result.card.label for result in working if not result.rank]
    ending = f"; {listed(losers)} lose{'s' * (len(losers) == 1)} part of it." if losers else "."
    if len(placed) == 1:
        return f"{winners[0]} keeps {subject} in {plural(best, 'token')}{ending}"
    opening = f"{winners[0]} suits {subject} best" if len(winners) == 1 else f"{listed(winners)} tie on {subject}"
    savings = [
        f"{(1 - best / other.counts['tokens']):.{1 if other.counts['tokens'] < 1.02 * best else 0}%} fewer than "
        f"{other.card.label}" + " (within the noise)" * (other.within_noise_of is not None and other is others[0])
        for other in others[:1] + others[1:][-1:]
    ]
    return f"{opening}: {plural(best, 'token')}" + (f", {' and '.join(savings)}" if savings else "") + ending


def listed(names: Sequence[str]) -> str:
    if len(names) > 4:
        names = [*names[:3], f"{len(names) - 3} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def signature(stamps: Iterable[str], **settings: object) -> str:
    """Everything that moves a number, with the version last."""
    parts = {"words": "whitespace", "special_tokens": "none", **settings, "tokenizers": ",".join(stamps)}
    return "|".join(
        f"{key}:{value}" for key, value in {**parts, "version": config.VERSION}.items() if value is not None
    )


def text_notices(results: Sequence[Result]) -> list[str]:
    """What the reader should know about the text itself."""
    counted = [result for result in results if "words" in result.counts]
    by_corpus = {result.corpus: result for result in counted}.values()
    notices = []
    if replaced := sum(result.counts["surrogates_replaced"] or 0 for result in by_corpus):
        notices.append(f"{plural(replaced, 'lone surrogate')} in the text became U+FFFD before counting.")
    if any(result.counts["words"] and not result.word_metrics_ok for result in by_corpus):
        notices.append(
            "Per-word figures are n/a for scripts written without spaces. Read characters per token instead."
        )
    return notices
