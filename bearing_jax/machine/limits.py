"""The levels at which a machine needs attention."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import check_positive

Zone = Literal["A", "B", "C", "D"]
ZONES: tuple[Zone, ...] = ("A", "B", "C", "D")
FOUNDATIONS = ("rigid", "flexible")

# The A/B, B/C and C/D boundaries in mm/s RMS, as publicly quoted from ISO 10816-3:2009.
SMALL_KW, LARGE_KW = 15.0, 300.0
MEDIUM_MACHINES = {"rigid": (1.4, 2.8, 4.5), "flexible": (2.3, 4.5, 7.1)}
LARGE_MACHINES = {"rigid": (2.3, 4.5, 7.1), "flexible": (3.5, 7.1, 11.0)}
SIGNIFICANT_SHARE = 0.25  # of the B/C boundary; the standard's measure of a change that matters

# No standard sets these. They are an alert and a danger level at `REFERENCE_RPM`, in g.
HIGH_FREQUENCY_G = (0.75, 3.0)
PEAK_G = (4.0, 12.0)
REFERENCE_RPM = 1500.0
SLOWER_EXPONENT = 0.75  # the same damage is struck more softly on a slower shaft
FASTER_EXPONENT = 0.5
SCALE_RANGE = (0.2, 3.0)


class Limits(NamedTuple):
    """The limits for one machine at one speed.

    Attributes:
        velocity_mm_s: The RMS velocities at which zones B, C and D begin. C is the alarm.
        high_frequency_g: The alert and danger levels of the RMS acceleration above 1 kHz.
        peak_g: The alert and danger levels of the peak acceleration.
        basis: Where the velocity's limits come from, in words.
    """

    velocity_mm_s: tuple[float, ...]
    high_frequency_g: tuple[float, ...]
    peak_g: tuple[float, ...]
    basis: str

    @property
    def alarm_mm_s(self) -> float:
        """The boundary between zones B and C."""
        return self.velocity_mm_s[1]

    @property
    def significant_mm_s(self) -> float:
        """The least change of velocity that matters."""
        return SIGNIFICANT_SHARE * self.alarm_mm_s

    def zone(self, velocity_mm_s: float | None) -> Zone | None:
        """Return the zone of an RMS velocity, or None if that is not known."""
        if velocity_mm_s is None:
            return None
        return ZONES[bisect_right(self.velocity_mm_s, velocity_mm_s)]


def usual_limits(rpm: float, power_kw: float | None, foundation: str | None) -> Limits:
    """Look up the limits. Whatever is not known of the machine is taken at its strictest."""
    is_large = power_kw is not None and power_kw > LARGE_KW
    table = LARGE_MACHINES if is_large else MEDIUM_MACHINES
    size = "over 300 kW" if is_large else "15 to 300 kW"
    support = foundation or "rigid"
    if power_kw is None or power_kw < SMALL_KW:
        size += " (assumed)" if power_kw is None else " (the nearest class)"
    basis = f"ISO 10816-3, {size}, {support} foundation{'' if foundation else ' (assumed)'}"
    exponent = SLOWER_EXPONENT if rpm < REFERENCE_RPM else FASTER_EXPONENT
    least, most = SCALE_RANGE
    scale = min(max((rpm / REFERENCE_RPM) ** exponent, least), most)
    return Limits(
        velocity_mm_s=table[support],
        high_frequency_g=tuple(round(scale * level, 2) for level in HIGH_FREQUENCY_G),
        peak_g=tuple(round(scale * level, 2) for level in PEAK_G),
        basis=basis,
    )


def checked_limits(name: str, given: Sequence[Any] | None, count: int) -> tuple[float, ...] | None:
    """Refuse a user's own limits unless they are `count` rising numbers."""
    if given is None:
        return None
    levels = np.ravel(np.asarray(given, object)).tolist()
    for level in levels:
        check_positive(f"each of {name}", level)
    if len(levels) != count or any(low >= high for low, high in pairwise(levels)):
        raise InputError(f"{name} must be {count} rising numbers, got {given!r}")
    return tuple(map(float, levels))
