"""Universal files: the time waveforms among their type 58 data sets."""

import re
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from bearing_jax.core.errors import FileError, import_extra
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import Channel
from bearing_jax.io import clocks
from bearing_jax.io.contents import Contents, Fact
from bearing_jax.io.limits import check_samples
from bearing_jax.io.names import seconds_in

FUNCTION = 58  # the type of data set that holds a waveform, a spectrum or the like
UNITS = 164
REAL_TYPES = (2, 4)  # of single and of double precision
WAVEFORMS = (0, 1)  # the function types "general" and "time response"
OTHER_AXES = (18, 19, 20)  # frequency, speed and order
STEP_PRECISION = 5e-6  # the format keeps six digits
QUANTITIES = {
    2: "stress",
    3: "strain",
    5: "temperature",
    8: "displacement",
    9: "force",
    11: "velocity",
    12: "acceleration",
    13: "force",
    15: "pressure",
    19: "speed",
    21: "sound pressure",
}
PER_TIME = {"displacement": "", "velocity": "/s", "acceleration": "/s^2"}
IN_A_METRE = {"m": 1.0, "cm": 100.0, "mm": 1000.0, "in": 1 / 0.0254, "ft": 1 / 0.3048}
DIRECTIONS = ("", "X", "Y", "Z", "RX", "RY", "RZ")
# pyuff reads UTF-8, and so loses these signs when they were written as one byte.
LOST_SIGNS = {"(?<=s)\ufffd|(?<=sec)\ufffd": "²", "\ufffd(?=[msV])": "µ", "\ufffd(?=[CF])": "°"}


def read_uff(path: Path, options: ReadingOptions) -> Contents:
    """Read each time waveform as a channel, and give notice of the other functions."""
    file = import_extra("pyuff", "formats").UFF(str(path))
    types = np.asarray(file.get_set_types())
    numbers = np.flatnonzero(types == FUNCTION).tolist()
    if not numbers:
        raise FileError("not a UFF file with a whole type 58 block; it may be truncated")
    _check_end(path)
    headers = {number: file.read_sets(number, header_only=True) for number in numbers}
    waveforms = [number for number, header in headers.items() if _is_waveform(header)]
    if not waveforms:
        raise FileError(
            f"not a waveform: it holds a spectrum or the like ({headers[numbers[0]]['id1']})"
        )
    check_samples(max(headers[number]["num_pts"] for number in waveforms))
    titles = Counter(_text(headers[number]["id1"]) for number in waveforms)
    columns, groups = [], []
    for number in waveforms:
        systems = np.flatnonzero(types[:number] == UNITS)  # the latest one holds
        length_unit = _length_unit(file.read_sets(int(systems[-1]))) if len(systems) else None
        data_set = file.read_sets(number)
        found = _columns(data_set, _name(data_set, titles) or f"block {number}", length_unit)
        columns += found
        groups += [f"{number}."] * len(found)
    skipped = len(numbers) - len(waveforms)
    return Contents(
        columns,
        groups=groups,
        timestamp=_timestamp(headers[waveforms[0]]),
        notices=[f"{skipped} block(s) that are not waveforms were left out"] if skipped else [],
        only_if_named=True,
    )


def _check_end(path: Path) -> None:
    """The library leaves out a block that never ends, without a word."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 4096, 0))
        end = file.read().rstrip(b"\0\x1a \r\n")
    if not end.endswith(b"    -1") or re.search(rb"    -1\s+-1$", end):
        raise FileError("truncated: its last block has no end")


def _columns(data_set: dict[str, Any], name: str, length_unit: str | None) -> list[Channel]:
    """The waveform, after its times if they are listed."""
    count = data_set["num_pts"]
    if len(data_set["data"]) < max(count, 2):
        raise FileError(f"truncated: {len(data_set['data'])} of {count} samples")
    quantity = QUANTITIES.get(data_set["ordinate_spec_data_type"])
    unit = _text(data_set["ordinate_axis_units_lab"])
    if not unit and length_unit and quantity in PER_TIME:
        unit = length_unit + PER_TIME[quantity]
    time_unit = _text(data_set["abscissa_axis_units_lab"]) or "s"  # the format's own
    samples = data_set["data"][:count]
    if not data_set["abscissa_spacing"]:
        times = Channel("time", data_set["x"][:count], unit=time_unit)
        return [times, Channel(name, samples, unit=unit, quantity=quantity)]
    step = data_set["abscissa_inc"] * (seconds_in(time_unit) or 0)
    fs = clocks.rate_from_step(step) if step > 0 else None
    if fs and abs(round(fs) / fs - 1) < STEP_PRECISION:
        fs = float(round(fs))
    source = "the block's abscissa" if fs else None
    return [Channel(name, samples, fs=fs, unit=unit, fs_source=source, quantity=quantity)]


def _name(data_set: dict[str, Any], titles: Counter) -> str | None:
    """The first ID line if it is this block's alone, or else record 6's point and direction."""
    title = _text(data_set["id1"])
    if title and titles[title] == 1:
        return title
    node, direction = data_set["rsp_node"], data_set["rsp_dir"]
    point = _text(data_set["rsp_ent_name"]) or (f"node {node}" if node else title)
    if not point or not 0 < abs(direction) < len(DIRECTIONS):
        return point
    return f"{point} {'+' if direction > 0 else '-'}{DIRECTIONS[abs(direction)]}"


def _length_unit(system: dict[str, Any]) -> str | None:
    sizes = IN_A_METRE.items()
    return next((unit for unit, size in sizes if abs(system["length"] / size - 1) < 1e-3), None)


def _timestamp(header: dict) -> Fact[datetime] | None:
    try:
        written = datetime.strptime(header["id3"].strip(), "%d-%b-%y %H:%M:%S")
    except ValueError:  # the line is free text
        return None
    return Fact(written, "the block's third ID line")


def _is_waveform(header: dict) -> bool:
    in_frequency = header["abscissa_spec_data_type"] in OTHER_AXES
    in_hertz = "hz" in header["abscissa_axis_units_lab"].casefold()
    real = header["ord_data_type"] in REAL_TYPES
    return header["func_type"] in WAVEFORMS and real and not (in_frequency or in_hertz)


def _text(field: str) -> str | None:
    for lost, sign in LOST_SIGNS.items():
        field = re.sub(lost, sign, field)
    return None if field.strip().upper() in ("", "NONE") else field.strip()
