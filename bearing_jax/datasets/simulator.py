"""Simulated bearing vibration: slipping impacts that ring the structure, over a running machine."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.errors import InputError, check_choice, check_count, check_positive
from bearing_jax.geometry import ORDERS_6205, Orders
from bearing_jax.recording import MIN_SAMPLES

FAULTS = ("healthy", "outer", "inner", "ball", "cage")
MAX_SAMPLES = 100_000_000


class Simulation(NamedTuple):
    signal: np.ndarray  # what the sensor records
    clean: np.ndarray  # the same without the random noise
    impacts: np.ndarray  # the bearing's part of `clean`
    fs: float
    rpm: float


class _Resonance(NamedTuple):
    cycles_per_sample: float
    damping: float


def simulate(
    fault: str = "outer",
    *,
    seconds: float = 4.0,
    fs: float = 12_000.0,
    rpm: float = 1_797.0,
    orders: Sequence[float] = ORDERS_6205,
    snr_db: float = 0.0,
    slip: float = 0.01,
    seed: int = 0,
    machine: int = 0,
) -> Simulation:
    """Simulate one recording.

    Args:
        fault: healthy, outer, inner, ball or cage; or several joined by "+", as "outer+ball".
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed.
        snr_db: One fault's power over the random noise's. A healthy machine has the same noise.
        slip: The relative standard deviation of the time between impacts.
        seed: Draws the bearing (how strongly its defect rings each resonance) and the noise.
        machine: Draws the machine: its resonances and its own tones.
    """
    parts = [part.strip() for part in fault.split("+")]
    for part in parts:
        check_choice("fault", part, FAULTS if len(parts) == 1 else FAULTS[1:])
    for name, value in (("seconds", seconds), ("fs", fs), ("rpm", rpm)):
        check_positive(name, value)
    if len(orders) != len(Orders._fields):
        raise InputError(f"orders must be BPFO, BPFI, BSF and FTF; got {orders!r}")
    for order in orders:
        check_positive("each order", order)
    check_count("seconds times fs", round(seconds * fs), MIN_SAMPLES, MAX_SAMPLES)
    check_count("seed", seed, 0)
    check_count("machine", machine, 0)
    if not 0 <= slip <= 0.1 or not abs(snr_db) <= 200:
        raise InputError(f"slip must be 0 to 0.1 and snr_db within 200; got {slip} and {snr_db}")
    length, turns_per_sample = round(seconds * fs), rpm / 60 / fs
    if 2 * max(orders) * turns_per_sample >= 0.5:
        raise InputError(f"fs of {fs:g} Hz is too low to show the impacts at {rpm:g} rpm")

    structure, rng = np.random.default_rng([0, machine]), np.random.default_rng([1, seed])
    resonances = [
        _Resonance(structure.uniform(low, low + 0.08), structure.uniform(0.02, 0.05))
        for low in (0.09, 0.21, 0.32)
    ]
    impacts = np.zeros(length)
    for part in parts:
        if part != "healthy":
            turns, sizes = _strikes(part, Orders(*orders), length * turns_per_sample, slip, rng)
            impacts += _unit_power(_ring(turns / turns_per_sample, sizes, resonances, length, rng))
    clean = impacts + _machine_tones(length, turns_per_sample, fs, structure, rng)
    signal = clean + _machine_noise(length, rng) * 10 ** (-snr_db / 20)
    return Simulation(signal, clean, impacts, float(fs), float(rpm))


def _strikes(
    fault: str, orders: Orders, turns: float, slip: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The shaft angle, in turns, and the size of each impact."""
    # How often the defect is struck, and how fast it travels through the load zone.
    rate, travel = {
        "outer": (orders.bpfo, 0.0),
        "inner": (orders.bpfi, 1.0),
        "ball": (2 * orders.bsf, orders.ftf),
        "cage": (orders.ftf, 0.0),
    }[fault]
    count = int(turns * rate * (1 + 3 * slip)) + 3
    angles = (np.cumsum(1 + slip * rng.standard_normal(count)) - 1 - rng.random()) / rate
    sizes = rng.lognormal(0, 0.15, count)
    if travel:
        # Stribeck's load distribution, over a preload that never lets the contact go quiet.
        load = np.maximum(np.cos(2 * np.pi * (travel * angles + rng.random())), 0) ** 1.5
        sizes *= 0.2 + 0.8 * load
    if fault == "ball":
        sizes[::2] *= -0.7  # every other strike is on the inner race, farther from the sensor
    return angles, sizes


def _ring(
    times: np.ndarray,
    sizes: np.ndarray,
    resonances: list[_Resonance],
    length: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Damped oscillations that start at `times`, which fall between samples."""
    ringing = np.zeros(length)
    for frequency, damping in resonances:
        decay = 2 * np.pi * frequency * damping
        index = np.ceil(times)[:, None].astype(int) + np.arange(int(10 / decay))
        age = index - times[:, None]
        values = sizes[:, None] * np.exp(-decay * age) * np.sin(2 * np.pi * frequency * age)
        inside = (index >= 0) & (index < length)
        ringing += rng.uniform(0.3, 1) * np.bincount(index[inside], values[inside], length)
    return ringing


def _machine_tones(
    length: int,
    turns_per_sample: float,
    fs: float,
    structure: np.random.Generator,
    rng: np.random.Generator,
) -> np.ndarray:
    """Shaft harmonics, a gear mesh with its sidebands, and mains hum."""
    teeth = structure.integers(17, 32)
    shaft = np.array([1, 2, 3, teeth - 1, teeth, teeth + 1]) * turns_per_sample
    frequencies = np.append(shaft, np.array([50, 150]) / fs)
    sizes = np.array([0.4, 0.2, 0.1, 0.08, 0.3, 0.08, 0.1, 0.04]) * structure.uniform(0.5, 1.5, 8)
    time = np.arange(length)
    tones = np.zeros(length)
    for frequency, size in zip(frequencies, sizes, strict=True):
        if frequency < 0.5:
            tones += size * np.sin(2 * np.pi * (frequency * time + rng.random()))
    return tones


def _machine_noise(length: int, rng: np.random.Generator) -> np.ndarray:
    """White noise with a rumble below a hundredth of the sample rate."""
    shape = np.sqrt(1 + 4 / (1 + (np.fft.rfftfreq(length) / 0.01) ** 2))
    return _unit_power(np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) * shape, length))


def _unit_power(signal: np.ndarray) -> np.ndarray:
    return signal / (np.sqrt(np.mean(signal**2)) or 1)
