"""How a column of times is spaced: evenly, evenly but for lost samples, or unevenly.

Times are rounded, and often stamped when a sample arrives and not when it was taken. So one long
step proves nothing. Samples are lost only where the times stay late afterwards.
"""

from typing import NamedTuple

import numpy as np

POINTS_FITTED = 4000
POINTS_CHECKED = 1000
GAP_STEPS = 1.5  # a step this many times the usual one may be a gap
FEWEST_STEPS = 12  # fewer show no pattern
NEAR = 0.25  # of a step: how far from a whole number of steps a time may lie
FAR = 0.4  # of a step: from here, one step alone does not show how many it is
EXACT = 0.02  # of a step: a long column that fits this closely needs no second try
NEAR_SHARE = 0.7  # of the steps that must be that near
SHORT_SHARE = 0.05  # of the steps that may be under half the usual one
SLIGHT_JITTER = 0.08  # of a step
SLIGHT_WANDER = 0.01  # of the rate, from one stretch to another
NEIGHBOURS = 15  # whose times together show where the grid lies
WINDOW = 64  # steps, over which late stamps catch up
# A coarse clock that ticks twice in every 3rd to 6th step is at a usual rate, such as 800 Hz.
SHORTEST_LOSS_PERIOD = 6
AGREEMENT = 0.01  # two rates that differ by less than this share are the same


class Spacing(NamedTuple):
    """The even grid that a column's times keep to, in the column's own unit.

    Attributes:
        step: The grid's step.
        scatter: The most that a time misses the grid by.
        positions: Each sample's place on the grid, unless they simply follow one another. These
            are whole numbers if samples were lost, and fractions if the clock is uneven.
        rival_step: The step of another grid that the times fit as well, if there is one.
    """

    step: float
    scatter: float
    positions: np.ndarray | None = None
    rival_step: float | None = None


def spacing_of(times: np.ndarray, stated_step: float | None = None) -> Spacing | None:
    """Find the grid, or return None if the times do not rise or some are missing.

    Args:
        times: Of shape (samples,).
        stated_step: The step that the file states elsewhere. It settles a doubt.
    """
    if times.dtype.kind == "u":  # their differences would wrap
        times = times.astype(np.int64)
    if not -np.inf < times[0] < times[-1] < np.inf:
        return None
    if even := _plainly_even(times):
        return even
    if not (times[1:] >= times[:-1]).all():
        return None
    times = np.asarray(times - times[0], np.float64)  # integers are exact until here
    steps = np.diff(times)
    if np.count_nonzero(steps) < min(3, len(steps)):
        return None
    found = _in_packets(times, steps) or _with_losses(times, steps)
    if found and stated_step and not agree(found.step, stated_step):
        if found.rival_step and agree(found.rival_step, stated_step) and found.positions is None:
            return _on_grid(times, _rounded_positions(steps, found.rival_step))
        if agree(times[-1] / len(steps), stated_step):  # every sample is there after all
            found = None
    if found and stated_step and agree(found.step, stated_step):
        return found._replace(rival_step=None)
    return found or _loosely_stamped(times, steps)


def agree(one: float, other: float) -> bool:
    """Say whether two rates, or two steps, are the same for our purposes."""
    return abs(one / other - 1) < AGREEMENT


def spacing_at(times: np.ndarray, positions: np.ndarray) -> Spacing:
    """Fit the grid to times whose places on it a counter gives."""
    return _fit(positions, np.asarray(times - times[0], np.float64))._replace(positions=positions)


def unevenness(positions: np.ndarray) -> float:
    """Return the spread of the steps as a share of their mean, leaving out rare gaps."""
    steps = np.diff(positions)
    steps = steps[steps <= GAP_STEPS * _longest_usual(steps)]
    return float(steps.std() / steps.mean())


