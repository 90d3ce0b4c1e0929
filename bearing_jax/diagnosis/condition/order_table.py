"""The levels of a spectrum at 1X, its multiples and the machine's other forcing frequencies."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from bearing_jax.diagnosis.condition.meshes import Mesh, meshes_of
from bearing_jax.diagnosis.condition.peaks import LEAST_REACH_BINS, SpectralLine, line_near
from bearing_jax.diagnosis.condition.shaft import SIDEBAND_BINS, Shaft, is_passing, place_shaft
from bearing_jax.machine.machine import Machine
from bearing_jax.signal.line_spectra import LineSpectrum
from bearing_jax.signal.mains import MAINS_DRIFT, MAINS_HZ
from bearing_jax.speed.speed import NAMEPLATE_TOLERANCE, Speed

HARMONICS = tuple(range(1, 11))
THIRDS = (1 / 3, 2 / 3)
FRACTIONS = (0.5, 1.5, 2.5, 3.5, 4.5, *THIRDS)
LONE_HARMONIC = 5.0  # over the orders beside it


class OrderTable(NamedTuple):
    """RMS velocities in mm/s at a machine's forcing frequencies.

    Attributes:
        shaft_hz: The frequency of 1X.
        harmonics: At 1X to 10X, with the noise under each.
        is_line: For each of those, whether a line of the shaft's stands out of that noise.
        fractions: At the half and third orders of `FRACTIONS`. This and the rest are zero
            without a line.
        twice_mains_hz: Twice the supply's frequency.
        twice_mains: At that frequency, unless the line is likelier a harmonic of the shaft.
        pole_pass_hz: An induction motor's slip frequency times its poles.
        pole_pass: Of the pair of sidebands at that distance from 1X.
        meshes: The gear meshes that show.
        twice_mains_order: The harmonic of the shaft that cannot be told from twice the mains, or 0.
    """

    shaft_hz: float
    harmonics: list[float]
    is_line: list[bool]
    fractions: list[float]
    twice_mains_hz: float
    twice_mains: float
    pole_pass_hz: float
    pole_pass: float
    meshes: list[Mesh]
    twice_mains_order: int = 0

    def as_fields(self) -> dict[str, Any]:
        """Give the table as values that JSON can hold."""
        return self._asdict() | {"meshes": [mesh._asdict() for mesh in self.meshes]}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "OrderTable":
        """Undo `as_fields`."""
        return cls(**{**fields, "meshes": [Mesh(**mesh) for mesh in fields["meshes"]]})


def order_table(spectrum: LineSpectrum, speed: Speed, machine: Machine) -> OrderTable:
    """Read one sensor's lines.

    Args:
        spectrum: Its spectrum.
        speed: The shaft's speed. 1X is looked for within its error.
        machine: Its mains and teeth say which other lines to read.
    """
    shaft = place_shaft(spectrum, speed)
    supplies = [machine.mains] if machine.mains else MAINS_HZ
    mains_hz, electrical = max(
        ((hz, _twice_mains(shaft, hz, machine)) for hz in supplies),
        key=lambda pair: _level(pair[1]),
    )
    harmonics = [shaft.line(order) for order in HARMONICS]
    pole_pass, pole_pass_hz = max(_pole_pass(shaft, hz) for hz in supplies)

    def is_shafts(line: SpectralLine) -> bool:
        is_electrical = abs(line.hz - electrical.hz) < LEAST_REACH_BINS * spectrum.step_hz
        return line.is_clear and not (electrical.is_clear and is_electrical)

    fractions = [shaft.line(order) for order in FRACTIONS]
    return OrderTable(
        shaft_hz=shaft.hz,
        harmonics=[line.velocity for line in harmonics],
        is_line=[is_shafts(line) for line in harmonics],
        fractions=[line.velocity * is_shafts(line) for line in fractions],
        twice_mains_hz=2.0 * mains_hz,
        twice_mains=_level(electrical),
        pole_pass_hz=pole_pass_hz,
        pole_pass=pole_pass,
        meshes=meshes_of(shaft, machine),
        twice_mains_order=shaft.nearest_order(2 * mains_hz) * shaft.coincides_with(2 * mains_hz),
    )


def _level(line: SpectralLine) -> float:
    return line.velocity if line.is_clear else 0.0


def _twice_mains(shaft: Shaft, mains_hz: float, machine: Machine) -> SpectralLine:
    hz = 2.0 * mains_hz
    line = line_near(shaft.spectrum, hz, MAINS_DRIFT * hz)
    if not line.is_clear:
        return line
    order = shaft.nearest_order(hz)
    if not shaft.coincides_with(hz):
        return line._replace(is_clear=abs(line.hz - hz) <= abs(line.hz - order * shaft.hz))
    # The shaft makes no high harmonic alone, unless it is that of vanes or teeth.
    beside = max(shaft.line(order + step).velocity for step in (-1, 1))
    is_alone = order > 2 and line.velocity > LONE_HARMONIC * beside
    return line._replace(is_clear=is_alone and not is_passing(order, machine))


def _pole_pass(shaft: Shaft, mains_hz: float) -> tuple[float, float]:
    """The level and spacing of the sidebands that a broken rotor bar puts around 1X."""
    pole_pairs = max(int(mains_hz / shaft.hz), 1)
    slip = 1 - pole_pairs * shaft.hz / mains_hz
    spacing_hz = 2 * slip * mains_hz
    is_resolved = spacing_hz > SIDEBAND_BINS * shaft.spectrum.step_hz + shaft.smear * shaft.hz
    if slip > NAMEPLATE_TOLERANCE or not is_resolved:
        return 0.0, 0.0
    pair = [line_near(shaft.spectrum, shaft.hz + side * spacing_hz) for side in (-1, 1)]
    if not all(line.is_clear for line in pair):
        return 0.0, 0.0
    return math.hypot(*(line.velocity for line in pair)), spacing_hz
