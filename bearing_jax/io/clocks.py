"""The sample rate, and the lost samples, that a column of times or a counter shows."""

import re
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from bearing_jax.io.names import last_part, read_name, seconds_in
from bearing_jax.io.spacing import FEWEST_STEPS, Spacing, spacing_at, spacing_of, unevenness

UNNAMED = re.compile(r"column \d+|.*\[\d+\].*|x|x-axis")
# Read as seconds, a longer step would be under 100 Hz. It is as likely to be milliseconds.
LONGEST_BARE_STEP = 0.0100001
LONGEST_EPOCH_STEP = 1.01  # s. A longer one suggests time since boot, in some finer unit.
FIRST_VALUES = 1000  # enough to tell what kind of column it is
MOST_UNEVEN = 0.5  # the steps' spread over their mean, past which they have no one rate
CLOCK_BITS = (16, 24, 31, 32)
USUAL_RATES = np.unique(
    [m * 2**a * 10**b for m in (1, 3, 441) for a in range(18) for b in range(7)]
)


class Clock(NamedTuple):
    """What a column of times, or a counter, shows.

    Attributes:
        fs: The sample rate in Hz, if the column settles it.
        notices: Its gaps, and what else is wrong with it.
        times: Each sample's time in seconds, if it gives a rate.
        positions: As in `Channel`.
        lacks_unit: Whether it gives no rate only because its unit is not known.
    """

    fs: float | None
    notices: list[str]
    times: np.ndarray | None = None
    positions: np.ndarray | None = None
    lacks_unit: bool = False


def rate_from_step(seconds: float) -> float:
    """Turn a stated time between samples into a rate in Hz, without the division's rounding."""
    return float(f"{1 / seconds:.12g}")


def rate_from_written_step(written: str) -> tuple[float, float]:
    """Find the rate that a step in seconds was rounded from: 0.000195 stands for 5,120 Hz.

    Returns:
        The rate in Hz, and how far off the rounding may leave it, as a share.
    """
    step = float(written)
    half_digit = 0.5 * 10.0 ** int(Decimal(written).as_tuple().exponent)
    if half_digit > 1e-6 or step < 20 * half_digit:  # so few digits are meant as they stand
        return rate_from_step(step), 0.0
    misses = np.abs(1 / USUAL_RATES - step)
    if misses.min() <= half_digit:
        return float(USUAL_RATES[misses.argmin()]), half_digit / step
    fs = 1 / step
    is_whole = fs >= 1 and abs(1 / round(fs) - step) <= half_digit
    return float(round(fs)) if is_whole else rate_from_step(step), half_digit / step


