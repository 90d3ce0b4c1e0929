"""One `read` over a table of readers."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from tokenize import TokenError

import numpy as np

from bearing_jax.errors import FileError
from bearing_jax.io.arrays import channels_in
from bearing_jax.io.mat import read_mat
from bearing_jax.io.writing import OUTPUT_MARK
from bearing_jax.recording import Recording


def _read_npy(path: Path) -> Recording:
    try:
        # Mapping checks the header against the file's size before any memory is taken.
        array = np.array(np.lib.format.open_memmap(path, mode="r"))
    except (ValueError, TokenError) as error:
        raise FileError(f"not a NumPy file of numbers, or a truncated one ({error})") from error
    return Recording(str(path), channels_in({"signal": array}, None))


READERS = {".mat": read_mat, ".npy": _read_npy}


def read(
    path: str | os.PathLike, *, fs: float | None = None, channel: str | int | None = None
) -> Recording:
    """Read a recording.

    Args:
        fs: The sample rate in Hz, in place of the file's. A rate is never guessed.
        channel: A name, part of one, or an index from 0. The default is the first, or in a CWRU
            file the sensor at the faulty bearing.
    """
    path = Path(path)
    try:
        if not path.is_file():
            raise FileError("it is a folder" if path.is_dir() else "no such file")
        if path.suffix.lower() not in READERS:
            raise FileError(f"cannot read this kind of file; use {' or '.join(READERS)}")
        recording = READERS[path.suffix.lower()](path)
    except (FileError, OSError) as error:
        raise FileError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if fs is not None:
        recording = recording.with_rate(fs)
    return recording if channel is None else recording.select(channel)


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """2.mat before 10.mat. Hidden files, such as those macOS leaves, are dropped."""

    def key(path: Path) -> list:
        parts = re.split(r"(\d+)", str(path))
        return [int(part) if i % 2 else part.casefold() for i, part in enumerate(parts)]

    return sorted((path for path in paths if not path.name.startswith(".")), key=key)


def recordings_in(folder: Path, pattern: str = "*") -> list[Path]:
    return in_natural_order(
        path
        for path in folder.glob(pattern)
        if path.suffix.lower() in READERS and path.is_file() and not path.stem.endswith(OUTPUT_MARK)
    )


def expand(paths: Iterable[Path]) -> list[Path]:
    """Replace each folder by the recordings in it."""
    files = []
    for path in paths:
        found = recordings_in(path) if path.is_dir() else [path]
        if not found:
            raise FileError(f"{path}: the folder holds no {' or '.join(READERS)} file")
        files += found
    return files
