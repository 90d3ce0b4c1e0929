"""A spectrum with the running speed placed in it, so that it can be read by order."""

from itertools import product
from typing import NamedTuple

from bearing_jax.diagnosis.condition.peaks import SpectralLine, line_near
from bearing_jax.machine.machine import Machine
from bearing_jax.signal.line_spectra import LineSpectrum
from bearing_jax.signal.mains import MAINS_DRIFT
from bearing_jax.speed.speed import Speed

ERRORS = 3.0  # how many of the speed's standard errors a line may lie off
WANDER = 0.002  # of a speed that counts as steady
WIDEST_SMEAR = 0.2  # in orders; past this, neighbouring orders run together
PARTING_BINS = 0.3  # two lines that are nearer cannot be told apart, even by where the top lies
PASSING_HARMONICS = 4
SIDEBAND_BINS = 3.0  # sidebands that are nearer to their line lie under its skirt


class Shaft(NamedTuple):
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


def place_shaft(spectrum: LineSpectrum, speed: Speed) -> Shaft:
    """Take the speed from the top of 1X, or else of 2X. Higher lines may be the mains'."""
    slowest, fastest = speed.range_hz
    smear = WANDER + max(1 - slowest / speed.hz, fastest / speed.hz - 1)
    stated = Shaft(spectrum, float(speed.hz), float(speed.error * speed.hz), float(smear))
    if smear > 2 * WANDER and smear * speed.hz > spectrum.step_hz / 2:
        return stated  # a smeared line's top is not at the mean speed
    near = ERRORS * speed.error if speed.confirmed else speed.tolerance
    for share, order in product((near, speed.tolerance / 3), (1, 2)):
        line = line_near(spectrum, order * speed.hz, order * share * speed.hz)
        if line.is_clear:
            return stated._replace(hz=line.hz / order, error_hz=line.error_hz / order)
    return stated


def is_passing(order: float, machine: Machine) -> bool:
    """Whether the machine's vanes or teeth make a line at this order, even when it is sound."""
    counts = (*machine.vanes, *machine.teeth)
    return any(order % count == 0 and order <= PASSING_HARMONICS * count for count in counts)
