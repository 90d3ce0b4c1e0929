"""The snapshots that a user names as the sound state."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.recording import Recording
from bearing_jax.io.dates import find_date, parse_dates
from bearing_jax.monitoring.chronology import with_dates
from bearing_jax.monitoring.snapshots import Snapshot
from bearing_jax.monitoring.sources import Source, is_path


def baseline_snapshots(
    given: Any, series: Sequence[Snapshot], source: Source, date_order: str | None
) -> list[Snapshot]:
    """Find or measure what `trend` takes as `baseline`. There are none if it is None."""
    if given is None:
        return []
    items = given if isinstance(given, list | tuple | range) else [given]
    dated, date_order = with_dates(series, date_order)
    found = []
    with error_context("the baseline"):
        for item in items:
            named = _from_series(item, dated, date_order)
            found += source.diagnose(named) if named else _measured(item, series, source)
        if bad := next((one for one in found if one.error), None):
            raise InputError(f"{bad.name}: {bad.error}")
        if not found:
            raise InputError("it names no snapshot")
        own, others = _calibrations(found), _calibrations(series)
        if own and others and own.isdisjoint(others):
            raise InputError("either it or the snapshots have no unit; give one with --unit")
    return found


def _calibrations(snapshots: Sequence[Snapshot]) -> set[bool]:
    channels = (one for snapshot in snapshots for one in snapshot.indicators.values())
    return {one.readings.calibrated for one in channels if one}


def _from_series(item: Any, series: Sequence[Snapshot], date_order: str | None) -> list[Snapshot]:
    if isinstance(item, Integral):
        if not 0 <= int(item) < len(series):
            raise InputError(f"there is no snapshot {item} among {len(series)}")
        return [series[int(item)]]
    if is_path(item):
        path = Path(item)
        if path.exists():
            return [one for one in series if one.file and one.file.resolve() == path.resolve()]
        if named := [one for one in series if one.name == str(item)]:
            return named
        written = find_date(str(item))
        if not written or written.text != str(item).strip():
            raise InputError(f"{item} is no file, no snapshot's name and no date")
        item = written.text
    if not isinstance(item, str | date | np.datetime64):
        return []
    day = parse_dates([item], date_order)[0].date()
    of_day = [one for one in series if isinstance(one.time, datetime) and one.time.date() == day]
    if not of_day:
        raise InputError(f"no snapshot was taken on {day}")
    return of_day


def _measured(item: Any, series: Sequence[Snapshot], source: Source) -> list[Snapshot]:
    """An array with as many rows as the series has channels is one snapshot."""
    if not (is_path(item) or isinstance(item, Recording | Mapping)):
        channels = max(len(one.indicators) for one in series)
        is_one = np.ndim(item) == 1 or (np.ndim(item) == 2 and len(item) == channels)
        item = [item] if is_one else item
    return with_dates(source.alongside(item).measure(), None)[0]
