"""What is found beyond the bearing, and how urgent it all is."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from bearing_jax.core.priorities import Priority
from bearing_jax.machine.limits import Limits, Zone

Kind = Literal["unbalance", "misalignment", "looseness", "lubrication", "gear", "electrical"]
KINDS: tuple[Kind, ...] = get_args(Kind)
CAUSES: dict[str, str] = {
    "unbalance": "unbalance",
    "misalignment": "misalignment",
    "looseness": "looseness",
    "lubrication": "poor lubrication",
    "gear": "a gear fault",
    "electrical": "an electrical fault",
}


class Peak(NamedTuple):
    """One level that a finding rests on.

    Attributes:
        label: What an analyst calls it, such as "1X", "2LF" or "GMF".
        hz: Its frequency, or None for a broad band.
        velocity_mm_s: Its RMS velocity, if that is what was judged and the unit is known.
        acceleration_g: Its acceleration, likewise.
    """

    label: str
    hz: float | None
    velocity_mm_s: float | None
    acceleration_g: float | None


class Finding(NamedTuple):
    """A pattern in the vibration that is consistent with a fault other than a bearing defect.

    Attributes:
        kind: "unbalance", "misalignment", "looseness", "lubrication", "gear" or "electrical".
        priority: "watch", "plan" or "act", by its own level.
        channel: The name of the sensor that shows it most.
        evidence: The pattern, in words.
        peaks: The levels that it rests on, each from the sensor in which it is highest.
        baseline_ratio: Its level over the baseline's, if there is a baseline that shows one.
    """

    kind: Kind
    priority: Priority
    channel: str
    evidence: str
    peaks: list[Peak]
    baseline_ratio: float | None

    @property
    def summary(self) -> str:
        """The finding as a report words it, such as "consistent with unbalance"."""
        return f"consistent with {CAUSES[self.kind]}"

    def as_fields(self) -> dict[str, Any]:
        """Give the finding as values that JSON can hold."""
        peaks = [peak._asdict() for peak in self.peaks]
        return self._asdict() | {"summary": self.summary, "peaks": peaks}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Finding":
        """Undo `as_fields`."""
        own = {name: fields[name] for name in cls._fields}
        return cls(**own)._replace(peaks=[Peak(**peak) for peak in fields["peaks"]])


class Assessment(NamedTuple):
    """How urgent a measuring point is. `Diagnosis` describes the attributes."""

    priority: Priority
    action: str
    zone: Zone | None
    findings: list[Finding]
    velocity_mm_s: float | None
    velocity_channel: str | None
    velocity_band_hz: tuple[float, float] | None
    peak_g: float | None
    high_frequency_g: float | None
    limits: Limits
    missing: list[str]
