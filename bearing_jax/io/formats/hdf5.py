"""HDF5 files of any layout, with attributes as settings. MAT 7.3 files are HDF5 too."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bearing_jax.core.errors import FileError, import_extra
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.io.contents import Contents, side_by_side
from bearing_jax.io.formats.pandas_store import stored_columns
from bearing_jax.io.formats.variables import Arrays, contents_of
from bearing_jax.io.limits import check_bytes, check_samples
from bearing_jax.io.tabular import table_contents
from bearing_jax.io.text.waveform_rows import is_wide, wide_rows

MATLAB_NUMBERS = ("double", "single", "int", "uint")
MOST_LEVELS = 32  # links and references may form a loop


def read_hdf5(path: Path, options: ReadingOptions) -> Contents | list[Contents]:
    """Read every data set, under its path with dots for slashes."""
    h5py = import_extra("h5py", "formats")
    with h5py.File(path) as file:
        arrays = dict(_attributes(file, ""))
        nodes = _measured_nodes(file)
        if "PYTABLES_FORMAT_VERSION" in arrays:
            _check_compression(nodes, h5py)
            if stored := {n: one for n, one in nodes.items() if "pandas_type" in one.attrs}:
                return _pandas_contents(stored, options)
        for name, node in nodes.items():
            name = name.replace("/", ".")
            settings = dict(_attributes(node, f"{name}."))
            if isinstance(node, h5py.Dataset):
                arrays[name] = _values(node, settings, name)
            arrays |= settings
    return contents_of(arrays)


def _check_compression(nodes: dict[str, Any], h5py: Any) -> None:
    """PyTables offers compressors that h5py lacks."""
    for node in (node for node in nodes.values() if isinstance(node, h5py.Dataset)):
        layout = node.id.get_create_plist()
        for code, *_, name in map(layout.get_filter, range(layout.get_nfilters())):
            if not h5py.h5z.filter_avail(code):
                raise FileError(
                    f"it is compressed with {name.decode(errors='replace')}, which h5py cannot "
                    "unpack; save it with `complib='zlib'`, or as Parquet"
                )


def _pandas_contents(groups: dict[str, Any], options: ReadingOptions) -> Contents | list[Contents]:
    parts, batch = {}, []
    for key, group in groups.items():
        if "/meta/" in key:  # the names of categories
            continue
        columns = stored_columns(group)
        rows = max(map(len, columns.values()))
        if is_wide(list(columns), rows) and not options.columns:
            batch += wide_rows(list(columns), list(columns.values()), {})
        else:
            parts[key.replace("/", ".")] = table_contents(columns, {})
    return [*batch, side_by_side(parts)] if parts else batch


def matlab_variables(path: Path) -> dict[str, Any]:
    """Read a MAT 7.3 file's variables in the order of their names, as SciPy gives older ones."""
    with import_extra("h5py", "formats").File(path) as file:
        _measured_nodes(file)
        return {name: _matlab_value(file[name], 0) for name in sorted(file) if name[0] != "#"}


class MatlabObject(str):
    """The class of a variable that only MATLAB can open, such as a table."""


def _measured_nodes(file: Any) -> dict[str, Any]:
    """The groups and data sets that the file itself holds, once their sizes are checked."""
    nodes: dict[str, Any] = {}
    file.visititems(nodes.__setitem__)
    size = 0
    for name, node in list(nodes.items()):
        if hasattr(node, "shape"):
            if node.shape is None or node.external:
                del nodes[name]
                continue
            check_samples(max(node.shape, default=0))
            size += node.nbytes
    check_bytes(size)
    return nodes


def _attributes(node: Any, prefix: str) -> Iterator[tuple[str, np.ndarray]]:
    attributes = node.attrs
    for key in attributes if len(attributes) else ():  # listing none is slow
        try:
            array = _with_text_decoded(np.asarray(attributes[key]))
        except OSError:  # of a type that h5py lacks, as PyTables's flags are
            continue
        if array.size == 1 or array.dtype.kind == "U":  # a calibration table is no signal
            yield prefix + key, array


def _with_text_decoded(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "SO" or not all(isinstance(c, bytes | str) for c in array.flat):
        return array
    cells = [c.decode(errors="replace") if isinstance(c, bytes) else c for c in array.flat]
    return np.array(cells, str).reshape(array.shape)


def _values(node: Any, settings: Arrays, name: str) -> np.ndarray:
    values = _with_text_decoded(np.asarray(node[()]))
    if values.dtype.kind not in "fiu":
        return values
    kind = str(settings.get(f"{name}.kind", ""))
    if kind.startswith(("datetime64", "timedelta64")):  # as pandas stores an index
        return values.view(kind if "[" in kind else f"{kind}[ns]")
    # The convention of netCDF, which is HDF5 too.
    if (blank := settings.get(f"{name}._FillValue")) is not None and (values == blank).any():
        values = np.where(values == blank, np.nan, values)
    if (factor := settings.pop(f"{name}.scale_factor", None)) is not None:
        values = values * float(factor.item()) + settings.get(f"{name}.add_offset", 0)
    return values


def _matlab_value(node: Any, level: int) -> Any:
    kind = node.attrs.get("MATLAB_class", b"")
    kind = kind.decode() if isinstance(kind, bytes) else kind
    if "MATLAB_object_decode" in node.attrs:
        return MatlabObject(kind)
    if "MATLAB_empty" in node.attrs or "MATLAB_sparse" in node.attrs or level > MOST_LEVELS:
        return np.empty(0)
    if not hasattr(node, "shape"):
        return _matlab_struct(node, level)
    values = np.asarray(node[()])
    if values.dtype == object:
        cells = [_matlab_value(node.file[reference], level + 1) for reference in values.flat]
        return cells[0] if len(cells) == 1 else cells
    if kind == "char":
        lines = ["".join(map(chr, codes)).strip() for codes in np.atleast_2d(values.T)]
        return np.array(lines).squeeze()
    is_real = (not kind or kind.startswith(MATLAB_NUMBERS)) and not values.dtype.names
    return values.T.squeeze() if is_real else np.empty(0)


def _matlab_struct(node: Any, level: int) -> Any:
    fields = {name: _matlab_value(node[name], level + 1) for name in sorted(node)}
    # An array of structs is stored as one struct of lists, which have no class of their own.
    is_array = all(
        isinstance(value, list) and "MATLAB_class" not in node[name].attrs
        for name, value in fields.items()
    )
    if not (fields and is_array):
        return fields
    return [dict(zip(fields, values, strict=True)) for values in zip(*fields.values(), strict=True)]
