"""The view of a comparison, a benchmark or the leaderboard."""

from collections.abc import Sequence
from dataclasses import replace

from tokenarena.analysis.metrics import DIGIT_METRICS, METRICS
from tokenarena.analysis.results import Report, Result
from tokenarena.ui_components import charts, figures, matrix, ranking
from tokenarena.ui_components.blocks import Block, Cell, Column, Paragraph, Row, Table, blocks_of
from tokenarena.ui_components.cells import Page
from tokenarena.ui_components.reading import what_was_read
from tokenarena.ui_components.standings import ranked_list
from tokenarena.ui_components.token_view import EXPORT_CHARS, live_page, token_view

_MOST_TABLES = 12


@blocks_of.register
def _report(report: Report) -> list[Block]:
    return report_blocks(report)


def report_blocks(report: Report, page: int | None = None) -> list[Block]:
    """With a page number, the token view is the app's, which can be paged."""
    blocks: list[Block] = [Paragraph(report.verdict, "verdict"), *(Paragraph(one, "notice") for one in report.notices)]
    blocks += what_was_read(report.read)
    results = report.by_corpus()
    corpora = {corpus: results[corpus.name] for corpus in report.corpora if not corpus.is_word_list}
    chosen = {corpus: own for corpus, own in corpora.items() if corpus.chosen}
    if len(corpora) == 1 and report.kind != "leaderboard":
        blocks += _one_corpus(report, next(iter(corpora.values())), page)
    elif report.kind == "leaderboard" and len(chosen) == 1:
        blocks.append(ranked_list(*next(iter(chosen.items()))))
        blocks += [
            replace(one, folded=True) for one in matrix.across_corpora(report, corpora) if isinstance(one, Table)
        ]
    elif corpora:
        overall = next(iter(chosen.values())) if len(chosen) == 1 else report.totals
        blocks += figures.totals(ranking.counted(overall), "In total")
        blocks += [*matrix.across_corpora(report, corpora), *figures.lengths(overall), *figures.numbers(overall)]
        if len(corpora) <= _MOST_TABLES and report.kind != "leaderboard":
            for corpus, own in corpora.items():
                blocks.append(ranking.ranked_table(own, f"Ranking in {corpus.label}", folded=True))
                blocks += _costly_words(own, f"Costliest words in {corpus.label}", folded=True)
    return blocks + [_word_list(corpus.name, results[corpus.name]) for corpus in report.corpora if corpus.is_word_list]


def _one_corpus(report: Report, results: list[Result], page: int | None) -> list[Block]:
    working = ranking.counted(results)
    blocks: list[Block] = [ranking.ranked_table(results)]
    if not working:
        return blocks
    if report.text:
        shown = Page.of(report.text, 0, EXPORT_CHARS) if page is None else live_page(report.text, page, len(working))
        blocks.append(token_view(shown, working, live=page is not None))
    if len(working) > 1:
        blocks += ranking.comparison_charts(results)
    if report.kind != "compare":
        blocks += [*figures.lengths(working), *_distribution(working), *_costly_words(working, "Costliest words")]
        blocks.append(ranking.other_metrics(results, "More metrics", [*figures.LENGTHS, *DIGIT_METRICS]))
    return blocks + figures.numbers(working)


def _distribution(results: Sequence[Result]) -> list[Block]:
    series = {
        result.card.label: [words / result.counts["scored_words"] for words in result.pieces_per_word]
        for result in results
        if result.word_metrics_ok and any(result.pieces_per_word)
    }
    if not series:
        return []
    last = len(next(iter(series.values()))) - 1
    sizes = [*map(str, range(last)), f"{last}+"]
    return [
        charts.lines(
            "Share of words by their number of tokens", sizes, series, x_title="tokens in a word", y_layout=".0%"
        )
    ]


def _costly_words(results: Sequence[Result], title: str, *, folded: bool = False) -> list[Block]:
    having = [result for result in results if result.costly_words and result.word_metrics_ok]
    if not having:
        return []

    def cell(result: Result, place: int) -> Cell:
        if place >= len(result.costly_words):
            return Cell("")
        word = result.costly_words[place]
        return Cell(word["word"][:60], f"{word['count']:,} × {word['tokens'] / word['count']:.3g} tokens")

    rows = [
        Row([cell(result, place) for result in having])
        for place in range(min(10, max(len(one.costly_words) for one in having)))
    ]
    caption = "The words that cost the most tokens beyond one per occurrence."
    return [Table(title, [Column(result.card.label) for result in having], rows, caption, folded, aside=True)]


def _word_list(name: str, results: Sequence[Result]) -> Table:
    names = [metric for metric in METRICS if any(metric in result.metrics for result in results)]
    rows = [
        Row([ranking.name_cell(one)], one.error, "bad")
        if one.error
        else Row([ranking.name_cell(one), *(ranking.value_cell(one, metric) for metric in names)])
        for one in results
    ]
    return Table(name, [Column("Tokenizer"), *map(Column.for_metric, names)], rows)
