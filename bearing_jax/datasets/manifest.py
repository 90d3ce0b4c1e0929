"""Manifests: a table that gives each file's label."""

from pathlib import Path
from typing import Any

from bearing_jax.core.tables import Layout, TableRow, read_table
from bearing_jax.machine.bearings import Orders
from bearing_jax.machine.catalogue import Catalogue
from bearing_jax.machine.lookup import find_orders

RATE_NAMES = ("fs", "sample_rate", "sampling_rate", "samplerate", "sampling_frequency")
# Other names for our columns, best first. Most are those of the `bearing-datasets` package.
ALIASES = {
    "file": ("file_name", "filename", "path", "source_file", "signal_file"),
    "label": ("fault_type", "native_label", "class", "fault"),
    "bearing_id": ("bearingid", "bearing"),
    "fs": tuple(name + unit for name in RATE_NAMES for unit in ("", "_hz")),
    "fs_khz": tuple(f"{name}_khz" for name in RATE_NAMES),
    "rpm": ("speed_rpm",),
    "bearing_type": ("designation",),
}
LAYOUT = Layout(kind="manifest", required=("file", "label"), aliases=ALIASES)


class Row(TableRow):
    """One row of a manifest."""

    def rate(self) -> float | None:
        """Read the sample rate in Hz, if the row gives one."""
        khz = self.number("fs_khz")
        return self.number("fs") if khz is None else 1000 * khz

    def orders(self, catalogue: Catalogue | None = None) -> Orders | None:
        """Read the bearing's fault frequencies, from their own columns or from its type."""
        given: Any = [self.number(name, small=True) for name in Orders._fields]
        return find_orders(self.cells.get("bearing_type"), given if any(given) else None, catalogue)


def read_manifest(path: Path, encoding: str | None = None) -> list[Row]:
    """Read the rows under the first line that names the columns `file` and `label`."""
    return [Row(*row) for row in read_table(path, LAYOUT, encoding)]
