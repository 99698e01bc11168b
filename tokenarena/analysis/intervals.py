"""95% intervals from a seeded bootstrap over blocks of documents.

The resampling depends only on the number of blocks, so tokenizers and parallel languages are paired.
"""

from functools import lru_cache

import numpy as np

from tokenarena.analysis.tally import BLOCK_COLUMNS

SEED = 2023
RESAMPLES = 1000
_RATIOS = {
    "fertility": ("tokens", "words"),
    "compression": ("bytes", "tokens"),
    "strr": ("single_words", "scored_words"),
}


@lru_cache(maxsize=4)
def _draws(blocks: int) -> np.ndarray:
    """How often each resample takes each block."""
    return np.random.default_rng(SEED).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES).astype(float)


def resample(blocks: np.ndarray) -> dict[str, np.ndarray] | None:
    """Each column's total in every resample. One document has no interval."""
    if len(blocks) < 2:
        return None
    return dict(zip(BLOCK_COLUMNS, (_draws(len(blocks)) @ blocks.astype(float)).T, strict=True))


def interval(numerators: np.ndarray, denominators: np.ndarray | float = 1) -> list[float] | None:
    if not np.all(denominators):
        return None
    return np.quantile(numerators / denominators, [0.025, 0.975]).tolist()


def ratio_intervals(totals: dict[str, np.ndarray]) -> dict[str, list[float]]:
    found = {name: interval(totals[above], totals[below]) for name, (above, below) in _RATIOS.items()}
    return {name: ends for name, ends in found.items() if ends}


def within_noise(first: np.ndarray, second: np.ndarray) -> bool:
    low, high = np.quantile(first - second, [0.025, 0.975])
    return bool(low <= 0 <= high)
