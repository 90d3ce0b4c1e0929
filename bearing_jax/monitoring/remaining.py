"""The time until the failure level, by an exponential degradation model (Gebraeel et al., 2005).

The fitted exponential gives one forecast. Its interval is conformal: it comes from the ratios of
the true time to the forecast, in runs whose ends are known.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.machine.limits import Limits
from bearing_jax.monitoring.baseline import in_db
from bearing_jax.monitoring.indicators import COLUMNS, OVERALL
from bearing_jax.monitoring.monitor import Monitor
from bearing_jax.monitoring.results import Remaining

COVERAGE = 0.9
OVER_DANGER = 2.0  # the failure level, as a multiple of the danger level
OVER_BASELINE = 20.0  # the same without a unit, as a multiple of the baseline
LEAST_GAP_DB = 1.0  # a machine that has reached its failure level still runs


class Ratios(NamedTuple):
    """The true time over the forecast: its 5th, 50th and 95th percentile."""

    low: float
    median: float
    high: float

    def around(self, forecast: float) -> Remaining:
        """Make an interval of a forecast in seconds."""
        return Remaining(*(ratio * forecast for ratio in self))


# The last two are from simulated failures, by `experiments/trends.py ratios`. A real bearing can
# also break at any moment before its forecast, so one in twenty do in the first twentieth of it.
SIMULATED = Ratios(low=0.05, median=0.67, high=4.8)


def forecast(monitor: Monitor, limits: Limits) -> float | None:
    """Give the seconds until the first overall level that is growing reaches its failure level."""
    return min(_times_to_failure(monitor, limits), default=None)


def _times_to_failure(monitor: Monitor, limits: Limits) -> Iterator[float]:
    compared = monitor.comparisons[-1]
    if compared is None:
        return
    dangers = limits.velocity_mm_s[-1], limits.high_frequency_g[-1], limits.peak_g[-1]
    for name, danger in zip(OVERALL, dangers, strict=True):
        column = COLUMNS[name]
        growth = monitor.growth(column) if compared.raised[column] else None
        if growth is None:
            continue
        failure_db = compared.baseline_db[column] + in_db(OVER_BASELINE)
        if monitor.history[-1].indicators.readings.calibrated:
            failure_db = in_db(OVER_DANGER * danger)
        yield max(float(failure_db) - growth.level_db, LEAST_GAP_DB) / growth.db_per_second


def conformal_ratios(runs: Sequence[Sequence[float]]) -> Ratios:
    """Take the percentiles of finished runs' ratios, with each run counting the same."""
    ratios = np.concatenate(runs)
    weights = np.concatenate([np.full(len(run), 1 / len(run)) for run in runs])
    tail = (1 - COVERAGE) / 2
    found = np.quantile(ratios, [tail, 0.5, 1 - tail], weights=weights, method="inverted_cdf")
    return Ratios(*found.tolist())
