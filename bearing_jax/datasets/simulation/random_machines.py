"""Widely varied machines, with everything that makes a healthy one look faulty."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.fft

from bearing_jax.datasets.simulation.impacts import (
    Resonance,
    defect_impacts,
    ring,
    times_of,
    unit_power,
)
from bearing_jax.machine.bearings import BEARINGS, Orders, fault_orders
from bearing_jax.machine.designations import DESIGNATIONS
from bearing_jax.machine.estimates import estimate_geometry
from bearing_jax.machine.signatures import FAULTS, signature_of

RATES = (10_240, 12_000, 20_000, 25_600, 48_000)
FEWEST_SAMPLES = 16_384
MOST_SAMPLES = 131_072
FILTER_CUTOFF = 0.45  # of the recorder's anti-aliasing filter, in cycles a sample
# Impacts from elsewhere at a fault's own rate cannot be told from that fault, so none come nearer.
CLEARANCE = 0.03
NAMED_BORES = (17, 120)  # in mm: the sizes that run at these speeds
COUNT_SPREAD = 0.04  # the standard deviation of a maker's count of elements, over the estimate


class RandomMachine(NamedTuple):
    """One recording of a randomly drawn machine, and the truth about it.

    Attributes:
        signal: The samples, of shape (samples,), as float32.
        fs: The sample rate in Hz.
        nameplate_rpm: The speed that a user would type: from 3 % below the true one to 4.5 % above.
        rpm: The shaft's true mean speed.
        orders: The bearing's fault frequencies by its geometry. A defect's lines lie a little off.
        faults: The bearing's defects.
        bearing: The bearing's designation, if it was drawn by name. `orders` is then the truth,
            which the estimate from this name only approaches.
        neighbour: Whether the impacts of a faulty bearing nearby are mixed in.
    """

    signal: np.ndarray
    fs: float
    nameplate_rpm: float
    rpm: float
    orders: Orders
    faults: tuple[str, ...]
    bearing: str | None = None
    neighbour: bool = False


class _Rig(NamedTuple):
    """What all the sources of vibration in one machine share."""

    turns: np.ndarray
    fs: float
    orders: Orders
    resonances: list[Resonance]
    rng: np.random.Generator

    def gain(self, lowest_db: float, highest_db: float) -> float:
        """Draw a factor of amplitude between these levels."""
        return 10 ** (self.rng.uniform(lowest_db, highest_db) / 20)

    def knocks(self, angles: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Ring some of the resonances with impacts at these angles of the shaft."""
        rung = self.resonances[: self.rng.integers(1, len(self.resonances) + 1)]
        return ring(times_of(angles, self.turns), sizes, rung, len(self.turns), self.rng)

    def wave(self, cycles: np.ndarray) -> np.ndarray:
        """Make a tone with this phase, unless the recorder's filter would stop it."""
        phase = (2 * np.pi * ((cycles + self.rng.random()) % 1)).astype(np.float32)
        if cycles[1] - cycles[0] >= FILTER_CUTOFF:
            return np.zeros_like(phase)
        return np.sin(phase)

    def hiss(self) -> np.ndarray:
        """Draw noise with a random slope, through the machine's resonances."""
        freq = np.fft.rfftfreq(len(self.turns))
        shape = (1 + (freq / 0.02) ** 2) ** self.rng.uniform(-0.5, 0.05)
        for center, damping in self.resonances:
            shape *= 1 + self.gain(-15, 15) / (1 + ((freq / center - 1) / damping) ** 2) ** 0.5
        white = scipy.fft.rfft(self.rng.standard_normal(len(self.turns), np.float32))
        return unit_power(scipy.fft.irfft(white * shape, len(self.turns)))

    def is_clear(self, order: float) -> bool:
        """Say whether this order is far enough from all the bearing's fault frequencies."""
        return all(
            abs(order / signature_of(self.orders, fault).order - 1) > CLEARANCE for fault in FAULTS
        )


