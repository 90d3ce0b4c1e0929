"""Varied machines with one known fault each, built from plain sines and noise.

They share no code with the package's simulator, so that the two cannot share a mistake.
"""

from typing import NamedTuple

import numpy as np
import scipy.signal

KINDS = ("unbalance", "misalignment", "looseness", "lubrication", "gear", "electrical")
G = 9806.65  # mm/s2
ALARMS_MM_S = {
    (55, "rigid"): 2.8,
    (55, "flexible"): 4.5,
    (500, "rigid"): 4.5,
    (500, "flexible"): 7.1,
}
SENSORS = [  # what a sample is multiplied by, and what the user says of it
    (1.0, {"unit": "g"}),
    (9.80665, {"unit": "m/s2"}),
    (0.1, {"sensitivity": "100mV/g"}),
    (500.0, {"unit": "mV", "sensitivity": "500 mV/g"}),
]


class Case(NamedTuple):
    axes: dict
    known: dict  # the keywords of `diagnose`
    rpm: float


class Shaft(NamedTuple):
    hz: float
    turns: np.ndarray
    seconds: np.ndarray
    fs: float
    rng: np.random.Generator

    def tone(self, order, g):
        is_recorded = order * self.hz < 0.45 * self.fs
        return (
            is_recorded * g * 2**0.5 * np.sin(2 * np.pi * (order * self.turns + self.rng.random()))
        )

    def orders(self, mm_s):
        return sum(self.tone(k, size * 2 * np.pi * k * self.hz / G) for k, size in mm_s.items())

    def steady(self, hz, mm_s):
        return self._replace(hz=hz, turns=hz * self.seconds).orders({1: mm_s})

    def noise(self, g, above_hz=0):
        white = self.rng.standard_normal(len(self.turns))
        if above_hz:
            high_pass = scipy.signal.butter(4, above_hz, "highpass", fs=self.fs, output="sos")
            white = scipy.signal.sosfilt(high_pass, white)
        return g * white / white.std()

    def mesh(self, teeth, g, sideband_share):
        shares = {0: 1} | {side * k: sideband_share / k**0.5 for k in (1, 2, 3) for side in (-1, 1)}
        return sum(
            self.tone(harmonic * teeth + k, g * share / harmonic**1.5)
            for harmonic in (1, 2)
            for k, share in shares.items()
        )


def machine(seed, kind=None):
    """Draw a fan, pump or gearbox of 200 to 3,600 rpm. A sound one is in zone A or low in B."""
    rng = np.random.default_rng([16, seed])
    mains = int(rng.choice([50, 60]))
    hz = mains / rng.choice([1, 2, 2, 3, 4]) * (1 - rng.uniform(0.005, 0.035))
    if rng.random() < 0.3:  # belted or geared
        hz = np.exp(rng.uniform(np.log(200), np.log(3000))) / 60
    fs = float(rng.choice([10_240, 12_800, 20_000, 25_600]))
    seconds = np.arange(int(fs * max(rng.choice([1, 1.28, 2, 4]), 20 / hz))) / fs
    wander = 10 ** rng.uniform(-4.5, -2.8) * np.sin(
        seconds * rng.uniform(0.3, 3) + 7 * rng.random()
    )
    shaft = Shaft(hz, np.cumsum(1 + wander) * hz / fs, seconds, fs, rng)
    (power_kw, foundation), alarm = list(ALARMS_MM_S.items())[rng.integers(4)]
    known = {"fs": fs, "rpm": round(60 * hz * (1 + rng.uniform(-0.03, 0.03) * rng.integers(2)))}
    known |= {"power_kw": power_kw, "foundation": foundation}

    def perhaps_tell(name, value):
        known.update({name: value} if rng.random() < 0.5 else {})

    perhaps_tell("mains", mains)
    perhaps_tell("bearing", str(rng.choice(["6205", "6309", "6312", "NU 210", "22216"])))
    one_x = alarm * rng.uniform(0.1, 0.55)
    own = {k: one_x * rng.uniform(0, 0.9) / k for k in (2, 3, 4)} | {1: one_x}
    if rng.random() < 0.4:
        vanes = int(rng.integers(3, 10))
        own[vanes] = alarm * rng.uniform(0.05, 0.35)
        perhaps_tell("vanes", vanes)
    sound = shaft.orders(own) + shaft.steady(2 * mains, alarm * rng.uniform(0, 0.15))
    sound += shaft.steady(mains, rng.uniform(0, 0.3))
    sound += shaft.noise(rng.uniform(0.02, 0.25) * min(hz / 25, 1), above_hz=500)
    teeth = int(rng.integers(17, 60))
    if kind == "gear" or rng.random() < 0.3:
        sound += shaft.mesh(teeth, rng.uniform(0.03, 0.3) * hz / 25, rng.uniform(0, 0.08))
        perhaps_tell("teeth", teeth)

    fault = _fault(kind, shaft, alarm * rng.uniform(1.1, 5), teeth, mains)
    gain, sensor = SENSORS[rng.integers(len(SENSORS))]
    shares = rng.permutation([1, rng.uniform(0.1, 1), rng.uniform(0.1, 1)])
    shares = shares if rng.random() < 0.3 else [1]
    floor_g = rng.uniform(0.002, 0.04) * min(hz / 25, 1) ** 2
    axes = {
        name: gain * (share * (sound + fault) + shaft.noise(floor_g) + (name == "z"))
        for name, share in zip("xyz", shares, strict=False)
    }
    return Case(axes, known | sensor, 60 * hz)


def _fault(kind, shaft, mm_s, teeth, mains):
    rng, by_speed = shaft.rng, (shaft.hz / 25) ** 0.5
    match kind:
        case "unbalance":
            return shaft.orders({1: mm_s, 2: mm_s * rng.uniform(0, 0.15)})
        case "misalignment":
            shares = {1: rng.uniform(0, 1.2), 2: 1, 3: rng.uniform(0, 0.6)}
            return shaft.orders({order: mm_s * share for order, share in shares.items()})
        case "looseness":
            slope, count = rng.uniform(0, 1), rng.integers(6, 13)
            shares = {k: rng.uniform(0.6, 1.2) / k**slope for k in range(1, count + 1)}
            if rng.random() < 0.5:
                shares |= {k - 0.5: rng.uniform(0.15, 0.5) / k**slope for k in range(1, 5)}
            size = mm_s / np.linalg.norm(list(shares.values()))
            return shaft.orders({order: size * share for order, share in shares.items()})
        case "lubrication":
            return shaft.noise(rng.uniform(0.8, 3) * by_speed, rng.choice([500, 1000, 2000, 4000]))
        case "gear":
            return shaft.mesh(teeth, rng.uniform(0.3, 2) * shaft.hz / 25, rng.uniform(0.2, 0.7))
        case "electrical":
            return shaft.steady(2 * mains * (1 + rng.normal(0, 4e-4)), 0.8 * mm_s)
    return 0.0
