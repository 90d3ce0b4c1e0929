"""Simulated histories for `trends.py`: sound machines under changing load, and failures."""

import numpy as np

import bearing_jax as bj
from bearing_jax.core.recording import Channel, Recording

READINGS = 50
MOST_LOAD = 1.6  # over the middle load; the least is as far under it
DAY = 86_400.0


def loads(rng):
    """Draw a load for each reading: at random, in steps, or with the seasons."""
    kind = rng.integers(3)
    if kind == 0:
        exponents = rng.uniform(-1, 1, READINGS)
    elif kind == 1:
        exponents = rng.uniform(-1, 1, READINGS)[np.cumsum(rng.random(READINGS) < 0.12) % READINGS]
    else:
        exponents = np.sin(2 * np.pi * (np.arange(READINGS) / rng.uniform(10, 50) + rng.random()))
    return MOST_LOAD**exponents


def recording(samples, fs, rpm):
    return Recording("simulated", (Channel("signal", samples, fs=fs, unit="g"),), rpm=rpm)


def plain_history(seed):
    """A machine of `simulate`. A quarter have a drive that runs from 60 to 100 % of full speed."""
    rng = np.random.default_rng([15, seed])
    top_rpm, level_g = rng.uniform(900, 3000), 10 ** rng.uniform(-1.7, -0.9)
    has_drive = seed % 4 == 0
    tones_follow, noise_follows = rng.uniform(0.7, 1, 2)
    recordings = []
    for load in loads(rng):
        share = rng.uniform(0.6, 1) if has_drive else 1.0
        rpm = top_rpm * share * (1 - 0.02 * (load - 1))  # a motor slips more under load
        made = bj.simulate(
            "healthy", seconds=1, rpm=rpm, machine=seed, seed=rng.integers(2**31), level_g=level_g
        )
        tones, noise = made.clean, made.signal - made.clean
        samples = share**1.5 * (load**tones_follow * tones + load**noise_follows * noise)
        if rng.random() < 0.02:  # a knock
            samples[rng.integers(len(samples))] += 30 * samples.std()
        recordings.append(recording(samples, made.fs, top_rpm * share))
    return recordings, {"bearing": "6205"}


def awkward_history(seed):
    """A machine of `random_machine`, with its gears, rubs, electrical noise and faulty neighbour."""
    rng = np.random.default_rng([16, seed])
    made = bj.random_machine(seed, samples=READINGS * 2**14)
    pieces = np.array_split(made.signal * 0.05 / made.signal.std(), READINGS)
    recordings = [
        recording(load * piece, made.fs, made.nameplate_rpm)
        for load, piece in zip(loads(rng), pieces, strict=True)
    ]
    return recordings, {"orders": made.orders}


def sound_history(seed):
    """Return 50 recordings of one sound machine, and what is known of it. One in five is awkward."""
    return awkward_history(seed) if seed % 5 == 4 else plain_history(seed)
