"""Estimates and confidence intervals, from the predictions of runs or from their scores.

The per-row interval uses every prediction. A *cell* is one test row in one run. Its value is 1 or 0
for one arm's correct or wrong prediction, or the difference between arms. The mean varies for two
reasons: which splits we drew, and which texts are in the corpus. So the variance has a term for the
runs and a term for the rows (two-way clustering).
"""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtridf, stdtrit

from grandma_lib.core.errors import GrandmaError
from grandma_lib.stats.verdicts import ALPHA, Verdict

# A row is also training data in other splits, which the sums below cannot see. Doubling its term
# is what brings the coverage above 93% in `scripts/evidence/interval_coverage.py`.
ROW_FACTOR = 2.0
_ENOUGH_RUNS = 5
POWER = 0.8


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
    df: float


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
    df = variance**2 / (by_run**2 / (runs - 1) + by_row**2 / max(1, groups - 1))
    if runs < _ENOUGH_RUNS:
        # So few runs may agree by chance, which would make the interval too narrow. Banerjee's rule
        # gives each term the width that it would need alone, so it is valid whichever is larger.
        widths = stdtrit([runs - 1, max(1, groups - 1)], 1 - ALPHA / 2)
        df = stdtridf(1 - ALPHA / 2, np.sqrt(widths**2 @ [by_run, by_row] / variance))
    return Estimate(mean, float(np.sqrt(variance)), float(df))


@dataclass(frozen=True)
class Comparison:
    """The mean of `a - b`, its 95% interval, and what may be concluded."""

    difference: float
    low: float
    high: float
    p_value: float
    detectable: float  # the smallest true difference that would be found four times in five
    within_margin: bool  # whether the 90% interval lies inside the margin
    low_90: float = math.nan
    high_90: float = math.nan
    withheld: Verdict | None = None  # why nothing may be concluded
    first: str = "a"  # the names of the two arms
    second: str = "b"

    @property
    def verdict(self) -> Verdict:
        """One of helps, hurts, equivalent and inconclusive; or "no verdict", with the reason."""
        return self.withheld or Verdict.of(self.difference, self.p_value, self.within_margin)

    def clipped(self, largest: float = 1.0) -> "Comparison":
        """The same comparison, with its intervals cut to the differences that are possible."""
        ends = [self.low, self.high, self.low_90, self.high_90]
        low, high, low_90, high_90 = np.clip(ends, -largest, largest).tolist()
        detectable = self.detectable if self.detectable <= largest else math.nan
        return replace(
            self, low=low, high=high, low_90=low_90, high_90=high_90, detectable=detectable
        )

    def __repr__(self) -> str:
        size = f"{self.first} minus {self.second}: {self.difference:+z.4f}"
        if not math.isnan(self.low):
            size += f" (95% interval {self.low:+z.4f} to {self.high:+z.4f}, p = {self.p_value:.3f})"
        elif not self.withheld:
            size += " on every split, so its standard error is unknown"
        lines = [
            f"{size}.",
            f"A positive difference favours {self.first}. Verdict: {self.verdict.word}.",
            self.verdict.reason,
        ]
        if not math.isnan(self.detectable):
            lines.append(
                f"The smallest difference this test can reliably detect is {self.detectable:.4f}."
            )
        return "\n".join(filter(None, lines))


def compare(
    a: ArrayLike, b: ArrayLike, n_train: float, n_test: float, margin: float = 0.01
) -> Comparison:
    """Compare two arms by their scores, with Nadeau and Bengio's correction.

    Args:
        a: One arm's score on each split.
        b: The other's, in the same order.
        n_train: The number of training rows in a split.
        n_test: The number of test rows in a split.
        margin: The largest difference that does not matter.

    Returns:
        The mean of `a - b`, its 95% interval and its `verdict`. If every split gives the same
        difference, the error is unknown: there is no interval, and the verdict is inconclusive.
    """
    try:
        first = np.asarray(a, dtype=float)
        second = np.asarray(b, dtype=float)
    except (TypeError, ValueError):
        raise GrandmaError("The scores are not numbers. Give two lists of scores.") from None
    if first.ndim != 1 or first.shape != second.shape or len(first) < 2:
        raise GrandmaError(
            f"Got {first.size} and {second.size} scores. Give two flat lists of the same length, "
            "from at least 2 splits."
        )
    if not np.isfinite(first - second).all():
        raise GrandmaError("A score is missing, as after a failed run. Run the sweep again.")
    numeric = all(isinstance(x, numbers.Real) for x in (n_train, n_test, margin))
    if not (numeric and n_train > 0 and n_test > 0 and margin >= 0):
        raise GrandmaError(f"{n_train=}, {n_test=} and {margin=} must all be positive numbers.")

    comparison = judge(corrected(first - second, n_train, n_test), margin)
    scores = np.concatenate([first, second])
    are_shares = scores.min() >= 0 and scores.max() <= 1
    return comparison.clipped() if are_shares else comparison


def corrected(differences: np.ndarray, n_train: float, n_test: float) -> Estimate:
    """The mean of the splits' differences, with an error that allows for their overlap."""
    d = differences.round(12)
    variance = (1 / len(d) + n_test / n_train) * d.var(ddof=1) if np.ptp(d) else 0.0
    return Estimate(float(d.mean()), math.sqrt(variance), len(d) - 1)


def judge(estimate: Estimate, margin: float) -> Comparison:
    """An estimate's 95% interval and p-value. With a standard error of zero, there is none."""
    mean, error, df = estimate
    if not error > 0:
        return Comparison(mean, math.nan, math.nan, 1.0, math.nan, False)
    t95, t90, t_power = (float(stdtrit(df, q)) for q in (1 - ALPHA / 2, 1 - ALPHA, POWER))
    return Comparison(
        difference=mean,
        low=mean - t95 * error,
        high=mean + t95 * error,
        p_value=float(2 * stdtr(df, -abs(mean) / error)),
        detectable=(t95 + t_power) * error,
        within_margin=abs(mean) + t90 * error <= margin,
        low_90=mean - t90 * error,
        high_90=mean + t90 * error,
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values adjusted for their number, by Holm's method."""
    adjusted = list(p_values)
    floor = 0.0
    for rank, i in enumerate(np.argsort(p_values)):
        floor = max(floor, (len(p_values) - rank) * p_values[i])  # keeps them in order
        adjusted[i] = min(1.0, floor)
    return adjusted


def share_interval(share: ArrayLike, count: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Find Wilson's 95% interval of a share.

    Args:
        share: A share from 0 to 1, or an array of them.
        count: The number of independent items behind each share.

    Returns:
        The low ends and the high ends.
    """
    p = np.asarray(share, dtype=float)
    n = np.asarray(count, dtype=float)
    z = 1.959964
    centre = p + z**2 / (2 * n)
    half_width = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
    low = (centre - half_width) / (1 + z**2 / n)
    high = (centre + half_width) / (1 + z**2 / n)
    return np.clip(low, 0, p), np.clip(high, p, 1)


def clustered_mean(values: ArrayLike, clusters: ArrayLike) -> tuple[float, float, float]:
    """A mean and its 95% interval, from 2,000 bootstrap samples of whole clusters."""
    _, cluster = np.unique(np.asarray(clusters), return_inverse=True)
    sums = np.bincount(cluster, np.asarray(values, dtype=float))
    sizes = np.bincount(cluster)
    draws = np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))
    low, high = np.quantile(sums[draws].sum(1) / sizes[draws].sum(1), [ALPHA / 2, 1 - ALPHA / 2])
    return float(sums.sum() / sizes.sum()), float(low), float(high)
