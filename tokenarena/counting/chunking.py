"""Adds the sizes of chunks to the tally of a batch, for a tokenizer that has a window."""

from collections.abc import Sequence

from tokenarena.counting.batch import BatchTally
from tokenarena.errors import Failure
from tokenarena.tokenizer_manager.backend.protocol import Backend


def with_chunks(outcome: BatchTally | Failure, backend: Backend, rooms: Sequence[int]) -> BatchTally | Failure:
    """Measure the chunks of each of these sizes in tokens, and put them in the tally."""
    if isinstance(outcome, Failure) or backend.info.no_spans or not rooms:
        return outcome
    try:
        breaks_are_tokens = _has_a_token_for_line_breaks(backend)
        outcome.tally.chunks = outcome.in_text_order().chunks(list(rooms), breaks_are_tokens=breaks_are_tokens)
    except Exception as error:
        return Failure.of(error)
    return outcome


def _has_a_token_for_line_breaks(backend: Backend) -> bool:
    two_lines, one_line = backend.encode_ids(["a\na", "a"])
    return len(two_lines) > 2 * len(one_line)
