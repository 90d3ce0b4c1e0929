"""Long recordings and folders of many lengths, through the commands."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import command, first_and_warm, row, table

import bearing_jax as bj

BEARING = {"fs": 12_000, "rpm": 1797, "bearing": "6205"}
SIGNAL = bj.simulate("outer", seconds=840).signal


def long_recordings(folder):
    table("Samples", "denoise (s)", "paper preset (s)", "diagnose (s)", "denoise command (GiB)")
    for count in (10**4, 10**5, 10**6, 10**7):
        calls = bj.denoise, partial(bj.denoise, preset="paper"), partial(bj.diagnose, **BEARING)
        times = [
            first_and_warm(partial(call, SIGNAL[:count]), 1 if count > 10**5 else 5)[1]
            for call in calls
        ]
        np.save(folder / "long.npy", SIGNAL[:count])
        _, peak = command(["denoise", "long.npy", "-o", "clean.npy"], folder / "cache", folder)
        row(f"{count:,}", *(f"{time:.3f}" for time in times), f"{peak:.2f}")


def many_lengths(folder):
    table("100 files of 8 to 12 s", "One call (ms)", "Command, a file: cold, warm (ms)", "Ratios")
    lengths = np.random.default_rng(0).integers(96_000, 144_000, 100)
    for number, length in enumerate(lengths):
        part = SIGNAL[number * 90_000 :][:length]
        bj.write_signal(folder / "many" / f"{number}.mat", part, fs=12_000, rpm=1797)
    files = [folder / "many" / f"{number}.mat" for number in range(0, 100, 10)]
    jobs = {
        "denoise -o out": lambda file: bj.denoise_file(file, folder / "one.mat").k,
        "diagnose --bearing 6205": lambda file: bj.diagnose(file, bearing="6205").rpm,
    }
    for line, call in jobs.items():
        single = np.mean([first_and_warm(partial(call, file), 1)[1] for file in files])
        arguments = [*line.split(), "many", "--fresh"]
        each = [command(arguments, folder / "empty", folder)[0] / 100 for _ in range(2)]
        ratios = ", ".join(f"{time / single:.2f}" for time in each)
        row(
            line.split()[0],
            f"{1e3 * single:.0f}",
            ", ".join(f"{1e3 * t:.0f}" for t in each),
            ratios,
        )


for part in (long_recordings, many_lengths):
    with tempfile.TemporaryDirectory() as temporary:
        part(Path(temporary))
