"""Writing a signal as a MAT, NumPy, CSV or WAV file. A failed write leaves the old file whole."""

import csv
import io
import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.channels import is_speed, speed_channel
from bearing_jax.core.errors import FileError
from bearing_jax.core.recording import Channel, Recording
from bearing_jax.runtime.writes import atomically

SIGNAL_FORMATS = (".mat", ".npy", ".csv", ".wav")
VARIABLE_FORMATS = (".mat", ".npz")
LONGEST_NAME = 40  # leaves room for a prefix in MATLAB's 63 characters
PLOT_FORMATS = (".png", ".pdf", ".svg")
REPORT_FORMATS = (".html", ".htm")
MAX_WAV_RATE = 2**30  # from here on, the bytes a second do not fit the header's 32 bits
NUMBER_FORMAT = "%.15g"


def check_format(path: Path, formats: Collection[str]) -> None:
    """Refuse a name that has none of these endings."""
    if path.suffix.lower() not in formats:
        raise FileError(f"{path}: the name must end in {', '.join(formats)}")


def check_signal_output(path: Path, fs: float | None) -> None:
    """Refuse a name under which a signal at this rate cannot be written."""
    check_format(path, SIGNAL_FORMATS)
    if path.suffix.lower() == ".wav" and (fs is None or fs != round(fs) or fs >= MAX_WAV_RATE):
        raise FileError(f"{path}: a WAV file needs a whole-number sample rate; give one with --fs")


def write_signal(
    path: str | os.PathLike,
    signal: np.ndarray,
    *,
    fs: float | None = None,
    **extras: ArrayLike | None,
) -> None:
    """Write one signal. Like `numpy.save`, it replaces whatever file has that name.

    Args:
        path: A name that ends in .mat, .npy, .csv or .wav, which picks the format. Missing folders
            are made.
        signal: The samples, of shape (samples,). They keep their scale in every format.
        fs: The sample rate in Hz. A WAV file needs it, and a CSV file gets a time column by it.
        **extras: More variables by name, such as `rpm=1797`: numbers, text or arrays. Only a MAT
            file holds them, and those that are None are left out.

    Raises:
        FileError: The ending is unknown, a WAV file has no whole-number rate, or writing failed.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> made = bj.simulate(seconds=1)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     bj.write_signal(f"{folder}/pump.mat", made.signal, fs=made.fs, rpm=made.rpm)
        ...     bj.read(f"{folder}/pump.mat").rpm
        1797.0
    """
    import scipy.io

    path = Path(path)
    check_signal_output(path, fs)
    with atomically(path) as file:
        match path.suffix.lower():
            case ".npy":
                np.save(file, signal)
            case ".wav":  # floating point, so that values keep their unit and nothing clips
                scipy.io.wavfile.write(file, round(fs or 0), signal.astype(np.float32))
            case ".csv":
                columns = {"time_s": np.arange(signal.size) / fs} if fs else {}
                columns["signal"] = signal
                table = np.column_stack(list(columns.values()))
                np.savetxt(
                    file,
                    table,
                    fmt=NUMBER_FORMAT,
                    delimiter=",",
                    header=",".join(columns),
                    comments="",
                )
            case _:
                _save_variables(file, path, {"signal": signal, "fs": fs, **extras})


def _save_variables(file: BinaryIO, path: Path, variables: Mapping[str, Any]) -> None:
    import scipy.io

    known = {name: value for name, value in variables.items() if value is not None}
    if path.suffix.lower() == ".npz":
        np.savez(file, **known)
    else:
        scipy.io.savemat(file, known, oned_as="column")


def write_derived(
    path: str | os.PathLike,
    signals: Mapping[str, np.ndarray],
    original: Recording,
    **extras: ArrayLike | None,
) -> None:
    """Write signals made from a recording's selected channel, with that recording's facts.

    MAT, NPZ and CSV files keep its unit, times, speed, tachometer and timestamp.

    Args:
        path: As in `write_signal`, or an .npz file, which holds what a MAT file does.
        signals: By name, each with as many samples as the channel has. Several become the
            columns of a CSV, WAV or .npy file.
        original: The recording.
        **extras: More variables, which only MAT and NPZ files hold.
    """
    path = Path(path)
    if path.suffix.lower() == ".csv":
        _write_table(path, signals, original)
        return
    if path.suffix.lower() not in VARIABLE_FORMATS:
        write_signal(path, np.column_stack(list(signals.values())).squeeze(), fs=original.fs)
        return
    variables: dict[str, Any] = {**signals, "fs": original.fs}
    variables |= {f"{name}_unit": original.channel.unit for name in signals}
    variables |= {
        "time_s": original.channel.times,
        "rpm": original.rpm,
        "timestamp": original.timestamp.isoformat() if original.timestamp else None,
    }
    for name, channel in _speed_by_name(original).items():
        variables |= {name: channel.samples, f"{name}_unit": channel.unit, f"{name}_fs": channel.fs}
    with atomically(path) as file:
        _save_variables(file, path, variables | extras)


def variable_names(channels: Sequence[Channel]) -> list[str]:
    """Spell the channels' names so that MATLAB takes them, or number them if they then clash."""
    names = [re.sub(r"[^A-Za-z0-9]+", "_", one.name).strip("_")[:LONGEST_NAME] for one in channels]
    if all(names) and len(set(names)) == len(names):
        return names
    return [str(number) for number in range(1, len(names) + 1)]


def _speed_by_name(recording: Recording) -> dict[str, Channel]:
    """The tachometer or the speed, under a name by which a reader knows it again."""
    channel = speed_channel(recording)
    if channel is None or channel is recording.channel:
        return {}
    return {"speed_rpm" if is_speed(channel) else "tach": channel}


def _write_table(path: Path, signals: Mapping[str, np.ndarray], original: Recording) -> None:
    """Facts follow the names in the header row, since title lines would trip other programs."""
    times = original.channel.times
    if times is None and original.fs:
        times = np.arange(len(original.samples)) / original.fs
    columns = {} if times is None else {"time_s": times}
    columns |= {_heading(name, original.channel.unit): one for name, one in signals.items()}
    for name, channel in _speed_by_name(original).items():
        if len(channel.samples) == len(original.samples):  # else it has no place in these rows
            columns[_heading(name, channel.unit)] = channel.samples
    header = list(columns)
    if original.rpm:
        header.append(f"Speed: {original.rpm:.4f} rpm")  # three decimals would read as thousands
    if original.timestamp:
        header.append(f"Recorded: {original.timestamp.isoformat()}")
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(header)
    with atomically(path) as file:
        file.write(line.getvalue().encode())
        np.savetxt(file, np.column_stack(list(columns.values())), fmt=NUMBER_FORMAT, delimiter=",")


def _heading(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit else name
