"""The recordings that a plant table's `files` cell stands for."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from bearing_jax.core.errors import FileError
from bearing_jax.io.dates import find_date
from bearing_jax.io.folders import in_natural_order, list_folder, name_left_out, why_not_read
from bearing_jax.io.formats import READERS
from bearing_jax.monitoring.snapshots import Snapshot


def files_named_by(cell: str, table: Path) -> list[Path]:
    """List the recordings of a file's name, a folder or a pattern, relative to the table.

    Raises:
        FileError: There are none.
    """
    name = cell.replace("\\", "/")  # tables are written on Windows, and read anywhere
    path = table.parent / name
    if path.is_dir():
        files = _recordings_under(path)
    elif path.exists():  # a name with brackets is a name before it is a pattern
        files = [path]
    else:
        files = _matches(name, table.parent)
    files = [file for file in files if file.name != table.name or not file.samefile(table)]
    if not files:
        raise FileError(f"no recording found in {cell!r}")
    return files


def named_with_folders(snapshots: Sequence[Snapshot], top: Path) -> list[Snapshot]:
    """Put a snapshot's folders before its name, where only they give its date or tell it apart.

    Many routes have a folder for each round, as in 2026-03/P101_DE.csv.
    """
    are_distinct = len({one.name for one in snapshots}) == len(snapshots)
    named = []
    for one in snapshots:
        if one.file and not (are_distinct and find_date(one.name)):
            longer = Path(os.path.relpath(one.file.parent, top), one.name).as_posix()
            one = one._replace(name=longer) if find_date(longer) or not are_distinct else one
        named.append(one)
    return named


def _recordings_under(folder: Path) -> list[Path]:
    """List a point's folder, with any that it holds for a round, such as 2026-03."""
    listing = list_folder(folder)
    files = listing.recordings
    for reason, paths in listing.left_out.items():
        files += filter(_is_lost, paths)
        name_left_out(folder, [path for path in paths if not _is_lost(path)], reason)
    rounds = [one for one in listing.subfolders if find_date(one.name) and not one.is_symlink()]
    name_left_out(folder, [one for one in listing.subfolders if one not in rounds], "a subfolder")
    return in_natural_order([*files, *(file for one in rounds for file in _recordings_under(one))])


def _is_lost(path: Path) -> bool:
    """A link to a recording that is gone is a bad file, since it may be the newest."""
    return path.suffix.lower() in READERS and path.is_symlink() and not path.exists()


def _matches(pattern: str, folder: Path) -> list[Path]:
    """Match as a shell does. A folder that matches gives its recordings."""
    matches = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (may be absolute)
    files = []
    for path in in_natural_order(folder / match for match in matches):
        if path.is_dir():
            files += _recordings_under(path)
        elif pattern.endswith("*") and not _is_lost(path) and (reason := why_not_read(path, set())):
            name_left_out(path.parent, [path], reason)  # such as a photo beside the recordings
        else:
            files.append(path)
    return list(dict.fromkeys(files))
