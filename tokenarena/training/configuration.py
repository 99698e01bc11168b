"""The tokenizer_config.json of a folder that we write, and the check that `AutoTokenizer` loads that folder."""

import inspect
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from tokenarena.backends.base import Info
from tokenarena.backends.transformers_class import keys_with_paths
from tokenarena.errors import first_line

GENERIC = "PreTrainedTokenizerFast"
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
    """All that the base's config and class say. `special` has the special tokens of the new file.

    The generic class runs tokenizer.json as it is. A model's own class would rebuild the pipeline.
    """
    dropped = {*_STALE, *keys_with_paths(info.config)}
    stated = {key: value for key, value in info.config.items() if key not in dropped and not key.endswith("_file")}
    own_class, of_class = _of_its_class(info)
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
    return {"tokenizer_class": own_class or GENERIC, **config}


def _of_its_class(info: Info) -> tuple[str | None, dict[str, Any]]:
    """The name of the base's class if that may stay, and the settings that the class has without being told."""
    if not info.family:
        return None, {}
    from transformers import TokenizersBackend
    from transformers.models.auto.tokenization_auto import TOKENIZER_MAPPING_NAMES, tokenizer_class_from_name

    name = info.config.get("tokenizer_class") or TOKENIZER_MAPPING_NAMES.get(info.family)
    found = tokenizer_class_from_name(name) if isinstance(name, str) else None
    if not inspect.isclass(found) or not hasattr(found, "padding_side"):
        return None, {}
    defaults = {key: one.default for key, one in inspect.signature(found.__init__).parameters.items()}
    settings = {key: value for key, value in defaults.items() if key.endswith("_token") and isinstance(value, str)}
    settings |= {key: getattr(found, key) for key in ("padding_side", "truncation_side", "model_input_names")}
    takes_the_file = found is not TokenizersBackend and found.__init__ is TokenizersBackend.__init__
    return name if takes_the_file else None, settings


def how_to_load(folder: Path, texts: list[str]) -> list[str]:
    """A notice, if `AutoTokenizer` gives other ids than the folder's tokenizer.json."""
    from transformers import AutoTokenizer

    expected = [one.ids for one in Tokenizer.from_file(str(folder / "tokenizer.json")).encode_batch(texts)]
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
        if tokenizer(texts, verbose=False)["input_ids"] == expected:
            return []
        fault = f"builds a {type(tokenizer).__name__} from this folder, which gives other ids"
    except Exception as error:
        fault = f"cannot load this folder ({first_line(error)})"
    return [f"AutoTokenizer {fault}. Load the tokenizer with transformers.{GENERIC}.from_pretrained instead."]
