"""Faults other than bearing defects, by the patterns that analysts look for."""

from collections.abc import Mapping

from bearing_jax.core.priorities import urgency_of
from bearing_jax.diagnosis.condition.meshes import Mesh
from bearing_jax.diagnosis.condition.point import Figure, Point
from bearing_jax.diagnosis.condition.readings import Readings
from bearing_jax.diagnosis.condition.results import Finding, Kind, Peak
from bearing_jax.diagnosis.condition.severity import (
    TONE_ALLOWANCE,
    acceleration_has_risen,
    acceleration_priority,
    velocity_has_risen,
)
from bearing_jax.diagnosis.condition.shaft_findings import (
    finding,
    is_high,
    is_raised,
    shaft_findings,
    velocity_peak,
)
from bearing_jax.machine.machine import Machine

# The share of the alarm level from which each pattern is named.
TWICE_MAINS_SHARE = 0.4
POLE_PASS_SHARE = 0.15
MODULATED_MESH_SHARE = 0.3  # also of the high-frequency alert level
PLAIN_MESH_SHARE = 1.0

POLE_PASS_OF_1X = 0.1
STRONG_SIDEBANDS = 0.4  # their amplitudes' sum, over the mesh's
NOISE_BESIDE_IMPACTS = 0.85  # impacts lift the floor too, so the floor must be nearly all there is


def findings_of(
    readings: Mapping[str, Readings],
    machine: Machine,
    baseline: Mapping[str, Readings] | None = None,
    *,
    is_defect: bool = False,
) -> list[Finding]:
    """Name the faults that one measuring point's vibration is consistent with.

    Args:
        readings: Each sensor's readings, by name. All were taken together.
        machine: What is known of the machine.
        baseline: The same sensors' readings in a sound state, at a like speed. A pattern that has
            grown from it is named at any level. Without a unit, nothing else is.
        is_defect: Whether a bearing defect was found, which explains some patterns.

    Returns:
        At most one finding of each kind, the most urgent first.
    """
    return findings_at(Point(readings, machine, baseline), is_defect) if readings else []


def findings_at(point: Point, is_defect: bool) -> list[Finding]:
    """Do as `findings_of`, for sensors that are gathered already."""
    gear = _gear(point, is_defect)
    has_impacts = is_defect or bool(gear)
    is_geared = point.machine.teeth or any(one.table.meshes for one in point.readings.values())
    found = [
        *shaft_findings(point),
        *_electrical(point),
        *gear,
        *_lubrication(point, has_impacts),
        *_knocks(point, is_defect, bool(is_geared)),
    ]
    by_kind: dict[Kind, Finding] = {}
    for one in sorted(found, key=lambda one: -urgency_of(one.priority)):
        by_kind.setdefault(one.kind, one)
    return list(by_kind.values())


def _electrical(point: Point) -> list[Finding]:
    def twice_mains(one: Readings) -> float:
        return one.table.twice_mains

    def pole_pass(one: Readings) -> float:
        is_deep = one.table.pole_pass >= POLE_PASS_OF_1X * one.one_x
        return one.table.pole_pass if is_deep else 0.0

    found = []
    table = point.readings[point.worst(twice_mains).channel].table
    order = table.twice_mains_order
    # One that may be the shaft's own is named only if it sets off the alarm by itself.
    is_plain = not order or (point.calibrated and table.twice_mains >= point.limits.alarm_mm_s)
    if is_plain and is_raised(point, twice_mains, TWICE_MAINS_SHARE):
        evidence = "a peak at twice the line frequency, which is no harmonic of the running speed"
        if order:
            evidence = f"a lone peak at twice the line frequency, or else that of {order} vanes"
        peak = velocity_peak(point, "2LF", table.twice_mains_hz, twice_mains)
        found.append(finding(point, "electrical", twice_mains, evidence, [peak]))
    if is_raised(point, pole_pass, POLE_PASS_SHARE):
        hz = point.readings[point.worst(pole_pass).channel].table.pole_pass_hz
        evidence = "1X has sidebands at the pole-pass frequency, as from a cracked rotor bar"
        peak = velocity_peak(point, "pole-pass sidebands", point.shaft_hz + hz, pole_pass)
        found.append(finding(point, "electrical", pole_pass, evidence, [peak]))
    return found


