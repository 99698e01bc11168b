"""What the small files beside a vocabulary say, and which file in a folder or repo holds the tokenizer."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import regex

from tokenarena.backends.chat import ChatTemplate
from tokenarena.errors import TokenizerError

# In order of preference. Some of Mistral's tokenizer.json files have a wrong pattern, so tekken.json comes first.
COMPLETE_FILES = ("tekken.json", "tokenizer.json")
VOCABULARY_FILES = (*COMPLETE_FILES, "*.model", "*.model.v*", "*.tiktoken", "vocab.txt", "vocab.json", "*.gguf")
COMPANION_FILES = ("tokenizer_config.json", "added_tokens.json", "chat_template.jinja")
CLASS_FILES = ("config.json", "special_tokens_map.json", "merges.txt")


def main_file(names: Collection[str]) -> str | None:
    """The file to load, among the names in a folder or repo."""
    # A model's image projector and importance matrix are GGUF files too, and hold no tokenizer.
    names = [name for name in names if "/" not in name and not regex.search(r"(?i)mmproj|imatrix\.gguf|^\._", name)]
    for pattern in VOCABULARY_FILES:
        matches = sorted(name for name in names if fnmatch(name.lower(), pattern))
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
    def read(cls, folder: Path, *, with_model: bool = True) -> "Companions":
        """Beside a lone file, a config.json may be any program's: `with_model=False` leaves it alone."""
        config = read_object(folder / "tokenizer_config.json")
        model = read_object(folder / "config.json") if with_model else {}
        template_file = folder / "chat_template.jinja"
        template = template_file.read_text("utf-8-sig") if template_file.is_file() else config.get("chat_template")
        named = {key: _content(token) for key, token in config.items() if key.endswith("_token") and _content(token)}
        family = config.get("tokenizer_class") or model.get("tokenizer_class") or model.get("model_type")
        family = family and family.removesuffix("Fast").removesuffix("Tokenizer").lower()
        return cls(config, _added_tokens(folder, config), chat_template(template, named), family)


def chat_template(declared: Any, named_tokens: dict[str, str]) -> ChatTemplate | None:
    """A config holds one template, or several by name."""
    if isinstance(declared, list):
        declared = {template["name"]: template["template"] for template in declared}
    if isinstance(declared, dict):
        declared = declared.get("default")
    return ChatTemplate(declared, named_tokens) if declared else None


def _added_tokens(folder: Path, config: dict[str, Any]) -> dict[int, dict[str, Any]]:
    if "added_tokens_decoder" in config:
        return {int(token_id): token for token_id, token in config["added_tokens_decoder"].items()}
    named = [token for key, token in config.items() if key.endswith("_token")]
    special = {_content(token) for token in [*named, *(config.get("additional_special_tokens") or [])]}
    older = read_object(folder / "added_tokens.json")
    return {token_id: {"content": text, "special": text in special} for text, token_id in older.items()}


def _content(token: Any) -> str:
    return token.get("content", "") if isinstance(token, dict) else token if isinstance(token, str) else ""


def read_object(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise TokenizerError(f"{path.name} beside the tokenizer is no valid JSON object. Mend or remove it.") from error
