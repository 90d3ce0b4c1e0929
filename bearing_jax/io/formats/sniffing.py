"""A file's format by its first bytes, since endings mislead."""

import re
import zipfile
from pathlib import Path

from bearing_jax.core.errors import FileError
from bearing_jax.core.workbooks import OLD_EXCEL_START, ZIP_START
from bearing_jax.io import formats
from bearing_jax.io.formats import READERS, Reader

START_BYTES = 2048
SIGNATURES = {
    b"MATLAB 5.0 MAT-file": formats.MAT,
    b"MATLAB 7.3 MAT-file": formats.MAT,
    b"\x93NUMPY": formats.NPY,
    b"RIFF": formats.WAV,
    b"RIFX": formats.WAV,
    b"RF64": formats.WAV,
    b"fLaC": formats.FLAC,
    b"TDSm": formats.TDMS,
    b"PAR1": formats.PARQUET,
    b"\x89HDF\r\n": formats.HDF5,
    OLD_EXCEL_START: formats.EXCEL,
}
PACKED = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
UFF_START = re.compile(
    rb"\s*    -1 *\r?\n +(15|18|55|58b?|82|151|164|1858|24\d\d)\b[^\n]*\n.*[A-Za-z]"
)
JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
WIDE_TEXT = (b"\xff\xfe", b"\xfe\xff")


def reader_for(path: Path) -> Reader:
    """Choose by the content where it is plain, and otherwise by the ending."""
    with path.open("rb") as file:
        start = file.read(START_BYTES)
    for signature, reader in SIGNATURES.items():
        if start.startswith(signature):
            return reader
    if start.startswith(ZIP_START):
        return _zipped_reader(path)
    if start.startswith(PACKED):
        raise FileError("it is compressed; unpack it first")
    if UFF_START.match(start):
        return formats.UFF
    if JSON_START.match(start):
        return formats.JSON
    named = READERS.get(path.suffix.lower())
    if named in (formats.UFF, formats.JSON):  # text of other kinds
        return named
    if _is_text_with_numbers(start) and (named is formats.EXCEL or not start.startswith(b"<")):
        return formats.TEXT
    if not named and re.search("[a-zA-Z]", path.suffix):
        raise FileError(f"cannot read this kind of file; use {', '.join(READERS)}")
    return named or formats.TEXT  # it has no ending, or its name is a date such as 2004.02.12


def _is_text_with_numbers(start: bytes) -> bool:
    return start.startswith(WIDE_TEXT) or bool(
        re.search(rb"\d", start) and not BINARY.search(start)
    )


def _zipped_reader(path: Path) -> Reader:
    if (named := READERS.get(path.suffix.lower())) is formats.NPZ:
        return named
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except zipfile.BadZipFile:
        raise FileError("truncated: it is a workbook or an archive without its end") from None
    if any(name.endswith(".npy") for name in names):
        return formats.NPZ
    if any(name.startswith("xl/") or name == "content.xml" for name in names):
        return formats.EXCEL
    raise FileError("it is a zip archive; unpack it first")
