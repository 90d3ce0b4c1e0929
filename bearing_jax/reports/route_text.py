"""A route in words, for the terminal and for its report."""

from collections import Counter
from datetime import datetime

from bearing_jax.core.escaping import on_one_line
from bearing_jax.core.priorities import PRIORITIES, urgency_of
from bearing_jax.diagnosis.condition.results import CAUSES
from bearing_jax.monitoring.plant.changes import is_alarm
from bearing_jax.monitoring.plant.results import (
    MachineCondition,
    MachineFault,
    PointCondition,
    Route,
)
from bearing_jax.reports.display import METRIC, Display
from bearing_jax.reports.headlines import HEADLINES
from bearing_jax.reports.trend_text import describe_outlook

INDENT = " " * 8


def describe_route(found: Route, display: Display = METRIC) -> str:
    """Return what `route` prints: a line for each machine, and what to do if it is not ok."""
    counts = ", ".join(f"{count} {name}" for name, count in priority_counts(found).items() if count)
    lines = [f"{found.table}: {describe_extent(found)}: {counts}"]
    for machine in found:
        lines += _machine_lines(machine, display)
    return "\n".join(map(on_one_line, lines))


def describe_extent(found: Route) -> str:
    """Say how many machines and points there are, and when they were last measured."""
    extent = f"{counted(len(found), 'machine')}, {counted(len(found.points), 'point')}"
    return f"{extent}, measured up to {day_of(found.date)}" if found.date else extent


def priority_counts(found: Route) -> dict[str, int]:
    """Count the machines of each priority, from the most urgent."""
    counts = Counter(machine.priority for machine in found)
    return {priority: counts[priority] for priority in reversed(PRIORITIES)}


def describe_fault(fault: MachineFault) -> str:
    """Name a fault and its places, as "Outer-race fault at motor DE, also heard at motor NDE"."""
    is_finding = fault.kind in CAUSES
    name = f"Consistent with {CAUSES[fault.kind]}" if is_finding else HEADLINES[fault.kind]
    also = f", also {'seen' if is_finding else 'heard'} at {', '.join(fault.also_at)}"
    return f"{name} at {fault.point}{also if fault.also_at else ''}"


def describe_state(point: PointCondition) -> str:
    """Give a point's reason, and how fast its fault grows if that is known."""
    outlooks = map(describe_outlook, point.trend.channels if point.trend else ())
    outlook = next(filter(None, outlooks), None)
    return f"{point.reason}; {outlook}" if outlook and is_alarm(point.priority) else point.reason


def faults_of(machine: MachineCondition) -> list[MachineFault]:
    """List a machine's bearing defects and other faults together, the most urgent first."""
    faults = [*machine.defects, *machine.findings]
    return sorted(faults, key=lambda fault: -urgency_of(fault.priority))


def change_in_words(change: str) -> str:
    """Write "not_measured" as "not measured"."""
    return change.replace("_", " ")


def day_of(moment: datetime | None) -> str:
    """Write a date without its time of day."""
    return f"{moment:%Y-%m-%d}" if moment else "no date"


def counted(count: int, noun: str) -> str:
    """Write "1 machine" or "2 machines"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _machine_lines(machine: MachineCondition, display: Display) -> list[str]:
    state = f"{change_in_words(machine.change)}, {day_of(machine.date)}"
    heading = f"{machine.priority:<{len(INDENT)}}{machine.machine} ({state})"
    if machine.priority == "ok":
        return [heading]
    details = [machine.action, *(f"{describe_fault(fault)}." for fault in faults_of(machine))]
    details += [
        _describe_levels(point, display)
        for point in machine.points
        if is_alarm(point.priority) and not point.heard_from
    ]
    return [heading, *(INDENT + line for line in details)]


def _describe_levels(point: PointCondition, display: Display) -> str:
    levels = []
    if point.velocity_mm_s is not None:
        levels.append(f"{display.velocity(point.velocity_mm_s)} RMS, zone {point.zone}")
    if point.peak_g is not None:
        levels.append(f"{point.peak_g:.1f} g peak")
    return f"{point.point}: {'; '.join([*levels, describe_state(point)])}."
