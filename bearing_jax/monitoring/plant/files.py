"""The recordings that a plant table's `files` cell stands for."""

import glob
from pathlib import Path

from bearing_jax.core.errors import FileError
from bearing_jax.io.folders import in_natural_order, recordings_in


def files_named_by(cell: str, table: Path) -> list[Path]:
    """List the recordings of a file's name, a folder or a pattern, relative to the table.

    Raises:
        FileError: There are none.
    """
    name = cell.replace("\\", "/")  # tables are written on Windows, and read anywhere
    path = table.parent / name
    if path.is_dir():
        files = recordings_in(path)
    elif path.exists():  # a name with brackets is a name before it is a pattern
        files = [path]
    else:
        files = _matches(name, table.parent)
    files = [file for file in files if file.name != table.name or not file.samefile(table)]
    if not files:
        raise FileError(f"no recording found in {cell!r}")
    return files


def _matches(pattern: str, folder: Path) -> list[Path]:
    """Match as a shell does. A folder that matches gives its recordings."""
    matches = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (may be absolute)
    files = []
    for path in in_natural_order(folder / match for match in matches):
        files += recordings_in(path) if path.is_dir() else [path]
    return list(dict.fromkeys(files))
