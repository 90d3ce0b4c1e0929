"""The tables that pandas's `to_hdf` writes, read with h5py, so that nothing is unpickled."""

import pickletools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from bearing_jax.core.errors import FileError
from bearing_jax.io.tabular import SOURCE_NAME

BIT_FIELD = 4  # the HDF5 class of a column of flags

Columns = Iterator[tuple[str, np.ndarray]]


def stored_columns(group: Any) -> dict[str, np.ndarray]:
    """Return a stored frame's or series's index and columns, by their names."""
    varieties = [_text(group, key) for key in group.attrs if key.endswith("_variety")]
    if "multi" in varieties or "multi" in _text(group, "table_type"):
        raise FileError("it holds a pandas table with a MultiIndex; save it after `reset_index()`")
    return dict(_table_columns(group) if "table" in group else _fixed_columns(group))


def _fixed_columns(group: Any) -> Columns:
    is_series = "values" in group
    index = group["index" if is_series else "axis1"]
    yield from _index(_name(index, "index"), index[()], _text(index, "kind"))
    blocks = [([_name(group, "signal")], group["values"])] if is_series else []
    for number in range(group.attrs.get("nblocks", 0)):
        items = _typed(group[f"block{number}_items"][()], "")
        blocks.append((list(map(str, items)), group[f"block{number}_values"]))
    for names, node in blocks:
        if node.dtype == object:  # pickled text
            _check_no_sensor_is_named(names)
        elif node.id.get_type().get_class() != BIT_FIELD:
            yield from _split(names, _typed(node[()], _text(node, "value_type")))


def _check_no_sensor_is_named(names: list[str]) -> None:
    for name in filter(SOURCE_NAME.search, names):
        raise FileError(
            f"pandas pickled its column `{name}`, which may tell sensors apart; "
            "save it with `format='table'`, or as Parquet"
        )


def _table_columns(group: Any) -> Columns:
    table = group["table"]
    # h5py cannot read columns of flags.
    fields = [one for one in table.dtype.names if _text(table, f"{one}_dtype") != "bool"]
    rows = table.fields(fields)[()]
    yield from _index(_index_name(group), rows["index"], _text(table, "index_kind"))
    for field in fields[1:]:
        kind = _text(table, f"{field}_dtype")
        names = _listed(table.attrs[f"{field}_kind"])
        if _text(table, f"{field}_meta") == "category":  # its codes are labels, not samples
            yield from _split(names, np.char.add("#", rows[field].astype(str)))
        else:
            yield from _split(names, _typed(rows[field], kind))


def _index_name(group: Any) -> str:
    """It follows its key in a pickled dict."""
    match = re.search(rb"Vindex_name\np\d+\n(V.*\n)", group.attrs.get("info", b""))
    return _listed(match[1] + b".")[0] if match else "index"


def _index(name: str, values: np.ndarray, kind: str) -> Columns:
    if values.dtype != object:
        yield name, _typed(values, kind)


def _split(names: list[str], block: np.ndarray) -> Columns:
    return zip(names, block.reshape(len(block), -1).T, strict=True)


def _typed(values: np.ndarray, kind: str) -> np.ndarray:
    if values.dtype.kind == "S":
        return np.char.decode(values, "utf-8", "replace")
    if match := re.match(r"(datetime64|timedelta64)(?:\[(\w+))?", kind):
        return values.astype(f"{match[1]}[{match[2] or 'ns'}]")
    return values


def _text(node: Any, key: str) -> str:
    value = node.attrs.get(key, "")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _name(node: Any, default: str) -> str:
    name = _text(node, "name")
    return default if name in ("", "N.") else name  # the second is a pickled None


def _listed(pickled: bytes) -> list[str]:
    """The names in a pickled list, taken from its codes without running them."""
    codes = pickletools.genops(bytes(pickled))
    return [str(value) for code, value, _ in codes if code.name in ("UNICODE", "INT", "FLOAT")]
