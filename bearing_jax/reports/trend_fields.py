"""A trend as plain values: for JSON, and as the flat rows of a CSV table."""

import math
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import numpy as np

from bearing_jax.monitoring.indicators import column_name
from bearing_jax.monitoring.results import ChannelTrend, Remaining, Step, Trend

NOT_IN_JSON = ("settings", "machine", "steps")
SERIES = ("files", "indicators", "baselines", "limits", "steps", "spectra")


def trend_fields(found: Trend, with_series: bool = True) -> dict[str, Any]:
    """Return what `trend --json` prints, with or without each snapshot's figures."""
    fields = {name: value for name, value in found._asdict().items() if name not in NOT_IN_JSON}
    fields |= {
        "snapshots": len(found.snapshots),
        "channels": [_channel_fields(channel, with_series) for channel in found.channels],
        "findings": [finding.as_fields() for finding in found.findings],
        "limits": found.limits._asdict() if found.limits else None,
        "remaining": _remaining_fields(found.remaining),
    }
    return fields | {"steps": list(map(_step_fields, found.steps))} if with_series else fields


def trend_rows(found: Trend) -> Iterator[dict[str, Any]]:
    """Give a row for each channel and snapshot, and then one for each file that was skipped."""
    for channel in found.channels:
        for index, step in enumerate(channel.steps):
            is_last = index == len(channel.steps) - 1
            interval = step.remaining._asdict() if step.remaining else {}
            yield {
                "channel": channel.name,
                "file": step.name,
                "seconds" if isinstance(step.time, float) else "date": step.time,
                "priority": step.priority,
                "action": channel.action if is_last else None,
                "status": step.status,
                "verdict": step.verdict,
                "fault": step.fault,
                "findings": step.findings,
                "zone": step.zone,
                "rpm": step.rpm,
                "repaired": step.repaired,
                "doubling_time_s": step.doubling_time,
                **{f"remaining_{end}_s": interval.get(end) for end in Remaining._fields},
                **_levels_at(channel, index),
            }
    for name, reason in found.skipped.items():
        yield {"file": name, "skipped": reason}
    if found.retake:
        yield {"priority": found.priority, "action": found.action, "skipped": found.retake}


def _levels_at(channel: ChannelTrend, index: int) -> dict[str, float]:
    return {
        f"{prefix}{column_name(name, channel.calibrated)}": float(series[index])
        for prefix, table in (("", channel.indicators), ("limit_", channel.limits))
        for name, series in table.items()
    }


def _channel_fields(channel: ChannelTrend, with_series: bool) -> dict[str, Any]:
    fields = {name: value for name, value in channel._asdict().items() if name not in SERIES}
    fields |= {
        "findings": [finding.as_fields() for finding in channel.findings],
        "onset_time": _time_field(channel.onset_time),
        "remaining": _remaining_fields(channel.remaining),
    }
    if not with_series:
        return fields
    return fields | {
        "files": channel.files,
        "times": list(map(_time_field, channel.times)),
        "indicators": _series_fields(channel.indicators),
        "baselines": _series_fields(channel.baselines),
        "limits": _series_fields(channel.limits),
        "steps": list(map(_step_fields, channel.steps)),
    }


def _step_fields(step: Step) -> dict[str, Any]:
    remaining = _remaining_fields(step.remaining)
    return step._asdict() | {"time": _time_field(step.time), "remaining": remaining}


def _series_fields(table: Mapping[str, np.ndarray]) -> dict[str, list[float | None]]:
    return {
        name: [value if math.isfinite(value) else None for value in series.tolist()]
        for name, series in table.items()
    }


def _time_field(time: datetime | float | None) -> str | float | None:
    return time.isoformat() if isinstance(time, datetime) else time


def _remaining_fields(remaining: Remaining | None) -> dict[str, float] | None:
    return remaining._asdict() if remaining else None
