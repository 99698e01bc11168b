"""The line under every table and in every export, with all that can move a number."""

from collections.abc import Iterable

from tokenarena import config


def signature(stamps: Iterable[str], **settings: object) -> str:
    """A setting of None is left out. The version comes last."""
    parts = {"words": "whitespace", "special_tokens": "none", **settings, "tokenizers": ",".join(stamps)}
    return "|".join(
        f"{key}:{value}" for key, value in {**parts, "version": config.VERSION}.items() if value is not None
    )
