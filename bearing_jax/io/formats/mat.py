"""MATLAB files."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import scipy.io

from bearing_jax.core.errors import FileError
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.io.contents import Contents, Fact
from bearing_jax.io.formats import cwru
from bearing_jax.io.formats.hdf5 import MatlabObject, matlab_variables
from bearing_jax.io.formats.variables import Arrays, contents_of, has_signal
from bearing_jax.io.limits import check_bytes, check_samples

HEADER_BYTES = 128
VERSION_5 = 1  # as SciPy numbers them; this one lasted until MATLAB 7.2
VERSION_7_3 = 2
COMPRESSED = 15  # the tag of a zlib stream
INT32 = 5  # the tag of a variable's dimensions
VARIABLE_START = 48  # bytes, which reach past the first dimensions
CONTAINERS = ("table", "timetable", "timeseries")


def read_mat(path: Path, options: ReadingOptions) -> Contents:
    """Read a MAT file of any version, and add what is known of a CWRU record."""
    variables = dict(_flatten(_load(path), ""))
    arrays = {name: one for name, one in variables.items() if isinstance(one, np.ndarray)}
    if record := cwru.identify(path, arrays):
        return _cwru_contents(record, arrays)
    closed = [kind for kind in variables.values() if isinstance(kind, str) and kind in CONTAINERS]
    advice = [
        f"it holds a {kind}, which only MATLAB can open; export its columns as plain arrays"
        for kind in closed[:1]
    ]
    if advice and not has_signal(arrays):
        raise FileError(advice[0])
    return contents_of(arrays).noting(*advice)


def _cwru_contents(record: cwru.CwruRecord, arrays: Arrays) -> Contents:
    found = contents_of({name: arrays[name] for name in cwru.own_variables(record, arrays)})
    source = f"the catalogue's CWRU record {record.record}"
    at_fault = (one.name for one in found.columns if f"_{record.sensor}_" in one.name)
    return found._replace(
        columns=[
            column if column.fs else replace(column, fs=float(record.fs), fs_source=source)
            for column in found.columns
        ],
        rpm=found.rpm or Fact(float(record.rpm), f"{source}, nominal"),
        preferred=next(at_fault, found.columns[0].name),
        cwru_record=record.record,
    )


def _load(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        try:
            version, _ = scipy.io.matlab.matfile_version(file)
        except (scipy.io.matlab.MatReadError, ValueError, IndexError) as error:
            raise FileError("not a MAT file") from error
        if version == VERSION_7_3:
            return matlab_variables(path)
        if version == VERSION_5:
            check_bytes(sum(_expanded_sizes(file, path.stat().st_size)))
        else:
            for _, shape, _ in scipy.io.whosmat(file):
                check_samples(max(shape, default=0))
        # SciPy gives every object the same name, and then warns of that.
        with warnings.catch_warnings(action="ignore", category=scipy.io.matlab.MatReadWarning):
            return scipy.io.loadmat(file, simplify_cells=True)


def _expanded_sizes(file: BinaryIO, file_size: int) -> Iterator[int]:
    """Each variable states its size and shape in its first bytes, even when compressed."""
    file.seek(HEADER_BYTES - 2)
    order = "<" if file.read(2) == b"IM" else ">"
    tag = struct.Struct(f"{order}II")
    while (start := file.tell() + tag.size) <= file_size:
        head = file.read(4096)
        kind, size = tag.unpack_from(head)
        if start + size > file_size:
            raise FileError(f"truncated: {start + size - file_size:,} bytes or more are missing")
        if kind == COMPRESSED:
            head = zlib.decompressobj().decompress(head[tag.size :], VARIABLE_START)
        _, expanded, *_, shape_tag, _, rows, columns = struct.unpack_from(f"{order}10I", head)
        if shape_tag == INT32:
            check_samples(max(rows, columns))
        yield expanded
        file.seek(start + size)


def _flatten(value: Any, name: str) -> Iterator[tuple[str, np.ndarray | str]]:
    """The arrays within structs and cells, under paths such as `run.channel[2].data`.

    An object gives the name of its class.
    """
    if isinstance(value, scipy.io.matlab.MatlabOpaque):
        kinds = [part.decode() for part in value.flat[0] if isinstance(part, bytes)]
        kinds += [part for part in value.flat[0] if isinstance(part, str)]
        yield name, next((kind for kind in kinds if kind in CONTAINERS), "object")
    elif isinstance(value, MatlabObject):
        yield name, str(value)
    elif isinstance(value, dict):
        for key, field in value.items():
            if not key.startswith("__"):
                yield from _flatten(field, f"{name}.{key}" if name else key)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        cells = list(value.flat) if isinstance(value, np.ndarray) else value
        if cells and all(
            np.asarray(cell).dtype.kind == "U" and not np.ndim(cell) for cell in cells
        ):
            yield name, np.array(cells, str)
            return
        for index, cell in enumerate(cells):
            yield from _flatten(cell, f"{name}[{index}]")
    else:
        yield name, np.asarray(value)
