"""The sentences beside the figures: why a tokenizer has no rank, notes on its row, and notices on the whole run."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tokenarena import utils
from tokenarena.analysis.metrics import METRICS
from tokenarena.analysis.results import Result
from tokenarena.analysis.run import Entrant, Measurement, Run
from tokenarena.utils import listed, plural

_NOTED_COUNTS = {
    "line_breaks_lost": ("Drops", "line break"),
    "invisible_lost": ("Drops", "invisible character"),
    "special_tokens": ("Reads typed text as", "special token"),
}


def why_unranked(measured: Measurement, share_lost: float | None) -> str:
    if not measured.counts["content_chars"]:
        return "The text is blank, so there is nothing to rank."
    causes = [_lost_characters(measured)] if measured.counts["lost_chars"] else []
    if spaces := measured.counts["indent_lost"]:
        causes.append(f"{plural(spaces, 'space')} of indentation")
    return f"Loses {METRICS['share_lost'].show(share_lost)} of the text: {' and '.join(causes)}."


def notes(entrant: Entrant, measured: Measurement, *, ranked: bool) -> list[str]:
    found = [f"Loses {_lost_characters(measured)}."] if ranked and measured.lost else []
    for name, (verb, noun) in _NOTED_COUNTS.items():
        if count := measured.counts[name]:
            found.append(f"{verb} {plural(count, noun)}.")
    if entrant.no_spans:
        found.append(f"{entrant.no_spans}, so the metrics that need them are n/a.")
    found += [f"The setting {key}={entrant.card.settings[key]} is a guess." for key in entrant.card.guessed]
    if not measured.has_every_word:
        found.append("Too many distinct words: type counts are n/a, costliest words approximate.")
    return found + on_the_bill(entrant, measured)


def on_the_bill(entrant: Entrant, measured: Measurement) -> list[str]:
    refused = (measured.counts.get("requests") or 0) - (measured.counts.get("templated_requests") or 0)
    if not refused:
        return []
    if not entrant.card.has_chat_template:
        return ["It has no chat template, so the input is the texts' tokens added up."]
    return [f"For {plural(refused, 'request')} the input is the texts' tokens added up. {measured.refusal}"]


def _lost_characters(measured: Measurement) -> str:
    amount = plural(measured.counts["lost_chars"] or 0, "character")
    return f"{amount} ({_in_order(measured.lost)})" if measured.lost else amount


def _in_order(characters: Iterable[str]) -> str:
    # The left-to-right marks keep the list in order when its members are Arabic or Hebrew.
    return "\u200e ".join(utils.readable(char.encode()) for char in characters) + "\u200e"


def notices(run: Run, results: Sequence[Result]) -> list[str]:
    texts = {corpus.name for corpus in run.corpora if not corpus.is_word_list}
    one_of_each = {result.corpus: result for result in results if result.corpus in texts and not result.error}.values()
    found = []
    rows = Counter(result.tokenizer for result in results)
    if partial := [one.card.label for one in run.tokenizers if rows[one.name] < len(run.corpora)]:
        found.append(f"Not measured in all these languages: {listed(partial)}.")
    if len(texts) > 1:  # With one corpus, the tokenizer's own row says it.
        found += [f"{one.card.label} is the same tokenizer as {one.same_as}." for one in run.tokenizers if one.same_as]
    if replaced := sum(result.counts["surrogates_replaced"] or 0 for result in one_of_each):
        found.append(f"{plural(replaced, 'lone surrogate')} in the text became U+FFFD before counting.")
    if unanswered := sum(result.counts.get("unanswered") or 0 for result in one_of_each):
        found.append(
            f"Not in the bill or the lengths: {plural(unanswered, 'conversation')} with no message from the assistant."
        )
    if any(result.counts["words"] and not result.word_metrics_ok for result in one_of_each):
        found.append("Per-word figures are n/a for scripts written without spaces. Read characters per token instead.")
    return found
