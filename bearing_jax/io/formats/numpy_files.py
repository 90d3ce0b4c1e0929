"""NumPy's .npy and .npz files. Neither is ever unpickled."""

import math
import zipfile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from bearing_jax.core.errors import FileError
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.io.contents import Contents
from bearing_jax.io.formats.variables import contents_of
from bearing_jax.io.limits import check_bytes, check_samples


def read_npy(path: Path, options: ReadingOptions) -> Contents:
    """Read one array: a signal, or a matrix of channels."""
    with path.open("rb") as file:
        return contents_of({"signal": _read_array(file, path.stat().st_size)})


def read_npz(path: Path, options: ReadingOptions) -> Contents:
    """Read an archive of named arrays and settings."""
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            with archive.open(member) as file:
                arrays[member.filename.removesuffix(".npy")] = _read_array(file, member.file_size)
    if "manifest" in arrays and "scaling/mean" in arrays:
        raise FileError("it is a model file, not a recording")
    return contents_of(arrays)


def _read_array(file: IO[bytes], size: int) -> np.ndarray:
    if npy.read_magic(file) == (1, 0):
        shape, _, dtype = npy.read_array_header_1_0(file)
    else:
        shape, _, dtype = npy.read_array_header_2_0(file)
    check_samples(max(shape, default=0))
    if dtype.hasobject:
        return np.empty(0, object)
    missing = file.tell() + math.prod(shape) * dtype.itemsize - size
    if missing > 0:
        raise FileError(f"truncated: {missing:,} bytes are missing")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)
