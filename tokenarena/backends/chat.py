"""Chat templates. They come with the tokenizer, so they run in Jinja's sandbox."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import NoReturn

import regex

from tokenarena.errors import TokenizerError, contained, first_line

# transformers has a tag of its own that marks the model's answers for training, and prints its body as it is.
_TRAINING_MARKS = regex.compile(r"(\{%[-+]?\s*)(end)?generation(\s*[-+]?%\})")


@dataclass(frozen=True)
class ChatTemplate:
    source: str
    named_tokens: dict[str, str]  # bos_token, eos_token and the like

    def render(self, text: str) -> str:
        """The prompt for one user message, ready for the model's answer."""
        from jinja2.sandbox import ImmutableSandboxedEnvironment

        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        jinja.filters["tojson"] = lambda value, **options: json.dumps(value, **{"ensure_ascii": False, **options})
        with contained("The chat template cannot be rendered"):
            return jinja.from_string(_TRAINING_MARKS.sub(_as_plain_block, self.source)).render(
                self.named_tokens,
                messages=[{"role": "user", "content": text}],
                tools=None,
                documents=None,
                add_generation_prompt=True,
                raise_exception=_refuse,
                strftime_now=lambda layout: datetime.now().strftime(layout),
            )


def _as_plain_block(tag: regex.Match[str]) -> str:
    return tag[1] + ("endif" if tag[2] else "if true") + tag[3]


def _refuse(message: str) -> NoReturn:
    raise TokenizerError(f"The chat template refuses a single user message: {first_line(ValueError(message))}")
