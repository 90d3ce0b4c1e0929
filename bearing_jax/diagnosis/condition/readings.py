"""One sensor's samples, reduced to its levels and an order table."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bearing_jax.core.units import GRAVITY, UNITS, motion_of
from bearing_jax.diagnosis.condition.order_table import OrderTable, order_table
from bearing_jax.diagnosis.condition.overall_velocity import overall_velocity
from bearing_jax.diagnosis.condition.peaks import SEARCHED_RATIO, line_near
from bearing_jax.machine.machine import Machine
from bearing_jax.signal.line_spectra import SLOW_FROM_HZ, LineSpectrum, line_spectrum, velocity_band
from bearing_jax.speed.speed import Speed

HIGH_FREQUENCY_HZ = (1000.0, 20_000.0)
NARROWEST_HIGH_BAND_HZ = 250.0
FLOOR_CELL_BINS = 32  # too many for a line to lift a cell's median
FLOOR_CELL_HZ = 64.0  # and too wide for one that a wandering speed smears
PEAK_STRETCHES = 4
STEADINESS_SAMPLES = 8192
NORMAL_MEDIAN = 0.6745  # of the magnitude of Gaussian noise, over its RMS
BELOW_1X = 0.8
SKI_SLOPE_SHARE = 0.9  # of the velocity's power, in the band's lowest octave; white noise has half
LONE_KNOCK = 2.0  # a peak this many times the recurring one
RUN_UP = 0.03  # a wider range of speeds smears the orders, so they are read after order tracking


class Tone(NamedTuple):
    """A line's frequency, and its RMS velocity in mm/s."""

    hz: float
    velocity: float


class Readings(NamedTuple):
    """All that the findings and the priority need of one sensor, as plain numbers.

    Without a unit the samples are treated as g. The figures can then be compared with others from
    the same sensor, but not with limits.

    Attributes:
        calibrated: Whether the unit is known, so that velocities are in mm/s and the rest in g.
        band_hz: The band of `velocity`.
        velocity: The overall RMS velocity.
        peak: The acceleration's largest distance from its mean. None for a velocity sensor, as are
            the next three.
        recurring_peak: The peak that half of its quarters reach, so not a knock or a drift.
        high_frequency: The RMS acceleration from 1 to 20 kHz. None if the rate is too low.
        floor: The part of `high_frequency` that is steady noise, and neither lines nor impacts.
        table: The levels at 1X, its multiples and the machine's other forcing frequencies.
        ski_slope: The part of `velocity` that a settling sensor makes: noise at the bottom of the
            band that dwarfs all else. Zero if there is none.
        strongest: The line that holds most of `velocity`, if one does.
        below_band: The highest line between 2 Hz and the band, such as a belt's, if there is one.
        knocks_at_1x: Whether impacts repeat once a turn. Only a diagnosis can tell.
        jolt: The part of `velocity` that one brief jolt makes, if it dwarfs the rest, or else zero.
    """

    calibrated: bool
    band_hz: tuple[float, float]
    velocity: float
    peak: float | None
    recurring_peak: float | None
    high_frequency: float | None
    floor: float | None
    table: OrderTable
    ski_slope: float = 0.0
    strongest: Tone | None = None
    below_band: Tone | None = None
    knocks_at_1x: bool = False
    jolt: float = 0.0

    @property
    def one_x(self) -> float:
        """The RMS velocity at the running speed."""
        return self.table.harmonics[0]

    @property
    def lasting_velocity(self) -> float:
        """The velocity without what a settling sensor or one jolt adds."""
        return math.sqrt(max(self.velocity**2 - max(self.ski_slope, self.jolt) ** 2, 0))

    @property
    def lasting_peak(self) -> float | None:
        """The peak acceleration, or the recurring one if a lone knock makes the peak."""
        if self.peak and self.recurring_peak and self.peak > LONE_KNOCK * self.recurring_peak:
            return self.recurring_peak
        return self.peak

    def as_fields(self) -> dict[str, Any]:
        """Give the readings as values that JSON can hold."""
        return self._asdict() | {"table": self.table.as_fields()}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Readings":
        """Undo `as_fields`."""
        table = OrderTable.from_fields(fields["table"])
        tones = {name: Tone(*fields[name]) for name in ("strongest", "below_band") if fields[name]}
        return cls(**{**fields, **tones, "band_hz": tuple(fields["band_hz"]), "table": table})


