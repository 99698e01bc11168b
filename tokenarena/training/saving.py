"""Writing a tokenizer as one tokenizer.json, or as a folder for `AutoTokenizer`. Nothing that exists is replaced."""

import json
import os
from pathlib import Path
from typing import Any

from tokenarena import config, files
from tokenarena.backends.base import Info
from tokenarena.errors import TokenArenaError
from tokenarena.training.models import Spec

FORMAT_VERSION = 1
_NEW_TOKENS = "new_tokens.json"
# A tokenizer.json does not say which special token has which role.
_USUAL_NAMES = {
    "unk_token": ("<unk>", "[UNK]", "<|endoftext|>"),
    "bos_token": ("<s>", "<bos>", "<|begin_of_text|>", "<|endoftext|>"),
    "eos_token": ("</s>", "<eos>", "<|end_of_text|>", "<|endoftext|>"),
    "pad_token": ("<pad>", "[PAD]"),
    "mask_token": ("<mask>", "[MASK]"),
}


def is_file_output(output: Path) -> bool:
    return output.suffix.lower() == ".json"


def new_tokens_path(output: Path) -> Path:
    return output.with_suffix(f".{_NEW_TOKENS}") if is_file_output(output) else output / _NEW_TOKENS


def check_free(path: Path) -> None:
    """Called before training too, so that no long run ends with nowhere to go."""
    if os.path.lexists(path):
        raise TokenArenaError(f"{path} exists already. Choose another output, or delete that one.")
    files.check_writable(path)


def transformers_config(info: Info) -> dict[str, Any]:
    """The generic class runs tokenizer.json as it is; a model's own class would rebuild the pipeline."""
    roles = {
        role: name for role, names in _USUAL_NAMES.items() for name in reversed(names) if name in info.special_tokens
    }
    template = info.chat_template
    if template:
        roles = (template.named_tokens or roles) | {"chat_template": template.source}
    others = [token for token in info.special_tokens if token not in roles.values()]
    return {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "clean_up_tokenization_spaces": False,
        "model_input_names": ["input_ids", "attention_mask"],
        **roles,
        **({"additional_special_tokens": others} if others else {}),
    }


def save(output: Path, spec: Spec, info: Info, signature: str, new_tokens: list[dict[str, Any]] | None = None) -> None:
    check_free(output)
    listing = {"format": FORMAT_VERSION, "new_tokens": new_tokens}
    with files.staged(output) as draft:
        if is_file_output(output):
            _write(draft, spec)
        else:
            draft.mkdir()
            _write(draft / "tokenizer.json", spec)
            _write(draft / "tokenizer_config.json", transformers_config(info))
            about = {"format": FORMAT_VERSION, "version": config.VERSION, "signature": signature}
            _write(draft / "tokenarena.json", about)
        if new_tokens is not None:
            _write(new_tokens_path(output if is_file_output(output) else draft), listing)


def as_json(content: dict[str, Any]) -> str:
    return json.dumps(content, ensure_ascii=False)


def _write(path: Path, content: dict[str, Any]) -> None:
    files.write_text(path, as_json(content))
