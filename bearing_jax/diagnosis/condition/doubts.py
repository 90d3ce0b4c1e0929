"""Why levels cannot clear a machine, and what could not be measured."""

from collections.abc import Iterator

from bearing_jax.diagnosis.condition.actions import NO_UNIT
from bearing_jax.diagnosis.condition.directions import is_axis
from bearing_jax.diagnosis.condition.point import Point
from bearing_jax.diagnosis.condition.readings import Readings
from bearing_jax.signal.line_spectra import VELOCITY_BAND_HZ

LONE_KNOCK = (
    "one knock or a drift passes the peak's alert level; check the sensor's mounting and its cable"
)
LONE_JOLT = (
    "one brief jolt makes most of the velocity; check the sensor's mounting and its cable, and "
    "record for longer to see whether it comes back"
)
SKI_SLOPE = (
    "most of the velocity is a drift at the bottom of its band, as from a sensor that is still "
    "settling; let it settle, and check its cable"
)
TOO_QUIET = (
    "it is too quiet for a running machine; check the unit, and that the sensor is connected and "
    "the machine runs"
)
# A running machine reaches this share of the alarm velocity, or this share of the peak's alert.
QUIET_VELOCITY, QUIET_PEAK = 0.01, 0.0025
QUIET_OF_BASELINE = 0.05  # without a unit, it reaches this share of either in the baseline


def why_not_judged(point: Point) -> str | None:
    """Say why the levels cannot be trusted, if they cannot."""
    if not point.calibrated:
        return _too_quiet(point) if point.baseline else NO_UNIT
    for one in point.readings.values():
        if false_alarm := _false_alarm(point, one):
            return false_alarm
        if (one.lasting_peak or 0) < point.limits.peak_g[0] <= (one.peak or 0):
            return LONE_KNOCK
    if point.without_unit:
        names = ", ".join(point.without_unit)
        return f"there is no unit for {names}; give it, or leave out what is not vibration"
    return _too_quiet(point)


def _false_alarm(point: Point, one: Readings) -> str | None:
    """Name what puts a sensor's velocity in alarm, if it is not the machine's steady running."""
    if one.velocity < point.limits.alarm_mm_s or not (one.jolt or one.ski_slope):
        return None
    return SKI_SLOPE if one.ski_slope else LONE_JOLT


def _too_quiet(point: Point) -> str | None:
    """Say so if every sensor is silent, or one axis is. Any other may be a spare input."""
    least_velocity = QUIET_VELOCITY * point.limits.alarm_mm_s
    least_peak = QUIET_PEAK * point.limits.peak_g[0]
    if not point.calibrated:
        least_velocity = QUIET_OF_BASELINE * point.before(lambda one: one.velocity)
        least_peak = QUIET_OF_BASELINE * point.before(lambda one: one.peak)
    silent = [
        name
        for name, one in point.readings.items()
        if one.velocity < least_velocity and (one.peak or 0) <= least_peak
    ]
    if len(silent) == len(point.readings):
        return TOO_QUIET
    axes = [name for name in silent if is_axis(name, point.readings)]
    return f"in {axes[0]}, {TOO_QUIET}" if axes and point.calibrated else None


def missing_at(point: Point) -> Iterator[str]:
    """Say what could not be measured or compared."""
    if point.unlike_baseline:
        yield f"the baseline is not used, as {point.unlike_baseline}"
    if not point.calibrated:
        yield NO_UNIT
        return
    if point.without_unit:
        yield f"the level of {', '.join(point.without_unit)} is not judged, for want of a unit"
    worst = point.readings[point.worst(lambda one: one.velocity).channel]
    if worst.band_hz[1] < VELOCITY_BAND_HZ[1]:
        yield "the sample rate is too low for the top of the velocity's band, so it may read low"
    if worst.band_hz[0] > point.shaft_hz:
        yield "the recording is too short to hold 1X, so the velocity may read low"
    if false_alarm := _false_alarm(point, worst):
        yield false_alarm
    if tone := point.high_below_band:
        yield (
            f"a high peak at {tone.hz / point.shaft_hz:.2f}X lies under the velocity's band, so "
            "the zone leaves it out; if it is a slower shaft's, diagnose at that shaft's speed"
        )
    if all(one.peak is None for one in point.readings.values()):
        yield "a velocity sensor gives no peak or high-frequency acceleration"
    elif all(one.high_frequency is None for one in point.readings.values()):
        yield "the sample rate is too low for the high-frequency acceleration"
