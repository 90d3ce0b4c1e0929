"""The file formats that `read` knows.

To add a format:

1. Write a module in this folder with a function from a `Path` and `ReadingOptions` to `Contents`,
   or to a list of them; `flac.py` is a short one to copy. It checks the sizes that the file
   declares with `io.limits`, and makes a `Channel` of each column. It raises `FileError` for a bad
   file, and imports any optional library with `import_extra`.
2. Add a row for each of the format's endings to `READERS`, below, and its first bytes to
   `sniffing.SIGNATURES`.

`read`, the folder listings and every command then take it. Text tables have their own folder,
`io/text/`, and the few formats that are also written are in `io/writing.py`.
"""

import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.workbooks import ENDINGS as WORKBOOK_ENDINGS
from bearing_jax.io.contents import Contents


class Reader(NamedTuple):
    """How one format is read.

    Attributes:
        name: What error messages call the format.
        function: The function that reads it, as "module:function" within `bearing_jax.io`.
    """

    name: str
    function: str

    def load(self) -> Callable[[Path, ReadingOptions], Contents | list[Contents]]:
        """Import the function. This waits until it is needed, as some libraries load slowly."""
        return pkgutil.resolve_name(f"bearing_jax.io.{self.function}")


MAT = Reader("MAT", "formats.mat:read_mat")
NPY = Reader("NumPy", "formats.numpy_files:read_npy")
NPZ = Reader("NumPy", "formats.numpy_files:read_npz")
WAV = Reader("WAV", "formats.wav:read_wav")
FLAC = Reader("FLAC", "formats.flac:read_flac")
TDMS = Reader("TDMS", "formats.tdms:read_tdms")
UFF = Reader("UFF", "formats.uff:read_uff")
HDF5 = Reader("HDF5", "formats.hdf5:read_hdf5")
PARQUET = Reader("Parquet", "formats.parquet:read_parquet")
JSON = Reader("JSON", "formats.json_files:read_json")
EXCEL = Reader("workbook", "formats.excel:read_excel")
TEXT = Reader("text", "text.table:read_text")

# By the file's ending, in lower case.
READERS = {
    ".mat": MAT,
    ".npy": NPY,
    ".npz": NPZ,
    ".wav": WAV,
    ".flac": FLAC,
    ".tdms": TDMS,
    **dict.fromkeys((".uff", ".unv", ".uff58", ".ufb", ".bunv"), UFF),
    **dict.fromkeys((".h5", ".hdf5", ".hdf"), HDF5),
    **dict.fromkeys((".parquet", ".pq"), PARQUET),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), JSON),
    **dict.fromkeys(WORKBOOK_ENDINGS, EXCEL),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ".asc", ".lvm"), TEXT),
}
