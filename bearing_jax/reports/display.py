"""The units in which text, plots and reports show velocity and frequency."""

from dataclasses import dataclass

from bearing_jax.core.errors import InputError

PER_MM_S = {"mm/s": 1.0, "in/s": 1 / 25.4}
PER_HZ = {"Hz": 1.0, "CPM": 60.0}
SPELLINGS = {name.casefold(): name for name in (*PER_MM_S, *PER_HZ)} | {"ips": "in/s"}


@dataclass(frozen=True)
class Display:
    """The reader's units. Results and JSON are always in mm/s and Hz.

    Attributes:
        velocity_unit: "mm/s" or "in/s". Both are RMS.
        frequency_unit: "Hz", or "CPM" for cycles a minute.

    Example:
        >>> import bearing_jax as bj
        >>> display = bj.Display(velocity_unit="in/s", frequency_unit="CPM")
        >>> display.velocity(4.5), display.frequency(25.0)
        ('0.177 in/s', '1500 CPM')
    """

    velocity_unit: str = "mm/s"
    frequency_unit: str = "Hz"

    def __post_init__(self) -> None:
        for name, choices in (("velocity_unit", PER_MM_S), ("frequency_unit", PER_HZ)):
            given = getattr(self, name)
            unit = SPELLINGS.get(str(given).casefold())
            if unit not in choices:
                raise InputError(f"{name} must be {' or '.join(choices)}, got {given!r}")
            object.__setattr__(self, name, unit)

    @property
    def per_mm_s(self) -> float:
        """What to multiply a velocity in mm/s by."""
        return PER_MM_S[self.velocity_unit]

    @property
    def per_hz(self) -> float:
        """What to multiply a frequency in Hz by."""
        return PER_HZ[self.frequency_unit]

    def velocity_number(self, mm_s: float) -> str:
        """Write a velocity without its unit."""
        decimals = 2 if self.velocity_unit == "mm/s" else 3
        return f"{mm_s * self.per_mm_s:.{decimals}f}"

    def velocity(self, mm_s: float) -> str:
        """Write a velocity, as "4.50 mm/s" or "0.177 in/s"."""
        return f"{self.velocity_number(mm_s)} {self.velocity_unit}"

    def frequency_number(self, hz: float) -> str:
        """Write a frequency without its unit."""
        return f"{hz:.1f}" if self.frequency_unit == "Hz" else f"{hz * self.per_hz:.0f}"

    def frequency(self, hz: float) -> str:
        """Write a frequency, as "24.7 Hz" or "1480 CPM"."""
        return f"{self.frequency_number(hz)} {self.frequency_unit}"

    def band(self, band_hz: tuple[float, float]) -> str:
        """Write a band, as "10 to 1000 Hz"."""
        low, high = (hz * self.per_hz for hz in band_hz)
        return f"{low:.0f} to {high:.0f} {self.frequency_unit}"


METRIC = Display()
