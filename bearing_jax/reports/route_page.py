"""What a route's report shows: the manager's list, and the analyst's plots behind it."""

from typing import Any, NamedTuple

from bearing_jax.core.errors import BearingError
from bearing_jax.core.priorities import urgency_of
from bearing_jax.core.recording import Recording
from bearing_jax.diagnosis.diagnose import diagnose
from bearing_jax.io.inputs import recordings_of
from bearing_jax.machine.machine import Machine
from bearing_jax.monitoring.plant.changes import is_alarm
from bearing_jax.monitoring.plant.machines import nearness_to_limit
from bearing_jax.monitoring.plant.results import MachineCondition, PointCondition, Route
from bearing_jax.monitoring.snapshots import Snapshot
from bearing_jax.reports import charts, route_text
from bearing_jax.reports.display import Display
from bearing_jax.reports.route_charts import spectrum_charts, trend_charts
from bearing_jax.runtime.threads import in_threads

MOST_PLOTTED = 300  # points, from the most urgent machine down; the tables list all


class Plots(NamedTuple):
    """One point's charts, and why its spectra are missing if they are."""

    point: PointCondition
    charts: list[charts.Chart]
    error: str | None


def route_facts(found: Route, display: Display) -> dict[str, Any]:
    """Gather what route.html shows. It reads the last file of each point that gets plots."""
    chosen = [(one.machine, point) for one in found for point in _worth_plotting(one)]
    drawn = in_threads(lambda pair: _plots(pair[1], display), chosen[:MOST_PLOTTED])
    plots: dict[str, list[Plots]] = {machine.machine: [] for machine in found}
    for (name, _), one in zip(chosen, drawn, strict=False):
        plots[name].append(one)
    return {
        "route": found,
        "plots": plots,
        "unplotted": len(chosen) - len(drawn),
        "display": display,
        "words": route_text,
        "frame": charts,
    }


def _worth_plotting(machine: MachineCondition) -> list[PointCondition]:
    """Choose the points that have a fault of their own, or else the one nearest to its limits."""
    measured = [point for point in machine.points if point.trend]
    measured.sort(key=lambda point: (-urgency_of(point.priority), -nearness_to_limit(point)))
    faulty = [point for point in measured if is_alarm(point.priority) and not point.heard_from]
    repaired = [point for point in measured if point.change == "repaired"]
    return faulty or repaired[:1] or measured[:1]


def _plots(point: PointCondition, display: Display) -> Plots:
    trend = point.trend
    assert trend
    history = trend_charts(trend, display)
    try:
        last = diagnose(_read_again(trend.snapshots[-1], trend.machine), machine=trend.machine)
    except BearingError as error:  # such as a file that has gone since it was read
        return Plots(point=point, charts=history, error=str(error))
    spectra = spectrum_charts(last, point.verdict, display)
    return Plots(point=point, charts=[*spectra, *history], error=None)


def _read_again(snapshot: Snapshot, machine: Machine) -> Recording:
    """Read a snapshot's recording. Where a file holds several, the name ends in its number."""
    assert snapshot.file
    recordings = recordings_of(snapshot.file, machine)
    ending = snapshot.name.rpartition(" #")[2]
    return next((one for at, one in enumerate(recordings, 1) if str(at) == ending), recordings[-1])
