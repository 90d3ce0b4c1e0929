"""Writing results without ever losing what was there."""

import itertools
import os
import secrets
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from bearing_jax.errors import FileError

SIGNAL_FORMATS = (".mat", ".npy", ".csv", ".wav")
OUTPUT_MARK = "_denoised"  # ends the names we choose; a folder is read without such files
PLOT_FORMATS = (".png", ".pdf", ".svg")
REPORT_FORMATS = (".html", ".htm")


@contextmanager
def atomically(path: str | os.PathLike) -> Iterator[BinaryIO]:
    """A file that takes `path`'s place only once it is whole."""
    path = Path(path)
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error


def write_text(path: str | os.PathLike, text: str) -> None:
    with atomically(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def check_format(path: Path, formats: Collection[str]) -> None:
    if path.suffix.lower() not in formats:
        raise FileError(f"{path}: the name must end in {', '.join(formats)}")


def check_outputs(outputs: Iterable[Path], inputs: Iterable[str | os.PathLike]) -> None:
    """Refuse, before any work, an output that is an input, a folder, or another output."""

    def identity(path: Path) -> object:
        return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path

    taken = {identity(Path(path).resolve()): "it is an input" for path in inputs}
    for given in outputs:
        path = given.resolve()
        problem = "it is a folder" if path.is_dir() else taken.get(identity(path))
        if not next(parent for parent in path.parents if parent.exists()).is_dir():
            problem = "its folder is a file"
        if problem:
            raise FileError(f"will not write {given}: {problem}")
        taken[identity(path)] = "two results would share that name"


def output_paths(
    files: Sequence[Path], target: Path, formats: Sequence[str], mark: str = OUTPUT_MARK
) -> dict[Path, Path]:
    """Each input's output: `target` itself, or a name in the first format if it is a folder."""
    if target.is_dir() or not target.suffix:
        return {file: target / f"{_stem(file)}{mark}{formats[0]}" for file in files}
    check_format(target, formats)
    if len(files) > 1:
        raise FileError(f"{target} can hold one result, not {len(files)}; name a folder")
    return {files[0]: target}


def _stem(file: Path) -> str:
    return file.name if file.suffix[1:].isdigit() else file.stem  # a date may end in .39


def unused_path(path: Path) -> Path:
    """`path`, or the first of name-2, name-3 and so on that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not free.exists())


def check_signal_output(path: Path, fs: float | None) -> None:
    check_format(path, SIGNAL_FORMATS)
    if path.suffix.lower() == ".wav" and (fs is None or fs != round(fs) or fs >= 2**30):
        raise FileError(f"{path}: a WAV file needs a whole-number sample rate; give one with --fs")


def write_signal(
    path: str | os.PathLike, signal: np.ndarray, *, fs: float | None = None, **extras: Any
) -> None:
    """Write one signal in the format that the name ends in. Only MAT files hold `extras`."""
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
                np.savetxt(file, table, "%.15g", ",", header=",".join(columns), comments="")
            case _:
                variables = {"signal": signal, "fs": fs, **extras}
                known = {name: value for name, value in variables.items() if value is not None}
                scipy.io.savemat(file, known, oned_as="column")
