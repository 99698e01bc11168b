from typing import Annotated

import typer

from tokenarena import api
from tokenarena.cli import common


def leaderboard(
    languages: common.LanguagesOption = None,
    scripts: Annotated[list[str] | None, typer.Option("--script", help="Every language in this script.")] = None,
    reference: common.ReferenceOption = None,
    format: common.FormatOption = None,
    output: common.OutputOption = None,
) -> None:
    """Show the shipped FLORES-200 figures. Needs no network."""
    common.emit(api.leaderboard(languages, scripts=scripts, reference=reference), format, output)
