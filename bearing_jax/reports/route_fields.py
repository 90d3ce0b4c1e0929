"""A route as plain values: an object for each machine, and a flat row for each point and date."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from bearing_jax.io.dates import seconds_of
from bearing_jax.monitoring.plant.results import BadFile, MachineCondition, PointCondition, Route
from bearing_jax.monitoring.results import Step

COLUMNS = (
    "machine",
    "point",
    "date",
    "latest",
    "priority",
    "action",
    "change",
    "verdict",
    "status",
    "findings",
    "heard_from",
    "zone",
    "velocity_mm_s",
    "high_frequency_g",
    "peak_g",
    "rpm",
    "repaired",
    "file",
    "error",
)


def machine_fields(machine: MachineCondition) -> dict[str, Any]:
    """Return what `route --json` prints for one machine."""
    return machine._asdict() | {
        "date": _iso(machine.date),
        "defects": [fault._asdict() for fault in machine.defects],
        "findings": [fault._asdict() for fault in machine.findings],
        "points": [_point_fields(point) for point in machine.points],
    }


def route_rows(found: Route) -> Iterator[dict[str, Any]]:
    """Give the rows of `route --csv`. Each point's last row has `latest`, and its state today."""
    for machine in found:
        for point in machine.points:
            names = {"machine": machine.machine, "point": point.point, "latest": False}
            steps = point.trend.steps if point.trend else []
            rows = [*map(_step_row, steps), *map(_bad_row, point.bad_files)] or [{"date": None}]
            if all(row["date"] for row in rows):
                rows.sort(key=lambda row: seconds_of(row["date"]))
            rows[-1] |= _present_state(point)
            yield from (names | row for row in rows)


def _point_fields(point: PointCondition) -> dict[str, Any]:
    fields = point._asdict()
    trend = fields.pop("trend")
    return fields | {
        "date": _iso(point.date),
        "findings": [finding.as_fields() for finding in point.findings],
        "bad_files": [
            {"file": str(bad.file), "time": _iso(bad.time), "error": bad.error}
            for bad in point.bad_files
        ],
        "snapshots": len(trend.steps) if trend else 0,
        "doubling_time": trend.doubling_time if trend else None,
        "remaining": trend.remaining._asdict() if trend and trend.remaining else None,
    }


def _step_row(step: Step) -> dict[str, Any]:
    known = {name: value for name, value in step._asdict().items() if name in COLUMNS}
    if step.priority == "ok" and step.zone is None and step.peak_g is None:
        known["priority"] = "retake"  # it had no unit
    return known | {"date": step.time, "file": step.name}


def _bad_row(bad: BadFile) -> dict[str, Any]:
    return {"date": bad.time, "priority": "retake", "file": bad.file.name, "error": bad.error}


def _present_state(point: PointCondition) -> dict[str, Any]:
    names = ("priority", "action", "change", "verdict", "status", "heard_from")
    return {name: getattr(point, name) for name in names} | {"latest": True}


def _iso(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
