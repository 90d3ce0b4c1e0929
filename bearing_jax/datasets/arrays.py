"""Examples from the rows of an array."""

import os
from collections.abc import Sized
from typing import Any

import numpy as np

from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.validation import check_positive
from bearing_jax.datasets.example import Example


def is_one_a_row(value: object) -> bool:
    """Tell a value for each row from one for all."""
    return np.ndim(value) > 0  # type: ignore[arg-type]


def rows_of(data: Any) -> list[np.ndarray]:
    """Return each row of an array, a data frame or a list, as (samples,) or (sensors, samples)."""
    if data is None or isinstance(data, str | os.PathLike) or not isinstance(data, Sized):
        raise InputError("`labels` go with an array of signals; files have theirs in a manifest")
    if np.ma.is_masked(data):
        raise InputError("the array has masked samples; fill or cut them first")
    listed: Any = data if isinstance(data, list | tuple) else np.asarray(data)
    rows = [np.squeeze(row) for row in listed]
    if not rows or any(row.ndim not in (1, 2) for row in rows):
        raise InputError("give an array of shape (rows, samples) or (rows, sensors, samples)")
    if any(row.ndim == 2 and row.shape[0] > row.shape[1] for row in rows):
        raise InputError("the samples must lie on the last axis, as (rows, sensors, samples)")
    return rows


def examples_from_rows(
    data: Any, labels: Any, groups: Any = None, rpm: Any = None
) -> list[Example]:
    """Make an example of each row. `labels`, `groups` and `rpm` hold one value a row."""
    rows = rows_of(data)
    columns = (
        one_a_row(name, values, len(rows))
        for name, values in (("labels", labels), ("groups", groups), ("rpm", rpm))
    )
    examples = []
    for index, (row, label, group, speed) in enumerate(zip(rows, *columns, strict=True)):
        source = f"row {index}"
        if speed is not None:
            with error_context(source):
                check_positive("rpm", speed)
        sensors = {str(number): one for number, one in enumerate(row)} if row.ndim == 2 else {}
        example = Example(
            samples=row[0] if sensors else row,
            label=label,
            bearing_id=None if group is None else str(group),
            rpm=speed,
            source=source,
            sensors=sensors,
        )
        examples.append(example)
    return examples


def one_a_row(name: str, values: Any, rows: int) -> list:
    """Return plain Python values, one for each row. None gives None for each."""
    if values is None:
        return [None] * rows
    column = np.asarray(values, object if isinstance(values, list | tuple) else None)
    if column.shape not in ((rows,), (rows, 1)):
        hint = "; for one-hot labels, give their argmax" if column.ndim == 2 else ""
        raise InputError(
            f"`{name}` must hold one value for each of the {rows} rows, "
            f"got shape {column.shape}{hint}"
        )
    return column.ravel().tolist()
