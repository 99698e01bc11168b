"""The command line. Each command is a function in a file of its own."""

import io
import sys

import typer

from tokenarena import config
from tokenarena.cli import (
    audit,
    bench,
    compare,
    decode,
    diff,
    explain,
    extend,
    inspect,
    leaderboard,
    listing,
    probe,
    serve,
    show,
    train,
)
from tokenarena.cli.common import warn
from tokenarena.errors import TokenArenaError

commands = typer.Typer(
    help="Find out which tokenizer suits your text, why, and how to improve it.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
commands.command()(serve.serve)
commands.command("list")(listing.listing)
for command in (
    *(compare.compare, inspect.inspect, decode.decode, bench.bench, leaderboard.leaderboard, show.show),
    *(explain.explain, probe.probe, diff.diff, audit.audit, train.train, extend.extend),
):
    commands.command()(command)


def main() -> None:
    arguments = sys.argv[1:]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    if arguments == ["--version"]:
        print(config.VERSION)
        return
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments.insert(0, "serve")
    try:
        sys.exit(commands(arguments, "tokenarena", standalone_mode=False))
    except TokenArenaError as error:
        warn(f"Error: {error}")
        sys.exit(2)
    except typer.TyperException as error:
        warn(f"Error: {error.format_message()} See `tokenarena --help`.")
        sys.exit(2)
