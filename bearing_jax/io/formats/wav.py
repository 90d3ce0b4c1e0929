"""WAV files, scaled so that full scale is 1 at any bit depth."""

import io
import struct
import warnings
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import scipy.io.wavfile

from bearing_jax.core.errors import FileError
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import Channel
from bearing_jax.io.contents import Contents
from bearing_jax.io.limits import check_channels, check_samples

# What streaming recorders leave in the header. SoX rounds its 0x7FFFF000 down to whole frames.
UNKNOWN_SIZES = (range(1), range(0x7FFF_0000, 0x8000_0001), range(0xFFFF_FF00, 0x1_0000_0000))
PLAIN_CODECS = (1, 3, 0xFFFE)  # integers, floats, and either of them with a longer header


class _Layout(NamedTuple):
    order: str  # of the bytes, for `struct`
    form: bytes  # the `fmt ` chunk
    start: int  # of the samples
    stated: int  # their size in bytes
    stated_total: int


def read_wav(path: Path, options: ReadingOptions) -> Contents:
    """Read each of the file's channels, at the header's rate."""
    size = path.stat().st_size
    with path.open("rb") as file:
        layout = _layout_of(file)
        codec, channels, _, _, frame = struct.unpack(f"{layout.order}HHIIH", layout.form[:14])
        if codec not in PLAIN_CODECS:
            raise FileError("its sound is compressed; save it as PCM or floating point")
        length, notices = _data_length(file, layout, size)
        check_channels(channels)
        check_samples(length // frame)
        if length < 2 * frame:
            raise FileError("it holds no signal")
        is_regular = length == layout.stated and not length % frame and layout.stated_total == size
        source = path if is_regular else _mended(file, layout, length - length % frame)
    with warnings.catch_warnings(action="ignore", category=scipy.io.wavfile.WavFileWarning):
        fs, stored = scipy.io.wavfile.read(source)
    return sound_contents(_scaled(stored), fs, "the WAV header").noting(*notices)


def sound_contents(frames: np.ndarray, fs: float, source: str) -> Contents:
    """Make a column of each channel of sound, given as (frames,) or (frames, channels)."""
    columns = [
        Channel(f"channel {index}", samples, fs=float(fs) or None, fs_source=source)
        for index, samples in enumerate(frames.reshape(len(frames), -1).T)
    ]
    return Contents(columns, only_if_named=True)


def _layout_of(file: BinaryIO) -> _Layout:
    head = file.read(12)
    if head[8:] != b"WAVE":
        raise FileError("not a WAV file")
    order = ">" if head.startswith(b"RIFX") else "<"
    (total,) = struct.unpack(f"{order}I", head[4:8])
    form, long_size = b"", None
    while len(chunk := file.read(8)) == 8:
        name, size = struct.unpack(f"{order}4sI", chunk)
        start = file.tell()
        if name == b"data":
            return _Layout(order, form, start, size if long_size is None else long_size, total + 8)
        if name == b"fmt ":
            form = file.read(min(size, 1024))
        elif name == b"ds64":  # RF64 keeps its true sizes here
            total, long_size = struct.unpack("<QQ", file.read(16))
        file.seek(start + size + size % 2)
    raise FileError("truncated: it ends before its samples begin")


def _data_length(file: BinaryIO, layout: _Layout, size: int) -> tuple[int, list[str]]:
    """The bytes of samples that there are, whatever a recorder that was cut off has stated."""
    present = size - layout.start
    is_unknown = any(layout.stated in sizes for sizes in UNKNOWN_SIZES)
    if layout.stated > present and not is_unknown:
        raise FileError(f"truncated: {layout.stated - present:,} bytes are missing")
    if layout.stated > present:
        return present, []
    file.seek(layout.start + layout.stated + layout.stated % 2)
    following = file.read(8)
    is_chunk = (
        following[:3].replace(b"_", b"a").isalnum() and following[3] < 128
        if following[7:]
        else True
    )
    if is_chunk:
        return layout.stated, []
    if layout.stated == 0:
        return present, ["its header gives no length, so all that follows was read as samples"]
    return layout.stated, [f"{present - layout.stated:,} bytes past its stated end were left out"]


def _mended(file: BinaryIO, layout: _Layout, length: int) -> BinaryIO:
    """The same samples under a header that is true of them."""
    if length >= 2**32 - 2048:
        raise FileError("its header does not fit its samples; save it again as RF64")
    order, form = layout.order, layout.form
    chunks = struct.pack(f"{order}4sI", b"fmt ", len(form)) + form
    chunks += struct.pack(f"{order}4sI", b"data", length)
    kind = b"RIFX" if order == ">" else b"RIFF"
    header = struct.pack(f"{order}4sI4s", kind, 4 + len(chunks) + length, b"WAVE")
    file.seek(layout.start)
    return io.BytesIO(header + chunks + file.read(length))


def _scaled(samples: np.ndarray) -> np.ndarray:
    if samples.dtype.kind == "f":
        return samples if samples.flags.writeable else samples.copy()
    half = 2.0 ** (8 * samples.itemsize - 1)  # SciPy puts 24 bits at the top of 32
    scaled = np.multiply(samples, 1 / half, dtype=np.float32)
    return scaled - 1 if samples.dtype.kind == "u" else scaled
