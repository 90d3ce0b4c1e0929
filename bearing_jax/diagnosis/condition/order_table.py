"""The levels of a spectrum at 1X, its multiples and the machine's other forcing frequencies."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

from bearing_jax.diagnosis.condition.peaks import LEAST_REACH_BINS, SpectralLine, line_near
from bearing_jax.machine.machine import Machine
from bearing_jax.signal.line_spectra import LineSpectrum
from bearing_jax.signal.mains import MAINS_DRIFT, MAINS_HZ
from bearing_jax.speed.speed import NAMEPLATE_TOLERANCE, Speed

HARMONICS = tuple(range(1, 11))
HALF_ORDERS = (0.5, 1.5, 2.5, 3.5, 4.5)
ERRORS = 3.0  # how many of the speed's standard errors a line may lie off
WANDER = 0.002  # of a speed that counts as steady
WIDEST_SMEAR = 0.2  # in orders; past this, neighbouring orders run together
PARTING_BINS = 0.3  # two lines that are nearer cannot be told apart, even by where the top lies

MESH_HARMONICS = (1, 2, 3)
SIDEBANDS = (1, 2, 3)
FEWEST_TEETH, MOST_TEETH = 12, 150  # of a gear that was not declared
MESH_MISS = 0.1  # in orders
MESH_SHARE = 0.3  # of the acceleration's power above 10X, for such a gear's mesh and sidebands
MESH_HUMP = 4.0  # a mesh stands this far over the line at half its order; harmonics do not
PASSING_HARMONICS = 4
LONE_HARMONIC = 5.0  # over the orders beside it
SIDEBAND_BINS = 3.0  # sidebands that are nearer to their line lie under its skirt


class Mesh(NamedTuple):
    """One harmonic of a gear mesh, with its sidebands.

    Attributes:
        order: Its frequency as a multiple of the running speed.
        velocity: The RMS of the line and its sidebands together, in mm/s.
        acceleration: The same in g.
        sideband_ratio: The sum of its sidebands' amplitudes over its own.
        spacing: That of the sidebands, in orders: 1, or the speed of the gear that it drives.
    """

    order: int
    velocity: float
    acceleration: float
    sideband_ratio: float
    spacing: float = 1.0


class OrderTable(NamedTuple):
    """RMS velocities in mm/s at a machine's forcing frequencies.

    Attributes:
        shaft_hz: The frequency of 1X.
        harmonics: At 1X to 10X, with the noise under each.
        is_line: For each of those, whether a line of the shaft's stands out of that noise.
        half_orders: At 0.5X, 1.5X and so on to 4.5X. This and the rest are zero without a line.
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
    half_orders: list[float]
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


class _Shaft(NamedTuple):
    """A spectrum with 1X placed in it. `smear` is how far the speed strays, as a share of it."""

    spectrum: LineSpectrum
    hz: float
    error_hz: float
    smear: float

    def line(self, order: float) -> SpectralLine:
        """Read the line at a multiple of the running speed."""
        widest_hz = WIDEST_SMEAR * self.hz
        reach_hz = min(order * ERRORS * self.error_hz, widest_hz)
        smear_hz = order * self.smear * self.hz
        line = line_near(self.spectrum, order * self.hz, reach_hz, min(smear_hz, widest_hz))
        return line if smear_hz <= 2 * widest_hz else line._replace(is_clear=False)

    def nearest_order(self, hz: float) -> int:
        """The harmonic of the shaft that is nearest to a frequency."""
        return max(round(hz / self.hz), 1)

    def coincides_with(self, mains_hz: float) -> bool:
        """Whether a harmonic is too near a multiple of the mains to be told from it."""
        order = self.nearest_order(mains_hz)
        blur_hz = max(
            PARTING_BINS * self.spectrum.step_hz,
            order * ERRORS * self.error_hz,
            order * (self.smear - WANDER) * self.hz,
            MAINS_DRIFT * mains_hz,
        )
        return abs(order * self.hz - mains_hz) < blur_hz


def order_table(spectrum: LineSpectrum, speed: Speed, machine: Machine) -> OrderTable:
    """Read one sensor's lines.

    Args:
        spectrum: Its spectrum.
        speed: The shaft's speed. 1X is looked for within its error.
        machine: Its mains and teeth say which other lines to read.
    """
    shaft = _place_shaft(spectrum, speed)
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

    halves = [shaft.line(order) for order in HALF_ORDERS]
    return OrderTable(
        shaft_hz=shaft.hz,
        harmonics=[line.velocity for line in harmonics],
        is_line=[is_shafts(line) for line in harmonics],
        half_orders=[line.velocity * is_shafts(line) for line in halves],
        twice_mains_hz=2.0 * mains_hz,
        twice_mains=_level(electrical),
        pole_pass_hz=pole_pass_hz,
        pole_pass=pole_pass,
        meshes=_meshes(shaft, machine),
        twice_mains_order=shaft.nearest_order(2 * mains_hz) * shaft.coincides_with(2 * mains_hz),
    )


