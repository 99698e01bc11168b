"""The tokenizer_config.json of a folder that we write, and the check that `AutoTokenizer` loads that folder."""

import inspect
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from tokenarena import files, utils
from tokenarena.backends.base import Info
from tokenarena.backends.companions import GENERIC_FAMILIES
from tokenarena.backends.pipeline import steps_of
from tokenarena.backends.transformers_class import keys_with_paths
from tokenarena.errors import first_line

GENERIC = "PreTrainedTokenizerFast"  # It runs tokenizer.json as it is.
_LANGUAGE_OPTIONS = {"src_lang", "tgt_lang", "language"}
# Without a config, a tokenizer's file does not say which special token has which role.
_USUAL_NAMES = {
    "unk_token": ("<unk>", "[UNK]", "<|endoftext|>"),
    "bos_token": ("<s>", "<bos>", "<|begin_of_text|>", "<|endoftext|>"),
    "eos_token": ("</s>", "<eos>", "<|end_of_text|>", "<|endoftext|>"),
    "pad_token": ("<pad>", "[PAD]", "<|finetune_right_pad_id|>", "<|finetune_right_pad|>"),
    "mask_token": ("<mask>", "[MASK]"),
    "cls_token": ("[CLS]",),
    "sep_token": ("[SEP]",),
}
# They describe the base's files and class, or hold ids that tokenizer.json has too.
_STALE = {
    *("added_tokens_decoder", "auto_map", "name_or_path", "is_local", "local_files_only", "backend", "init_inputs"),
    *("fast_tokenizer_files", "tokenizer_class", "from_slow", "use_fast", "vocab", "merges", "fix_mistral_regex"),
}


def transformers_config(info: Info, special: list[str]) -> dict[str, Any]:
    """All that the base's config and class say. `special` has the special tokens of the new file."""
    dropped = {*_STALE, *keys_with_paths(info.config)}
    stated = {key: value for key, value in info.config.items() if key not in dropped and not key.endswith("_file")}
    of_class = _defaults_of(own_class(info))
    config = {"clean_up_tokenization_spaces": False, "model_input_names": ["input_ids", "attention_mask"]}
    config |= {key: value for key, value in of_class.items() if not key.endswith("_token") or value in special} | stated
    config |= {role: name for role, name in info.roles.items() if name in special}
    if not info.roles and not any(config.get(role) for role in _USUAL_NAMES):
        config |= {role: name for role, names in _USUAL_NAMES.items() for name in reversed(names) if name in special}
    if not info.config and (others := [name for name in special if name not in config.values()]):
        config["additional_special_tokens"] = others
    if info.chat_template:
        config["chat_template"] = (
            stated["chat_template"] if isinstance(stated.get("chat_template"), list) else info.chat_template.source
        )
    return {"tokenizer_class": GENERIC, **config}


def own_class(info: Info) -> Any:
    """The class that transformers loads the base with, or None for the generic one."""
    # DeepSeek names Llama's class, which transformers passes over for a byte-level file.
    if info.family in GENERIC_FAMILIES or (info.family == "llama" and info.algorithm == "Byte-level BPE"):
        return None
    from transformers import TokenizersBackend
    from transformers.models.auto.tokenization_auto import TOKENIZER_MAPPING_NAMES, tokenizer_class_from_name

    name = info.config.get("tokenizer_class") or TOKENIZER_MAPPING_NAMES.get(info.family)
    found = tokenizer_class_from_name(name) if isinstance(name, str) else None
    return (
        found if inspect.isclass(found) and hasattr(found, "padding_side") and found is not TokenizersBackend else None
    )


def _defaults_of(found: Any) -> dict[str, Any]:
    """The settings that a class has without being told."""
    if found is None:
        return {}
    defaults = {key: one.default for key, one in inspect.signature(found.__init__).parameters.items()}
    settings = {key: value for key, value in defaults.items() if key.endswith("_token") and isinstance(value, str)}
    return settings | {key: getattr(found, key) for key in ("padding_side", "truncation_side", "model_input_names")}


def name_its_class(folder: Path, info: Info, texts: list[str]) -> list[str]:
    """A model's own class rebuilds the pipeline, so it is named only if it builds the same. Gives any notices."""
    file, found = folder / "tokenizer_config.json", own_class(info)
    generic = file.read_text("utf-8")
    if found:
        files.write_text(
            file, json.dumps(json.loads(generic) | {"tokenizer_class": found.__name__}, ensure_ascii=False)
        )
        if not _fault(folder, texts):
            return []
        files.write_text(file, generic)
    notices = []
    if found and (lost := sorted(_LANGUAGE_OPTIONS & inspect.signature(found.__init__).parameters.keys())):
        notices.append(
            f"{found.__name__} would rebuild the pipeline, so the folder names the generic class. That ignores "
            f"{utils.listed(lost)}: put the language's token into the ids yourself."
        )
    if fault := _fault(folder, texts):
        notices.append(
            f"AutoTokenizer {fault}. Load the tokenizer with transformers.{GENERIC}.from_pretrained instead."
        )
    return notices


def _fault(folder: Path, texts: list[str]) -> str | None:
    """How `AutoTokenizer` differs from the folder's tokenizer.json."""
    from transformers import AutoTokenizer

    ours, expected = Tokenizer.from_file(str(folder / "tokenizer.json")), {}
    for text in texts:
        with suppress(Exception):  # Without an unknown token, it cannot encode every sample.
            expected[text] = ours.encode(text).ids
    try:
        theirs = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
        ids = [theirs(text, verbose=False)["input_ids"] for text in expected]
        if ids == list(expected.values()) and _pipeline_of(theirs.backend_tokenizer) == _pipeline_of(ours):
            return None
        return f"builds a {type(theirs).__name__} from this folder, which can give other ids"
    except Exception as error:
        return f"cannot load this folder ({first_line(error)})"


def _pipeline_of(tokenizer: Tokenizer) -> tuple[int, list[dict[str, Any]]]:
    steps = steps_of(tokenizer.normalizer) + steps_of(tokenizer.pre_tokenizer)
    return tokenizer.get_vocab_size(), [step | {"trim_offsets": None} for step in steps]
