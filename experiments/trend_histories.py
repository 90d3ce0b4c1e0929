"""Simulated histories for `trends.py`: sound machines under changing load, and failures."""

import numpy as np

import bearing_jax as bj
from bearing_jax.core.recording import Channel, Recording

READINGS = 50
TURNS = 28  # in a reading at full speed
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
    top_rpm = rng.uniform(900, 3000)
    level_g = top_rpm / 3000 * 10 ** rng.uniform(-1.7, -1.0)
    has_drive = seed % 4 == 0
    tones_follow, noise_follows = rng.uniform(0.7, 1, 2)
    recordings = []
    for load in loads(rng):
        share = rng.uniform(0.6, 1) if has_drive else 1.0
        rpm = top_rpm * share * (1 - 0.02 * (load - 1))  # a motor slips more under load
        drawn = {"machine": seed, "seed": rng.integers(2**31), "level_g": level_g}
        made = bj.simulate("healthy", seconds=TURNS * 60 / top_rpm, rpm=rpm, **drawn)
        tones, noise = made.clean, made.signal - made.clean
        samples = share**1.5 * (load**tones_follow * tones + load**noise_follows * noise)
        if rng.random() < 0.02:  # a knock
            samples[rng.integers(len(samples))] += 30 * samples.std()
        recordings.append(recording(samples, made.fs, top_rpm * share))
    return recordings, {"bearing": "6205"}


def awkward_history(seed):
    """A machine of `random_machine`, with its gears, rubs, electrical noise and neighbours."""
    rng = np.random.default_rng([16, seed])
    made = bj.random_machine(seed, samples=READINGS * 2**14)
    pieces = np.array_split(made.signal * 0.05 / made.signal.std(), READINGS)
    recordings = [
        recording(load * piece, made.fs, made.nameplate_rpm)
        for load, piece in zip(loads(rng), pieces, strict=True)
    ]
    return recordings, {"orders": made.orders}


def sound_history(seed):
    """Return 50 recordings of a sound machine, and what is known of it. A fifth are awkward."""
    return awkward_history(seed) if seed % 5 == 4 else plain_history(seed)


def growth_db(rng, count):
    """Draw a defect's size in dB under its last one, from its birth to the failure."""
    age = np.arange(1, count + 1) / count
    kind = rng.integers(4)
    if kind == 0:  # exponential
        path = 40 * (age - 1)
    elif kind == 1:  # a power of the time
        path = 20 * rng.uniform(1, 3) * np.log10(age)
    elif kind == 2:  # a crack that runs away, as by Paris's law
        path = -20 * np.log10(1 + rng.uniform(20, 100) * (1 - age))
    else:  # a spall that grows in spurts
        steps = rng.exponential(size=count) * (rng.random(count) < 3 / count)
        steps[-1] += 1
        path = 40 * (np.cumsum(steps) / steps.sum() - 1)
    wander = np.cumsum(rng.standard_normal(count)) * rng.uniform(0, 5) / count**0.5
    return path + wander - age * wander[-1]


def failing_history(seed):
    """Return short snapshots of a bearing that fails, at a peak of 12 to 48 g, and their times."""
    rng = np.random.default_rng([17, seed])
    sound, failing = rng.integers(20, 60), rng.integers(20, 200)
    sizes = np.append(np.zeros(sound), 10 ** (growth_db(rng, failing) / 20))
    made = bj.simulate("outer", seconds=len(sizes) / 8, rpm=1500, machine=seed, seed=seed)
    impacts = made.impacts.reshape(len(sizes), -1)
    background = (made.signal - made.impacts).reshape(len(sizes), -1)
    background *= 10 ** rng.uniform(-1.3, -0.5) / background.std()
    impacts *= 24 * 2 ** rng.uniform(-1, 1) / np.abs(impacts).max(axis=1).mean()
    return background + sizes[:, None] * impacts, DAY * np.arange(len(sizes))
