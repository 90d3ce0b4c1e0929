"""Parquet files: a table of samples, or one with a waveform in each row."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from bearing_jax.core.errors import FileError, import_extra
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.io.contents import Contents
from bearing_jax.io.limits import check_bytes, check_channels, check_recordings, check_samples
from bearing_jax.io.tabular import one_recording_a_row, table_contents
from bearing_jax.io.text.waveform_rows import is_wide, wide_rows

PANDAS_ATTRIBUTES = "PANDAS_ATTRS"


def read_parquet(path: Path, options: ReadingOptions) -> Contents | list[Contents]:
    """Read every column, with the file's metadata as settings."""
    arrow = import_extra("pyarrow", "formats")
    with import_extra("pyarrow.parquet", "formats").ParquetFile(path) as file:
        _check_sizes(file.metadata)
        rows = file.metadata.num_rows - (options.skip_rows or 0)
        _check_shape(file.schema_arrow.empty_table().flatten().schema, rows, options)
        table = file.read().flatten().slice(options.skip_rows or 0)
    if not table.num_rows:
        raise FileError("it holds no rows")
    settings = _settings(table.schema)
    columns = {name: _values(table.column(i), arrow) for i, name in enumerate(table.column_names)}
    if any(isinstance(values[0], np.ndarray) for values in columns.values()):
        shared = {name: np.asarray(value) for name, value in settings.items()}
        captures = [
            shared | {name: _cell(values[row]) for name, values in columns.items()}
            for row in range(table.num_rows)
        ]
        return one_recording_a_row(captures)
    if is_wide(list(columns), table.num_rows) and not options.columns:
        return wide_rows(list(columns), list(columns.values()), settings)
    return table_contents(columns, settings)


def _check_sizes(metadata: Any) -> None:
    check_samples(metadata.num_rows)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    values = sum(group.column(i).num_values for group in groups for i in range(group.num_columns))
    check_bytes(max(8 * values, sum(group.total_byte_size for group in groups)))


def _check_shape(schema: Any, rows: int, options: ReadingOptions) -> None:
    """Rows are recordings if they hold waveforms. Otherwise columns are channels."""
    has_lists = any(hasattr(kind, "value_field") for kind in schema.types)
    if has_lists or (is_wide(schema.names, rows) and not options.columns):
        check_recordings(rows)
    else:
        check_channels(len(schema.names))


def _values(column: Any, arrow: Any) -> np.ndarray:
    if arrow.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    return column.to_numpy()


def _cell(value: Any) -> np.ndarray:
    if isinstance(value, np.datetime64):
        return np.asarray(str(value))
    is_matrix = isinstance(value, np.ndarray) and value.dtype == object and len(value)
    return np.stack(value) if is_matrix else np.asarray(value)


def _settings(schema: Any) -> dict[str, Any]:
    def decoded(metadata: dict | None, prefix: str) -> dict[str, Any]:
        pairs = (metadata or {}).items()
        return {prefix + k.decode(errors="replace"): v.decode(errors="replace") for k, v in pairs}

    settings = decoded(schema.metadata, "")
    for field in schema:
        settings |= decoded(field.metadata, f"{field.name}.")
    with suppress(KeyError, ValueError, TypeError):
        settings |= json.loads(settings[PANDAS_ATTRIBUTES])
    return {name: one for name, one in settings.items() if isinstance(one, str | int | float)}
