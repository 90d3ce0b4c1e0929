"""Every command on a small and a large input, with an empty cache and with a full one."""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import command, first_and_warm, row, table

import bearing_jax as bj

# The length of a recording in seconds, and a rig's bearings a class or a trend's weeks.
SIZES = {"small": (1, 2), "large": (60, 8)}
EXPERIMENT = Path(__file__).with_name("defaults.toml").resolve()
LINES = [
    "--help",
    "simulate -o x.mat --seconds {seconds}",
    "inspect x.mat",
    "denoise x.mat -o clean.mat",
    "decompose x.mat -o modes.mat",
    "decompose x.mat -o modes.mat --method svmd",
    "diagnose x.mat --bearing 6205",
    "diagnose x.mat --bearing 6205 --report x.html",
    "trend days --bearing 6205 --fresh",
    "train rig -o model.npz",
    "train rig -o orders.npz --bearing 6205",
    "evaluate model.npz rig",
    "predict model.npz x.mat",
]
ONE_SIZE = ["demo", "data fetch cwru", f"experiment {EXPERIMENT} --quick -o run{{run}}"]

times = {line: [] for line in LINES + ONE_SIZE}
for seconds, count in SIZES.values():
    with tempfile.TemporaryDirectory() as folder:
        bj.write_rig(Path(folder, "rig"), bj.simulate_rig(bearings=count))
        bj.write_history(Path(folder, "days"), days=7 * count)
        for number, line in enumerate(LINES + ONE_SIZE * (not times["demo"])):
            for run in range(2):
                words = line.format(seconds=seconds, run=run).split()
                times[line].append(command(words, Path(folder, f"cache{number}"), folder)[0])

table("Command (s)", *(f"{size}, {state}" for size in SIZES for state in ("cold", "warm")))
for line, found in times.items():
    row(f"`{line.replace(str(EXPERIMENT), EXPERIMENT.name)}`", *(f"{time:.2f}" for time in found))
importing = [sys.executable, "-c", "import jax"]
row("`import jax`", *(f"{t:.2f}" for t in first_and_warm(lambda: subprocess.call(importing), 3)))
