"""Unbalance, misalignment and looseness, from the running speed's harmonics."""

import math
from collections.abc import Iterable

from bearing_jax.diagnosis.condition.directions import is_axial
from bearing_jax.diagnosis.condition.order_table import FRACTIONS, HARMONICS, THIRDS
from bearing_jax.diagnosis.condition.point import Figure, Point
from bearing_jax.diagnosis.condition.readings import Readings
from bearing_jax.diagnosis.condition.results import Finding, Kind, Peak
from bearing_jax.diagnosis.condition.severity import priority_of_finding, velocity_has_risen
from bearing_jax.diagnosis.condition.shaft import is_passing
from bearing_jax.machine.machine import Machine
from bearing_jax.signal.mains import MAINS_HZ

ORDERS = (*HARMONICS, *FRACTIONS)

# The share of the alarm level from which each pattern is named, even in zone B.
UNBALANCE_SHARE = 1.0
MISALIGNMENT_SHARE = 0.6
LOOSENESS_SHARE = 0.5
IN_ALARM = 0.7  # those shares shrink by this once the overall velocity is over the alarm level
LEAST_OF_OVERALL = 0.3  # a smaller part of a high velocity is not its cause

RULING_1X = 0.75  # unbalance has no other harmonic above this share of 1X
STRONG_2X = 0.5  # misalignment has 2X above this share of 1X
LOUD_HARMONIC = 0.1  # of the highest line
LOOSE_LINES = 4  # loud lines above 2X; a fraction counts twice, as little else makes one
SHORT_RUN = (2, 3, 4, 5)
LEVEL_RUN = 0.3  # of its highest line; misalignment's harmonics fall away faster
OVER_LOOSENESS = 3.0  # a loose machine's 1X or 2X is a fault of its own only at this many times
TWO_POLE_SLIP = 0.005  # with more slip, even a one-second record parts the two lines


def shaft_findings(point: Point) -> list[Finding]:
    """Name what the harmonics of the running speed are consistent with."""
    by_sensor = {name: _lines(one, point.machine) for name, one in point.readings.items()}
    lines = {order: max(own[order] for own in by_sensor.values()) for order in ORDERS}
    looseness = _looseness(point, lines)

    def next_share(order: int) -> float:
        """The next highest line over this one, in the sensor that shows this one most."""
        own = max(by_sensor.values(), key=lambda own: own[order])
        others = max(level for other, level in own.items() if other != order)
        return others / own[order] if own[order] else math.inf

    def stands_out(order: int) -> bool:
        return not looseness or OVER_LOOSENESS * next_share(order) <= 1

    found = []
    if lines[2] > STRONG_2X * lines[1] and stands_out(2):
        found += _misalignment(point)
    is_ruling = next_share(1) < RULING_1X and lines[2] < RULING_1X * lines[1] and stands_out(1)
    is_alarm = point.calibrated and lines[1] >= point.limits.alarm_mm_s
    if is_ruling or (is_alarm and not (found or looseness)):
        found = _ruling_1x(point, next_share(1)) + found
    return [*found, looseness] if looseness else found


def is_raised(point: Point, figure: Figure, share: float) -> bool:
    """Whether a velocity reaches a share of the alarm level, or has risen from the baseline."""
    return velocity_has_risen(point, figure) or is_high(point, figure, share)


def is_high(point: Point, figure: Figure, share: float) -> bool:
    """Whether a velocity reaches a share of the alarm level."""
    level, channel = point.worst(figure)
    overall, alarm = point.readings[channel].velocity, point.limits.alarm_mm_s
    least = share * alarm
    if overall >= alarm:
        least = min(max(IN_ALARM * least, LEAST_OF_OVERALL * overall), alarm)
    return point.calibrated and level >= least


def velocity_peak(point: Point, label: str, hz: float, figure: Figure) -> Peak:
    """Describe one line of the velocity spectrum."""
    level = point.worst(figure).value if point.calibrated else None
    return Peak(label=label, hz=hz, velocity_mm_s=level, acceleration_g=None)


def finding(
    point: Point, kind: Kind, figure: Figure, evidence: str, peaks: list[Peak], in_g: bool = False
) -> Finding:
    """Make a finding whose level is `figure`: a velocity, or an acceleration if `in_g`."""
    rise = point.rise(figure)
    return Finding(
        kind=kind,
        priority=priority_of_finding(point, figure, is_velocity=not in_g),
        channel=point.worst(figure).channel,
        evidence=evidence if rise is None else f"{evidence}; {rise:.1f} times the baseline",
        peaks=peaks,
        baseline_ratio=rise,
    )


