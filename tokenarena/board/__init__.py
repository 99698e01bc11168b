"""The leaderboard's figures that ship with the package: counts on FLORES-200 devtest, and none of its text."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from tokenarena import config, files
from tokenarena.analysis import ranking
from tokenarena.analysis.results import Card, Report, Result
from tokenarena.analysis.tally import COUNT_NAMES

_FOLDER = Path(__file__).parent
_FORMAT = 1


@dataclass(frozen=True)
class Board:
    corpus_hash: str
    cards: dict[str, Card]
    rows: dict[str, list[list[str]]]  # by language

    def results(self, languages: Sequence[str]) -> list[Result]:
        """Rows become results only when asked for, so that the page opens at once."""
        return [result for language in languages for result in _results_in(language)]


@cache
def shipped() -> Board:
    about = json.loads((_FOLDER / "tokenizers.json").read_bytes())
    rows: dict[str, list[list[str]]] = {}
    for language, *row in list(csv.reader((_FOLDER / "counts.csv").read_text("utf-8").splitlines()))[1:]:
        rows.setdefault(language, []).append(row)
    return Board(about["corpus"], {name: Card(**card) for name, card in about["tokenizers"].items()}, rows)


@cache
def _results_in(language: str) -> list[Result]:
    def result(name: str, round_trip: str, *numbers: str) -> Result:
        counts = {key: int(number) if number else None for key, number in zip(COUNT_NAMES, numbers, strict=True)}
        return ranking.from_counts(name, language, shipped().cards[name], counts, round_trip, config.DEFAULT_LOSS_LIMIT)

    return [result(*row) for row in shipped().rows[language]]


def corpus_hash(report: Report) -> str:
    return report.signature.partition("|corpus:")[2].partition("|")[0]


def write(report: Report) -> None:
    """Replace the shipped figures with those of a run on all of FLORES-200 devtest."""
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["language", "tokenizer", "round_trip", *COUNT_NAMES])
    results = sorted(report.results, key=lambda result: (result.corpus, result.tokenizer))
    writer.writerows([one.corpus, one.tokenizer, one.round_trip, *map(one.counts.get, COUNT_NAMES)] for one in results)
    cards = {result.tokenizer: asdict(replace(result.card, pipeline={})) for result in results}
    about = {"format": _FORMAT, "corpus": corpus_hash(report), "tokenizers": cards}
    files.write_text(_FOLDER / "counts.csv", table.getvalue())
    files.write_text(_FOLDER / "tokenizers.json", json.dumps(about, indent=1, ensure_ascii=False) + "\n")
