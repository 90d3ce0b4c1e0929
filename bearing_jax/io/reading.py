"""Reading one file, in any of the formats that `io.formats` lists."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bearing_jax.core.errors import BearingError, FileError, error_context
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import Recording
from bearing_jax.io.formats import READERS, TEXT, Reader
from bearing_jax.io.limits import check_bytes
from bearing_jax.io.text.headings import timestamp_in


def read(
    path: str | os.PathLike,
    *,
    fs: float | None = None,
    channel: str | int | None = None,
    encoding: str | None = None,
    skip_rows: int | None = None,
    columns: str | Sequence[str | int] | None = None,
    time_column: str | int | None = None,
    reading: ReadingOptions | None = None,
) -> Recording:
    """Read a recording from a MAT, NumPy, WAV, TDMS, UFF or text file.

    Args:
        path: The file. Its ending picks the format. One with no ending, or with a date for a name,
            is read as text.
        fs: The sample rate in Hz, in place of the file's. A rate is never guessed.
        channel: A name, part of one, or an index from 0. The default is the first that may be
            vibration, or in a CWRU file the sensor at the faulty bearing.

    Returns:
        All the file's channels, one of them selected, with whatever the file says of their rates,
        their units, the shaft's speed and the time of recording.

    Raises:
        FileError: The file is missing, damaged or too large, or holds no waveform.
        InputError: `fs` is not positive, or `channel` does not match exactly one channel.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     bj.write_signal(f"{folder}/pump.csv", bj.simulate(seconds=1).signal, fs=12_000)
        ...     recording = bj.read(f"{folder}/pump.csv")
        >>> recording.names, recording.fs, recording.samples.shape
        (['signal'], 12000.0, (12000,))
    """
    path = Path(path)
    with error_context(path):
        recording = replace(_read_file(path), source=str(path))
    if recording.timestamp is None and (named := timestamp_in(path.name, "the file's name")):
        sources = {**recording.sources, "timestamp": named.source}
        recording = replace(recording, timestamp=named.value, sources=sources)
    if fs is not None:
        recording = recording.with_rate(fs)
    return recording if channel is None else recording.select(channel)


def read_all(
    path: str | os.PathLike,
    *,
    fs: float | None = None,
    channel: str | int | None = None,
    reading: ReadingOptions | None = None,
) -> list[Recording]:
    """Read every recording in a file."""
    return [read(path, fs=fs, channel=channel, reading=reading)]


def link_problem(path: Path) -> str | None:
    """Say what is wrong if the path is a link that leads nowhere."""
    if path.is_symlink() and not path.exists():
        return "a broken link, or a loop of links"
    return None


def _reader_for(path: Path) -> Reader:
    ending = path.suffix.lower()
    if ending in READERS:
        return READERS[ending]
    if re.search("[a-zA-Z]", path.suffix):
        raise FileError(f"cannot read this kind of file; use {', '.join(READERS)}")
    return TEXT  # it has no ending, or its name is a date such as 2004.02.12


def _read_file(path: Path) -> Recording:
    if problem := link_problem(path):
        raise FileError(problem)
    if not path.is_file():
        raise FileError("it is a folder" if path.is_dir() else "no such file")
    reader = _reader_for(path)
    read_format = reader.load()
    check_bytes(path.stat().st_size)
    try:
        return read_format(path)
    except BearingError:
        raise
    except PermissionError as error:
        raise FileError(error.strerror) from error
    except Exception as error:  # on bytes they do not expect, the libraries raise anything
        detail = f"{type(error).__name__}: {str(error)[:200]}"
        raise FileError(
            f"not a {reader.name} file, or a truncated or damaged one ({detail})"
        ) from error