def _at(*orders: float) -> Figure:
    """The RMS velocity of these orders together."""
    places = [ORDERS.index(order) for order in orders]

    def level(one: Readings) -> float:
        levels = one.table.harmonics + one.table.fractions
        return math.hypot(*(levels[place] for place in places))

    return level


def _lines(one: Readings, machine: Machine) -> dict[float, float]:
    """A sensor's line at each order. It is zero where there is only noise, or vanes pass."""
    table = one.table
    levels = [
        level * is_line for level, is_line in zip(table.harmonics, table.is_line, strict=True)
    ]
    return {
        order: 0.0 if is_passing(order, machine) else level
        for order, level in zip(ORDERS, levels + table.fractions, strict=True)
    }


def _peaks(point: Point, orders: Iterable[float]) -> list[Peak]:
    return [
        velocity_peak(point, f"{round(order, 2):g}X", order * point.shaft_hz, _at(order))
        for order in orders
    ]


def _looseness(point: Point, lines: dict[float, float]) -> Finding | None:
    highest = max(lines.values())
    loud = sorted(order for order, level in lines.items() if level > LOUD_HARMONIC * highest)
    if not set(THIRDS) <= set(loud):  # one alone is likelier a belt's or a cage's
        loud = [order for order in loud if order not in THIRDS]
    fractions = [order for order in loud if order % 1]
    high = [order for order in loud if order > 2 and order not in fractions]
    # Vane pass is no sign of looseness, but it does not break a run either.
    hidden = [
        order
        for order in HARMONICS
        if order - 1 in high and order + 1 in high and is_passing(order, point.machine)
    ]
    run = [lines[order] for order in SHORT_RUN]
    is_loose = (
        len(high) + len(hidden) + 2 * len(fractions) >= LOOSE_LINES
        or {0.5, 2, 3} <= set(loud)
        or (set(SHORT_RUN) <= set(loud) and min(run) > LEVEL_RUN * max(run))
    )
    if not (is_loose and is_raised(point, _at(*high, *fractions), LOOSENESS_SHARE)):
        return None
    harmonics = len(loud) - len(fractions)
    parts = [f"a run of {harmonics} harmonics"] if harmonics > 1 else []
    if fractions:
        parts.append("a fraction" if len(fractions) == 1 else f"{len(fractions)} fractions")
    evidence = f"{' and '.join(parts)} of the running speed"
    return finding(point, "looseness", _at(*loud), evidence, _peaks(point, loud))


def _misalignment(point: Point) -> list[Finding]:
    if not is_raised(point, _at(2), MISALIGNMENT_SHARE):
        return []
    ratio = point.worst(_at(2)).value / max(point.worst(_at(1)).value, 1e-300)
    evidence = f"2X is {ratio:.1f} times 1X" if ratio < 100 else "2X stands alone, without 1X"
    if _may_be_electrical(point):
        evidence += ", though twice the line frequency is too near to rule out"
    return [finding(point, "misalignment", _at(2), evidence, _peaks(point, (1, 2, 3)))]


def _may_be_electrical(point: Point) -> bool:
    """Whether this may be a two-pole motor, with no line of the mains apart from its 2X."""
    supplies = [point.machine.mains] if point.machine.mains else MAINS_HZ
    is_two_pole = any(abs(point.shaft_hz / hz - 1) < TWO_POLE_SLIP for hz in supplies)
    return is_two_pole and not point.worst(lambda one: one.table.twice_mains).value


def _ruling_1x(point: Point, next_share: float) -> list[Finding]:
    if not is_raised(point, _at(1), UNBALANCE_SHARE):
        return []
    peaks = _peaks(point, (1, 2, 3))
    # Unbalance is a radial force.
    if is_axial(point.worst(_at(1)).channel, point.readings):
        evidence = "1X is high along the shaft, as from an angled coupling or a bent shaft"
        return [finding(point, "misalignment", _at(1), evidence, peaks)]
    evidence = f"1X is high, and the next order is {100 * next_share:.0f} % of it"
    if next_share < 0.01:
        evidence = "1X is high, and has no harmonics to speak of"
    return [finding(point, "unbalance", _at(1), evidence, peaks)]
