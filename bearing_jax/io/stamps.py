"""Columns of dates and times of day, as seconds."""

import contextlib
import re
from datetime import datetime
from typing import Any

import numpy as np

from bearing_jax.core.recording import Channel
from bearing_jax.io.contents import Fact
from bearing_jax.io.dates import unambiguous_date

STAMP = re.compile(
    r"(?P<date>.*?\d.*?[ T_])?(?:(?P<h>\d{1,2}):)?(?P<m>\d\d?):(?P<s>\d\d?(?:[.,]\d+)?)"
    r"(?::(?P<ms>\d{3}|\d{6}|\d\d?))?(?:\s?[AaPp][Mm])?(?:Z|\s?[+-]\d\d:?\d\d|\s?UTC)?"
)
DATE_AND_TIME = re.compile(
    r"((?:19|20)\d\d)[-./_]?(\d\d)[-./_]?(\d\d)[-._T ]?(\d\d)[-.:_]?(\d\d)[-.:_]?(\d\d)(?!\d)"
)
ISO_START = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:")


def timestamp_in(text: str, source: str) -> Fact[datetime] | None:
    """Find a date, with its time if it has one, unless its day and month could be swapped."""
    if match := DATE_AND_TIME.search(text):
        with contextlib.suppress(ValueError):
            year, month, day, hour, minute, second = map(int, match.groups())
            return Fact(datetime(year, month, day, hour, minute, second), source)
    moment = unambiguous_date(text)
    return Fact(moment, source) if moment else None


def clock_column(name: str, stamps: Any) -> Channel:
    """Make a column of seconds since the first of these datetimes, durations or written stamps."""
    if stamps.dtype.kind in "Mm":
        stamps = np.asarray(stamps)
        unit: Any = np.datetime_data(stamps.dtype)
        tick = np.timedelta64(1, unit) / np.timedelta64(1, "s")
        blank = np.isnat(stamps)
        ticks = stamps.view(np.int64)
        seconds = (ticks - ticks[blank.argmin()]) * tick
        seconds[blank] = np.nan
    else:
        seconds = _written_seconds(stamps)
    return Channel(name, seconds, unit="s", quantity="time")


def _written_seconds(written: Any) -> np.ndarray:
    """Unless the dates are ISO 8601, only the time of day is used, so that none is ambiguous."""
    import pandas as pd

    stamps = pd.Series(written)
    if ISO_START.match(str(stamps.iloc[0])):
        with contextlib.suppress(ValueError):
            times = pd.to_datetime(stamps, format="ISO8601", utc=True)
            return (times - times.iloc[0]).dt.total_seconds().to_numpy()
    parts = stamps.astype("string").str.strip().str.extract(f"^{STAMP.pattern}$")
    hours, minutes, seconds, fraction = (
        parts[name].str.replace(",", ".").to_numpy(float, na_value=np.nan)
        for name in ("h", "m", "s", "ms")
    )
    if np.isnan(hours).all() and parts["date"].notna().all():  # after a date, 10:15 has no seconds
        hours, minutes, seconds = minutes, seconds, 0 * seconds
    fraction = np.nan_to_num(fraction)
    total = 3600 * np.nan_to_num(hours) + 60 * minutes + seconds
    total += fraction / (1e3 if fraction.max() < 1000 else 1e6)
    known = ~np.isnan(total)
    total[known] = np.unwrap(total[known], period=3600 if np.isnan(hours).all() else 12 * 3600)
    return total
