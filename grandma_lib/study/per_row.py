"""The per-row interval: how sure a mean over runs is, given what each run said of each test row.

A *cell* is one test row in one run. Its value is 1 or 0 for one arm's right or wrong answer, or
the difference between arms. Cells of one run share that run's luck, and cells of one row share
that row's, so the variance has a term for each (two-way clustering).
"""

from typing import NamedTuple

import numpy as np

# A row is also training data in other splits, which the sums below cannot see. Doubling its term
# is what brings the coverage above 93% in `scripts/interval_coverage.py`.
ROW_FACTOR = 2.0


class Cells(NamedTuple):
    """Arrays with an entry for each cell. Runs, groups and strata are numbered from 0."""

    value: np.ndarray
    run: np.ndarray
    group: np.ndarray  # shared by rows that are not independent, such as one dialogue's
    stratum: np.ndarray  # strata count equally: one for accuracy, a class each for balanced


class Estimate(NamedTuple):
    """A mean, its standard error, and the degrees of freedom of that error."""

    mean: float
    error: float
    freedom: float


def per_row(cells: Cells, row_factor: float = ROW_FACTOR) -> Estimate:
    """The mean over two or more runs of each run's mean over its strata."""
    runs = cells.run.max() + 1
    sizes = np.zeros((runs, cells.stratum.max() + 1))
    np.add.at(sizes, (cells.run, cells.stratum), 1)
    strata_of_run = np.count_nonzero(sizes, axis=1)
    weights = 1 / (runs * strata_of_run[cells.run] * sizes[cells.run, cells.stratum])
    mean = float(weights @ cells.value)

    stratum_sums = np.bincount(cells.stratum, weights * cells.value)[cells.stratum]
    stratum_weights = np.bincount(cells.stratum, weights)[cells.stratum]
    errors = weights * (cells.value - stratum_sums / stratum_weights)
    groups = len(np.unique(cells.group))
    by_run = runs / (runs - 1) * np.sum(np.bincount(cells.run, errors) ** 2)
    by_row = np.sum(np.bincount(cells.group, errors) ** 2)
    # Arms that never disagreed may yet do so on the next row, so one such row is always counted.
    by_row = row_factor * (by_row + 1 / groups**2)

    variance = by_run + by_row
    freedom = variance**2 / (by_run**2 / (runs - 1) + by_row**2 / max(1, groups - 1))
    return Estimate(mean, float(np.sqrt(variance)), float(freedom))
