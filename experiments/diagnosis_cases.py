"""The recordings that diagnosis is scored on."""

import os
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import bearing_jax as bj

DATA = Path(os.environ["BEARING_JAX_DATA"])
FAULTS = ("outer", "inner", "ball", "cage")
# Of the drive-end records, Smith and Randall (2015) grade all but these as clearly diagnosable.
UNCLEAR_BY_EYE = {118, 119, 120, *range(185, 189), 198, 199, 200, 224, 225, *range(3001, 3005)}


class Case(NamedTuple):
    signal: np.ndarray
    fs: float
    rpm: float
    orders: tuple
    faults: tuple
    tach: Any = None


def cwru(end, fs=12_000, sensor=None, rpm=None, without=()):
    """Faults at one end. At the other end's sensor, that end's own bearing is judged."""
    for record in bj.cwru_records():
        path = DATA / "cwru" / f"{record.record}.mat"
        if (record.end, record.fs) == (end, fs) and record.record not in without and path.exists():
            heard = sensor or end
            samples = bj.read(path, channel=heard).samples
            orders = bj.BEARINGS["6203" if heard == "FE" else "6205"]
            yield Case(samples, fs, rpm or record.rpm, orders, (record.fault,) * (heard == end))


def mfpt():
    for path in sorted((DATA / "mfpt").glob("*.mat")):
        found = bj.read(path)
        yield Case(found.samples, found.fs, 1500, bj.BEARINGS["MFPT"], (path.name[:5].lower(),))


def hit_sm(healthy):
    for found in bj.load_dataset(DATA / "hit_sm"):
        if (found.label == "healthy") == healthy:
            faults = () if healthy else (found.label,)
            yield Case(found.samples, found.fs, found.rpm, bj.BEARINGS["6205"], faults)


def healthy_rigs():
    yield from hit_sm(healthy=True)
    for channel in bj.read(DATA / "cwru" / "97.mat").channels:
        yield Case(channel.samples, 48_000, 1797, bj.BEARINGS["6205"], ())


def early_ims():
    for path in sorted((DATA / "ims").iterdir()):
        if path.name <= "2004.02.13.22.22.39":
            for channel in bj.read(path).channels:
                yield Case(channel.samples, 20_000, 2000, bj.BEARINGS["ZA-2115"], ())


def simulated(count, faulty):
    for seed in range(count):
        made = bj.random_machine(10_000 + seed, (FAULTS[seed % 4],) * faulty)
        yield Case(made.signal, made.fs, made.nameplate_rpm, made.orders, made.faults)


def run_ups(rpm, with_tach):
    for seed, fault in enumerate(("healthy", *FAULTS) * 10, start=100):
        made = bj.simulate(fault, rpm=rpm, seconds=6, seed=seed, machine=seed)
        faults, tach = (fault,) * (fault != "healthy"), made.tach if with_tach else None
        yield Case(made.signal, made.fs, made.rpm, bj.BEARINGS["6205"], faults, tach)


def warped(cases):
    """The speed swings 15 % each way, from half a time to four times in a recording."""
    rng = np.random.default_rng(7)
    for case in cases():
        index = np.arange(len(case.signal))
        cycles = rng.uniform(0.5, 4) * index / len(index) + rng.random()
        places = np.cumsum(1 + 0.15 * np.sin(2 * np.pi * cycles))
        yield case._replace(signal=np.interp(places[places < index[-1]], index, case.signal))


CASES = {
    "CWRU drive end": partial(cwru, "DE"),
    "CWRU drive end, 1800 rpm typed": partial(cwru, "DE", rpm=1800),
    "CWRU drive end, 48 kHz": partial(cwru, "DE", 48_000),
    "CWRU fan end": partial(cwru, "FE"),
    "MFPT": mfpt,
    "HIT-SM faults": partial(hit_sm, healthy=False),
    "Simulated faults": partial(simulated, 400, faulty=True),
    "Healthy: HIT-SM, CWRU 97": healthy_rigs,
    "Healthy: IMS, first 35 hours": early_ims,
    "Healthy: CWRU drive end beside a fan-end fault": partial(cwru, "FE", sensor="DE"),
    "Healthy: simulated": partial(simulated, 1000, faulty=False),
    "Simulated, steady": partial(run_ups, 1350, with_tach=False),
    "The same run up 2:1, tachometer": partial(run_ups, (900, 1800), with_tach=True),
    "The same, no tachometer": partial(run_ups, (900, 1800), with_tach=False),
    "Clear CWRU drive end, warped": partial(warped, partial(cwru, "DE", without=UNCLEAR_BY_EYE)),
    "Healthy: HIT-SM, CWRU 97, warped": partial(warped, healthy_rigs),
    "Healthy: IMS, warped": partial(warped, early_ims),
}
