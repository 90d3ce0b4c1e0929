"""Reading two channels and their times, against the library underneath."""

import tempfile
from functools import partial
from pathlib import Path

import nptdms
import numpy as np
import pandas as pd
import scipy.io
from timing import first_and_warm, row

import bearing_jax as bj


def write_csv(path, signals):
    columns = {"time": np.arange(len(signals)) / 25_600, "x": signals[:, 0], "y": signals[:, 1]}
    pd.DataFrame(columns).round({"time": 7, "x": 5, "y": 5}).to_csv(path, index=False)


def write_tdms(path, signals):
    step = {"wf_increment": 1 / 25_600}
    with nptdms.TdmsWriter(path) as writer:
        channels = zip("xy", signals.T.copy(), strict=True)
        writer.write_segment([nptdms.ChannelObject("rig", *channel, step) for channel in channels])


FORMATS = {
    "csv": (write_csv, pd.read_csv),
    "mat": (lambda path, x: scipy.io.savemat(path, {"x": x, "fs": 25_600}), scipy.io.loadmat),
    "npy": (np.save, np.load),
    "wav": (
        lambda path, x: scipy.io.wavfile.write(path, 25_600, x.astype("f4")),
        scipy.io.wavfile.read,
    ),
    "tdms": (write_tdms, nptdms.TdmsFile.read),
}

row("Format", "Rows", "Library (ms)", "bearing-jax (ms)", "Ratio")
row(*["---"] * 5)
with tempfile.TemporaryDirectory() as folder:
    for name, (write, library) in FORMATS.items():
        for rows in (10**5, 10**6, 10**7):
            path = Path(folder, f"signals.{name}")
            write(path, np.random.default_rng(0).standard_normal((rows, 2)))
            theirs, ours = (
                first_and_warm(partial(read, path), 3)[1] for read in (library, bj.read)
            )
            row(
                name,
                f"{rows:,}",
                f"{1e3 * theirs:.1f}",
                f"{1e3 * ours:.1f}",
                f"{ours / theirs:.2f}",
            )
