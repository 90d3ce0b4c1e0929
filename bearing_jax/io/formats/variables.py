"""Channels and their facts among named arrays, as MAT, NPZ, HDF5 and JSON files hold them."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from bearing_jax.core.channels import NOT_VIBRATION, TACH_NAME, is_speed
from bearing_jax.core.errors import FileError
from bearing_jax.core.recording import MIN_SAMPLES, Channel
from bearing_jax.io.contents import Contents
from bearing_jax.io.formats.settings import LABEL_NAME, Settings, is_text, key_of, struct_of
from bearing_jax.io.limits import MAX_CHANNELS
from bearing_jax.io.names import COUNTER_NAME, FREQUENCY_NAME, seconds_in, split_heading
from bearing_jax.io.stamps import clock_column

NAME_LISTS = re.compile(r"(?i)(column|channel|axis|signal)?_?(names|labels)|columns|channels|axes")
UNIT_LISTS = re.compile(r"(?i)(column|channel)?_?units?")
SPECTRUM_NAME = re.compile(r"(?i)(?<![a-z])(fft|psd|spectrum|spectra)(?![a-z])")
COLUMN = re.compile(r"(.*)\[(\d+)\]")

Arrays = dict[str, np.ndarray]


def contents_of(arrays: Arrays) -> Contents:
    """Find the columns and their facts among named arrays.

    Args:
        arrays: By paths such as `run.channel[2].data`. One that holds a single value is a setting,
            such as `fs`, and counts for the arrays beside and below it.

    Returns:
        A column for each long vector and each column of a matrix.
    """
    arrays = _with_testlab_settings(arrays)
    vectors = _vectors(arrays)
    if not vectors:
        found = ", ".join(f"{name} {array.dtype} {array.shape}" for name, array in arrays.items())
        raise FileError(f"it holds no real signal (found: {found[:300] or 'nothing'})")
    spectra = [path for path in vectors if SPECTRUM_NAME.search(path)]
    if len(spectra) == len(vectors):
        raise FileError(f"not a waveform: `{spectra[0]}` is a spectrum")
    notices = _left_out(arrays, vectors)
    notices += [f"`{path}` is a spectrum, and was left out" for path in spectra]
    vectors = {path: vector for path, vector in vectors.items() if path not in spectra}
    singles = {name: array.item() for name, array in arrays.items() if array.size == 1}
    plain = {name: one for name, one in singles.items() if isinstance(one, str | int | float)}
    settings = Settings(plain, vectors)
    lists = {name: one for name, one in arrays.items() if one.dtype.kind == "U" and one.size > 1}
    neighbours = Counter(map(struct_of, vectors))
    columns = []
    for path, samples in vectors.items():
        column = _column(path, samples, settings, alone=neighbours[struct_of(path)] == 1)
        column = _with_listed_facts(column, path, arrays, lists)
        if column.unit and samples.dtype.kind in "iu" and (scale := settings.scale(path)):
            notices.append(f"{scale.source} was not applied, so the samples have no known unit")
            column = replace(column, unit=None)
        columns.append(column)
    first = next(iter(vectors))
    return Contents(
        columns,
        groups=[struct_of(path) for path in vectors],
        rpm=settings.rpm(first),
        timestamp=settings.timestamp(first),
        notices=notices,
    )


def has_signal(arrays: Arrays) -> bool:
    """Say whether any of these is long enough to be a signal."""
    return any(len(vector) >= MIN_SAMPLES for vector in _vectors(arrays).values())


def _column(path: str, samples: np.ndarray, settings: Settings, alone: bool) -> Channel:
    if samples.dtype.kind in "MmU":
        return clock_column(path, samples)
    # A plain `name` belongs to a vector only if no other lies beside it.
    label = settings.nearest(path, LABEL_NAME, is_text, within=struct_of(path)) if alone else None
    name, unit = (path, None) if COLUMN.fullmatch(path) else split_heading(path)
    name = label.value if label else name
    key = key_of(name)
    is_other = NOT_VIBRATION.search(key) or COUNTER_NAME.fullmatch(key) or FREQUENCY_NAME.match(key)
    unit = unit or settings.unit(path, shared=alone or not is_other)
    rate = settings.rate(path)
    return Channel(
        name=name,
        samples=samples,
        fs=rate.value if rate else None,
        unit=unit,
        fs_source=rate.source if rate else None,
    )


def _with_listed_facts(column: Channel, path: str, arrays: Arrays, lists: Arrays) -> Channel:
    """A list of names or units that lies beside a matrix, and is as long, is of its columns."""
    match = COLUMN.fullmatch(path)
    if not (lists and match and match[1] in arrays):
        return column
    matrix, index = match[1], int(match[2])
    pandas_names = matrix.replace("_values", "_items")
    for name, cells in lists.items():
        is_near = f"{matrix}.".startswith(struct_of(name))
        if not is_near or cells.size != min(arrays[matrix].squeeze().shape):
            continue
        cell = str(cells.flat[index]).strip()
        if NAME_LISTS.fullmatch(key_of(name)) or name == pandas_names:
            label, unit = split_heading(cell)
            column = replace(column, name=label or column.name, unit=unit or column.unit)
        elif UNIT_LISTS.fullmatch(key_of(name)):
            column = replace(column, unit=cell or None)
    return column


def _with_testlab_settings(arrays: Arrays) -> Arrays:
    """Simcenter Testlab stores SI values, with a factor that leads to the unit that it names."""
    for name in [name for name in arrays if name.endswith("y_values.values")]:
        top = name.removesuffix("y_values.values")
        arrays, quantity = dict(arrays), f"{top}y_values.quantity."
        in_seconds = seconds_in(str(arrays.get(f"{top}x_values.quantity.label", "s")))
        if not in_seconds:
            del arrays[name]
            arrays[f"{name} (a spectrum, not a waveform)"] = np.empty(0)
            continue
        if (step := arrays.get(f"{top}x_values.increment")) is not None:
            arrays[f"{top}x_values.xincrement"] = step
        if (unit := arrays.get(f"{quantity}label")) is not None:
            arrays[f"{name}.unit"] = unit
        if (factor := arrays.get(f"{quantity}unit_transformation.factor")) is not None:
            offset = arrays.get(f"{quantity}unit_transformation.offset", 0)
            arrays[name] = arrays[name] * factor + offset
    return arrays


def _vectors(arrays: Arrays) -> Arrays:
    """Vectors, and a matrix's columns or rows, whichever are longer."""
    vectors: Arrays = {}
    for name, stored in arrays.items():
        array = stored.squeeze()
        if array.dtype.names:
            fields = {struct_of(name) + field: array[field] for field in array.dtype.names}
            is_taken = any(field in vectors for field in fields)
            vectors |= _vectors(
                {f"{name}.{key_of(f)}" if is_taken else f: fields[f] for f in fields}
            )
        if array.ndim == 1 and (array.dtype.kind in "fiuMm" or _are_stamps(array)):
            vectors[name] = array
        elif array.ndim == 2 and array.dtype.kind in "fiu" and min(array.shape) <= MAX_CHANNELS:
            rows = array.T if len(array) >= array.shape[1] else array
            vectors |= {f"{name}[{i}]": row for i, row in enumerate(rows)}
    # A short vector beside long ones is a list of settings.
    longest = max(map(len, vectors.values()), default=0)
    least = max(2, min(MIN_SAMPLES, longest))
    kept = {
        name: vector
        for name, vector in vectors.items()
        if len(vector) >= (least if is_speed(Channel(name, vector)) else max(least, longest // 100))
    }
    return {name: one for name, one in kept.items() if not _is_mask(name, one)} or kept


def _are_stamps(array: np.ndarray) -> bool:
    return bool(array.dtype.kind == "U" and array.size and re.search(r"\d:\d\d:\d\d", array[0]))


def _is_mask(name: str, vector: np.ndarray) -> bool:
    """SciPy gives MATLAB's logical arrays as bytes."""
    return vector.dtype == np.uint8 and vector.max() <= 1 and not TACH_NAME.search(name)


def _left_out(arrays: Arrays, vectors: Arrays) -> list[str]:
    """Name any array that is larger than what was read."""
    longest = max(map(len, vectors.values()))
    return [
        f"`{name}`, of shape {array.shape}, is no vector or matrix of channels, and was left out"
        for name, array in arrays.items()
        if array.size > longest and array.dtype.kind in "fiu"
        if name not in vectors and f"{name}[0]" not in vectors and array.squeeze().ndim > 1
    ]
