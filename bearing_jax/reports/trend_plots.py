"""The plots of a trend. They hold none of the user's text."""

from datetime import UTC, datetime

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from bearing_jax.machine.limits import Limits
from bearing_jax.monitoring.indicators import CELL_EDGES_HZ, VELOCITIES, unit_of
from bearing_jax.monitoring.results import ChannelTrend
from bearing_jax.reports.canvas import INK
from bearing_jax.reports.display import Display
from bearing_jax.reports.trend_text import describe_moment

LIMIT_COLOUR, DANGER_COLOUR, REPAIR_COLOUR = "#b34f00", "#b3261e", "#1e6b3a"
MOST_MARKED = 60  # snapshots; more make a plain line
LEAST_RANGE = 5.0  # from an axis's bottom to its top, so that noise does not look like a trend
LIMIT_REACH = 4.0  # a fixed limit is drawn if the levels come within this factor of it
WATERFALL_ROWS = 24
WATERFALL_DEPTH_DB = 45.0
WATERFALL_OVERLAP = 5.0  # how many rows the highest line spans
NARROW_INCHES = 6


def draw_trend(
    axes: Axes, channel: ChannelTrend, indicator: str, limits: Limits | None, display: Display
) -> None:
    """Draw one indicator against time, with its baseline, its limits, the alarm and repairs."""
    places = _time_axis(axes, channel)
    is_velocity = indicator in VELOCITIES and channel.calibrated
    scale = display.per_mm_s if is_velocity else 1.0
    values = scale * channel.indicators[indicator]
    known = np.isfinite(values)
    marker = "o" if known.sum() <= MOST_MARKED else ""
    axes.plot(places[known], values[known], color=INK, lw=1.2, marker=marker, ms=3, zorder=3)
    for table, label, style in (
        (channel.baselines, "Baseline", {"color": "0.55"}),
        (channel.limits, "Limit of a rise", {"color": LIMIT_COLOUR, "linestyle": "--"}),
    ):
        axes.plot(places[known], scale * table[indicator][known], lw=1, label=label, **style)  # type: ignore[arg-type]
    if limits and channel.calibrated:
        _draw_fixed_limits(axes, _fixed_limits(indicator, limits), scale, values[known].max())
    _draw_events(axes, channel, places)

    unit = unit_of(indicator, channel.calibrated)
    axes.set(yscale="log", ylabel=f"{display.velocity_unit} RMS" if is_velocity else unit)
    low, high = axes.get_ylim()
    widening = max(LEAST_RANGE * low / high, 1) ** 0.5
    axes.set_ylim(low / widening, high * widening)
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def draw_trend_with_legend(axes: Axes, **what: object) -> None:
    """Do as `draw_trend`, and say what each line is."""
    draw_trend(axes, **what)  # type: ignore[arg-type]
    axes.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=3 if _is_narrow(axes) else 6,
        frameon=False,
        fontsize=8.5,
        columnspacing=1.2,
    )


def draw_waterfall(axes: Axes, channel: ChannelTrend, display: Display) -> None:
    """Stack the spectra of some snapshots in dB, from the oldest in front to the newest behind."""
    rows = np.unique(np.linspace(0, len(channel.spectra) - 1, WATERFALL_ROWS).round().astype(int))
    hz = np.sqrt(CELL_EDGES_HZ[1:] * CELL_EDGES_HZ[:-1]) * display.per_hz
    levels_db = 20 * np.log10(channel.spectra[rows])
    heights = (1 + (levels_db - np.nanmax(levels_db)) / WATERFALL_DEPTH_DB).clip(min=0)
    for place, (row, height) in enumerate(zip(rows, heights, strict=True)):
        colour = DANGER_COLOUR if channel.steps[row].status == "worsening" else INK
        top = place + WATERFALL_OVERLAP * height
        axes.fill_between(hz, place, top, color="white", linewidth=0, zorder=-2 * place - 1)
        axes.plot(hz, top, color=colour, linewidth=0.7, zorder=-2 * place)

    labelled = np.unique(np.linspace(0, len(rows) - 1, 5).round().astype(int))
    moments = [channel.steps[rows[place]].time for place in labelled]
    labels = [
        f"no. {rows[place] + 1}" if moment is None else describe_moment(moment)
        for place, moment in zip(labelled, moments, strict=True)
    ]
    axes.set_yticks(labelled, labels, fontsize=8)
    shown = hz[np.isfinite(levels_db).any(axis=0)]
    axes.set(xscale="log", xlim=(shown[0], shown[-1]), ylim=(0, None))
    axes.set_xlabel(f"Frequency ({display.frequency_unit})")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))


def _is_narrow(axes: Axes) -> bool:
    return axes.figure.get_figwidth() < NARROW_INCHES  # type: ignore[union-attr]


def _time_axis(axes: Axes, channel: ChannelTrend) -> np.ndarray:
    """Set up an axis of dates, hours or numbers, and return each snapshot's place on it."""
    times = channel.times
    ticks = 4 if _is_narrow(axes) else 9
    dates = [time.replace(tzinfo=UTC) for time in times if isinstance(time, datetime)]
    if dates:
        locator = AutoDateLocator(minticks=2, maxticks=ticks + 1)
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        return date2num(dates)
    if None in times:
        axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True))
        axes.set_xlabel("Snapshot")
        return np.arange(1, len(times) + 1)
    hours = np.array(times) / 3600
    unit, places = ("days", hours / 24) if np.ptp(hours) > 72 else ("hours", hours)
    axes.set_xlabel(f"Time ({unit})")
    return places


def _fixed_limits(indicator: str, limits: Limits) -> dict[str, float]:
    if indicator == "velocity":
        return dict(zip(("Zone C", "Zone D"), limits.velocity_mm_s[1:], strict=True))
    levels = {"high_frequency": limits.high_frequency_g, "peak": limits.peak_g}.get(indicator, ())
    return dict(zip(("Alert", "Danger"), levels, strict=False))


def _draw_fixed_limits(axes: Axes, limits: dict[str, float], scale: float, highest: float) -> None:
    for (label, level), style in zip(limits.items(), (":", "-"), strict=False):
        if scale * level <= LIMIT_REACH * highest:
            axes.axhline(scale * level, color=DANGER_COLOUR, ls=style, lw=0.9, label=label)


def _draw_events(axes: Axes, channel: ChannelTrend, places: np.ndarray) -> None:
    alarmed = np.array([step.status == "worsening" for step in channel.steps])
    edges = np.concatenate([places[:1], (places[1:] + places[:-1]) / 2, places[-1:]])
    changes = np.flatnonzero(np.diff(alarmed, prepend=False, append=False))
    for number, (start, stop) in enumerate(changes.reshape(-1, 2)):
        label = None if number else "In alarm"
        axes.axvspan(edges[start], edges[stop], color=DANGER_COLOUR, alpha=0.08, lw=0, label=label)
    for number, name in enumerate(channel.repairs):
        label = None if number else "Repair"
        axes.axvline(edges[channel.files.index(name)], color=REPAIR_COLOUR, lw=1.2, label=label)