def random_machine(
    seed: int, faults: tuple[str, ...] = (), *, by_name: bool = False, samples: int | None = None
) -> RandomMachine:
    """Simulate a recording of a randomly drawn machine, to test or train a detector on.

    The bearing, speed, sample rate and structure are drawn, and so are things that can pass for
    a fault: gears, rubs, electrical noise, stray knocks and a faulty bearing nearby.

    Args:
        seed: Draws everything. One seed gives the same background vibration whatever the faults.
        faults: The bearing's defects: any of outer, inner, ball and cage. Empty for a sound one.
        by_name: Draw a standard bearing whose geometry is not published, and a maker's own count
            and size of elements for it.
        samples: About how many samples to make, in place of a length that is drawn.

    Returns:
        The recording, of 16,384 to 131,072 samples at 600 to 3,600 rpm, and the truth about it.

    Example:
        >>> import bearing_jax as bj
        >>> made = bj.random_machine(0, ("outer",))
        >>> made.faults, made.signal.dtype.name
        (('outer',), 'float32')
    """
    rng = np.random.default_rng([3, seed])
    fs = float(rng.choice(RATES))
    rpm = _log_uniform(rng, 600, 3600)
    turns = _shaft_angles(rng, rpm, fs, samples)
    resonances = [
        Resonance(cycles_per_sample=rng.uniform(0.04, 0.42), damping=rng.uniform(0.015, 0.08))
        for _ in range(rng.integers(1, 5))
    ]
    name, orders = _named_bearing(rng) if by_name else (None, _bearing(rng))
    rig = _Rig(turns=turns, fs=fs, orders=orders, resonances=resonances, rng=rng)
    signal = rig.hiss() + sum(_turning_parts(rig)) + sum(_electrics(rig))
    knocks = list(_stray_knocks(rig))
    neighbours = list(_faulty_neighbour(rig))
    signal = signal + sum(knocks + neighbours)
    for fault in faults:
        signal += rig.gain(-15, 10) * _defect(rig, fault, rig.orders)
    nameplate_error = rng.uniform(-0.03, 0.045) * rng.choice([0.05, 1])  # half are nearly right
    return RandomMachine(
        signal=signal.astype(np.float32),
        fs=fs,
        nameplate_rpm=round(rpm * (1 + nameplate_error)),
        rpm=turns[-1] / len(turns) * fs * 60,
        orders=rig.orders,
        faults=faults,
        bearing=name,
        neighbour=bool(neighbours),
    )


def _log_uniform(rng: np.random.Generator, lowest: float, highest: float) -> float:
    return np.exp(rng.uniform(np.log(lowest), np.log(highest)))


def _shaft_angles(
    rng: np.random.Generator, rpm: float, fs: float, samples: int | None
) -> np.ndarray:
    """The angle in turns at each sample, of a shaft whose speed wanders a little."""
    revolutions = _log_uniform(rng, 30, 320)
    samples = samples or np.clip(revolutions * 60 / rpm * fs, FEWEST_SAMPLES, MOST_SAMPLES)
    length = scipy.fft.prev_fast_len(int(samples), real=True)
    wander = np.interp(np.linspace(0, 5, length), range(6), rng.standard_normal(6))
    wander_size = 10 ** rng.uniform(-4.5, -2.7)
    return np.cumsum(1 + wander * wander_size) * rpm / 60 / fs


def _bearing(rng: np.random.Generator) -> Orders:
    balls = int(rng.choice([7, 8, 8, 9, 9, 10, 11, 12, 13, 16, 19]))
    ball_over_pitch = rng.uniform(1.6, 2.3) / balls
    contact_degrees = rng.choice([0, 0, 15, 40])
    return fault_orders(balls, ball_over_pitch, 1.0, contact_degrees)


def _named_bearing(rng: np.random.Generator) -> tuple[str, Orders]:
    """Draw a designation, each type as often as another, and one maker's geometry for it."""
    smallest, largest = NAMED_BORES
    candidates = [
        one
        for one in DESIGNATIONS.values()
        if smallest <= one.diameters[0] <= largest and one.name not in BEARINGS
    ]
    kind = rng.choice(sorted({one.kind for one in candidates}))
    of_kind = [one for one in candidates if one.kind == kind]
    designation = of_kind[rng.integers(len(of_kind))]
    estimate = estimate_geometry(designation)
    # Both are unbounded, so a few bearings lie outside what is searched, as real ones will.
    count = round(estimate.unrounded_count * rng.normal(1, COUNT_SPREAD))
    size_factor = rng.normal(1, estimate.proportions.size_error / 2)
    return designation.name, estimate.orders(count, size_factor)


