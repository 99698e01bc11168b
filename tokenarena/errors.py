"""The errors that users see. Each message is one line that names the cause and the fix."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager


class TokenArenaError(ValueError):
    """Bad input, or a resource that cannot be reached."""


class TokenizerError(TokenArenaError):
    """One tokenizer failed to load or to encode. In a comparison it spoils only its own row."""


def first_line(error: BaseException) -> str:
    lines = str(error).strip().splitlines()
    return lines[0][:200] if lines else type(error).__name__


def report_bug(error: BaseException) -> str:
    """Log where an unexpected error arose, and return the sentence for the user.

    The error's own message is left out of the log, because it may quote the user's text.
    """
    kind, frames = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("tokenarena").error("Traceback (most recent call last):\n%s%s", frames, kind)
    return f"Tokenizer Arena ran into a bug of its own ({kind}). Please report it, with the traceback that it logged."


@contextmanager
def contained(what: str) -> Iterator[None]:
    """Turn whatever a tokenizer library raises into a TokenizerError that starts with `what`."""
    try:
        yield
    except (TokenArenaError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # A Rust panic is no Exception.
        raise TokenizerError(f"{what} ({first_line(error)}). Check the tokenizer's file, or choose another.") from error
