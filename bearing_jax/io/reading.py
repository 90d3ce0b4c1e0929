"""Reading one file, in any of the formats that `io.formats` lists."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bearing_jax.core.errors import BearingError, FileError, error_context
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import Recording
from bearing_jax.core.validation import changed
from bearing_jax.io.assembly import assemble
from bearing_jax.io.contents import Contents
from bearing_jax.io.formats.sniffing import reader_for
from bearing_jax.io.limits import check_bytes
from bearing_jax.io.stamps import timestamp_in

NUMBERED = re.compile(r"(.+)#([1-9]\d*)", re.DOTALL)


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
    """Read a recording from a table in text or a workbook, or from a binary format.

    The formats are MAT, NumPy, WAV, FLAC, TDMS, UFF, HDF5, Parquet and JSON.

    Args:
        path: The file. Its content picks the format, or else its ending. For one of several
            recordings in a file, add its number from 1, as in "waves.csv#3".
        fs: The sample rate in Hz, in place of the file's. A rate is never guessed.
        channel: A name, part of one, or an index from 0. The default is the first that may be
            vibration, or in a CWRU file the sensor at the faulty bearing.
        encoding: As in `ReadingOptions`.
        skip_rows: As in `ReadingOptions`.
        columns: As in `ReadingOptions`.
        time_column: As in `ReadingOptions`.
        reading: Those four together. Each that is given changes it.

    Returns:
        All the file's channels, one of them selected, with whatever the file says of their rates,
        their units, the shaft's speed and the time of recording.

    Raises:
        FileError: The file is missing, damaged or too large, or holds no waveform or several.
        InputError: `fs` is not positive, or `channel` does not match exactly one channel, or an
            option does not fit the file.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     bj.write_signal(f"{folder}/pump.csv", bj.simulate(seconds=1).signal, fs=12_000)
        ...     recording = bj.read(f"{folder}/pump.csv")
        >>> recording.names, recording.fs, recording.samples.shape
        (['signal'], 12000.0, (12000,))
    """
    given = {"encoding": encoding, "skip_rows": skip_rows, "columns": columns}
    options = changed(reading or ReadingOptions(), given | {"time_column": time_column})
    first, *others = read_all(path, fs=fs, channel=channel, reading=options)
    if others:
        raise FileError(
            f"{path}: it holds {len(others) + 1} waveforms of {len(first.samples):,} samples, one "
            f"a row or entry; name one as '{path}#1', or read them all with `read_all`"
        )
    return first


def read_all(
    path: str | os.PathLike,
    *,
    fs: float | None = None,
    channel: str | int | None = None,
    reading: ReadingOptions | None = None,
) -> list[Recording]:
    """Read every recording in a file, such as a table with a waveform in each row.

    Args:
        path: As in `read`.
        fs: As in `read`.
        channel: As in `read`.
        reading: How to read a layout that is not recognised.

    Returns:
        The recordings in the file's order. If there are several, their sources are numbered.

    Example:
        >>> import tempfile
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     np.savetxt(f"{folder}/waves.csv", np.sin(np.arange(3 * 2048)).reshape(3, 2048))
        ...     recordings = bj.read_all(f"{folder}/waves.csv", fs=12_000)
        >>> len(recordings), recordings[2].source[-11:], recordings[2].samples.shape
        (3, 'waves.csv#3', (2048,))
    """
    file, number = file_and_number(Path(path))
    options = reading or ReadingOptions()
    recordings = []
    with error_context(file):
        found = dict(enumerate(_read_file(file, options), start=1))
        if number and number not in found:
            raise FileError(f"it holds {len(found)} recording(s), so there is no #{number}")
    for index in [number] if number else found:
        source = f"{file}#{index}" if len(found) > 1 else str(file)
        with error_context(source):
            recording = replace(assemble(found[index], options), source=source)
        recording = _dated_by_name(recording, file)
        recording = recording if fs is None else recording.with_rate(fs)
        recordings.append(recording if channel is None else recording.select(channel))
    return recordings


def file_and_number(path: Path) -> tuple[Path, int | None]:
    """Split "waves.csv#3" into the file and the recording's number, unless a file is so named."""
    match = NUMBERED.fullmatch(str(path))
    if match and not os.path.lexists(path) and Path(match[1]).is_file():
        return Path(match[1]), int(match[2])
    return path, None


def link_problem(path: Path) -> str | None:
    """Say what is wrong if the path is a link that leads nowhere."""
    if path.is_symlink() and not path.exists():
        return "a broken link, or a loop of links"
    return None


def _dated_by_name(recording: Recording, file: Path) -> Recording:
    if recording.timestamp or not (named := timestamp_in(file.name, "the file's name")):
        return recording
    sources = {**recording.sources, "timestamp": named.source}
    return replace(recording, timestamp=named.value, sources=sources)


def _read_file(path: Path, options: ReadingOptions) -> list[Contents]:
    if not path.is_file():
        problem = link_problem(path) or ("it is a folder" if path.is_dir() else "no such file")
        raise FileError(problem)
    check_bytes(path.stat().st_size)
    kind = "readable"
    try:
        reader = reader_for(path)
        kind = reader.name
        found = reader.load()(path, options)
    except BearingError:
        raise
    except PermissionError as error:
        raise FileError(error.strerror) from error
    except MemoryError as error:
        raise FileError("there is not enough memory to read it") from error
    except Exception as error:  # on bytes they do not expect, the libraries raise anything
        raise FileError(f"not a {kind} file, or a truncated or damaged one") from error
    return found if isinstance(found, list) else [found]
