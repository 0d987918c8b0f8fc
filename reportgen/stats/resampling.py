"""The block bootstrap, with random blocks of whole clusters.

Independent units (groups, else ids, else rows) are dealt into a few hundred blocks, the same for every setting.
A resample draws blocks, so that all resamples of any per-block count are one matrix product.
"""

from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Ints, distinct

MOST_BLOCKS = 256
_EVENLY_UP_TO = 16 * MOST_BLOCKS  # with more units, chance alone fills the blocks evenly enough


class Blocks(NamedTuple):
    of_row: Ints
    size: int

    @property
    def coarse(self) -> "Blocks":
        """A mean needs fewer blocks than a variance does, and they cost time."""
        return Blocks(self.of_row // 2, MOST_BLOCKS // 2) if self.size == MOST_BLOCKS else self


@dataclass(frozen=True)
class Bootstrap:
    """The `statistics` of a config."""

    confidence: float = 0.95
    resamples: int = 1000
    seed: int = 0
    partial_fpr: float = 0.1

    @property
    def z(self) -> float:
        """The normal critical value of a two-sided interval."""
        return normal_quantile((1 + self.confidence) / 2)

    def few_units(self, units: int) -> float:
        """What to multiply a variance by if it was judged from so few units, as Student's t does."""
        if units > 100:
            return 1.0
        from scipy.special import stdtrit

        return float(stdtrit(units - 1, (1 + self.confidence) / 2) / self.z) ** 2

    def blocks(self, units: Ints | None, rows: int) -> Blocks:
        """`units` are hashes that are equal within a unit; without them each row is one."""
        if units is None:
            return _dealt(self.seed, rows)
        found = distinct(units[: 4 * _EVENLY_UP_TO])
        if len(found) <= _EVENLY_UP_TO and len(found := distinct(units)) <= _EVENLY_UP_TO:
            dealt = _dealt(self.seed, len(found))
            return Blocks(dealt.of_row[found.searchsorted(units)], dealt.size)
        # Multiply-shift hashing: the product's top byte is the block.
        odd = np.random.default_rng(self.seed).integers(2**62, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
        return Blocks((units * odd >> np.uint64(56)).astype(np.uint8), MOST_BLOCKS)

    def draws(self, blocks: int) -> Floats:
        """Multinomial weights: how often each resample drew each block."""
        return _draws(self.seed, self.resamples, blocks)


normal_quantile = lru_cache(NormalDist().inv_cdf)


@lru_cache(maxsize=2)
def _dealt(seed: int, units: int) -> Blocks:
    rng = np.random.default_rng([seed, 1])
    if units > _EVENLY_UP_TO:
        return Blocks(rng.integers(MOST_BLOCKS, size=units, dtype=np.uint8), MOST_BLOCKS)
    return Blocks((rng.permutation(units) % MOST_BLOCKS).astype(np.uint8), min(units, MOST_BLOCKS))


@lru_cache(maxsize=8)
def _draws(seed: int, resamples: int, blocks: int) -> Floats:
    drawn = np.random.default_rng([seed, 2]).integers(blocks, size=(resamples, blocks))
    drawn += blocks * np.arange(resamples)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.float32, order="F")
