"""The calibration of `remaining` on histories that ended in failure."""

from collections.abc import Sequence

from bearing_jax.core.errors import InputError
from bearing_jax.monitoring.chronology import seconds_at
from bearing_jax.monitoring.remaining import Ratios, conformal_ratios
from bearing_jax.monitoring.results import Trend

FEWEST_RUNS = 3


def forecast_ratios(run: Trend) -> list[float]:
    """Divide the time that was really left by each forecast since the last repair."""
    timed = [(seconds_at(step.time), step) for step in run.steps if step.time is not None]
    end = max((seconds for seconds, _ in timed), default=0)
    start = max((seconds for seconds, step in timed if step.repaired), default=-float("inf"))
    return [
        (end - seconds) / step.forecast
        for seconds, step in timed
        if step.forecast and start <= seconds < end
    ]


def ratios_from(runs: Sequence[Trend]) -> Ratios:
    """Calibrate on runs whose last snapshot is their failure."""
    usable = [ratios for ratios in map(forecast_ratios, runs) if ratios]
    if len(usable) < FEWEST_RUNS:
        raise InputError(
            f"only {len(usable)} of them show established growth before their end, "
            f"and a calibration needs {FEWEST_RUNS}"
        )
    return conformal_ratios(usable)
