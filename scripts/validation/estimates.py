"""Estimates from correlated series, with their standard errors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from validation.programs import Series

BLOCKS = 20


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float

    def agrees_with(self, expected: float, standard_errors: float = 3) -> bool:
        return abs(self.value - expected) <= standard_errors * self.error

    def text(self, decimals: int) -> str:
        return f"{self.value:.{decimals}f} ± {self.error:.{decimals}f}"


def jackknife(statistic: Callable[..., float], *series: Series) -> Estimate:
    """Leaves out one block of every series at a time; blocks must outlast the correlations."""
    pieces = [np.array_split(each, BLOCKS) for each in series]
    partial = [
        statistic(*(np.concatenate(blocks[:left] + blocks[left + 1 :]) for blocks in pieces))
        for left in range(BLOCKS)
    ]
    return Estimate(float(statistic(*series)), float(np.sqrt((BLOCKS - 1) * np.var(partial))))


def fluctuation(series: Series) -> float:
    """The RMS about the mean of each block."""
    return float(np.sqrt(np.mean([block.var() for block in np.array_split(series, BLOCKS)])))


def log_ratio_slope(first: Series, second: Series) -> float:
    """The slope of ln(density of second / density of first), by maximum likelihood.

    See Shirts, J. Chem. Theory Comput. 9, 909.
    """
    values = np.concatenate([first, second])
    is_second = np.arange(len(values)) >= len(first)
    terms = np.column_stack([np.ones(len(values)), (values - values.mean()) / values.std()])
    line = np.zeros(2)
    for _ in range(20):
        chance = (1 + np.tanh(terms @ line / 2)) / 2
        curvature = (terms.T * (chance * (1 - chance))) @ terms
        line += np.linalg.pinv(curvature) @ (terms.T @ (is_second - chance))
    return float(line[1] / values.std())