def _gear(point: Point, is_defect: bool) -> list[Finding]:
    is_declared = bool(point.machine.teeth)
    if is_defect and not is_declared:  # an inner race's lines have sidebands at 1X too
        return []
    meshes = [mesh for one in point.readings.values() for mesh in one.table.meshes]
    for mesh in sorted(meshes, key=lambda mesh: -mesh.acceleration):
        is_modulated = mesh.sideband_ratio >= STRONG_SIDEBANDS
        if (is_modulated or is_declared) and (found := _raised_mesh(point, mesh, is_modulated)):
            return [found]
    return []


def _raised_mesh(point: Point, mesh: Mesh, is_modulated: bool) -> Finding | None:
    def level(quantity: str) -> Figure:
        return lambda one: sum(
            getattr(other, quantity) for other in one.table.meshes if other.order == mesh.order
        )

    share = MODULATED_MESH_SHARE if is_modulated else PLAIN_MESH_SHARE
    least_g = (share if is_modulated else TONE_ALLOWANCE) * point.limits.high_frequency_g[0]
    is_heard = any(one.peak is not None for one in point.readings.values())
    is_loud = point.calibrated and is_heard and mesh.acceleration >= least_g
    # A gear is there from the start, so a line that the baseline lacks is no mesh.
    has_risen = point.before(level("velocity")) > 0 and (
        velocity_has_risen(point, level("velocity"))
        or acceleration_has_risen(point, level("acceleration"))
    )
    if not (is_loud or has_risen or is_high(point, level("velocity"), share)):
        return None
    evidence = f"the gear mesh at {mesh.order}X is high"
    if is_modulated:
        speed = "the running speed" if mesh.spacing == 1 else "the other gear's speed"
        evidence = (
            f"the gear mesh at {mesh.order}X has sidebands at {speed}, "
            f"which add up to {mesh.sideband_ratio:.1f} times its height"
        )
    peak = Peak(
        label="GMF and sidebands",
        hz=mesh.order * point.shaft_hz,
        velocity_mm_s=mesh.velocity if point.calibrated else None,
        acceleration_g=mesh.acceleration if point.calibrated else None,
    )
    ways = [finding(point, "gear", level("velocity"), evidence, [peak])]
    if is_heard:
        ways.append(finding(point, "gear", level("acceleration"), evidence, [peak], in_g=True))
    return max(ways, key=lambda one: urgency_of(one.priority))


def _lubrication(point: Point, has_impacts: bool) -> list[Finding]:
    def floor(one: Readings) -> float | None:
        return one.floor

    level, channel = point.worst(floor)
    if not level:
        return []
    share = level / (point.readings[channel].high_frequency or level)
    is_loud = point.calibrated and level >= point.limits.high_frequency_g[0]
    if not (is_loud or acceleration_has_risen(point, floor)):
        return []
    if has_impacts and share < NOISE_BESIDE_IMPACTS:
        return []
    evidence = "the high-frequency floor is raised by steady noise, as from friction or cavitation"
    peak = Peak("floor", None, None, acceleration_g=level if point.calibrated else None)
    return [finding(point, "lubrication", floor, evidence, [peak], in_g=True)]


def _knocks(point: Point, is_defect: bool, is_geared: bool) -> list[Finding]:
    """A hard knock once a turn is a damaged tooth where there is a gear, or else a loose part."""

    def knock(one: Readings) -> float | None:
        return one.lasting_peak if one.knocks_at_1x else None

    level = point.worst(knock).value
    priority = acceleration_priority(None, level, point.limits)
    if is_defect or not point.calibrated or priority == "ok":
        return []
    kind: Kind = "gear" if is_geared else "looseness"
    peak = Peak("peak of the impacts", point.shaft_hz, None, acceleration_g=level)
    found = finding(point, kind, knock, "hard impacts repeat once a turn", [peak])
    return [found._replace(priority=priority)]
