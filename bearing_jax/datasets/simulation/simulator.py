"""Simulated bearing vibration: slipping impacts that ring the structure, over a running machine."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.core.recording import MIN_SAMPLES
from bearing_jax.core.validation import check_choice, check_count, check_positive
from bearing_jax.datasets.simulation.impacts import (
    Resonance,
    defect_impacts,
    ring,
    times_of,
    unit_power,
)
from bearing_jax.datasets.simulation.machine_faults import (
    DEFAULT_MAINS,
    MACHINE_FAULTS,
    USUAL_SIZES,
    fault_signal,
)
from bearing_jax.machine import bearings, signatures

FAULTS = ("healthy", *signatures.FAULTS)
MAX_SAMPLES = 100_000_000
MAX_SLIP = 0.1
MAX_SNR_DB = 200
NYQUIST = 0.5  # in cycles a sample

DEFAULT_SECONDS = 4.0
DEFAULT_FS = 12_000.0
DEFAULT_RPM = 1_797.0
DEFAULT_ORDERS = bearings.BEARINGS["6205"]
DEFAULT_SLIP = 0.01
ROUGH_G, SMOOTH_G = 1.0, 0.04

# Each of the structure's resonances lies in a band of its own. These are in cycles a sample.
RESONANCE_BAND_STARTS = (0.09, 0.21, 0.32)
RESONANCE_BAND_WIDTH = 0.08


class Simulation(NamedTuple):
    """A simulated recording, and the parts that it was made from.

    Attributes:
        signal: What the sensor records, of shape (samples,). Each defect's RMS is `level_g`.
        clean: The same without the random noise.
        impacts: The bearing's part of `clean`. It is zero for a healthy bearing.
        fs: The sample rate in Hz.
        rpm: The shaft's mean speed.
        turns: The shaft's angle at each sample, in turns from the first.
    """

    signal: np.ndarray
    clean: np.ndarray
    impacts: np.ndarray
    fs: float
    rpm: float
    turns: np.ndarray

    @property
    def tach(self) -> np.ndarray:
        """A tachometer's signal, with one pulse a turn."""
        return np.clip(20 * np.cos(2 * np.pi * self.turns) - 18, 0, 1)


