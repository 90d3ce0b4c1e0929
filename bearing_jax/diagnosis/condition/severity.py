"""From a level to a priority."""

from bisect import bisect_right

from bearing_jax.core.priorities import Priority, most_urgent
from bearing_jax.diagnosis.condition.point import RISES, Figure, Point, priority_of_rise
from bearing_jax.machine.limits import Limits

ZONE_PRIORITIES: dict[str | None, Priority] = {"C": "plan", "D": "act"}
STEPS: tuple[Priority, ...] = ("ok", "watch", "plan", "act", "act")
TONE_ALLOWANCE = 2.0  # a sound gear's mesh or a drive's whine may be this much louder than noise
NOISE_RISE = 4.0  # high frequencies change more than lines do with load and mounting


def velocity_priority(mm_s: float | None, limits: Limits) -> Priority:
    """Zone C is "plan" and zone D is "act"."""
    return ZONE_PRIORITIES.get(limits.zone(mm_s), "ok")


def acceleration_priority(
    high_frequency_g: float | None, peak_g: float | None, limits: Limits, is_defect: bool = False
) -> Priority:
    """Step up at the alert level, the danger level and twice that, and once for a defect."""
    levels = ((high_frequency_g, limits.high_frequency_g), (peak_g, limits.peak_g))
    step = max(
        bisect_right((alert, danger, 2 * danger), level or 0) for level, (alert, danger) in levels
    )
    return STEPS[step + is_defect]


def has_risen(point: Point, figure: Figure, least_change: float, least_rise: float) -> bool:
    """Whether a figure has grown from the baseline both by a factor and by an amount."""
    before, now = point.before(figure), point.worst(figure).value
    return bool(point.baseline) and now >= least_rise * before and now - before >= least_change


def velocity_has_risen(point: Point, figure: Figure) -> bool:
    """Whether a velocity has grown by 8 dB, and by enough to matter.

    With a unit, that is a quarter of the alarm level. Without one it is half of the baseline's
    overall velocity, so that a small line may double and treble unremarked.
    """
    least_change = point.limits.significant_mm_s
    if not point.calibrated:
        least_change = point.before(lambda one: one.velocity) / 2
    return has_risen(point, figure, least_change, RISES["watch"])


def acceleration_has_risen(point: Point, figure: Figure) -> bool:
    """Whether an RMS acceleration has grown by 12 dB, and by enough to matter."""
    least_change = point.limits.high_frequency_g[0] / 4
    if not point.calibrated:
        least_change = point.before(lambda one: one.high_frequency)
    return point.before(figure) > 0 and has_risen(point, figure, least_change, NOISE_RISE)


def priority_of_finding(point: Point, figure: Figure, is_velocity: bool = True) -> Priority:
    """Judge a finding by its own level. Whatever is worth naming is worth watching."""
    level = point.worst(figure).value
    if not point.calibrated:
        own = priority_of_rise(point.rise(figure))
    elif is_velocity:
        # A line that swells in the middle of the recording reads higher than the overall does.
        overall = point.worst(lambda one: one.velocity).value
        own = velocity_priority(min(level, overall), point.limits)
    else:
        own = acceleration_priority(level, None, point.limits)
    return most_urgent(["watch", own])
