"""Finding the recordings in a folder, and naming whatever is left out."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from bearing_jax.core.errors import FileError
from bearing_jax.io.formats import READERS
from bearing_jax.io.outputs import MODES_MARK, OUTPUT_MARK, stem_of
from bearing_jax.io.reading import link_problem

PAPERWORK = re.compile(
    r"(?i)(manifest|readme|notes|licen[cs]e)(-\d+)?\.(csv|tsv|txt|json|xlsx?|ods)"
    r"|(.*[._-])?(meta(data)?|config|settings|info|labels|plant|results)\.(json|xlsx?|ods)"
)
MODEL_NAME = re.compile(r"(?i)model(-\d+)?\.npz")
DENOISED_NAME = re.compile(rf"(?P<original>.*)({OUTPUT_MARK}|(?P<modes>{MODES_MARK}))(-\d+)?")
NAMES_SHOWN = 20  # of the files left out for one reason

log = logging.getLogger(__name__)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX", "~$"))  # the last is an open workbook's lock


def natural_key(path: str | Path) -> list[int | str]:
    """Sort 2.mat before 10.mat."""
    parts = re.split(r"(\d+)", str(path))  # every other part is a number
    return [int(part) if i % 2 else part.casefold() for i, part in enumerate(parts)]


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """Sort by `natural_key`, and drop hidden files, such as those that macOS leaves."""
    return sorted((path for path in paths if not _is_hidden(path.name)), key=natural_key)


class Listing(NamedTuple):
    """A folder's entries, apart from hidden ones.

    Attributes:
        recordings: The files that are named as recordings.
        subfolders: The folders that were not entered.
        left_out: The other entries, by the reason for leaving them out.
    """

    recordings: list[Path]
    subfolders: list[Path]
    left_out: dict[str, list[Path]]


def list_folder(folder: Path, deep: bool = False) -> Listing:
    """Sort a folder's entries by their names alone.

    Args:
        folder: The folder.
        deep: Whether to list its subfolders' entries too. Links to folders are not followed.

    Returns:
        Each entry once, in natural order.
    """
    try:
        entries = in_natural_order(folder.iterdir())
    except OSError as error:
        raise FileError(f"{folder}: {error.strerror}") from error
    originals = {stem_of(path) for path in entries if _is_named_as_data(path) and path.is_file()}
    described = {path.stem for path in entries if path.suffix.lower() in READERS.keys() - {".json"}}
    listing = Listing(recordings=[], subfolders=[], left_out=defaultdict(list))
    for path in entries:
        if path.is_dir() and deep and not path.is_symlink():
            inner = list_folder(path, deep)
            listing.recordings.extend(inner.recordings)
            listing.subfolders.extend(inner.subfolders)
            for why, paths in inner.left_out.items():
                listing.left_out[why] += paths
        elif path.is_dir():
            listing.subfolders.append(path)
        elif path.suffix.lower() == ".json" and described & {path.stem, Path(path.stem).stem}:
            listing.left_out["it describes the recording of that name"].append(path)
        elif reason := why_not_read(path, originals):
            listing.left_out[reason].append(path)
        else:
            listing.recordings.append(path)
    return listing._replace(recordings=in_natural_order(listing.recordings))


def _is_named_as_data(path: Path) -> bool:
    # Without an ending, only a number or a date marks a file as data.
    return path.suffix.lower() in READERS or not re.search("[a-zA-Z]", path.name)


def why_not_read(path: Path, originals: set[str]) -> str | None:
    """Say why an entry is no recording, given the stems of the recordings beside it."""
    if not path.is_file():
        return link_problem(path) or "not an ordinary file"
    if not _is_named_as_data(path):
        return "no known ending"
    if PAPERWORK.fullmatch(path.name) or MODEL_NAME.fullmatch(path.name):
        return "named as a manifest, notes or a model"
    denoised = DENOISED_NAME.fullmatch(path.stem)
    if denoised and denoised["original"] in originals:
        return f"{'decomposed' if denoised['modes'] else 'denoised'} from a recording beside it"
    return None


def name_left_out(folder: Path, paths: Sequence[Path], reason: str) -> None:
    """Warn, in one line, that these entries of a folder are not read."""
    names = [str(path.relative_to(folder)) for path in paths[:NAMES_SHOWN]]
    if len(paths) > NAMES_SHOWN:
        names.append(f"and {len(paths) - NAMES_SHOWN} more")
    if names:
        log.warning("%s: leaving out %s (%s).", folder, ", ".join(names), reason)


def recordings_in(folder: Path, deep: bool = False) -> list[Path]:
    """List a folder's recordings as `list_folder` does, and warn about everything else."""
    listing = list_folder(folder, deep)
    for reason, paths in listing.left_out.items():
        name_left_out(folder, paths, reason)
    name_left_out(folder, listing.subfolders, "a link to a folder" if deep else "a subfolder")
    return listing.recordings


def expand(paths: Iterable[Path]) -> list[Path]:
    """Replace each folder by the recordings in it."""
    files = []
    for path in paths:
        found = recordings_in(path) if path.is_dir() else [path]
        if not found:
            raise FileError(f"{path}: the folder holds no recording")
        files += found
    return files
