"""The sensors of one measuring point taken together, and the levels that they are held against."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from bearing_jax.core.priorities import Priority
from bearing_jax.diagnosis.condition.readings import Readings, Tone
from bearing_jax.machine.machine import Machine

Figure = Callable[[Readings], float | None]

LIKE_SPEED = 0.1  # unbalance grows with the square of the speed, so others do not compare
# Without a unit, these multiples of the baseline stand in for the zones. The first is 8 dB.
RISES: dict[Priority, float] = {"watch": 2.5, "plan": 6.0, "act": 12.0}


class Worst(NamedTuple):
    """The highest value of a figure among the sensors, and the name of the one that shows it."""

    value: float
    channel: str


class Point:
    """One recording's sensors, with the machine's limits and any baseline.

    Attributes:
        readings: By name, the sensors that have a unit, or all of them if none has.
        calibrated: Whether those have a unit.
        without_unit: The names of the sensors that are left out.
        machine: What is known of the machine.
        shaft_hz: Its speed.
        limits: Its limits at that speed.
        baseline: The same sensors' readings in a sound state. Empty if there are none to compare.
        unlike_baseline: Why the baseline that was given does not compare, if it does not.
    """

    def __init__(
        self,
        readings: Mapping[str, Readings],
        machine: Machine,
        baseline: Mapping[str, Readings] | None = None,
    ) -> None:
        self.calibrated = any(one.calibrated for one in readings.values())
        self.readings = {
            name: one for name, one in readings.items() if one.calibrated == self.calibrated
        }
        self.without_unit = [name for name in readings if name not in self.readings]
        self.machine = machine
        self.shaft_hz = max(self.readings.values(), key=lambda one: one.one_x).table.shaft_hz
        self.limits = machine.limits_at(60 * self.shaft_hz)
        self.baseline = _matched(self.readings, baseline or {})
        self.unlike_baseline = self._mismatch() if baseline else None
        if self.unlike_baseline:
            self.baseline = {}

    @property
    def high_below_band(self) -> Tone | None:
        """A line under the band that would pass the alarm level. The zones leave it out."""
        tones = [one.below_band for one in self.readings.values() if one.below_band]
        high = [tone for tone in tones if tone.velocity >= self.limits.alarm_mm_s]
        return max(high, key=lambda tone: tone.velocity) if high and self.calibrated else None

    def each_sensor(self) -> "dict[str, Point]":
        """Take each sensor that has a baseline as a point of its own."""
        return {
            name: Point({name: self.readings[name]}, self.machine, {name: before})
            for name, before in self.baseline.items()
        }

    def worst(self, figure: Figure) -> Worst:
        """Find the sensor with the highest value of a figure. One that lacks it counts as zero."""
        return _worst(self.readings, figure)

    def before(self, figure: Figure) -> float:
        """Give a figure's highest value in the baseline, or zero if there is none."""
        return _worst(self.baseline, figure).value if self.baseline else 0.0

    def rise(self, figure: Figure) -> float | None:
        """Divide a figure's highest value by the baseline's. None without a baseline."""
        before = self.before(figure)
        return self.worst(figure).value / before if before else None

    def _mismatch(self) -> str | None:
        if not self.baseline:
            return "its channels are not this recording's"
        if any(one.calibrated != self.calibrated for one in self.baseline.values()):
            return "only one of the two has a unit"
        before_hz = max(self.baseline.values(), key=lambda one: one.one_x).table.shaft_hz
        if abs(self.shaft_hz / before_hz - 1) > LIKE_SPEED:
            return f"it was taken at {60 * before_hz:.0f} rpm"
        return None


def priority_of_rise(rise: float | None) -> Priority:
    """Judge a level that has no unit by its multiple of the baseline."""
    reached = [priority for priority, least in RISES.items() if (rise or 0) >= least]
    return reached[-1] if reached else "ok"


def _worst(readings: Mapping[str, Readings], figure: Figure) -> Worst:
    values = (Worst(figure(one) or 0.0, name) for name, one in readings.items())
    return max(values, key=lambda worst: worst.value)


def _matched(
    readings: Mapping[str, Readings], baseline: Mapping[str, Readings]
) -> dict[str, Readings]:
    """Pair sensors by name, or else in order, as some files number their channels' names."""
    if readings.keys() <= baseline.keys():
        return {name: baseline[name] for name in readings}
    if len(readings) == len(baseline):
        return dict(zip(readings, baseline.values(), strict=True))
    return {}
