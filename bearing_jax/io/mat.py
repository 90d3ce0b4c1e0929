"""MATLAB files up to version 7."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io

from bearing_jax.errors import FileError
from bearing_jax.io import cwru
from bearing_jax.io.arrays import channels_in
from bearing_jax.recording import Recording

RATE_NAME = re.compile(r"(fs|sr|sampl(e|ing)_?(rate|freq|frequency))(_?hz)?")
SPEED_NAME = re.compile(r"(x\d+|shaft_?|speed_?)?rpm")


def read_mat(path: Path) -> Recording:
    arrays = dict(_flatten(_load(path), ""))
    record = cwru.identify(path, arrays)
    if record:
        arrays = {name: arrays[name] for name in cwru.own_variables(record, arrays)}
    fs, rpm = _scalar(arrays, RATE_NAME), _scalar(arrays, SPEED_NAME)
    if {"bearing.gs", "bearing.sr"} <= arrays.keys():  # MFPT's `rate` is the shaft's, in Hz
        shaft_hz = _scalar(arrays, re.compile("rate"))
        rpm = shaft_hz and 60 * shaft_hz
    if not record:
        return Recording(str(path), channels_in(arrays, fs), rpm)
    channels = channels_in(arrays, fs or float(record.fs))
    nearest = [i for i, channel in enumerate(channels) if f"_{record.sensor}_" in channel.name]
    return Recording(
        str(path), channels, rpm or float(record.rpm), min(nearest, default=0), record.record
    )


def _load(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        try:
            version, _ = scipy.io.matlab.matfile_version(file)
        except (scipy.io.matlab.MatReadError, ValueError, IndexError) as error:
            raise FileError("not a MAT file") from error
        if version == 2:
            raise FileError("MAT version 7.3 is not supported; save it with save(..., '-v7')")
        try:
            return scipy.io.loadmat(file, simplify_cells=True)
        except (scipy.io.matlab.MatReadError, OSError, ValueError, TypeError, zlib.error) as error:
            problem = "truncated or damaged" if version else "not a MAT file, or a truncated one"
            raise FileError(f"{problem} ({error})") from error


def _flatten(value: Any, name: str) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, dict):
        for key, field in value.items():
            if not key.startswith("__"):
                yield from _flatten(field, f"{name}.{key}" if name else key)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        for index, cell in enumerate(value):
            yield from _flatten(cell, f"{name}[{index}]")
    else:
        yield name, np.asarray(value)


def _scalar(arrays: dict[str, np.ndarray], pattern: re.Pattern) -> float | None:
    """The positive number stored under such a name; None if there is none, or they disagree."""
    values = {
        float(array.item())
        for name, array in arrays.items()
        if array.size == 1
        and array.dtype.kind in "fiu"
        and pattern.fullmatch(name.rpartition(".")[2].lower())
        and 0 < array.item() < np.inf
    }
    return values.pop() if len(values) == 1 else None