def measure(
    samples: np.ndarray,
    fs: float,
    unit: str | None,
    speed: Speed,
    machine: Machine,
    tracked: np.ndarray | None = None,
) -> tuple[Readings, LineSpectrum]:
    """Measure one sensor.

    Args:
        samples: Its signal, all finite.
        fs: The sample rate in Hz.
        unit: The signal's unit, if it is known.
        speed: The shaft's speed. 1X is looked for within its error.
        machine: Its mains, vanes and teeth say which other lines to read.
        tracked: The signal after order tracking, if the speed changes.

    Returns:
        The readings, and the spectrum that their order table was read from.
    """
    motion = motion_of(unit) or UNITS["g"]
    spectrum = line_spectrum(samples, fs, unit, speed.hz)
    by_order = spectrum
    slowest, fastest = speed.relative_range
    if tracked is not None and fastest - slowest > RUN_UP:
        by_order = line_spectrum(tracked, fs, unit, speed.hz)
        speed = replace(speed, relative_range=(1.0, 1.0))
    table = order_table(by_order, speed, machine)
    band_hz = velocity_band(spectrum, table.shaft_hz)
    peak = recurring_peak = high_frequency = floor = None
    # A velocity sensor hears little above 1 kHz, and differentiating it would amplify its noise.
    if motion.integrations:
        peak, recurring_peak = (size * motion.si / GRAVITY for size in _peaks(samples))
        high_frequency, floor = _high_frequency(spectrum)
        floor = floor and floor * _steadiness(samples)
    velocity, jolt = overall_velocity(
        samples, fs, spectrum, band_hz, speed.hz, is_acceleration=bool(motion.integrations)
    )
    strongest = _highest_line(spectrum, *band_hz)
    if strongest and strongest.velocity**2 < velocity**2 / 2:
        strongest = None
    lowest_share = _lowest_share(spectrum, band_hz, table.shaft_hz)
    is_ski_slope = lowest_share**2 > SKI_SLOPE_SHARE and not strongest
    readings = Readings(
        calibrated=motion_of(unit) is not None,
        band_hz=band_hz,
        velocity=velocity,
        peak=peak,
        recurring_peak=recurring_peak,
        high_frequency=high_frequency,
        floor=floor,
        table=table,
        ski_slope=lowest_share * velocity if is_ski_slope else 0.0,
        jolt=0.0 if strongest else jolt,
        strongest=strongest,
        below_band=_highest_line(spectrum, SLOW_FROM_HZ, band_hz[0] - spectrum.step_hz),
    )
    return readings, by_order


def _lowest_share(spectrum: LineSpectrum, band_hz: tuple[float, float], shaft_hz: float) -> float:
    """The RMS velocity in the band's lowest octave, short of 1X, over that of the whole band."""
    lowest = spectrum.velocity_in(band_hz[0], min(2 * band_hz[0], BELOW_1X * shaft_hz))
    return lowest and lowest / spectrum.velocity_in(*band_hz)


def _highest_line(spectrum: LineSpectrum, low_hz: float, high_hz: float) -> Tone | None:
    if high_hz <= low_hz:
        return None
    middle_hz, reach_hz = (low_hz + high_hz) / 2, (high_hz - low_hz) / 2
    line = line_near(spectrum, middle_hz, reach_hz, least_ratio=SEARCHED_RATIO)
    return Tone(hz=line.hz, velocity=line.velocity) if line.is_clear else None


def _peaks(samples: np.ndarray) -> tuple[float, float]:
    starts = np.arange(PEAK_STRETCHES) * len(samples) // PEAK_STRETCHES
    highest = np.maximum.reduceat(samples, starts).astype(float)
    lowest = np.minimum.reduceat(samples, starts).astype(float)
    means = np.array([stretch.mean() for stretch in np.split(samples, starts[1:])], float)
    peak = max(highest.max() - means.mean(), means.mean() - lowest.min())
    own_peaks = np.sort(np.maximum(highest - means, means - lowest))  # a drift is in none of these
    return float(peak), float(own_peaks[PEAK_STRETCHES // 2])


def _steadiness(samples: np.ndarray) -> float:
    """The share of the high frequencies' RMS that goes on between impacts: 1 for plain noise."""
    stride = len(samples) // STEADINESS_SAMPLES + 1
    steps = np.abs(samples[1::stride].astype(float) - samples[:-1:stride])  # a simple high pass
    rms = np.sqrt(np.mean(steps**2))
    median = np.partition(steps, len(steps) // 2)[len(steps) // 2]
    return float(min(median / NORMAL_MEDIAN / rms, 1)) if rms else 1.0


def _high_frequency(spectrum: LineSpectrum) -> tuple[float | None, float | None]:
    """The RMS of the high band, and of its floor."""
    power = spectrum.acceleration[spectrum.bins(*HIGH_FREQUENCY_HZ)]
    if len(power) * spectrum.step_hz < NARROWEST_HIGH_BAND_HZ:
        return None, None
    some = power[:: math.ceil(FLOOR_CELL_HZ / FLOOR_CELL_BINS / spectrum.step_hz)]
    width = min(FLOOR_CELL_BINS, len(some))
    cells = some[: len(some) // width * width].reshape(-1, width)
    medians = np.sort(cells, axis=1)[:, width // 2]
    # Wilson and Hilferty's ratio of the median to the mean, for an average of periodograms.
    median_share = (1 - 1 / (9 * spectrum.averages)) ** 3
    total = power.sum()
    floor = min(medians.mean() * len(power) / median_share, total)
    return float(np.sqrt(total)), float(np.sqrt(floor))
