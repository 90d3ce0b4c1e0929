"""Samples that were not measured, and how much their absence matters."""

from typing import NamedTuple

import numpy as np

from bearing_jax.core.recording import Losses
from bearing_jax.io.clocks import MOST_UNEVEN
from bearing_jax.io.grid import MOST_LOST
from bearing_jax.signal.quality.dropouts import NONE, find_made_up, runs_of
from bearing_jax.signal.quality.problem import Kind, Problem

LONGEST_BRIDGED = 16  # samples
HARMLESS_SHARE = 0.005  # of the samples, in short gaps at no regular rate
HARMLESS_LOSS = 0.05  # of the samples, at known places and at no regular rate
HARMLESS_UNEVENNESS = 0.1  # of the time between samples
FAKING_SHARE = 0.01  # from which repeated gaps modulate every band
FEWEST_REPEATS = 4  # of anything that is to have a rate
JITTER = 0.05  # of a regular gap, as a share of its period
ADVICE = "check the recorder and its link"


class Gaps(NamedTuple):
    """The rising indices of the samples in short gaps and in long ones, and what to say of them."""

    short: np.ndarray
    long: np.ndarray
    problems: list[Problem]


def find_gaps(samples: np.ndarray, fs: float | None) -> Gaps:
    """Find the samples that are not finite, or that the recorder made up."""
    finite = np.isfinite(samples)
    if finite.all():
        absent = NONE
        flat, brief = find_made_up(samples)
    else:
        absent, present = np.flatnonzero(~finite), np.flatnonzero(finite)
        flat, brief = (present[found] for found in find_made_up(samples[present]))
    problems = []
    if len(absent):
        cause = f"{len(absent)} sample(s) missing or infinite, from index {absent[0]}"
        problems.append(_judge("gaps", cause, absent, len(samples), fs))
    if len(flat):
        starts, lengths = runs_of(flat)
        cause = f"{lengths.max()} equal samples from index {starts[lengths.argmax()]}"
        if len(starts) > 1:
            cause += f", and {len(starts) - 1} more such stretch(es)"
        problems.append(_judge("gaps", cause, flat, len(samples), fs))
    if len(brief):
        cause = f"{len(brief)} samples dropped out to a fixed or held value, from index {brief[0]}"
        problems.append(_judge("dropouts", cause, brief, len(samples), fs))
    if not problems:
        return Gaps(NONE, NONE, [])
    missing = np.unique(np.concatenate([absent, flat, brief]))
    _, lengths = runs_of(missing)
    short = np.repeat(lengths <= LONGEST_BRIDGED, lengths)
    return Gaps(missing[short], missing[~short], problems)


def check_losses(losses: Losses, fs: float | None) -> list[Problem]:
    """Judge what the file's counter or clock shows to be lost, once the rest is on its grid."""
    if losses.share > MOST_LOST:
        message = f"{losses.share:.0%} of the samples were lost, too many to make up for; {ADVICE}"
        return [Problem("gaps", message, hides_faults=True, fakes_faults=True)]
    found = (_check_filled(losses, fs), _check_joins(losses.joins, fs), _check_clock(losses))
    return [problem for problem in found if problem]


def _check_filled(losses: Losses, fs: float | None) -> Problem | None:
    starts, _ = runs_of(losses.filled)
    if not len(starts):
        return None
    cause = (
        f"{len(losses.filled)} sample(s) were lost at {len(starts)} place(s), "
        f"the first at index {starts[0]}"
    )
    rate_hz = _rate_of(starts, fs)
    if losses.share <= HARMLESS_LOSS and _period_of(starts) is None:
        return Problem("gaps", f"{cause}, and were filled in")
    message = f"{cause}{_at_rate(rate_hz)}, which is {100 * losses.share:.2g}% of them; {ADVICE}"
    return Problem("gaps", message, hides_faults=True, repeats_hz=rate_hz)


def _check_joins(joins: np.ndarray, fs: float | None) -> Problem | None:
    if not len(joins):
        return None
    message = f"it pauses at {len(joins)} place(s), the first before index {joins[0]}"
    if len(joins) < FEWEST_REPEATS:
        return Problem("gaps", message)
    # Each join clicks like an impact, and shifts the true impacts that follow it.
    rate_hz = _rate_of(joins, fs)
    message += f"{_at_rate(rate_hz)}; {ADVICE}"
    return Problem("gaps", message, hides_faults=True, fakes_faults=True, repeats_hz=rate_hz)


def _check_clock(losses: Losses) -> Problem | None:
    if not losses.unevenness:
        return None
    cause = f"the time between samples varies by {losses.unevenness:.0%}"
    if losses.unevenness <= HARMLESS_UNEVENNESS:
        return Problem("gaps", f"{cause}, so they were resampled")
    message = f"{cause}; record at a fixed rate"
    return Problem("gaps", message, hides_faults=True, fakes_faults=losses.unevenness > MOST_UNEVEN)


def _judge(kind: Kind, cause: str, indices: np.ndarray, total: int, fs: float | None) -> Problem:
    starts, lengths = runs_of(indices)
    share = len(indices) / total
    # Even a good bridge leaves a trace, and regular traces add up to a line.
    regular = _period_of(starts) is not None
    if not regular and lengths.max() <= LONGEST_BRIDGED and share <= HARMLESS_SHARE:
        return Problem(kind, f"{cause}, which were bridged")
    rate_hz = _rate_of(starts, fs)
    return Problem(
        kind,
        f"{cause}{_at_rate(rate_hz)}; {ADVICE}",
        hides_faults=True,
        fakes_faults=share == 1 or (len(starts) >= FEWEST_REPEATS and share > FAKING_SHARE),
        repeats_hz=rate_hz,
    )


def _period_of(starts: np.ndarray) -> float | None:
    """The samples from one gap to the next, if nearly all keep to that or to its multiples."""
    if len(starts) < FEWEST_REPEATS:
        return None
    steps = np.diff(starts)
    ratios = steps / np.sort(steps)[(len(steps) - 1) // 2]
    periods = np.maximum(ratios.round(), 1)
    fits = np.abs(ratios - periods) <= JITTER
    return float(steps[fits].sum() / periods[fits].sum()) if fits.mean() >= 0.8 else None


def _rate_of(starts: np.ndarray, fs: float | None) -> float | None:
    period = _period_of(starts)
    return fs / period if fs and period else None


def _at_rate(rate_hz: float | None) -> str:
    return f", {rate_hz:.4g} times a second" if rate_hz else ""
