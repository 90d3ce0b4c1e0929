"""Reading two channels and their times, against the library underneath.

Give formats and numbers of rows to time only those, as in `parquet h5 1000000`. Times are of the
processor, and the least of several turns.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import h5py
import nptdms
import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet
import python_calamine
import scipy.io
import soundfile
from timing import row

import bearing_jax as bj

FS = 25_600
EXCEL_ROWS = 2**20 - 1


def table_of(signals):
    columns = {"time": np.arange(len(signals)) / FS, "x": signals[:, 0], "y": signals[:, 1]}
    return pd.DataFrame(columns).round({"time": 7, "x": 5, "y": 5})


def write_tdms(path, signals):
    step = {"wf_increment": 1 / FS}
    with nptdms.TdmsWriter(path) as writer:
        channels = zip("xy", signals.T.copy(), strict=True)
        writer.write_segment([nptdms.ChannelObject("rig", *channel, step) for channel in channels])


def write_hdf5(path, signals):
    with h5py.File(path, "w") as file:
        file.update(table_of(signals).to_dict("series"))


def read_hdf5(path):
    with h5py.File(path) as file:
        return [file[name][()] for name in file]


def write_workbook(path, signals):
    table, book = table_of(signals), openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for cells in [list(table), *table.to_numpy().tolist()]:
        sheet.append(cells)
    book.save(path)


def read_workbook(path):
    book = python_calamine.CalamineWorkbook.from_path(path)
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


FORMATS = {
    "csv": (lambda path, x: table_of(x).to_csv(path, index=False), pd.read_csv),
    "mat": (lambda path, x: scipy.io.savemat(path, {"x": x, "fs": FS}), scipy.io.loadmat),
    "npy": (np.save, np.load),
    "wav": (
        lambda path, x: scipy.io.wavfile.write(path, FS, x.astype("f4")),
        scipy.io.wavfile.read,
    ),
    "tdms": (write_tdms, nptdms.TdmsFile.read),
    "flac": (lambda path, x: soundfile.write(path, x / 8, FS), soundfile.read),
    "h5": (write_hdf5, read_hdf5),
    "parquet": (lambda path, x: table_of(x).to_parquet(path), pyarrow.parquet.read_table),
    "json": (
        lambda path, x: path.write_text(json.dumps(table_of(x).to_dict("list"))),
        lambda path: json.loads(path.read_bytes()),
    ),
    "xlsx": (write_workbook, read_workbook),
}


def least_times(path, readers):
    """Take turns, so that a busy machine slows both alike."""
    times, end = [], time.process_time() + 1
    while len(times) < 2 or (time.process_time() < end and len(times) < 50):
        times.append([])
        for read in readers:
            start = time.process_time()
            read(path)
            times[-1].append(time.process_time() - start)
    return np.min(times, axis=0)


names = [name for name in FORMATS if name in sys.argv] or FORMATS
sizes = [int(word) for word in sys.argv if word.isdecimal()] or (4096, 10**6, 10**7)
row("Format", "Rows", "Library (ms)", "bearing-jax (ms)", "Ratio")
row(*["---"] * 5)
with tempfile.TemporaryDirectory() as folder:
    for name in names:
        write, library = FORMATS[name]
        for rows in (rows for rows in sizes if name != "xlsx" or rows <= EXCEL_ROWS):
            path = Path(folder, f"signals.{name}")
            write(path, np.random.default_rng(0).standard_normal((rows, 2)))
            theirs, ours = 1e3 * least_times(path, (library, bj.read))
            row(name, f"{rows:,}", f"{theirs:.2f}", f"{ours:.2f}", f"{ours / theirs:.2f}")
