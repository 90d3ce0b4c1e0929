"""What the benchmarks share."""

import statistics
import time

import jax


def seconds(function):
    start = time.perf_counter()
    jax.block_until_ready(function())
    return time.perf_counter() - start


def first_and_warm(function, repeats):
    """The first call, which compiles, and the median of the later ones."""
    first = seconds(function)
    return first, statistics.median(seconds(function) for _ in range(repeats))


def table(*header):
    print(f"\njax {jax.__version__} on {jax.devices()[0].device_kind}\n")
    row(*header)
    row(*["---"] * len(header))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
