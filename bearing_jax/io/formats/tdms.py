"""National Instruments' TDMS files."""

import logging
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from bearing_jax.core.errors import FileError, import_extra
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import Channel
from bearing_jax.io.clocks import rate_from_step
from bearing_jax.io.contents import Contents, Fact
from bearing_jax.io.formats.settings import Settings
from bearing_jax.io.limits import check_bytes, check_samples
from bearing_jax.io.names import bare_unit, seconds_in
from bearing_jax.io.stamps import clock_column

LABVIEW_EPOCH = 1904  # LabVIEW counts from this year, so it means that no time was set


def read_tdms(path: Path, options: ReadingOptions) -> Contents:
    """Read the waveforms of every group, with their properties as settings."""
    nptdms = import_extra("nptdms", "formats")
    nptdms.log.log_manager.set_level(logging.ERROR)  # it prints what we go on to say better
    with nptdms.TdmsFile.open(path) as file:
        if file.file_status.incomplete_final_segment:
            raise FileError("truncated: its last segment is incomplete")
        channels = [channel for group in file.groups() for channel in group.channels()]
        series = [channel for channel in channels if _is_series(channel)]
        stored = [channel for channel in series if not _is_spectrum(channel)]
        if series and not stored:
            raise FileError(f"not a waveform: `{series[0].name}` is a spectrum")
        check_samples(max(map(len, stored), default=0))
        check_bytes(sum(len(channel) * channel.dtype.itemsize for channel in stored))
        settings = Settings(_properties(file), list(map(_path, stored)))
        several = len({channel.group_name for channel in stored}) > 1
        columns = [_column(channel, several, settings) for channel in stored]
    spectra = [channel.name for channel in series if _is_spectrum(channel)]
    return Contents(
        columns,
        groups=[f"{channel.group_name}." for channel in stored],
        rpm=settings.rpm(_path(stored[0])) if stored else None,
        timestamp=_start_time(stored),
        notices=[f"`{name}` is a spectrum, and was left out" for name in spectra],
        only_if_named=all(column.fs for column in columns),
    )


def _path(channel: Any) -> str:
    return f"{channel.group_name}.{channel.name}"


def _is_series(channel: Any) -> bool:
    """Whether it holds several numbers or dates."""
    return len(channel) > 1 and channel.dtype.kind in "fiuM"


def _is_spectrum(channel: Any) -> bool:
    axis = " ".join(str(channel.properties.get(key)) for key in ("wf_xunit_string", "wf_xname"))
    return any(word in axis.casefold() for word in ("hz", "freq", "order"))


def _properties(file: Any) -> dict[str, Any]:
    """Those of the file, its groups and its channels. A channel of one value is a setting too."""
    found = dict(file.properties)
    for group in file.groups():
        found |= {f"{group.name}.{key}": value for key, value in group.properties.items()}
        for channel in group.channels():
            found |= {f"{_path(channel)}.{key}": value for key, value in channel.properties.items()}
            if len(channel) == 1 and channel.dtype.kind in "fiu":
                found[_path(channel)] = float(channel[0])
    return {
        key: value
        for key, value in found.items()
        if isinstance(value, str | int | float) and not key.endswith("wf_increment")
    }


def _start_time(channels: list[Any]) -> Fact[datetime] | None:
    for channel in channels:
        stated = channel.properties.get("wf_start_time", str(LABVIEW_EPOCH))
        start: Any = np.datetime64(stated, "us").item()
        if start.year > LABVIEW_EPOCH:
            return Fact(start, "`wf_start_time`, in UTC")
    return None


def _column(channel: Any, with_group: bool, settings: Settings) -> Channel:
    name = _path(channel) if with_group else channel.name
    samples, properties = channel[:], channel.properties
    if samples.dtype.kind == "M":
        return clock_column(name, samples)
    step = properties.get("wf_increment", 0)
    scale = seconds_in(bare_unit(properties.get("wf_xunit_string") or "s").replace("Time", "s"))
    rate = settings.rate(_path(channel))
    if scale and step > 0 and step * scale != 1:  # LabVIEW writes 1 s when it has no step
        rate = Fact(rate_from_step(step * scale), "`wf_increment`")
    fs, source = rate or (None, None)
    unit = settings.unit(_path(channel), shared=False) or properties.get("NI_UnitDescription")
    return Channel(name=name, samples=samples, fs=fs, unit=unit or None, fs_source=source)
