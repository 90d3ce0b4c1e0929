"""Commands with an empty cache, as multiples of importing JAX. Needs the ten CWRU records."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import command, first_and_warm, row, table

import bearing_jax as bj

RUNS = 3
LINES = [
    "denoise 105.mat -o clean.mat",
    "decompose 105.mat -o modes.mat",
    "diagnose 105.mat --bearing 6205",
    "train cwru --model gat -o model.npz",
]

(record,) = bj.load_cwru([105])
_, import_s = first_and_warm(lambda: subprocess.call([sys.executable, "-c", "import jax"]), 5)
table("Command", "Empty cache (s)", f"Times `import jax`, which takes {import_s:.2f} s")
with tempfile.TemporaryDirectory() as folder:
    bj.write_signal(Path(folder, "105.mat"), record.samples, fs=12_000, rpm=1797)
    for number, line in enumerate(LINES):
        caches = (Path(folder, f"cache{number}-{run}") for run in range(RUNS))
        cold_s = statistics.median(command(line.split(), cache, folder)[0] for cache in caches)
        row(f"`{line}`", f"{cold_s:.2f}", f"{cold_s / import_s:.1f}")