def simulate(
    fault: str = "outer",
    *,
    seconds: float = DEFAULT_SECONDS,
    fs: float = DEFAULT_FS,
    rpm: float | Sequence[float] = DEFAULT_RPM,
    orders: Sequence[float] = DEFAULT_ORDERS,
    snr_db: float = 0.0,
    slip: float = DEFAULT_SLIP,
    seed: int = 0,
    machine: int = 0,
    level_g: float | None = None,
    unbalance: float = 0.0,
    misalignment: float = 0.0,
    looseness: float = 0.0,
    electrical: float = 0.0,
    lubrication: float = 0.0,
    gear: float = 0.0,
    teeth: int | None = None,
    mains: float = DEFAULT_MAINS,
) -> Simulation:
    """Simulate one recording of a machine with a sound or a faulty bearing, and other faults.

    A defect's impacts ring three resonances (McFadden and Smith, 1984), at intervals that slip
    at random (Ho and Randall, 2000). Shaft harmonics, a gear mesh, mains hum and noise are added.

    Args:
        fault: healthy, outer, inner, ball or cage; or one of the other faults below, at 6 mm/s or
            1.5 g; or several joined by "+", as "outer+ball" or "inner+unbalance".
        seconds: The recording's length.
        fs: The sample rate in Hz.
        rpm: The shaft speed, or speeds at even steps through the recording, as (900, 1800).
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed. The default is a 6205's.
        snr_db: One fault's power over the random noise's. A healthy machine has the same noise.
        slip: The relative standard deviation of the time between impacts, from 0 to 0.1.
        seed: Draws the bearing (how strongly its defect rings each resonance) and the noise.
        machine: Draws the machine: its resonances and its own tones.
        level_g: The RMS of each bearing defect, which scales the machine's tones and noise too.
            The default is 1, which read as g is a very rough machine. Beside any of the other
            faults it is 0.04, a smooth one.
        unbalance, misalignment, looseness, electrical: The RMS velocity in mm/s that each of these
            faults adds. The signal is then an acceleration in g.
        lubrication, gear: The RMS acceleration in g that each of these faults adds.
        teeth: The number of teeth of the machine's gear. By default `machine` draws it.
        mains: The supply's frequency in Hz.

    Returns:
        The signal, of `round(seconds * fs)` samples, and its parts.

    Raises:
        InputError: A setting is out of range, or the speed is too high for the sample rate.

    Example:
        >>> import bearing_jax as bj
        >>> made = bj.simulate("inner", seconds=1, rpm=(900, 1800))
        >>> made.signal.shape, made.fs, round(made.rpm)
        ((12000,), 12000.0, 1350)
    """
    parts = faults_in(fault)
    defects = [part for part in parts if part in signatures.FAULTS]
    check_positive("seconds", seconds)
    check_positive("fs", fs)
    speeds = np.ravel(rpm).tolist() or [None]  # an empty list is refused as a missing speed
    for speed in speeds:
        check_positive("rpm", speed)
    orders = bearings.checked_orders(orders)
    length = round(seconds * fs)
    check_count("seconds times fs", length, MIN_SAMPLES, MAX_SAMPLES)
    check_count("seed", seed, 0)
    check_count("machine", machine, 0)
    check_positive("mains", mains)
    if teeth is not None:
        check_count("teeth", teeth, 2)
    others = {
        "unbalance": unbalance,
        "misalignment": misalignment,
        "looseness": looseness,
        "electrical": electrical,
        "lubrication": lubrication,
        "gear": gear,
    }
    for kind, size in others.items():
        check_positive(kind, size, or_zero=True)
        others[kind] = size or USUAL_SIZES[kind] * (kind in parts)
    if level_g is None:
        level_g = SMOOTH_G if any(others.values()) else ROUGH_G
    check_positive("level_g", level_g)
    if not 0 <= slip <= MAX_SLIP or not abs(snr_db) <= MAX_SNR_DB:
        raise InputError(
            f"slip must be 0 to {MAX_SLIP} and snr_db within {MAX_SNR_DB}; got {slip} and {snr_db}"
        )
    if 2 * max(orders) * max(speeds) / 60 / fs >= NYQUIST:
        raise InputError(f"fs of {fs:g} Hz is too low to show the impacts at {max(speeds):g} rpm")

    place_in_profile = np.linspace(0, len(speeds) - 1, length)
    turns_per_sample = np.interp(place_in_profile, range(len(speeds)), speeds) / 60 / fs
    turns = np.cumsum(turns_per_sample) - turns_per_sample

    machine_rng = np.random.default_rng([0, machine])
    rng = np.random.default_rng([1, seed])
    resonances = [
        Resonance(
            cycles_per_sample=machine_rng.uniform(start, start + RESONANCE_BAND_WIDTH),
            damping=machine_rng.uniform(0.02, 0.05),
        )
        for start in RESONANCE_BAND_STARTS
    ]
    impacts = np.zeros(length)
    outer_ring_turns = bearings.is_for_turning_outer_ring(orders)
    for defect in defects:
        angles, sizes = defect_impacts(
            defect, orders, turns_per_sample.sum(), slip, rng, outer_ring_turns
        )
        impacts += ring(times_of(angles, turns), sizes, resonances, length, rng)
    drawn_teeth = int(machine_rng.integers(17, 32))
    teeth = teeth or drawn_teeth
    impacts *= level_g
    clean = impacts + level_g * _machine_tones(turns, fs, teeth, mains, machine_rng, rng)
    for number, (kind, size) in enumerate(others.items()):
        if size:
            own_rng = np.random.default_rng([4, number, seed])  # so that nothing else changes
            clean += fault_signal(kind, size, turns, fs, own_rng, teeth=teeth, mains=mains)
    signal = clean + level_g * _machine_noise(length, rng) * 10 ** (-snr_db / 20)
    mean_rpm = speeds[0] if len(speeds) == 1 else turns_per_sample.mean() * 60 * fs
    return Simulation(
        signal=signal, clean=clean, impacts=impacts, fs=float(fs), rpm=float(mean_rpm), turns=turns
    )


def draw_seed(rng: np.random.Generator) -> int:
    """Draw a seed for one of several calls to `simulate`."""
    return int(rng.integers(2**31 - 1))


def faults_in(fault: str, others: Sequence[str] = MACHINE_FAULTS) -> list[str]:
    """Split a name such as "outer+ball", which may hold these faults beside the bearing's."""
    parts = [part.strip() for part in fault.split("+")]
    for part in parts:
        check_choice("fault", part, (*(FAULTS if len(parts) == 1 else signatures.FAULTS), *others))
    return [part for part in parts if part != "healthy"]


def _machine_tones(
    turns: np.ndarray,
    fs: float,
    teeth: int,
    mains: float,
    machine_rng: np.random.Generator,
    rng: np.random.Generator,
) -> np.ndarray:
    """Shaft harmonics, a gear mesh with its sidebands, and mains hum."""
    seconds = np.arange(len(turns)) / fs
    # What each tone follows, its cycles in one turn or second, and its usual amplitude.
    lines = [
        (turns, 1, 0.4),
        (turns, 2, 0.2),
        (turns, 3, 0.1),
        (turns, teeth - 1, 0.08),
        (turns, teeth, 0.3),
        (turns, teeth + 1, 0.08),
        (seconds, mains, 0.1),
        (seconds, 3 * mains, 0.04),
    ]
    gains = machine_rng.uniform(0.5, 1.5, len(lines))
    tones = np.zeros(len(turns))
    for (clock, multiple, amplitude), gain in zip(lines, gains, strict=True):
        if multiple * np.diff(clock).max() < NYQUIST:
            tones += amplitude * gain * np.sin(2 * np.pi * (multiple * clock + rng.random()))
    return tones


def _machine_noise(length: int, rng: np.random.Generator) -> np.ndarray:
    """White noise with a rumble below a hundredth of the sample rate."""
    shape = np.sqrt(1 + 4 / (1 + (np.fft.rfftfreq(length) / 0.01) ** 2))
    white = np.fft.rfft(rng.standard_normal(length))
    return unit_power(np.fft.irfft(white * shape, length))
