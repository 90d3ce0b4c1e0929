"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import time

import jax
import numpy as np
import scipy.fft
import scipy.signal


def seconds(function):
    start = time.perf_counter()
    jax.block_until_ready(function())
    return time.perf_counter() - start


def first_and_warm(function, repeats):
    """The first call, which compiles, and the median of the later ones."""
    first = seconds(function)
    return first, statistics.median(seconds(function) for _ in range(repeats))


def plain_envelope_spectrum(samples):
    """The yardstick: one band's envelope spectrum at 12 kHz, as people write it in SciPy."""
    band = scipy.signal.butter(4, (2000, 5000), "bandpass", fs=12_000, output="sos")
    envelope = np.abs(scipy.signal.hilbert(scipy.signal.sosfiltfilt(band, samples)))
    return np.abs(scipy.fft.rfft(envelope))


def table(*header):
    print(f"\njax {jax.__version__} on {jax.devices()[0].device_kind}\n")
    row(*header)
    row(*["---"] * len(header))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


# A child's peak memory starts from its parent's, so a small process starts the command.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
line = [sys.executable, "-m", "bearing_jax", *sys.argv[1:]]
subprocess.run(line, stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20)
"""


def command(line, cache, folder=None):
    """Run `bearing-jax` with this cache. Returns its seconds and, on Linux, its peak in GiB."""
    caches = {"JAX_COMPILATION_CACHE_DIR": str(cache), "XDG_CACHE_HOME": str(cache)}
    done = subprocess.run(
        [sys.executable, "-c", MEASURE, *map(str, line)],
        cwd=folder,
        env=os.environ | caches,
        capture_output=True,
        text=True,
        check=False,
    )
    assert not done.returncode, done.stderr
    return tuple(map(float, done.stdout.split()))
