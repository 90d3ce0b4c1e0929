"""The paper's search on whole CWRU records, against the same search built on modewise.

python experiments/benchmark_search.py [RECORD...]
"""

import sys
import tempfile
import time
from functools import partial

import modewise
import numpy as np
import scipy.signal
from timing import command, row, seconds, table

import bearing_jax as bj

WHALES, ITERATIONS = 10, 20
LOWER, UPPER, STEP = np.array([3, 100]), np.array([7, 2000]), np.array([1, 10])


def peer_fitness(signal, k, alpha):
    modes = modewise.vmd(
        signal[None],
        1.0,
        int(k),
        alpha,
        init="uniform",
        tolerance=1e-7,
        tau=0.0,
        max_iterations=500,
    ).modes
    envelopes = np.abs(scipy.signal.hilbert(np.reshape(modes, (int(k), -1))))
    shares = envelopes / envelopes.sum(axis=1, keepdims=True)
    return np.min(-np.sum(shares * np.log2(shares), axis=1))


def peer_search(signal):
    """Returns the best fitness, the time taken, and the part of it spent on new candidates."""
    rng, start = np.random.default_rng(0), time.perf_counter()
    whales, scores, costs = rng.uniform(LOWER, UPPER, (WHALES, 2)), {}, {}
    for iteration in range(ITERATIONS + 1):
        for candidate in map(tuple, np.round(whales / STEP) * STEP):
            before = time.perf_counter()
            scores[candidate] = peer_fitness(signal, *candidate)
            costs.setdefault(candidate, time.perf_counter() - before)
        best, a = np.array(min(scores, key=scores.get)), 2 * (1 - iteration / ITERATIONS)
        reach, emphasis = a * rng.uniform(-1, 1, (WHALES, 2)), rng.uniform(0, 2, (WHALES, 2))
        turn = rng.uniform(-1, 1, (WHALES, 1))
        leader = np.where(np.abs(reach) < 1, best, rng.choice(whales, WHALES))
        encircling = leader - reach * np.abs(emphasis * leader - whales)
        spiralling = np.abs(best - whales) * np.exp(turn) * np.cos(2 * np.pi * turn) + best
        whales = np.where(rng.random((WHALES, 1)) < 0.5, encircling, spiralling).clip(LOWER, UPPER)
    return min(scores.values()), time.perf_counter() - start, sum(costs.values())


def whole_command(file, preset):
    """With an empty compilation cache, then with a full one."""
    with tempfile.TemporaryDirectory() as folder:
        line = ["denoise", file, "--preset", preset, "-o", folder]
        cold, *warm = (command(line, folder)[0] for _ in range(6))
        return cold, np.median(warm)


table(
    *(
        "Record",
        "Preset",
        "modewise (s)",
        "Warm call (s)",
        "Ratio",
        "Ratio if the peer skips repeats",
    ),
    *("First call (s)", "Command, cold (s)", "Command, warm (s)", "Entropy: peer, ours"),
)
for example in bj.load_cwru(map(int, sys.argv[1:] or (105, 118))):
    fitness, peer_s, distinct_s = peer_search(example.samples)
    for preset in ("paper", "default"):
        ours = partial(bj.denoise, example.samples, preset=preset)
        first_s = seconds(ours)
        warm_s = np.mean([seconds(partial(ours, seed=seed)) for seed in range(5)])
        times = first_s, *whole_command(example.source, preset)
        row(
            *(example.label, preset, f"{peer_s:.1f}", f"{warm_s:.3f}"),
            *(f"{total / warm_s:.0f}" for total in (peer_s, distinct_s)),
            *(f"{value:.2f}" for value in times),
            f"{fitness:.4f}, {ours().history.fitness[-1]:.4f}" if preset == "paper" else "",
        )