def _level(line: SpectralLine) -> float:
    return line.velocity if line.is_clear else 0.0


def _place_shaft(spectrum: LineSpectrum, speed: Speed) -> _Shaft:
    """Take the speed from the top of 1X, or else of 2X. Higher lines may be the mains'."""
    slowest, fastest = speed.range_hz
    smear = WANDER + max(1 - slowest / speed.hz, fastest / speed.hz - 1)
    stated = _Shaft(spectrum, float(speed.hz), float(speed.error * speed.hz), float(smear))
    if smear > 2 * WANDER and smear * speed.hz > spectrum.step_hz / 2:
        return stated  # a smeared line's top is not at the mean speed
    near = ERRORS * speed.error if speed.confirmed else speed.tolerance
    for share, order in product((near, speed.tolerance / 3), (1, 2)):
        line = line_near(spectrum, order * speed.hz, order * share * speed.hz)
        if line.is_clear:
            return stated._replace(hz=line.hz / order, error_hz=line.error_hz / order)
    return stated


def _twice_mains(shaft: _Shaft, mains_hz: float, machine: Machine) -> SpectralLine:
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


def is_passing(order: float, machine: Machine) -> bool:
    """Whether the machine's vanes or teeth make a line at this order, even when it is sound."""
    counts = (*machine.vanes, *machine.teeth)
    return any(order % count == 0 and order <= PASSING_HARMONICS * count for count in counts)


def _pole_pass(shaft: _Shaft, mains_hz: float) -> tuple[float, float]:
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


def _meshes(shaft: _Shaft, machine: Machine) -> list[Mesh]:
    if not machine.teeth:
        return _undeclared_mesh(shaft, machine)
    orders = sorted({harmonic * teeth for teeth in machine.teeth for harmonic in MESH_HARMONICS})
    lines = {order: shaft.line(order) for order in orders}
    return [_mesh(shaft, order, line, machine) for order, line in lines.items() if line.is_clear]


def _undeclared_mesh(shaft: _Shaft, machine: Machine) -> list[Mesh]:
    """Take the strongest high line for a mesh if it is at a whole order and rules the spectrum."""
    spectrum = shaft.spectrum
    band = spectrum.bins((FEWEST_TEETH - 0.5) * shaft.hz, MOST_TEETH * shaft.hz)
    power = spectrum.acceleration[band]
    if not len(power):
        return []
    hz = (band.start + int(power.argmax())) * spectrum.step_hz
    order = round(hz / shaft.hz)
    line = line_near(spectrum, hz, smear_hz=min(shaft.smear * hz, WIDEST_SMEAR * shaft.hz))
    leeway = MESH_MISS + order * (shaft.smear + ERRORS * shaft.error_hz / shaft.hz)
    if not line.is_clear or abs(line.hz / shaft.hz - order) > leeway or is_passing(order, machine):
        return []
    if line.acceleration < MESH_HUMP * shaft.line(order // 2).acceleration:
        return []
    mesh = _mesh(shaft, order, line, machine)
    return [mesh] if mesh.acceleration**2 >= MESH_SHARE * power.sum() else []


def _mesh(shaft: _Shaft, order: int, line: SpectralLine, machine: Machine) -> Mesh:
    """Take the sidebands of whichever gear modulates the mesh most."""
    own = [teeth for teeth in machine.teeth if order % teeth == 0]
    spacings = {1.0} | {teeth / other for teeth in own for other in machine.teeth}
    meshes = [_with_sidebands(shaft, order, line, spacing) for spacing in sorted(spacings)]
    return max(meshes, key=lambda mesh: mesh.sideband_ratio)


def _with_sidebands(shaft: _Shaft, order: int, line: SpectralLine, spacing: float) -> Mesh:
    spacing_hz = spacing * shaft.hz
    smear_hz = min(shaft.smear * line.hz, WIDEST_SMEAR * spacing_hz)
    offsets = [side * step * spacing_hz for step in SIDEBANDS for side in (-1, 1)]
    around = [line_near(shaft.spectrum, line.hz + hz, smear_hz, smear_hz) for hz in offsets]
    sidebands = [one for one in around if one.is_clear]
    is_resolved = spacing_hz > SIDEBAND_BINS * shaft.spectrum.step_hz
    if len(sidebands) < 2 or not is_resolved:  # modulation makes them in pairs
        sidebands = []
    return Mesh(
        order=order,
        velocity=math.hypot(line.velocity, *(one.velocity for one in sidebands)),
        acceleration=math.hypot(line.acceleration, *(one.acceleration for one in sidebands)),
        sideband_ratio=sum(one.acceleration for one in sidebands) / line.acceleration,
        spacing=spacing,
    )