def only_rises(values: np.ndarray) -> bool:
    """Say whether the values rise as a clock's do. Vibration falls within a few samples."""
    head = values[:FIRST_VALUES]
    if (head[1:] < head[:-1]).any():  # the start alone settles it for most signals
        return False
    thinned = values[:: len(values) // FIRST_VALUES | 1]
    if len(values) > FIRST_VALUES and (thinned[1:] > thinned[:-1]).all():
        return True
    if (values[1:] < values[:-1]).any():
        return False
    rises = np.count_nonzero(values[1:] > values[:-1])
    if rises >= FEWEST_STEPS or (rises > 1 and is_even(values)):
        return True
    return bool(rises and epoch_unit(values))


def first_steps(values: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the steps between a column's first values, and the middle one by size."""
    head = values[:FIRST_VALUES].astype(float)
    steps = head[1:] - head[:-1]
    return steps, np.partition(steps, len(steps) // 2)[len(steps) // 2]


def is_restless(values: np.ndarray) -> bool:
    """Say whether its first values fall so often that it can be neither a clock nor a counter."""
    head = values[:128]
    falls, rises = np.count_nonzero(head[1:] < head[:-1]), np.count_nonzero(head[1:] > head[:-1])
    return bool(min(falls, rises) > max(0.3 * len(head), 4))


def counts_up(values: np.ndarray, named: bool = False) -> bool:
    """Say whether these are whole numbers in equal steps, which may wrap or skip.

    If the column is `named` as a counter, it may also number packets of several samples.
    """
    head = values[:FIRST_VALUES].astype(float)
    steps, usual = first_steps(values)
    if len(steps) < FEWEST_STEPS or not np.all((np.floor(head) == head) | np.isnan(head)):
        return False
    if named and usual == 0:
        steps = steps[steps != 0]
        return len(steps) >= 3 and bool(np.mean(steps == 1) > 0.5)
    share = np.mean(steps == usual)
    skips = np.mean(steps == 1) > 0.4 and np.mean(values[1:] > values[:-1]) > (
        0.8 if named else 0.97
    )
    return bool(usual > 0 and (share > 0.9 or skips))


def is_even(values: np.ndarray) -> bool:
    """Say whether the values keep to a rising line, within 1 % of its rise."""
    values = values[:: len(values) // FIRST_VALUES + 1]
    line = np.linspace(float(values[0]), float(values[-1]), len(values))
    return bool(np.abs(values - line).max() <= 0.01 * (line[-1] - line[0]))


def read_clock(
    name: str,
    times: np.ndarray,
    unit: str | None,
    stated_fs: float | None = None,
    counted: np.ndarray | None = None,
) -> Clock:
    """Find the rate at which samples were taken, however many of them were then lost.

    Args:
        name: The column's name, for the notices.
        times: Its values, of shape (samples,).
        unit: Their unit, if the file states one.
        stated_fs: The rate in Hz that the file states elsewhere. It settles a doubt.
        counted: The samples' positions by a counter beside it, if that shows losses.

    Returns:
        The rate, rounded to a whole number where the fit allows, and any notices.
    """
    notices: list[str] = []
    scale = seconds_in(unit or epoch_unit(times))
    stated_step = 1 / (stated_fs * scale) if stated_fs and scale else None
    spacing = spacing_of(times, stated_step)
    if spacing is None:
        times = _steadied(_unwrapped(_without_blanks(name, times, notices)))
        spacing = spacing_of(times, stated_step)
    if spacing is None or spacing.step <= 0:
        return Clock(fs=None, notices=[f"`{name}` does not rise steadily, so it gives no rate"])
    if counted is not None and _counter_knows_better(counted, spacing.positions):
        spacing = spacing_at(times, counted)
    if scale and unit is None and spacing.step * scale > LONGEST_EPOCH_STEP:
        scale = None
    if scale is None and unit is None:
        scale = seconds_in(_bare_unit(name, float(times[0]), spacing.step))
    positions = spacing.positions
    if positions is not None and positions.dtype.kind == "f":
        notices.append(_uneven_notice(name, times, positions, scale))
        if unevenness(positions) > MOST_UNEVEN:
            return Clock(fs=None, notices=notices, positions=positions)
    elif positions is not counted:
        notices += _gap_notices(name, positions)
    if scale is None:
        return Clock(fs=None, notices=notices, positions=positions, lacks_unit=True)
    fs = _rate_of(spacing, scale, float(times[-1]) - float(times[0]))
    if spacing.rival_step:
        how = "with samples lost regularly" if positions is None else "with none lost"
        notices.append(
            f"`{name}` is too coarse to tell {fs:.6g} Hz from "
            f"{1 / (spacing.rival_step * scale):.4g} Hz {how}; if that is the rate, give --fs"
        )
    seconds = np.asarray(times, float) if scale == 1 else np.multiply(times, scale, dtype=float)
    return Clock(fs=fs, notices=notices, times=seconds, positions=positions)


def read_counter(name: str, counts: np.ndarray) -> Clock:
    """Find the gaps in a column that `counts_up`. It gives no rate."""
    steps = np.diff(counts.astype(np.int64) if counts.dtype.kind != "f" else counts)
    if steps.min() == steps.max():
        return Clock(fs=None, notices=[])
    notices: list[str] = []
    counts = _without_blanks(name, counts.astype(float), notices)
    steps = np.diff(counts)
    if not len(rising := steps[steps > 0]):
        return Clock(fs=None, notices=notices)
    usual = float(np.quantile(rising, 0.25, method="lower"))
    span = np.ptp(counts) + usual
    power_of_two = 2 ** np.ceil(np.log2(span))
    wraps_early = 0 < power_of_two - span < 0.001 * span  # the last counts were among the lost
    back = (steps < 0) & (steps > -span / 2)
    steps[steps < 0] += power_of_two if wraps_early else span
    if back.any():
        notices.append(f"`{name}` steps back before sample {back.argmax() + 1}; rows may be mixed")
        return Clock(fs=None, notices=notices)
    per_count = np.median(np.diff(np.flatnonzero(steps))) if np.count_nonzero(steps) > 1 else 1
    if per_count == 1 and (repeats := np.count_nonzero(steps == 0)):
        notices.append(f"`{name}` repeats itself {repeats} time(s); samples may be there twice")
    lost = np.rint(np.maximum(steps / usual - 1, 0)) * round(per_count)
    if not lost.any():
        return Clock(fs=None, notices=notices)
    positions = np.arange(len(counts)) + np.append(0, np.cumsum(lost)).astype(np.int64)
    return Clock(fs=None, notices=notices + _gap_notices(name, positions), positions=positions)


def epoch_unit(times: np.ndarray) -> str | None:
    """Return the unit of times since 1970, which their size shows, or None for other times."""
    sizes = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
    return next((unit for unit, size in sizes.items() if 1e9 < times[0] / size < 4e9), None)


def _bare_unit(name: str, start: float, step: float) -> str | None:
    """Seconds, for an axis that names nothing else and whose step suits nothing else."""
    in_days = 25_000 < start < 75_000 or 700_000 < start < 770_000  # Excel's and MATLAB's dates
    unnamed = UNNAMED.fullmatch(name) or UNNAMED.fullmatch(last_part(name))
    named_otherwise = not (read_name(name)[0] or unnamed)
    return None if in_days or named_otherwise or step > LONGEST_BARE_STEP else "s"


def _without_blanks(name: str, times: np.ndarray, notices: list[str]) -> np.ndarray:
    """Give each empty cell the time that its neighbours suggest."""
    known = np.flatnonzero(np.isfinite(times))
    if len(known) == len(times) or len(known) < 2:
        return times
    notices.append(f"`{name}` has {len(times) - len(known)} empty cell(s), which were filled in")
    index = np.arange(len(times))
    step = np.median(np.diff(times[known]) / np.diff(known))
    return np.interp(index, known, times[known] - step * known) + step * index


def _unwrapped(times: np.ndarray) -> np.ndarray:
    """Undo the overflow of a microcontroller's clock."""
    if not np.isfinite(times).all():
        return times
    times = times.astype(float)
    steps = np.diff(times)
    for size in (2.0**bits for bits in CLOCK_BITS):
        if 0.8 * size < -steps.min() < size and np.ptp(times) < size:
            return np.unwrap(times, period=size)
    return times


def _steadied(times: np.ndarray) -> np.ndarray:
    """A stamp that is only a little earlier than the one before is jitter, not disorder."""
    steadied = np.maximum.accumulate(times)
    half_step = (times[-1] - times[0]) / len(times) / 2
    return steadied if np.max(steadied - times) < half_step else times


def _counter_knows_better(counted: np.ndarray, timed: np.ndarray | None) -> bool:
    """A short counter can wrap unseen in a long gap. Otherwise it is the surer witness."""
    return timed is None or timed.dtype.kind == "f" or timed[-1] <= counted[-1]


def _rate_of(spacing: Spacing, scale: float, span: float) -> float:
    fs = 1 / (spacing.step * scale)
    uncertainty = fs * (spacing.scatter / span + 1e-9)
    return float(round(fs) if abs(fs - round(fs)) <= uncertainty and fs > 0.5 else fs)


def _gap_notices(name: str, positions: np.ndarray | None) -> list[str]:
    if positions is None:
        return []
    gaps = np.flatnonzero(np.diff(positions) > 1) + 1
    missing = positions[-1] + 1 - len(positions)
    return [
        f"`{name}` has {len(gaps)} gap(s), the first before sample {gaps[0]}; "
        f"about {missing} samples are missing"
    ]


def _uneven_notice(name: str, times: np.ndarray, positions: np.ndarray, scale: float | None) -> str:
    steps = np.diff(times.astype(float)) * (1000 * scale if scale else 1)
    extent = f"steps of {steps.min():.3g} to {steps.max():.3g}{' ms' if scale else ''}"
    if unevenness(positions) > MOST_UNEVEN:
        return f"`{name}` is uneven, with {extent}, so it gives no rate; record at a fixed rate"
    return f"`{name}` is uneven, with {extent}; it is analysed at its mean rate"
