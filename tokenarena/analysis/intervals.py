"""95% intervals from a seeded bootstrap over blocks of documents.

The resampling depends only on the number of blocks, so tokenizers and parallel languages are paired.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tokenarena.analysis.metrics import METRICS

SEED = 2023
RESAMPLES = 1000
BLOCK_COLUMNS = ("tokens", "words", "bytes", "single_words", "scored_words")


@lru_cache(maxsize=4)
def _draws(blocks: int) -> np.ndarray:
    """How often each resample takes each block."""
    return np.random.default_rng(SEED).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES).astype(float)


def resample(blocks: np.ndarray | None, columns: Sequence[str] = BLOCK_COLUMNS) -> dict[str, Any]:
    """Each column's total in every resample. One document gives none."""
    if blocks is None or len(blocks) < 2:
        return {}
    chosen = blocks[:, [BLOCK_COLUMNS.index(name) for name in columns]]
    return dict(zip(columns, (_draws(len(blocks)) @ chosen.astype(float)).T, strict=True))


def of_metrics(values: Mapping[str, float | None], resampled: Mapping[str, Any]) -> dict[str, list[float]]:
    """Each metric's own formula is applied to all the resamples at once."""
    wanted = (name for name, value in values.items() if value is not None and METRICS[name].has_interval)
    return {name: ends for name in wanted if (ends := middle(METRICS[name].value(resampled)))}


def middle(samples: np.ndarray | None) -> list[float] | None:
    return None if samples is None else np.quantile(samples, [0.025, 0.975]).tolist()


def within_noise(first: np.ndarray, second: np.ndarray) -> bool:
    low, high = np.quantile(first - second, [0.025, 0.975])
    return bool(low <= 0 <= high)
