"""A trend as text."""

from collections import Counter
from datetime import datetime, time

from bearing_jax.monitoring.results import ChannelTrend, Trend
from bearing_jax.monitoring.snapshots import Moment
from bearing_jax.reports.display import METRIC, Display

# Each unit of time, with its seconds. It is used from two of it.
TIME_UNITS = (("years", 365.25 * 86_400), ("days", 86_400), ("hours", 3600), ("minutes", 60))


def describe_trend(found: Trend, display: Display = METRIC) -> str:
    """Return what `trend` prints."""
    skipped = Counter(map(_kind_of_skip, found.skipped.values()))
    counts = "".join(f"; skipped {count} {reason}" for reason, count in skipped.items())
    lines = [
        f"{found.folder}: {found.priority}; {describe_span(found)}{counts}",
        f"  action: {found.action}",
    ]
    if found.retake and found.priority != "retake":
        lines.append(f"  measure again: {found.retake}")
    lines += [f"  finding: {one.summary}; {one.evidence}" for one in found.findings]
    for channel in found.channels:
        lines += _channel_lines(channel, display)
    return "\n".join(lines)


def describe_span(found: Trend) -> str:
    """Count the snapshots, and say when they were taken."""
    text = f"{len(found.snapshots)} snapshot(s)"
    dates = [one.time for one in found.snapshots if isinstance(one.time, datetime)]
    if len(dates) < 2:
        return text
    first, *_, last = sorted(dates, key=lambda date: date.replace(tzinfo=None))
    return f"{text} from {describe_moment(first)} to {describe_moment(last)}"


def describe_moment(moment: Moment) -> str:
    """Write a date, with its time of day if it has one, or else seconds."""
    if not isinstance(moment, datetime):
        return f"{moment:g} s"
    return f"{moment:%Y-%m-%d}" if moment.time() == time() else f"{moment:%Y-%m-%d %H:%M}"


def describe_duration(seconds: float) -> str:
    """Write a time to two figures, in the unit that suits it."""
    unit, size = next((one for one in TIME_UNITS if seconds >= 2 * one[1]), ("seconds", 1))
    return f"{float(f'{seconds / size:.2g}'):g} {unit}"


def describe_outlook(channel: ChannelTrend) -> str | None:
    """Give the doubling time and the time left, as far as they are known."""
    parts = []
    if channel.doubling_time:
        parts.append(f"it doubles in {describe_duration(channel.doubling_time)}")
    if channel.remaining:
        low, median, high = map(describe_duration, channel.remaining)
        parts.append(f"about {median} to the failure level (90 % interval: {low} to {high})")
    return "; ".join(parts) or None


def _kind_of_skip(reason: str) -> str:
    if reason == "standstill":
        return "at standstill"
    if reason.startswith("a copy of"):
        return "saved twice"
    return "undated" if reason == "undated" else "unusable"


def _channel_lines(channel: ChannelTrend, display: Display) -> list[str]:
    status = f"{channel.status}, {channel.fault}" if channel.fault else channel.status
    line = f"  {channel.name}: {status}; {channel.reason}"
    details = [f"priority {channel.priority}"]
    if channel.velocity_mm_s is not None:
        velocity = display.velocity(channel.velocity_mm_s)
        details.append(f"last velocity {velocity} RMS, zone {channel.zone}")
    if channel.repairs:
        details.append(f"repaired before {channel.repairs[-1]}")
    outlook = describe_outlook(channel)
    return [line, f"    {'; '.join(details)}", *([f"    {outlook}"] if outlook else [])]
