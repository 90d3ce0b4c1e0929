"""The vibration of faults other than bearing defects, as an accelerometer records it in g."""

from collections.abc import Mapping

import numpy as np
import scipy.fft

from bearing_jax.core.errors import InputError
from bearing_jax.core.units import GRAVITY
from bearing_jax.core.validation import check_choice
from bearing_jax.datasets.simulation.impacts import unit_power

IN_MM_S = ("unbalance", "misalignment", "looseness", "electrical")
IN_G = ("lubrication", "gear")
MACHINE_FAULTS = (*IN_MM_S, *IN_G)
# Of a fault that is only named: plain to see on a medium machine.
USUAL_SIZES = dict.fromkeys(IN_MM_S, 6.0) | dict.fromkeys(IN_G, 1.5)
DEFAULT_TEETH = 23
DEFAULT_MAINS = 50
HIGHEST_TONE = 0.45  # in cycles a sample; a recorder's filter stops the rest
FRICTION_FROM_HZ = (1500.0, 3000.0)


def fault_signal(
    kind: str,
    size: float,
    turns: np.ndarray,
    fs: float,
    rng: np.random.Generator,
    *,
    teeth: int = DEFAULT_TEETH,
    mains: float = DEFAULT_MAINS,
) -> np.ndarray:
    """Make the acceleration that one fault adds to a machine's.

    Args:
        kind: One of `MACHINE_FAULTS`.
        size: Its RMS: a velocity in mm/s, or an acceleration in g for "lubrication" and "gear".
        turns: The shaft's angle at each sample, in turns, of shape (samples,).
        fs: The sample rate in Hz.
        rng: Draws the shares of its harmonics, and their phases.
        teeth: The number of teeth of the gear on this shaft.
        mains: The supply's frequency in Hz.

    Returns:
        The acceleration in g, of shape (samples,).

    Raises:
        InputError: The sample rate is too low to hold the fault.
    """
    check_choice("a machine fault", kind, MACHINE_FAULTS)
    if kind == "lubrication":
        signal = _friction(len(turns), fs, rng)
    elif kind == "gear":
        signal = _damaged_mesh(turns, teeth, rng)
    elif kind == "electrical":
        cycles = mains * np.arange(len(turns)) / fs
        signal = velocity_tones({2: 1.0, 4: rng.uniform(0, 0.2)}, cycles, fs, rng)
    else:
        signal = velocity_tones(_shaft_orders(kind, rng), turns, fs, rng)
    if not signal.any():
        raise InputError(f"fs of {fs:g} Hz is too low to show the {kind} fault")
    return size * signal


def velocity_tones(
    shares: Mapping[float, float], cycles: np.ndarray, fs: float, rng: np.random.Generator
) -> np.ndarray:
    """Make the acceleration in g of tones whose velocities, by order, come to 1 mm/s RMS."""
    cycles_per_sample = np.gradient(cycles)
    total = np.sqrt(np.sum(np.square(list(shares.values()))))
    signal = np.zeros(len(cycles))
    for order, share in shares.items():
        metres_a_second = np.sqrt(2) * share / total / 1000
        radians_a_second = 2 * np.pi * order * cycles_per_sample * fs
        signal += metres_a_second * radians_a_second / GRAVITY * _tone(order * cycles, rng)
    return signal


def _tone(cycles: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    phase = rng.random()
    if np.diff(cycles).max() >= HIGHEST_TONE:
        return np.zeros(len(cycles))
    return np.sin(2 * np.pi * (cycles + phase))


def _shaft_orders(kind: str, rng: np.random.Generator) -> dict[float, float]:
    if kind == "unbalance":
        return {1: 1.0, 2: rng.uniform(0, 0.2), 3: rng.uniform(0, 0.1)}
    if kind == "misalignment":
        return {1: rng.uniform(0.2, 1.2), 2: 1.0, 3: rng.uniform(0.1, 0.5), 4: rng.uniform(0, 0.2)}
    # A loose part's motion is cut off at its stops, and may repeat only every second turn.
    slope = rng.uniform(0.3, 0.9)
    orders: dict[float, float] = {k: rng.uniform(0.6, 1.2) / k**slope for k in range(1, 11)}
    if rng.random() < 0.5:
        orders |= {k - 0.5: rng.uniform(0.15, 0.4) / k**slope for k in range(1, 6)}
    return orders


def _damaged_mesh(turns: np.ndarray, teeth: int, rng: np.random.Generator) -> np.ndarray:
    """A mesh that swells once a turn: slowly for an eccentric gear, sharply for a bad tooth."""
    swell = ((1 + np.cos(2 * np.pi * (turns + rng.random()))) / 2) ** rng.integers(1, 8)
    mesh = _tone(teeth * turns, rng) + rng.uniform(0.1, 0.6) * _tone(2 * teeth * turns, rng)
    return unit_power(mesh * (1 + rng.uniform(2, 5) * swell))


def _friction(length: int, fs: float, rng: np.random.Generator) -> np.ndarray:
    """Steady noise above a corner frequency."""
    corner_hz = min(rng.uniform(*FRICTION_FROM_HZ), fs / 4)
    rise = (np.fft.rfftfreq(length, 1 / fs) / corner_hz) ** 4
    white = scipy.fft.rfft(rng.standard_normal(length))
    return unit_power(scipy.fft.irfft(white * rise / (1 + rise), length))
