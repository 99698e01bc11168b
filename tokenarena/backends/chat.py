"""Chat templates. They come with the tokenizer, so they run in Jinja's sandbox."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import NoReturn

from tokenarena.errors import TokenizerError, contained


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
            return jinja.from_string(self.source).render(
                self.named_tokens,
                messages=[{"role": "user", "content": text}],
                add_generation_prompt=True,
                raise_exception=_refuse,
                strftime_now=lambda layout: datetime.now().strftime(layout),
            )


def _refuse(message: str) -> NoReturn:
    raise TokenizerError(f"The chat template refuses a single user message: {message}")
