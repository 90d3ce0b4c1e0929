"""Making a recording steady, by whatever is known of its speed."""

from typing import Any, NamedTuple

import numpy as np

from bearing_jax.errors import InputError, check_positive
from bearing_jax.evidence.shaft import SEARCH
from bearing_jax.evidence.tracking import track
from bearing_jax.signal.angles import Angles, at_even_angles, from_profile, from_tach
from bearing_jax.signal.checks import as_one_live_signal

STEADY = 2e-4  # a change of speed too small to resample for


class Speed(NamedTuple):
    """What the user or the file says."""

    hz: float
    angles: Angles | None = None
    source: str = "given"  # or "tachometer" or "speed profile"


class Steadied(NamedTuple):
    rows: np.ndarray
    hz: float  # the mean speed, exact only from a tachometer
    search: float  # how far from it the true one may be
    swing: tuple[float, float]  # the lowest and highest speed over the mean
    source: str  # of the changes


def known_speed(rpm: Any, seconds: float, tach: Any = None, pulses_per_turn: float = 1) -> Speed:
    """`rpm` is a number or a profile. It and `tach` span the recording's `seconds`."""
    check_positive("pulses_per_turn", pulses_per_turn)
    given = None
    if rpm is not None and not np.ndim(rpm):
        check_positive("rpm", rpm := np.asarray(rpm).item())
        given = Speed(rpm / 60)
    elif rpm is not None:
        angles = from_profile(np.asarray(rpm, float), seconds)
        given = Speed(angles.mean_hz, angles, "speed profile")
    if tach is None:
        if given is None:
            raise InputError("no shaft speed; give it with --rpm (`rpm=` in Python)")
        return given
    pulses = as_one_live_signal(tach)
    angles = from_tach(pulses, len(pulses) / seconds, pulses_per_turn)
    low, high = angles.range_hz
    if given and not low * (1 - 2 * SEARCH) < given.hz < high * (1 + 2 * SEARCH):
        raise InputError(
            f"the tachometer gives {60 * angles.mean_hz:.0f} rpm at {pulses_per_turn:g} pulse(s) a "
            f"turn, not about {60 * given.hz:.0f}; set --pulses-per-turn"
        )
    return Speed(angles.mean_hz, angles, "tachometer")


def steady(rows: np.ndarray, fs: float, speed: Speed, *, tracking: bool = True) -> Steadied:
    """Resample at even shaft angles. Without a tachometer, `tracking` lets the signal show them."""
    if speed.hz > fs / 8:
        raise InputError(f"{60 * speed.hz:g} rpm is too fast for a sample rate of {fs:g} Hz")
    result = Steadied(rows, speed.hz, SEARCH * (speed.source != "tachometer"), (1.0, 1.0), "steady")
    if speed.angles and np.ptp(swing := _swing(speed.angles)) > STEADY:
        rows = at_even_angles(rows, fs, speed.angles)
        result = result._replace(rows=rows, swing=swing, source=speed.source)
    if result.search and tracking and (angles := track(rows, fs, speed.hz)):
        result = result._replace(rows=at_even_angles(rows, fs, angles))
        if result.source == "steady":
            # The typed speed may be any that the shaft passed through.
            low, high = swing = _swing(angles)
            search = max(SEARCH, SEARCH / 3 + max(1 / low - 1, 1 - 1 / high))
            result = result._replace(search=min(search, 0.55), swing=swing, source="signal")
    return result


def _swing(angles: Angles) -> tuple[float, float]:
    low, high = angles.range_hz
    return low / angles.mean_hz, high / angles.mean_hz
