"""Results as JSON, and reports back from it."""

import json
from dataclasses import replace
from pathlib import Path

import regex

from tokenarena.analysis.results import SCHEMA, Card, Fairness, Presentable, Report, Result
from tokenarena.errors import TokenArenaError
from tokenarena.ui_components.blocks import blocks_of
from tokenarena.ui_components.html import render

_REOPENABLE = ("compare", "bench", "leaderboard")
_UNSAFE_IN_A_TERMINAL = regex.compile(r"[\x7f-\x9f\p{Cs}\p{Bidi_Control}]")


def as_json(result: Presentable) -> str:
    text = json.dumps(result.to_dict(), ensure_ascii=False, indent=1, allow_nan=False)
    return _UNSAFE_IN_A_TERMINAL.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def load(path: str | Path) -> Report:
    """Open a comparison, benchmark or leaderboard that was saved as JSON."""
    name = Path(path).name
    not_results = TokenArenaError(
        f"{name} holds no saved comparison or benchmark. Give a file saved with --format json."
    )
    try:
        content = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise TokenArenaError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise not_results from error
    if not isinstance(content, dict) or not isinstance(content.get("schema"), int):
        raise not_results
    if content.pop("schema") > SCHEMA:
        raise TokenArenaError(f"{name} was saved by a newer release. Upgrade tokenarena to open it.")
    if content.get("kind") not in _REOPENABLE:
        raise not_results
    try:
        report = Report(**content)
        results = [Result(**{**one, "card": Card(**one["card"])}) for one in content["results"]]
        report = replace(report, results=results, fairness=[Fairness(**one) for one in content["fairness"]])
        render(blocks_of(report), report.signature)  # Drawing it reads every field that matters.
    except (TypeError, LookupError, ValueError, AttributeError, ArithmeticError) as error:
        raise TokenArenaError(f"{name} is a saved result with parts missing or changed. Save it again.") from error
    return report
