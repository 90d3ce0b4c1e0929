"""One `read` over a table of readers."""

import importlib
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bearing_jax.errors import BearingError, FileError, about
from bearing_jax.io.headings import timestamp_in
from bearing_jax.io.limits import check_bytes
from bearing_jax.io.writing import OUTPUT_MARK
from bearing_jax.recording import Recording

# By ending: the format's name, and its reader, which is imported only when needed.
READERS = {
    ".mat": ("MAT", "mat.read_mat"),
    ".npy": ("NumPy", "numpy_files.read_npy"),
    ".npz": ("NumPy", "numpy_files.read_npz"),
    ".wav": ("WAV", "wav.read_wav"),
    ".tdms": ("TDMS", "tdms.read_tdms"),
    **dict.fromkeys((".uff", ".unv", ".uff58"), ("UFF", "uff.read_uff")),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ".asc", ".lvm"), ("text", "text.read_text")),
}
NOT_RECORDINGS = re.compile(
    rf"(?i)(manifest|readme|notes|licen[cs]e|model|.*{OUTPUT_MARK})(-\d+)?$"
)


def is_readable(path: Path) -> bool:
    """By its name. One with no ending, or a date for a name, is text."""
    return path.suffix.lower() in READERS or not re.search("[a-zA-Z]", path.suffix)


def read(
    path: str | os.PathLike, *, fs: float | None = None, channel: str | int | None = None
) -> Recording:
    """Read a recording.

    Args:
        fs: The sample rate in Hz, in place of the file's. A rate is never guessed.
        channel: A name, part of one, or an index from 0. The default is the first that may be
            vibration, or in a CWRU file the sensor at the faulty bearing.
    """
    path = Path(path)
    with about(path):
        recording = replace(_read_file(path), source=str(path))
    if recording.timestamp is None and (named := timestamp_in(path.name, "the file's name")):
        sources = {**recording.sources, "timestamp": named.source}
        recording = replace(recording, timestamp=named.value, sources=sources)
    if fs is not None:
        recording = recording.with_rate(fs)
    return recording if channel is None else recording.select(channel)


def _read_file(path: Path) -> Recording:
    if not path.is_file():
        raise FileError("it is a folder" if path.is_dir() else "no such file")
    if not is_readable(path):
        raise FileError(f"cannot read this kind of file; use {', '.join(READERS)}")
    kind, reader = READERS.get(path.suffix.lower(), READERS[".txt"])
    module, function = reader.split(".")
    read_kind = getattr(importlib.import_module(f"bearing_jax.io.{module}"), function)
    check_bytes(path.stat().st_size)
    try:
        return read_kind(path)
    except BearingError:
        raise
    except PermissionError as error:
        raise FileError(error.strerror) from error
    except Exception as error:  # on bytes they do not expect, the libraries raise anything
        detail = f"{type(error).__name__}: {str(error)[:200]}"
        raise FileError(f"not a {kind} file, or a truncated or damaged one ({detail})") from error


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """2.mat before 10.mat. Hidden files, such as those macOS leaves, are dropped."""

    def key(path: Path) -> list:
        parts = re.split(r"(\d+)", str(path))
        return [int(part) if i % 2 else part.casefold() for i, part in enumerate(parts)]

    return sorted((path for path in paths if not _is_hidden(path.name)), key=key)


def recordings_in(folder: Path, pattern: str = "*") -> list[Path]:
    def is_recording(path: Path) -> bool:
        # Without an ending, only a number or a date marks a file as data.
        named_as_data = path.suffix.lower() in READERS or not re.search("[a-zA-Z]", path.name)
        ours = NOT_RECORDINGS.match(path.stem)
        return named_as_data and not ours and path.is_file()

    visible = (
        p for p in folder.glob(pattern) if not any(map(_is_hidden, p.relative_to(folder).parts))
    )
    return in_natural_order(filter(is_recording, visible))


def expand(paths: Iterable[Path]) -> list[Path]:
    """Replace each folder by the recordings in it."""
    files = []
    for path in paths:
        found = recordings_in(path) if path.is_dir() else [path]
        if not found:
            raise FileError(f"{path}: the folder holds no recording")
        files += found
    return files