def _defect(rig: _Rig, fault: str, orders: Orders) -> np.ndarray:
    rng = rig.rng
    cage_speed = 1 + rng.normal(0, 0.005)  # over what geometry gives
    actual = Orders(
        bpfo=orders.bpfo * cage_speed,
        bpfi=orders.bpfi + orders.bpfo * (1 - cage_speed),  # it gains what the outer race loses
        bsf=orders.bsf * cage_speed,
        ftf=orders.ftf * cage_speed,
    )
    slip = rng.choice([0, 0.002, 0.005, 0.01, 0.02])
    angles, sizes = defect_impacts(fault, actual, rig.turns[-1], slip, rng)
    sizes *= rng.lognormal(0, rng.uniform(0, 0.6), len(sizes))
    sizes *= 1 + rng.uniform(0, 0.6) * np.cos(2 * np.pi * angles)  # unbalance
    if fault == "ball" and rng.random() < 0.5:  # a ball's defect rolls off the track and back
        sizes *= np.interp(angles, np.linspace(0, angles[-1], 12), rng.random(12) ** 3)
    return rig.knocks(angles, sizes)


def _turning_parts(rig: _Rig) -> Iterator[np.ndarray]:
    rng, turns = rig.rng, rig.turns
    harmonics = rng.choice([0, 2, 3, 5, 11], p=[0.05, 0.2, 0.25, 0.25, 0.25])
    for order in range(1, harmonics + 1):
        yield rig.gain(-25, 10) / order * rig.wave(order * turns)
    if rng.random() < 0.5:  # a gear pair, modulated by both shafts
        teeth, ratio = rng.integers(13, 60), rng.uniform(0.2, 0.9)
        sidebands = (1, 2, 3, ratio)
        modulation = 1 + sum(rng.uniform(0, 0.4) * rig.wave(k * turns) for k in sidebands)
        for harmonic in (1, 2, 3):
            yield rig.gain(-10, 15) * modulation * rig.wave(harmonic * teeth * turns)
    if rng.random() < 0.4:  # a rub, looseness, a chipped tooth, or blades passing
        order = rng.choice([0.5, 1, 1, 1, 2, 3, 4, 5, 6, 7])
        angles = np.arange(rng.random(), turns[-1], 1 / order)
        yield rig.gain(-15, 8) * rig.knocks(angles, rng.lognormal(0, 0.3, len(angles)))
    if rng.random() < 0.5:  # a sound bearing's stiffness varies as its balls pass
        order = rng.choice([rig.orders.bpfo, rig.orders.bpfo, rig.orders.bpfi, rig.orders.ftf])
        first, decay = rng.uniform(0, 0.15), rng.uniform(0.2, 0.85)
        depths = sum(first * decay**k * rig.wave((k + 1) * order * turns) for k in range(6))
        yield rig.hiss() * (1 + depths) + rig.gain(-30, -5) * rig.wave(order * turns)


def _electrics(rig: _Rig) -> Iterator[np.ndarray]:
    rng = rig.rng
    seconds = np.arange(len(rig.turns)) / rig.fs
    mains = seconds * rng.choice([50, 60]) * (1 + rng.normal(0, 3e-4))
    if rng.random() < 0.6:  # mains hum
        size = rig.gain(-20, 12)
        yield from (size / k * rig.wave(k * mains) for k in (1, 2, 3, 5, 7, 9, 11))
    if rng.random() < 0.25:  # thyristors and arcing buzz
        buzz = np.abs(rig.wave(mains * rng.choice([1, 1, 3]))) ** rng.integers(2, 30)
        yield rig.gain(-12, 6) * unit_power(rig.hiss() * buzz)
    if rng.random() < 0.35:  # an inverter: sidebands of its carrier, and noise at twice its output
        supply = rig.turns * rng.integers(1, 4) * (1 + rng.uniform(0.003, 0.04))
        carrier = np.arange(len(supply)) * rng.uniform(0.1, 0.4)
        yield from (rig.gain(-15, 6) * rig.wave(carrier + k * supply) for k in (-4, -2, 0, 2, 4))
        yield rig.gain(-20, 0) * rig.hiss() * rig.wave(supply * rng.choice([1, 3])) ** 2


def _stray_knocks(rig: _Rig) -> Iterator[np.ndarray]:
    rng = rig.rng
    if rng.random() < 0.3:
        angles = rng.uniform(0, rig.turns[-1], rng.choice([1, 2, 3, 10, 100]))
        yield rig.gain(-15, 6) * rig.knocks(angles, rng.lognormal(0, 1, len(angles)))


def _faulty_neighbour(rig: _Rig) -> Iterator[np.ndarray]:
    rng = rig.rng
    if rng.random() < 0.2:  # on this shaft or another
        fault = str(rng.choice(["outer", "inner", "ball"]))
        bearing = _bearing(rng)
        shaft_ratio = rng.choice([1, rng.uniform(0.3, 1.5)])
        other = Orders._make(order * shaft_ratio for order in bearing)
        if rig.is_clear(signature_of(other, fault).order):
            yield rig.gain(-18, 0) * _defect(rig, fault, other)
