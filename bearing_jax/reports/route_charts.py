"""The analyst's plots of one measuring point, as small charts."""

from collections.abc import Sequence

import numpy as np

from bearing_jax.diagnosis.results import Diagnosis, Evidence
from bearing_jax.io.dates import seconds_of
from bearing_jax.monitoring.plant.changes import date_of
from bearing_jax.monitoring.results import Step, Trend
from bearing_jax.reports.charts import Chart, Mark, chart
from bearing_jax.reports.cursors import order_cursors, velocity_spectrum, worst_channel
from bearing_jax.reports.diagnosis_plots import FIRST_POINT
from bearing_jax.reports.display import Display
from bearing_jax.reports.headlines import harmonic_name

HARMONICS_MARKED = 5
LEAST_DEPTH_SHOWN = 0.2
DATES_SHOWN = 4
MARGIN = 0.09  # of the time axis at each end, for the labels
ONE_DAY = 86_400


def spectrum_charts(found: Diagnosis, verdict: str, display: Display) -> list[Chart]:
    """Chart a recording's velocity spectrum with its orders, and its marked envelope spectrum.

    Args:
        found: The recording's diagnosis.
        verdict: Its point's verdict, whose defect is marked even if this recording is unclear.
        display: The units of velocity and frequency.
    """
    return [_velocity_spectrum(found, display), _envelope_spectrum(found, verdict, display)]


def trend_charts(trend: Trend, display: Display) -> list[Chart]:
    """Chart a point's velocity and high-frequency acceleration over time, with their limits."""
    if len(trend.steps) < 2 or trend.limits is None:
        return []
    _, alarm, danger = (display.per_mm_s * limit for limit in trend.limits.velocity_mm_s)
    alert_g, danger_g = trend.limits.high_frequency_g
    plots = [
        (
            f"Trend of the overall velocity, {display.velocity_unit} RMS",
            display.per_mm_s * _levels(trend, "velocity"),
            [Mark(alarm, "zone C", "plan"), Mark(danger, "zone D", "act")],
        ),
        (
            "Trend of the acceleration above 1 kHz, g RMS",
            _levels(trend, "high_frequency"),
            [Mark(alert_g, "alert", "watch"), Mark(danger_g, "danger", "act")],
        ),
    ]
    if trend.zone is None:
        plots = [(f"{title.rpartition(',')[0]}, unit unknown", y, []) for title, y, _ in plots]
    return [_history(trend.steps, *plot) for plot in plots if np.isfinite(plot[1]).any()]


def _levels(trend: Trend, name: str) -> np.ndarray:
    """Take the worst sensor's level in each snapshot."""
    by_snapshot = (
        [one.levels[name] for one in snapshot.indicators.values() if one and one.levels.get(name)]
        for snapshot in trend.snapshots
    )
    return np.array([max(levels, default=np.nan) for levels in by_snapshot])


def _history(steps: Sequence[Step], title: str, levels: np.ndarray, limits: list[Mark]) -> Chart:
    times = list(filter(None, map(date_of, steps)))
    if len(times) == len(steps):
        x = np.array([seconds_of(moment) for moment in times])
        form = "%Y-%m-%d" if np.ptp(x) > DATES_SHOWN * ONE_DAY else "%m-%d %H:%M"
        labels = [moment.strftime(form) for moment in times]
    else:
        x = np.arange(len(steps), dtype=float)
        labels = [f"no. {number + 1}" for number in range(len(steps))]
    margin = MARGIN * np.ptp(x) or 1
    nearest = (np.abs(x - at).argmin() for at in np.linspace(x[-1], x[0], DATES_SHOWN))
    return chart(
        title,
        [(x, levels)],
        x_range=(x[0] - margin, x[-1] + margin),
        x_ticks=[Mark(x[index], labels[index]) for index in nearest],
        cursors=[Mark(x[i], "repaired", "repair") for i, step in enumerate(steps) if step.repaired],
        limits=limits,
        least_top=limits[0].at if limits else 0,
        with_dots=True,
    )


def _velocity_spectrum(found: Diagnosis, display: Display) -> Chart:
    sensor = worst_channel(found)
    hz, levels = velocity_spectrum(sensor)
    unit = "unit unknown" if sensor.velocity_mm_s is None else f"{display.velocity_unit} RMS"
    cursors = order_cursors(found)
    cursors.sort(key=lambda cursor: cursor.label != "1X" and cursor.label.endswith("X"))
    return chart(
        f"Velocity spectrum{_of(sensor.name, found)}, {unit}, against {display.frequency_unit}",
        [(display.per_hz * hz, display.per_mm_s * levels)],
        x_range=(0, display.per_hz * hz.max(initial=1)),
        cursors=[Mark(display.per_hz * cursor.hz, cursor.label) for cursor in cursors],
    )


def _envelope_spectrum(found: Diagnosis, verdict: str, display: Display) -> Chart:
    sensor = found.nearest
    envelope = sensor.envelope
    assert envelope
    named = [one for one in sensor.evidence if one.fault in (verdict, sensor.second)]
    marks = [mark for one in named or sensor.families[:1] for mark in _harmonics(one)]
    marks += [
        Mark(one.expected_hz, harmonic_name(one.fault, 1))
        for one in sensor.evidence
        if one.expected_hz and one not in named
    ]
    marks.append(Mark(found.rpm / 60, "1X"))
    band = f"Envelope spectrum{_of(sensor.name, found)} in {display.band(envelope.band_hz)}"
    return chart(
        f"{band}, depth against {display.frequency_unit}",
        [(display.per_hz * envelope.hz[FIRST_POINT:], envelope.depth[FIRST_POINT:])],
        x_range=(0, display.per_hz * envelope.hz.max(initial=1)),
        cursors=[mark._replace(at=display.per_hz * mark.at) for mark in marks],
        least_top=LEAST_DEPTH_SHOWN,
    )


def _harmonics(family: Evidence) -> list[Mark]:
    numbers = range(1, HARMONICS_MARKED + 1)
    return [Mark(k * family.found_hz, harmonic_name(family.fault, k), "found") for k in numbers]


def _of(sensor: str, found: Diagnosis) -> str:
    return f" of {sensor}" if len(found.channels) > 1 else ""
