"""Verdicts on simulated machines whose recorders lose samples, with and without their times."""

import logging
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from timing import row

import bearing_jax as bj

MACHINES = int(sys.argv[1]) if len(sys.argv) > 1 else 80
FIRST_SEED = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
ALARMS = ("outer", "inner", "ball", "cage", "bearing")
URGENT = ("watch", "plan", "act")
CLEAR_SCORE = 1.5  # where 1 names a fault


def at_random(share):
    return lambda rng, index, _: rng.random(len(index)) >= share


def in_packets(rng, index, _):
    size = int(2 ** rng.uniform(3, 8))
    return (rng.random(len(index) // size + 1) >= 0.2)[index // size]


def at_seams(rng, index, _):
    size = int(2 ** rng.uniform(4, 12))
    return index % size >= max(1, size * 10 ** rng.uniform(-2.5, np.log10(0.3)))


def at_bpfo(rng, index, samples_per_impact):
    size = round(samples_per_impact)
    return index % size >= max(1, size * rng.uniform(0, 0.3))


LOSSES = {
    "5 % at random": at_random(0.049),
    "30 % at random": at_random(0.3),
    "20 % in packets of 8 to 256": in_packets,
    "Up to 30 % of each buffer of 16 to 4,096": at_seams,
    "The same, with buffers at BPFO": at_bpfo,
}


def diagnosed(made, path, **arrays):
    np.savez(path, **arrays)
    return bj.diagnose(path, rpm=made.rpm, orders=made.orders, unit="g")


logging.disable(logging.WARNING)
counts = Counter()
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "made.npz")
    for seed in range(FIRST_SEED, FIRST_SEED + MACHINES):
        for faults in ((), (("outer", "inner", "ball")[seed % 3],)):
            made = bj.random_machine(seed, faults)
            signal = np.asarray(made.signal)
            whole = diagnosed(made, path, x=signal, fs=made.fs)
            is_clear = faults and whole.verdict in faults and whole.scores[faults[0]] >= CLEAR_SCORE
            if not (is_clear if faults else whole.verdict not in ALARMS):
                continue
            kind = "faulty" if faults else "sound"
            counts[kind] += 1
            index, rng = np.arange(len(signal)), np.random.default_rng(seed)
            for name, lose in LOSSES.items():
                kept = lose(rng, index, made.fs * 60 / made.rpm / made.orders[0])
                times = np.round(1e6 * index[kept] / made.fs)
                timed = diagnosed(made, path, x=signal[kept], time_us=times)
                joined = diagnosed(made, path, x=signal[kept], fs=made.fs)
                for way, found in (("timed", timed), ("joined", joined)):
                    counts[name, kind, way] += found.verdict in (faults or ALARMS)
                counts[name, "green"] += bool(faults) and timed.verdict == "no_fault"
                raised = timed.priority in URGENT and whole.priority not in URGENT
                counts[name, "raised"] += raised and not faults

print(f"{counts['faulty']} clear faults and {counts['sound']} sound machines")
row("Lost", "Kept", "Kept, no times", "no_fault", "Alarms", "Alarms, no times", "Priority raised")
row(*["---"] * 7)
for name in LOSSES:
    keys = [("faulty", "timed"), ("faulty", "joined"), ("green",)]
    keys += [("sound", "timed"), ("sound", "joined"), ("raised",)]
    row(name, *(str(counts[name, *key]) for key in keys))
