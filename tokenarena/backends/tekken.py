"""Mistral's `tekken.json`: ranks and a pattern, with the special tokens in front of the ranks."""

import base64
import json

from tokenarena.backends.base import Backend, check_id
from tokenarena.backends.folder import Companions
from tokenarena.backends.ranks import RanksBackend

# Files older than version 7 do not list their special tokens.
_EARLY_SPECIAL_TOKENS = (
    "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] [/TOOL_RESULTS] [TOOL_CALLS] "
    "[IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]"
)


def load(source: bytes, companions: Companions) -> Backend:
    content = json.loads(source)
    config = content["config"]
    reserved = config["default_num_special_tokens"]
    check_id(reserved)
    used = content["vocab"][: config["default_vocab_size"] - reserved]
    ranks = {base64.b64decode(token["token_bytes"]): token["rank"] + reserved for token in used}
    listed = {token["rank"]: token["token_str"] for token in content.get("special_tokens") or []}
    names = listed or dict(enumerate(_EARLY_SPECIAL_TOKENS.split()))
    special = {names.get(token_id, f"<SPECIAL_{token_id}>"): token_id for token_id in range(reserved)}
    before = [special["<s>"]] if "<s>" in special else []
    return RanksBackend(
        ranks, config["pattern"], special, before, format="tekken.json", chat_template=companions.chat_template
    )
