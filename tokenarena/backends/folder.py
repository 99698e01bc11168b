"""What the small files beside a vocabulary say, and which file in a folder or repo holds the tokenizer."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from tokenarena.backends.chat import ChatTemplate
from tokenarena.errors import TokenizerError

# In order of preference. Some of Mistral's tokenizer.json files have a wrong pattern, so tekken.json comes first.
COMPLETE_FILES = ("tekken.json", "tokenizer.json")
VOCABULARY_FILES = (*COMPLETE_FILES, "*.model", "*.model.v*", "*.tiktoken", "vocab.txt", "vocab.json", "*.gguf")
COMPANION_FILES = ("tokenizer_config.json", "chat_template.jinja")
CLASS_FILES = ("config.json", "added_tokens.json", "special_tokens_map.json", "merges.txt")


def main_file(names: Collection[str]) -> str | None:
    """The file to load, among the names in a folder or repo."""
    for pattern in VOCABULARY_FILES:
        matches = sorted(name for name in names if fnmatch(name.lower(), pattern) and "/" not in name)
        if len(matches) > 1 and pattern != "*.gguf":  # The quantisations of one model share their tokenizer.
            raise TokenizerError(f"There are several vocabularies ({', '.join(matches)}). Add ?file=NAME to pick one.")
        if matches:
            return matches[0]
    return None


@dataclass(frozen=True)
class Companions:
    config: dict[str, Any] = field(default_factory=dict)
    added_tokens: dict[int, dict[str, Any]] = field(default_factory=dict)
    chat_template: ChatTemplate | None = None
    family: str | None = None  # `bert` for BertTokenizerFast, or else the model type

    @classmethod
    def read(cls, folder: Path) -> "Companions":
        config, model = _read_object(folder / "tokenizer_config.json"), _read_object(folder / "config.json")
        added = {token_id: {"content": text} for text, token_id in _read_object(folder / "added_tokens.json").items()}
        added |= {int(token_id): token for token_id, token in config.get("added_tokens_decoder", {}).items()}
        template_file = folder / "chat_template.jinja"
        template = template_file.read_text("utf-8-sig") if template_file.is_file() else config.get("chat_template")
        named = {key: _content(token) for key, token in config.items() if key.endswith("_token") and _content(token)}
        family = config.get("tokenizer_class") or model.get("tokenizer_class") or model.get("model_type")
        family = family and family.removesuffix("Fast").removesuffix("Tokenizer").lower()
        return cls(config, added, chat_template(template, named), family)


def chat_template(declared: Any, named_tokens: dict[str, str]) -> ChatTemplate | None:
    """A config holds one template, or several by name."""
    if isinstance(declared, list):
        declared = {template["name"]: template["template"] for template in declared}
    if isinstance(declared, dict):
        declared = declared.get("default")
    return ChatTemplate(declared, named_tokens) if declared else None


def _content(token: Any) -> str:
    return token.get("content", "") if isinstance(token, dict) else token if isinstance(token, str) else ""


def _read_object(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise TokenizerError(f"{path.name} beside the tokenizer is no valid JSON object. Mend or remove it.") from error
