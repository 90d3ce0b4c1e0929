"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import tempfile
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


def command(line, cache, folder=None):
    """Run `bearing-jax` with this cache. Returns its seconds and its peak memory in GiB."""
    caches = {"JAX_COMPILATION_CACHE_DIR": str(cache), "XDG_CACHE_HOME": str(cache)}
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "bearing_jax", *map(str, line)],
            cwd=folder,
            env=os.environ | caches,
            stdout=subprocess.DEVNULL,
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        assert not status, log.read().decode()
    return time.perf_counter() - start, usage.ru_maxrss / 2**20
