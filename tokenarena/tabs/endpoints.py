"""The public endpoints, for `gradio_client`."""

from collections.abc import Callable
from typing import Any

import gradio as gr

from tokenarena import api
from tokenarena.analysis.results import Presentable
from tokenarena.errors import TokenArenaError
from tokenarena.hosting.guard import EVENTS_AT_ONCE
from tokenarena.tabs.common import Shared


def build(shared: Shared) -> None:
    nobody = shared.workspaces.empty().shelf

    def inspect(text: str, tokenizer: str) -> dict[str, Any]:
        """How one tokenizer cuts a text: its tokens, counts and metrics."""
        return _answer([text, tokenizer], lambda: api.inspect(text, nobody.reference(tokenizer)))

    def compare(text: str, tokenizers: list[str]) -> dict[str, Any]:
        """Tokenizers ranked on a text. Each is a catalogue name or a Hub id."""
        names = tokenizers if isinstance(tokenizers, list) else [tokenizers]
        return _answer([text, *names], lambda: api.compare(text, nobody.references(names)))

    for endpoint in (inspect, compare):
        gr.api(endpoint, api_name=endpoint.__name__, concurrency_id="endpoints", concurrency_limit=EVENTS_AT_ONCE)


def _answer(strings: list[Any], work: Callable[[], Presentable]) -> dict[str, Any]:
    try:
        if not all(isinstance(one, str) for one in strings):
            raise TokenArenaError("The text and the tokenizers' names must be strings.")
        return work().to_dict()
    except TokenArenaError as error:
        raise gr.Error(str(error)) from None
