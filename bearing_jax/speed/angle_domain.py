"""A signal against the shaft's angle in place of time, and its spectrum in orders."""

import math
from typing import Any, NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError
from bearing_jax.core.samples import as_known_signal
from bearing_jax.core.validation import check_count, check_positive
from bearing_jax.runtime.threads import in_threads
from bearing_jax.signal.resampling import MAX_DOWNSAMPLING, resample
from bearing_jax.speed.inputs import known_speed
from bearing_jax.speed.order_tracking import angular_resample
from bearing_jax.speed.speed import Speed
from bearing_jax.speed.tacholess import track_speed

FEWEST_TURNS = 2
MOST_STRETCH = 8  # samples of the result to one of the signal


class OrderTracked(NamedTuple):
    """A signal at even shaft angles. An order is a frequency in multiples of the shaft's.

    Attributes:
        signal: (..., turns * samples_per_turn), over a whole number of turns from the first sample.
        samples_per_turn: Its sample rate. As `fs`, it makes the other tools answer in orders.
        orders: (lines,) from 0 to half of that.
        amplitude: (..., lines) its spectrum under a Hann window, as peaks in the signal's unit.
        rpm_range: (..., 2) the lowest and highest speed. They are equal if no change was followed.
    """

    signal: np.ndarray
    samples_per_turn: int
    orders: np.ndarray
    amplitude: np.ndarray
    rpm_range: np.ndarray


def order_track(
    signal: ArrayLike,
    *,
    fs: float,
    rpm: ArrayLike | None = None,
    tach: ArrayLike | None = None,
    pulses_per_turn: float = 1,
    samples_per_turn: int | None = None,
) -> OrderTracked:
    """Resample at even shaft angles, so that a changing speed looks steady (Fyfe and Munck, 1997).

    Args:
        signal: (..., samples). Leading axes are a batch, whose rows share any `tach`.
        fs: The sample rate in Hz.
        rpm: Speeds at even steps from the first sample to the last, such as one for each sample.
            Or one number, the mean speed: any changes about it are then followed from each row's
            own vibration, which takes 20 turns or more. For a batch, (..., 1) gives each row its
            own mean speed and (..., speeds) its own profile; all are cut to the fewest turns.
        tach: A tachometer's pulses, with as many samples as the signal. It needs no `rpm`.
        pulses_per_turn: How many pulses the shaft gives in one turn.
        samples_per_turn: The default keeps the whole spectrum at the lowest speed, down to an
            eighth of the mean. With fewer, the orders past half of them are filtered out.

    Returns:
        The resampled signal and its order spectrum.

    Raises:
        InputError: If the signal or the speed is unusable, or the shaft makes under two turns.

    Example:
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> rpm = np.linspace(600, 1800, 8000)
        >>> turns = np.cumsum(rpm / 60) / 4000
        >>> found = bj.order_track(np.sin(2 * np.pi * 5 * turns), fs=4000, rpm=rpm)
        >>> print(found.orders[found.amplitude.argmax()], found.amplitude.max().round(2))
        5.0 1.0
    """
    samples = as_known_signal(signal, "order_track")
    check_positive("fs", fs)
    batch, length = samples.shape[:-1], samples.shape[-1]
    if tach is not None and np.shape(tach) != (length,):
        raise InputError(f"the tachometer must have the signal's {length} samples")
    if tach is not None and np.min(tach) == np.max(tach):
        raise InputError("the tachometer is constant, so it has no pulses")
    seconds = (length - 1) / fs  # from the first sample to the last
    stated = [
        known_speed(one, seconds if tach is None else length / fs, tach, pulses_per_turn)
        for one in _stated_rpms(rpm, batch)
    ]
    for hz in (speed.hz for speed in stated):
        if not FEWEST_TURNS <= math.floor(hz * seconds) <= length / 2:
            raise InputError(
                f"at {60 * hz:g} rpm the shaft makes {hz * seconds:.3g} turns in "
                f"{length} samples; it needs {FEWEST_TURNS} turns, and two samples in each"
            )
    mean_hz = min(speed.hz for speed in stated)
    turns = math.floor(mean_hz * seconds)
    most_per_turn = math.ceil(MOST_STRETCH * fs / mean_hz)
    if samples_per_turn is not None:
        fewest = max(math.ceil(2 * most_per_turn / MAX_DOWNSAMPLING), 2)
        check_count("samples_per_turn", samples_per_turn, fewest, max(most_per_turn, 4096))

    rows = samples.reshape(-1, length)
    speeds = in_threads(
        lambda index: _with_angles(stated[index % len(stated)], rows[index], fs), range(len(rows))
    )
    ranges_hz = np.array([speed.range_hz for speed in speeds])
    slowest_hz = max(ranges_hz.min(), mean_hz / MOST_STRETCH)
    unaliased = math.ceil(round(fs / slowest_hz, 6))
    per_turn = samples_per_turn or scipy.fft.next_fast_len(unaliased, real=True)
    fine_per_turn = per_turn * math.ceil(unaliased / per_turn)
    angles = np.arange(turns * fine_per_turn) / fine_per_turn

    def resampled(index: int) -> np.ndarray:
        (fine,) = angular_resample(rows[index, None], fs, speeds[index], angles)
        return resample(fine, fine_per_turn, per_turn).astype(fine.dtype, copy=False)

    even = np.stack(in_threads(resampled, range(len(rows)))).reshape(*batch, -1)
    return OrderTracked(
        signal=even,
        samples_per_turn=per_turn,
        orders=np.arange(even.shape[-1] // 2 + 1) / turns,
        amplitude=_hann_amplitudes(even),
        rpm_range=60 * ranges_hz.reshape(*batch, 2),
    )


def _stated_rpms(rpm: Any, batch: tuple[int, ...]) -> list[Any]:
    """One speed or profile for all the rows, or one for each."""
    shape = np.shape(rpm)
    if math.prod(batch) > 1 and shape == batch:
        raise InputError(
            f"rpm of shape {shape} could be a speed for each row or speeds over time; give "
            f"{(*batch, 1)} for a speed each, or {(*batch, shape[-1])} for a profile each"
        )
    if not shape:
        return [rpm]
    if shape[:-1] not in ((), batch) or not shape[-1]:
        raise InputError(
            "rpm must be one number, a row of speeds, or such a row for each signal; "
            f"got shape {shape}"
        )
    return [row[0] if len(row) == 1 else row for row in np.reshape(rpm, (-1, shape[-1]))]


def _with_angles(stated: Speed, row: np.ndarray, fs: float) -> Speed:
    """Give a mean speed its angles: those that the vibration shows, or else steady ones."""
    if stated.turns is not None:
        return stated
    ends = np.array([0, (len(row) - 1) / fs])
    steady = Speed.from_angles(ends, stated.hz * ends, "given")
    return track_speed(row[None], fs, stated.hz) or steady


def _hann_amplitudes(signals: np.ndarray) -> np.ndarray:
    window = np.hanning(signals.shape[-1] + 1)[:-1].astype(signals.dtype)
    varying = signals - signals.mean(axis=-1, keepdims=True)
    return np.abs(scipy.fft.rfft(varying * window)) * (2 / window.sum())
