"""Tokenizers across several corpora or languages: winners, the heatmap, fairness and Arabic dialects."""

import math
from collections.abc import Mapping
from dataclasses import replace

from tokenarena import languages
from tokenarena.analysis.metrics import METRICS
from tokenarena.analysis.ranking import listed
from tokenarena.analysis.results import Card, Report, Result
from tokenarena.ui_components import charts
from tokenarena.ui_components.blocks import Block, Cell, Column, Paragraph, Row, Table, metric_cell
from tokenarena.ui_components.ranking import TOKENS, leading_metric, value_cell

Corpora = Mapping[str, list[Result]]
_DARKEST_PREMIUM = 8


def across_corpora(report: Report, corpora: Corpora) -> list[Block]:
    results = [result for group in corpora.values() for result in group]
    failures = {one.tokenizer: Paragraph(f"{one.card.label}: {one.error}", "error") for one in results if one.error}
    working = [result for result in results if not result.error]
    cards = {result.tokenizer: result.card for result in working}
    if not cards:
        return list(failures.values())
    standing = dict.fromkeys(cards, 0)
    for result in working:
        standing[result.tokenizer] += result.rank or len(cards)
    cards = {name: cards[name] for name in sorted(cards, key=standing.__getitem__)}
    first = Column("Language" if report.reference else "Corpus")
    blocks: list[Block] = [*failures.values(), _winners(corpora, first)]
    if not report.reference:
        name = leading_metric(working)
        return [*blocks, _matrix(METRICS[name].label, name, corpora, cards, first)]
    blocks.append(_matrix(f"Premium against {languages.label(report.reference)}", "premium", corpora, cards, first))
    blocks += _fairness(report, cards)
    dialects = {name: group for name, group in corpora.items() if any("dialect_cost" in one.metrics for one in group)}
    if dialects:
        blocks.append(_matrix("Arabic dialects against Standard Arabic", "dialect_cost", dialects, cards, first))
    return blocks


def _corpus_cell(name: str) -> Cell:
    label = languages.label(name)
    return Cell(label, name if label != name else "")


def _winners(corpora: Corpora, first: Column) -> Table:
    def row(name: str, results: list[Result]) -> Row:
        placed = [result for result in results if result.rank]
        if not placed:
            return Row([_corpus_cell(name)], "No tokenizer keeps this text intact.", "muted")
        winners = [result.card.label for result in placed if result.rank == 1]
        best, rest = placed[0], placed[len(winners) :]
        second = (
            Cell(rest[0].card.label, f"{rest[0].counts['tokens'] / best.counts['tokens'] - 1:+.1%} tokens")
            if rest
            else ""
        )
        unranked = [result.card.label for result in results if not result.rank and not result.error]
        figures: list[Cell | str] = [f"{best.counts['tokens']:,}", value_cell(best, "fertility")]
        return Row(
            [
                _corpus_cell(name),
                Cell(listed(winners), icon="🥇"),
                *figures,
                second,
                listed(unranked) if unranked else "",
            ]
        )

    columns = [first, Column("Winner"), TOKENS, Column.for_metric("fertility"), Column("Runner-up")]
    columns.append(Column("Lose the text", "These have no rank here, however few their tokens."))
    return Table(
        "Who wins", columns, [row(name, results) for name, results in corpora.items()], folded=len(corpora) > 24
    )


def _matrix(title: str, name: str, corpora: Corpora, cards: Mapping[str, Card], first: Column) -> Table:
    def cell(result: Result | None) -> Cell:
        if result is None or result.error or not result.rankable:
            return Cell("–", tone="muted")
        value = result.metrics.get(name)
        shaded = value is not None and name != "chars_per_token"
        heat = min(max(math.log(value or 1, _DARKEST_PREMIUM), 0), 1) if shaded else None
        plain = metric_cell(name, value)
        return Cell("★ " * (result.rank == 1) + plain.text, f"{result.counts['tokens']:,}", plain.tone, heat=heat)

    rows = [
        Row([_corpus_cell(corpus), *map(cell, map({one.tokenizer: one for one in results}.get, cards))])
        for corpus, results in corpora.items()
    ]
    caption = f"{METRICS[name].explanation} With it, the token count. A star marks the fewest, a dash lost text."
    return Table(title, [first, *(Column(card.label, numeric=True) for card in cards.values())], rows, caption)


def _fairness(report: Report, cards: Mapping[str, Card]) -> list[Block]:
    rows = [row for row in report.fairness if row.tokenizer in cards]
    show = METRICS["gini"].show
    columns = [Column("Tokenizer"), Column("Vocabulary", numeric=True), Column.for_metric("gini_shared")]
    columns += [
        Column.for_metric("gini"),
        Column("Left out", "Languages whose text this tokenizer loses.", "lower", True),
    ]
    table = Table(
        "Fairness by tokenizer",
        columns,
        [
            Row(
                [
                    Cell(cards[row.tokenizer].label, cards[row.tokenizer].maker),
                    f"{cards[row.tokenizer].vocab_size:,}",
                    metric_cell("gini_shared", row.gini_shared),
                    replace(metric_cell("gini", row.gini), detail="–".join(map(show, row.interval or []))),
                    f"{row.left_out} of {row.left_out + row.languages}",
                ]
            )
            for row in rows
        ],
        f"Gini on the same {max(row.shared_languages for row in rows)} languages is the one to compare. "
        "A tokenizer that loses half of the languages or more has none.",
        folded=len(rows) > 8,
    )
    comparable = [row for row in rows if row.gini_shared is not None]
    if len(comparable) < 2:
        return [table]
    chart = charts.points(
        "Fairness against vocabulary size (lower is fairer)",
        [cards[row.tokenizer].label for row in comparable],
        [cards[row.tokenizer].vocab_size for row in comparable],
        [row.gini_shared for row in comparable],
        x_title="vocabulary size",
        y_title=f"Gini on the same {comparable[0].shared_languages} languages",
    )
    return [chart, table]
