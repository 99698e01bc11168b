"""Which tensors of a model have a row for each token. A tensor that may have, but is not known, is a refusal."""

from collections.abc import Mapping

import regex

from tokenarena.errors import TokenArenaError
from tokenarena.weights.tensor_files import STORED_AS, Tensor

_INPUT = regex.compile(
    r"(?:^|\.)(?:embed_tokens|wte|word_embeddings|embed_in|shared|tok_embeddings|embeddings?)\.weight$"
)
_OUTPUT = regex.compile(
    r"(?:^|\.)(?:lm_head|embed_out|proj_out|output|output_layer|vocab_projector|generator_lm_head|predictions)"
    r"(?:\.decoder)?\.(?:weight|bias)$|^decoder\.(?:weight|bias)$|(?:^|\.)final_logits_bias$"
)
# In a small model one of their sizes may equal the vocabulary's by chance.
_UNRELATED = regex.compile(
    r"(?i)\.\d+\.(?!.*(?:embed|head|vocab))|position|wpe|token_type|norm|ln_f|pooler|dense|transform\.|patch|conv"
)


def is_input(name: str) -> bool:
    return _INPUT.search(name) is not None


def vocabulary_axes(tensors: Mapping[str, Tensor], rows: int, model: str) -> dict[str, int]:
    """For each tensor that must change, the axis that runs over the vocabulary."""
    axes = {}
    for name, tensor in tensors.items():
        if _UNRELATED.search(name) or not (is_input(name) or rows in tensor.shape):
            continue
        axis = 1 if name.endswith("final_logits_bias") else 0
        if (
            not (is_input(name) or _OUTPUT.search(name))
            or len(tensor.shape) > 2
            or tensor.shape[axis : axis + 1] != (rows,)
        ):
            raise TokenArenaError(
                f"The layout of {model} is not known for certain: it is unclear what {name} {list(tensor.shape)} "
                f"has to do with its {rows:,} tokens. Leave out the weights, and resize the model in your own code."
            )
        if tensor.dtype not in STORED_AS:
            raise quantised(model)
        axes[name] = axis
    if not any(map(is_input, axes)):
        raise TokenArenaError(
            f"The layout of {model} is not known for certain: no tensor has the name of an input embedding. "
            "Leave out the weights, and resize the model in your own code."
        )
    return axes


def check_not_quantised(tensors: Mapping[str, Tensor], model: str) -> None:
    """Whole numbers are fine in a buffer such as position_ids."""
    packed = regex.compile(r"\.(?:qweight|qzeros|scales|absmax|weight_scale\w*|weight_packed)$")
    if any(
        packed.search(name) or (name.endswith(".weight") and one.dtype not in (*STORED_AS, "F64"))
        for name, one in tensors.items()
    ):
        raise quantised(model)


def quantised(model: str) -> TokenArenaError:
    return TokenArenaError(
        f"{model} is quantised. Give the model in float32, float16 or bfloat16, and quantise it afterwards."
    )
