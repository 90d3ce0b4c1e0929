"""Whether a fault is growing: each channel against its own early snapshots."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bearing_jax.diagnosis.rule import NAMES
from bearing_jax.diagnosis.snapshots import Reading, Snapshot, read_snapshots
from bearing_jax.errors import InputError
from bearing_jax.geometry import FAULTS, find_orders
from bearing_jax.progress import Progress, silent

PERSISTENCE = 3  # snapshots in a row
BASELINE = 3, 100  # the first quarter of the snapshots, within these counts
RISE_DB, SPREADS = (2.0, 6.0), 3.0  # the limit: this many spreads over the baseline, within these
STILL_UP = 0.7  # the share of the snapshots since the onset that must be over the limit
NEARER = 1.25  # how many times louder a fault must be elsewhere to be blamed on that bearing


class ChannelTrend(NamedTuple):
    name: str
    status: str  # steady, worsening or too_few
    fault: str | None  # the one that is worsening
    onset: str | None  # a file's name
    reason: str
    rise_db: float | None  # of that fault's indicator, lately, over its baseline
    verdict: str | None  # the commonest among the last snapshots
    heard_from: str | None  # the channel whose fault reaches this one
    files: list[str]
    indicators: dict[str, np.ndarray]  # by fault: the RMS of what repeats at its rate
    limits: dict[str, float]
    velocity_mm_s: float | None  # in the last snapshot


class Trend(NamedTuple):
    channels: list[ChannelTrend]
    snapshots: list[Snapshot]  # those used, in order
    skipped: dict[str, str]  # by file name, with the reason
    folder: str
    settings: dict[str, Any]


def trend(
    folder: str | os.PathLike,
    *,
    orders: Sequence[float] | None = None,
    bearing: str | None = None,
    resume: bool = True,
    progress: Progress = silent,
    **settings: Any,
) -> Trend:
    """Follow each fault's indicator through a folder of snapshots. It predicts no remaining life.

    Args:
        orders, bearing, **settings: As in `diagnose`, such as `rpm` and `fs`.
        resume: Keep each snapshot's figures in the user's cache, and read only new files next time.
    """
    geometry = find_orders(bearing, orders)
    if geometry is None:
        raise InputError("a trend needs the bearing; give --bearing, --orders or --geometry")
    settings = {name: value for name, value in settings.items() if value is not None}
    if any(np.ndim(value) for value in settings.values()):
        raise InputError("a trend takes one rpm for all snapshots, and a tachometer by its channel")
    settings["orders"] = tuple(geometry)
    snapshots, skipped = read_snapshots(folder, settings, resume, progress)
    channels = [_follow(name, series) for name, series in _by_channel(snapshots).items()]
    channels = [_unless_a_neighbours(channel, channels) for channel in channels]
    return Trend(channels, snapshots, skipped, str(folder), settings)


def _by_channel(snapshots: list[Snapshot]) -> dict[str, dict[str, Reading]]:
    """Channels are matched by name, or by place where a file has as many under other names."""
    series: dict[str, dict[str, Reading]] = {}
    for snapshot in snapshots:
        names = list(snapshot.readings)
        if len(names) == len(series) and not series.keys() & names:
            names = list(series)
        for name, reading in zip(names, snapshot.readings.values(), strict=True):
            series.setdefault(name, {}).update({snapshot.file.name: reading} if reading else {})
    return series


def _follow(name: str, series: dict[str, Reading]) -> ChannelTrend:
    files, readings = list(series), list(series.values())
    amplitudes = np.array([reading.amplitudes for reading in readings]).reshape(-1, len(FAULTS))
    latest = Counter(reading.verdict for reading in readings[: -PERSISTENCE - 1 : -1])
    result = ChannelTrend(
        *(name, "steady", None, None, "no fault's lines have risen", None),
        verdict=next((verdict for verdict, _ in latest.most_common()), None),
        heard_from=None,
        files=files,
        indicators=dict(zip(FAULTS, amplitudes.T, strict=True)),
        limits={},
        velocity_mm_s=readings[-1].velocity_mm_s if readings else None,
    )
    if len(readings) < (fewest := BASELINE[0] + PERSISTENCE):
        reason = f"{len(readings)} running snapshot(s); a trend needs {fewest}"
        return result._replace(status="too_few", reason=reason)

    levels = 20 * np.log10(amplitudes + 1e-300)
    early = levels[: np.clip(len(levels) // 4, *BASELINE)]
    baseline = np.median(early, axis=0)
    spread = 1.48 * np.median(np.abs(early - baseline), axis=0)
    limits = baseline + np.clip(SPREADS * spread, *RISE_DB)
    result = result._replace(limits=dict(zip(FAULTS, (10 ** (limits / 20)).tolist(), strict=True)))
    clear = np.array([reading.clarities for reading in readings]) >= 1
    # Clear lines where the baseline had none are a rise too, however much noise covers them.
    appeared = np.array([[r.verdict == fault for fault in FAULTS] for r in readings])
    appeared &= ~clear[: len(early)].any(axis=0)
    raised = (levels > limits) | appeared
    onsets = {i: _onset(raised[:, i], clear[:, i]) for i in range(len(FAULTS))}
    if rising := [i for i, onset in onsets.items() if onset is not None]:
        lately = np.median(levels[-PERSISTENCE:], axis=0)
        first = max(rising, key=lambda i: (appeared[:, i].sum() + clear[:, i].sum(), lately[i]))
        fault, onset, rise = (
            FAULTS[first],
            files[onsets[first] or 0],
            lately[first] - baseline[first],
        )
        reason = f"the {NAMES[fault]} lines have stayed up since {onset}, lately by {rise:.0f} dB"
        return result._replace(
            status="worsening", fault=fault, onset=onset, reason=reason, rise_db=float(rise)
        )
    if result.verdict in FAULTS:
        reason = f"a fault shows at the {NAMES[result.verdict]} rate, with no lasting rise"
        return result._replace(reason=reason)
    return result


def _onset(raised: np.ndarray, clear: np.ndarray) -> int | None:
    """The first run of raised, clear lines after which the indicator mostly stays raised."""
    if raised[-PERSISTENCE:].mean() < 0.5:
        return None
    runs = np.convolve(raised & clear, np.ones(PERSISTENCE), "valid") == PERSISTENCE
    from_here = np.cumsum(raised[::-1])[::-1] / np.arange(len(raised), 0, -1)
    starts = np.flatnonzero(runs & (from_here[: len(runs)] >= STILL_UP))
    return int(starts[0]) if len(starts) else None


def _unless_a_neighbours(channel: ChannelTrend, channels: list[ChannelTrend]) -> ChannelTrend:
    """Vibration travels: the same fault, louder and no later elsewhere, is that bearing's."""
    fault = channel.fault or channel.verdict
    if fault not in FAULTS:
        return channel

    def lately(other: ChannelTrend) -> float:
        return float(np.median(other.indicators[fault][-PERSISTENCE:]))

    def start(other: ChannelTrend) -> int:
        return other.files.index(other.onset) if other.onset else len(other.files)

    sources = [
        other
        for other in channels
        if other.fault == fault
        and lately(other) > NEARER * lately(channel)
        and start(other) < start(channel) + PERSISTENCE
    ]
    if not sources:
        return channel
    source = max(sources, key=lately).name
    reason = f"it hears the {NAMES[fault]} fault that is worsening at {source}"
    return channel._replace(
        status="steady", fault=None, onset=None, rise_db=None, reason=reason, heard_from=source
    )