def _plainly_even(times: np.ndarray) -> Spacing | None:
    """A lost sample delays all that follow, so a thinned column shows it wherever it is."""
    index = np.arange(len(times) - 1, -1, -(len(times) // POINTS_CHECKED | 1))
    thinned, first = (times[index] - times[0]).astype(float), times[:POINTS_FITTED]
    if not (np.isfinite(thinned).all() and np.isfinite(first).all()):
        return None
    even, first_steps = _fit(index, thinned), np.diff(first)
    is_regular = first_steps.max() < GAP_STEPS * first_steps.min()
    return even if is_regular and even.scatter < NEAR * even.step else None


def _in_packets(times: np.ndarray, steps: np.ndarray) -> Spacing | None:
    """Samples that share their packet's stamp are lost a packet at a time."""
    starts = np.flatnonzero(steps) + 1
    sizes = np.diff(starts)
    if len(sizes) < FEWEST_STEPS or not 1 < sizes.min() == sizes.max():
        return None
    packets = _with_losses(times[starts] - times[starts[0]], np.diff(times[starts]))
    if packets is None or packets.positions is None:
        return None
    lost = np.zeros(len(times), np.int64)
    lost[starts[1:]] = (np.diff(packets.positions) - 1) * sizes[0]
    positions = np.arange(len(times)) + np.cumsum(lost)
    return Spacing(packets.step / sizes[0], packets.scatter, positions)


def _with_losses(times: np.ndarray, steps: np.ndarray) -> Spacing | None:
    """The grid, if nearly every step is a whole number of its steps."""
    some = steps[: 5 * POINTS_FITTED]
    step = float(np.quantile(some, 0.25, method="lower"))
    if step <= 0 or len(steps) < FEWEST_STEPS:
        return None
    tick = _tick_of(some, step)
    is_one_tick = step < GAP_STEPS * tick
    if is_one_tick and (period := _rounding_period(np.rint(steps / tick))) is not None:
        return _rounded_or_lost(times, steps, tick, period)
    for _ in range(2):
        longest = max(GAP_STEPS * step, 0 if is_one_tick else step + 1.01 * tick)
        step = float(some[(some > step / 2) & (some < longest)].mean())
    ratios = some / step
    misses = ratios - np.maximum(np.rint(ratios), 1)
    rounding = 0 if is_one_tick else tick / step
    is_near = np.abs(misses) <= max(NEAR, 0.99 * rounding)
    usual = ratios < GAP_STEPS
    if is_near[usual].mean() < NEAR_SHARE or np.mean(ratios <= 0.5) > SHORT_SHARE:
        return None
    jitter = misses[usual].std()
    if (jitter > SLIGHT_JITTER or is_one_tick) and usual.mean() < 0.5:  # any times would fit
        return None
    if jitter > max(SLIGHT_JITTER, 0.6 * rounding) and _adds_up(misses[ratios < WINDOW / 8]):
        return None
    if np.abs(misses[usual]).max() > FAR or steps.min() < step / 2:
        positions = _tracked_positions(times / step)
    else:
        positions = _rounded_positions(steps, step)
    if positions[-1] == len(steps):
        return None
    found = _on_grid(times, positions)
    without_losses = _fit(np.arange(0, len(times), _stride(times)), times[:: _stride(times)])
    # Times that are written with a fixed number of digits get coarser as they grow.
    return None if without_losses.scatter < min(step, 1.3 * found.scatter) else found


def _tick_of(steps: np.ndarray, step: float) -> float:
    """The power of ten to which the times are rounded, if it is over a tenth of a step."""
    tick = 10.0 ** np.floor(np.log10(1.01 * step))
    return tick if np.abs(steps / tick - np.rint(steps / tick)).max() < 0.01 else 0.0


def _rounding_period(ticks: np.ndarray) -> float | None:
    """Rounding spreads double steps evenly. Return how far apart, or 0 if that varies a little."""
    apart = np.diff(np.flatnonzero(ticks == 2))
    if len(apart) < 3 or np.count_nonzero(ticks > 2) > len(apart) / 20:
        return None
    if apart.min() == apart.max():
        return float(apart[0])
    return 0.0 if apart.std() <= max(0.6, 0.15 * apart.mean()) else None


def _rounded_or_lost(times: np.ndarray, steps: np.ndarray, tick: float, period: float) -> Spacing:
    """Times in ms look the same at 900 Hz as at 1,000 Hz with every tenth sample lost."""
    rounded = _loosely_stamped(times, steps, longest=2 * tick)
    if not period:
        return rounded
    lost = _on_grid(times, _rounded_positions(steps, tick))
    if tick > 1:  # the column had finer digits to round to
        return lost
    if period >= SHORTEST_LOSS_PERIOD:
        return lost._replace(rival_step=rounded.step)
    return rounded._replace(rival_step=lost.step)


def _rounded_positions(steps: np.ndarray, step: float) -> np.ndarray:
    lost = np.where(steps > GAP_STEPS * step, steps / step - 1, 0)
    whole = np.rint(lost)
    # A recorder that restarts after each gap leaves the grid, and the remainders would add up.
    is_biased = abs(np.sum(lost - whole)) > 0.1 * np.count_nonzero(whole)
    so_far = np.rint(np.cumsum(lost if is_biased else whole)).astype(np.int64)
    return np.arange(len(steps) + 1) + np.append(0, so_far)


def _tracked_positions(places: np.ndarray) -> np.ndarray:
    """Round each time to the grid that its neighbours keep to."""
    phasors = np.convolve(np.exp(2j * np.pi * places), np.ones(NEIGHBOURS))
    centred = phasors[NEIGHBOURS // 2 :][: len(places)]
    index = np.arange(len(places))
    late_by = np.rint(places - np.unwrap(np.angle(centred)) / (2 * np.pi)).astype(np.int64) - index
    # A stamp that later ones catch up with was only late.
    lost = np.minimum.accumulate(late_by[::-1])[::-1]
    lost = np.maximum(lost, lost[min(2, len(lost) - 1)])
    lost[-2:] = np.where(lost[-2:] - lost[-3] > 1, lost[-2:], lost[-3])  # none follow to tell
    return index + lost - lost[0]


def _on_grid(times: np.ndarray, positions: np.ndarray) -> Spacing:
    """One line through all the times is the most exact, unless gaps shift the grid."""
    whole = _fit(positions[:: _stride(times)], times[:: _stride(times)])
    if len(times) > 25 * POINTS_FITTED and whole.scatter < EXACT * whole.step:
        return whole._replace(positions=positions)
    between_gaps = _fit(positions, times, np.flatnonzero(np.diff(positions) > 1) + 1)
    best = whole if whole.scatter <= 2 * between_gaps.scatter else between_gaps
    return best._replace(positions=positions)


def _loosely_stamped(times: np.ndarray, steps: np.ndarray, longest: float = 0) -> Spacing:
    """For times that are coarse or jitter too much to show single lost samples."""
    index = np.arange(len(times))
    changes = np.flatnonzero(steps) + 1
    # Coarse stamps are exact only where they change.
    points = changes if 2 * len(changes) < len(steps) else index
    longest = longest or _longest_usual(steps[changes - 1])
    gaps, lost = _lasting_gaps(times, points, np.flatnonzero(steps > GAP_STEPS * longest) + 1)
    found = _fit(points, times[points], np.searchsorted(points, gaps))
    if found.step <= 0:
        return Spacing(times[-1] / len(steps), longest)
    latest = np.delete(steps, gaps - 1).max(initial=longest)  # a stall that was caught up counts
    if len(changes) < len(steps):
        steps = np.diff(np.interp(index, changes, times[changes]))
        steps[: changes[0]] = steps[changes[-1] :] = found.step
    usual = steps[steps <= GAP_STEPS * longest]
    if found.scatter > latest and _adds_up(usual) and _wander(usual) > SLIGHT_WANDER:
        step = float(usual.mean())
        return Spacing(step, 0.0, np.append(0, np.cumsum(steps)) / step)
    if not len(gaps):
        return found
    missing = np.zeros(len(times), np.int64)
    missing[gaps] = np.maximum(np.rint(lost / found.step), 1)
    return found._replace(positions=index + np.cumsum(missing))


def _lasting_gaps(
    times: np.ndarray, points: np.ndarray, suspects: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of the samples that follow long steps, those that stay late, and by how long."""
    if not len(suspects):
        return suspects, np.empty(0)
    apart = max(len(points) // 16, 1)
    later, earlier = points[apart:], points[:-apart]
    step = np.median((times[later] - times[earlier]) / (later - earlier))
    late_by = times[points] - step * points
    pauses = times[suspects] - times[suspects - 1]
    lost = np.zeros(len(suspects))
    for number, at in enumerate(np.searchsorted(points, suspects)):
        reach = WINDOW + int(min(pauses[number] / step, len(points)))
        before = late_by[max(at - reach, 0) : max(at, 1)]
        lost[number] = late_by[at : at + reach].min() - before.min()
        if lost[number] > 0.3 * pauses[number]:
            late_by[at:] -= lost[number]
    lasting = lost > 0.3 * pauses
    return suspects[lasting], lost[lasting]


def _window_sums(steps: np.ndarray) -> tuple[np.ndarray, int]:
    width = max(min(WINDOW, len(steps) // 8), 1)
    total = np.cumsum(steps)
    return total[width:] - total[:-width], width


def _adds_up(steps: np.ndarray) -> bool:
    """Whether the steps' errors add up, as those of true times do. Late stamps make theirs good."""
    if len(steps) < FEWEST_STEPS:
        return False
    sums, width = _window_sums(steps)
    return bool(sums.std() > 0.5 * np.sqrt(width) * steps.std())


def _wander(steps: np.ndarray) -> float:
    sums, _ = _window_sums(steps)
    return float(sums.std() / sums.mean())


def _longest_usual(steps: np.ndarray) -> float:
    """Rounded times take their longer step often, while a gap is rare."""
    in_order = np.sort(steps[:: _stride(steps)])
    count = len(in_order)
    below_gaps = min(int(0.98 * count), count - 3)
    return float(in_order[max(below_gaps, count // 2 - 1, 0)])


def _fit(places: np.ndarray, times: np.ndarray, jumps: np.ndarray | None = None) -> Spacing:
    """Fit a line through the times, with a jump allowed before each of these indices."""
    if jumps is None or not len(jumps):
        x, y = places - places.mean(), times - times.mean()
    else:
        stretch = np.searchsorted(jumps, np.arange(len(times)), side="right")
        sizes = np.maximum(np.bincount(stretch), 1)
        x, y = (one - (np.bincount(stretch, one) / sizes)[stretch] for one in (places, times))
    step = float(np.sum(x * y) / max(np.sum(x * x), 1e-9))
    return Spacing(step, float(np.abs(y - step * x).max()))


def _stride(values: np.ndarray) -> int:
    """Thins a long column evenly. It is odd, so as not to lock onto a pattern of rounding."""
    return len(values) // POINTS_FITTED | 1
