"""From a file's columns to a recording: which are time, which are signals, and at what rate."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bearing_jax.core.channels import NOT_VIBRATION, VIBRATION, is_speed, measures_motion
from bearing_jax.core.errors import FileError
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import Channel, Recording
from bearing_jax.core.units import motion_of
from bearing_jax.io import clocks
from bearing_jax.io.axes import Axis, Kind, axis_kind, ranked_axes
from bearing_jax.io.choices import NO_TIME, Choice, choose
from bearing_jax.io.contents import Contents, Fact
from bearing_jax.io.limits import check_samples
from bearing_jax.io.names import RATE_NAME, bare_unit, last_part, read_name, unit_ending
from bearing_jax.io.spacing import agree

NOMINAL_TOLERANCE = 0.1  # a MEMS sensor's own oscillator may miss its nominal rate by this share
SPEED_IN_HZ = re.compile(r"(?i)((shaft|rotor|motor|running)[ _]?)?(speed|rotation)([ _]?hz)?")
MOST_SPEEDS = 10_000  # whose median is taken


def assemble(contents: Contents, options: ReadingOptions) -> Recording:
    """Make a recording of what a reader found. Every format ends with this.

    Returns:
        The recording, with the likeliest vibration channel selected. `read` fills in its source.
    """
    choice = choose(contents.columns, options)
    groups = contents.groups or [""] * len(choice.columns)
    axes, signals = _sort_columns(choice, groups, contents.only_if_named)
    if str(options.time_column or "").casefold() == NO_TIME:
        axes = []
    timing = _Timing(axes, {place: groups[place] for place in signals}, contents.is_table)
    timed = [timing.give_to(signal, place, groups[place]) for place, signal in signals.items()]
    channels = _with_own_names([_tidied(channel) for channel in timed if channel])
    if not channels and timing.spectra:
        raise FileError(f"not a waveform: `{timing.spectra[0]}` is a frequency axis")
    if not channels:
        hint = "it holds only a time axis; if that is a signal, name it with --columns"
        raise FileError(hint if axes else "it holds no signal")
    rpm, timestamp = contents.rpm or _speed_in(channels), contents.timestamp
    facts = {"rpm": rpm, "timestamp": timestamp}
    sources = {name: fact.source for name, fact in facts.items() if fact}
    if contents.date_text:
        sources["date_text"] = contents.date_text
    return Recording(
        source="",
        channels=tuple(channels),
        rpm=rpm.value if rpm else None,
        selected=_default_channel(channels, contents.preferred),
        cwru_record=contents.cwru_record,
        timestamp=timestamp.value if timestamp else None,
        sources=sources,
        notices=tuple(dict.fromkeys([*contents.notices, *timing.notices])),
    )


def _sort_columns(
    choice: Choice, groups: Sequence[str], only_if_named: bool
) -> tuple[list[Axis], dict[int, Channel]]:
    """Part the axes from the signals, which are keyed by their index among the columns."""
    columns = {place: column for place, column in enumerate(choice.columns) if len(column.samples)}
    columns = _with_rate_column(columns, groups)
    firsts = {groups[place]: place for place in reversed(columns)}
    axes, signals = [], {}
    for place, column in columns.items():
        check_samples(len(column.samples))
        kind: Kind | None = None
        if place == choice.time:
            kind = "time"
        elif place not in (choice.signals or ()) or read_name(column.name)[0]:
            kind = axis_kind(column, place == firsts[groups[place]], only_if_named)
        if kind is None:
            signals[place] = column
        elif choice.time in (None, place) or kind == "counter":
            axes.append(Axis(kind, column, place, groups[place]))
    if choice.signals is not None:
        signals = {place: signals[place] for place in choice.signals if place in signals}
    return axes, signals


def _with_rate_column(columns: dict[int, Channel], groups: Sequence[str]) -> dict[int, Channel]:
    """Some exports repeat the rate on every row."""
    for place, column in list(columns.items()):
        name = last_part(column.name)
        if RATE_NAME.fullmatch(name) and column.samples.min() == column.samples.max() > 0:
            in_khz = "khz" in f"{name}{column.unit}".casefold()
            fs, source = float(column.samples[0]) * 1000**in_khz, f"the column `{column.name}`"
            columns = {
                i: replace(other, fs=fs, fs_source=source) if groups[i] == groups[place] else other
                for i, other in columns.items()
                if i != place
            }
    return columns


class _Timing:
    """Gives each signal the rate, times and gaps of its own axes, reading each axis once."""

    def __init__(self, axes: Sequence[Axis], signal_groups: dict[int, str], is_table: bool) -> None:
        self.axes = axes
        self.signal_places = list(signal_groups)
        self.signal_groups = set(signal_groups.values())
        self.is_table = is_table
        self.notices: list[str] = []
        self.spectra: list[str] = []
        self._clocks: dict[int, clocks.Clock] = {}

    def give_to(self, signal: Channel, place: int, group: str) -> Channel | None:
        """Return the signal with its timing, or None if it turns out to be a spectrum."""
        # A group that has signals of its own keeps its clock to itself and what it holds.
        shared = [
            axis
            for axis in self.axes
            if group.startswith(axis.group) or axis.group not in self.signal_groups
        ]
        if not (axes := ranked_axes(shared, signal, place, group, self.is_table)):
            return signal
        if axes[0].kind == "frequency":
            self.spectra.append(axes[0].column.name)
            self.notices.append(f"`{signal.name}` is a spectrum, and was left out")
            return None
        counters = [self._read(axis, signal) for axis in axes if axis.kind == "counter"]
        self.notices += [notice for counter in counters for notice in counter.notices]
        counted = next((one.positions for one in counters if one.positions is not None), None)
        name, clock = self._best_clock(axes, signal, counted)
        self.notices += clock.notices
        if clock.lacks_unit and not signal.fs:
            self.notices.append(
                f"`{name}` has no known unit of time, so it gives no rate; "
                f"give one, as in --time-column '{name}:ms'"
            )
        if clock.times is not None and _takes_turns(signal.samples, clock.times):
            self.notices.append(
                f"rows of `{signal.name}` that share a time differ in level, as if they came from "
                "several sensors; add a column that names the sensor"
            )
        if clock.fs:
            signal = self._with_rate(signal, clock.fs, f"the time column `{name}`")
        # A recorder may number or stamp its rows as it writes them, so either can miss a loss.
        positions = counted if clock.positions is None else clock.positions
        times = clock.times if signal.fs else None
        if signal.fs and times is None and counted is not None:
            times = counted / signal.fs
        length = len(signal.samples)
        return replace(
            signal,
            times=None if times is None else times[:length],
            positions=None if positions is None else positions[:length],
        )

    def _best_clock(
        self, axes: Sequence[Axis], signal: Channel, counted: np.ndarray | None
    ) -> tuple[str, clocks.Clock]:
        """The nearest, or if that gives no rate then one right beside it that does."""
        timers = [axis for axis in axes if axis.kind == "time"]
        if not timers:
            return "", clocks.Clock(fs=None, notices=[])
        for axis in timers:
            low, high = sorted((axis.place, timers[0].place))
            is_beside = not any(low < place < high for place in self.signal_places)
            if is_beside and (clock := self._read(axis, signal, counted)).fs:
                return axis.column.name, clock
        return timers[0].column.name, self._read(timers[0], signal, counted)

    def _read(self, axis: Axis, signal: Channel, counted: np.ndarray | None = None) -> clocks.Clock:
        if axis.place not in self._clocks:
            name, values = axis.column.name, axis.column.samples
            if axis.kind == "counter":
                clock = clocks.read_counter(name, values)
            else:
                unit = bare_unit(axis.column.unit or "") or read_name(name)[1]
                if counted is not None and len(counted) != len(values):
                    counted = None
                clock = clocks.read_clock(name, values, unit, signal.fs, counted)
            self._clocks[axis.place] = clock
        return self._clocks[axis.place]

    def _with_rate(self, signal: Channel, fs: float, source: str) -> Channel:
        """Settle between the rate that the file states and the one that its times show."""
        timed = replace(signal, fs=fs, fs_source=source)
        if signal.fs is None:
            return timed
        if agree(signal.fs, fs):
            return signal if signal.fs == round(signal.fs) else timed
        both = f"{signal.fs_source} gives {signal.fs:g} Hz, {source} {fs:g} Hz"
        if abs(signal.fs / fs - 1) < NOMINAL_TOLERANCE:
            self.notices.append(f"{both}, which is used")
            return timed
        self.notices.append(f"no rate: {both}")
        return replace(signal, fs=None, fs_source=None)


def _takes_turns(samples: np.ndarray, times: np.ndarray) -> bool:
    """Whether each time has a few rows, which differ by their place among those rows."""
    if times[0] != times[1] or len(samples) < 200:
        return False
    count = int(np.argmax(times[:10] != times[0]))
    if not count or not np.array_equal(times[: 20 * count : count], times[count - 1 :: count][:20]):
        return False
    turns = samples[: min(len(samples), 4000) // count * count].reshape(-1, count)
    spreads = turns.std(axis=0)
    return bool(np.ptp(turns.mean(axis=0)) > spreads.max() or spreads.max() > 2 * spreads.min())


def _tidied(channel: Channel) -> Channel:
    unit = bare_unit(channel.unit) if channel.unit else unit_ending(channel.name)
    samples = np.asarray(channel.samples, channel.samples.dtype.newbyteorder("="))
    return replace(channel, samples=samples, unit=unit or None)


def _with_own_names(channels: list[Channel]) -> list[Channel]:
    """Results are kept by name, so two channels must not share one."""
    seen: Counter[str] = Counter()
    for index, channel in enumerate(channels):
        seen[channel.name] += 1
        if seen[channel.name] > 1:
            channels[index] = replace(channel, name=f"{channel.name} #{seen[channel.name]}")
    return channels


def _speed_in(channels: Sequence[Channel]) -> Fact[float] | None:
    for channel in channels:
        name = last_part(channel.name)
        in_hz = SPEED_IN_HZ.fullmatch(name) and (channel.unit or name[-2:]).casefold() == "hz"
        if in_hz or is_speed(channel):
            speeds = channel.samples[:: len(channel.samples) // MOST_SPEEDS + 1]
            speeds = speeds[np.isfinite(speeds)]
            if speeds.size and (median := float(np.median(speeds))) > 0:
                return Fact(median * (60 if in_hz else 1), f"the median of `{channel.name}`")
    return None


def _default_channel(channels: Sequence[Channel], preferred: str | None) -> int:
    names = [channel.name for channel in channels]
    if preferred in names:
        return names.index(preferred)
    if len(channels) == 1:
        return 0
    return min(range(len(channels)), key=lambda index: _unlikeliness(channels[index]))


def _unlikeliness(channel: Channel) -> tuple[bool, ...]:
    """The default channel is the first that is alive, an acceleration, and not named otherwise."""
    samples = channel.samples
    # The start alone settles it for most signals.
    constant = not np.any(samples[:4096] != samples[0]) and not np.any(samples != samples[0])
    motion = motion_of(channel.unit)
    in_acceleration_units = motion is not None and motion.integrations > 0
    return (
        constant,
        not measures_motion(channel),
        not (in_acceleration_units or channel.quantity == "acceleration"),
        not VIBRATION.search(channel.name),
        bool(NOT_VIBRATION.search(f"{channel.name} {channel.unit}")),
    )
