"""Units of vibration."""

import re
from typing import NamedTuple

from bearing_jax.core.errors import InputError

GRAVITY = 9.80665  # m/s2


class Motion(NamedTuple):
    """What a unit of vibration measures.

    Attributes:
        si: One of the unit, in metres and seconds.
        integrations: How many lead to velocity: 1 for an acceleration and 0 for a velocity.
    """

    si: float
    integrations: int


_LENGTHS = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "in": 0.0254, "ft": 0.3048}
UNITS = {
    "g": Motion(GRAVITY, 1),
    "mg": Motion(GRAVITY / 1000, 1),
    **{f"{name}/s2": Motion(size, 1) for name, size in _LENGTHS.items()},
    **{f"{name}/s": Motion(size, 0) for name, size in _LENGTHS.items()},
    "ips": Motion(0.0254, 0),
}
VOLTAGES = {"V": 1.0, "mV": 1e-3, "uV": 1e-6}


def motion_of(unit: str | None) -> Motion | None:
    """Look up a unit however it is spelt. Return None unless it is acceleration or velocity."""
    plain = re.sub(r"[\s^*']", "", (unit or "").casefold()).replace("sec", "s")
    plain = re.sub(r"[.·]?s(-2|⁻²)$|/s/s$|/s²$", "/s2", plain).replace("μ", "u")
    return UNITS.get("g" if plain in ("gs", "g-s") else plain)


def volts_in(unit: str | None) -> float | None:
    """Return one of a unit in volts, however it is spelt, or None if it is no voltage."""
    plain = re.sub(r"olts?$", "", (unit or "").strip().casefold())
    plain = plain.replace("milli", "m").replace("micro", "u").replace("μ", "u")
    return VOLTAGES.get(plain.replace("v", "V"))


def check_unit(unit: str | None) -> None:
    """Refuse a unit that is not an acceleration, a velocity or a voltage. None is allowed."""
    if unit is not None and motion_of(str(unit)) is None and volts_in(str(unit)) is None:
        raise InputError(f"unit must be one of {', '.join([*UNITS, *VOLTAGES])}; got {unit!r}")
