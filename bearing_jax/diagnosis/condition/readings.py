"""One sensor's samples, reduced to its levels and an order table."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bearing_jax.core.units import GRAVITY, UNITS, motion_of
from bearing_jax.diagnosis.condition.order_table import OrderTable, order_table
from bearing_jax.machine.machine import Machine
from bearing_jax.signal.line_spectra import LineSpectrum, line_spectrum, velocity_band
from bearing_jax.speed.speed import Speed

HIGH_FREQUENCY_HZ = (1000.0, 20_000.0)
NARROWEST_HIGH_BAND_HZ = 250.0
FLOOR_CELL_BINS = 32  # too wide for a line to lift a cell's median
PEAK_STRETCHES = 4
STEADINESS_SAMPLES = 8192
NORMAL_MEDIAN = 0.6745  # of the magnitude of Gaussian noise, over its RMS
BELOW_1X = 0.8
SKI_SLOPE_SHARE = 0.5  # of the velocity's power, in the band's lowest octave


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
        recurring_peak: The peak that half of the recording's quarters reach, so not a lone knock.
        high_frequency: The RMS acceleration from 1 to 20 kHz. None if the rate is too low.
        floor: The part of `high_frequency` that is steady noise, and neither lines nor impacts.
        table: The levels at 1X, its multiples and the machine's other forcing frequencies.
        is_ski_slope: Whether most of the velocity is noise at the bottom of its band.
        knocks_at_1x: Whether impacts repeat once a turn. Only a diagnosis can tell.
    """

    calibrated: bool
    band_hz: tuple[float, float]
    velocity: float
    peak: float | None
    recurring_peak: float | None
    high_frequency: float | None
    floor: float | None
    table: OrderTable
    is_ski_slope: bool
    knocks_at_1x: bool = False

    @property
    def one_x(self) -> float:
        """The RMS velocity at the running speed."""
        return self.table.harmonics[0]

    def as_fields(self) -> dict[str, Any]:
        """Give the readings as values that JSON can hold."""
        return self._asdict() | {"table": self.table.as_fields()}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Readings":
        """Undo `as_fields`."""
        table = OrderTable.from_fields(fields["table"])
        return cls(**{**fields, "band_hz": tuple(fields["band_hz"]), "table": table})


def measure(
    samples: np.ndarray, fs: float, unit: str | None, speed: Speed, machine: Machine
) -> tuple[Readings, LineSpectrum]:
    """Measure one sensor.

    Args:
        samples: Its signal, all finite.
        fs: The sample rate in Hz.
        unit: The signal's unit, if it is known.
        speed: The shaft's speed. 1X is looked for within its error.
        machine: Its mains, vanes and teeth say which other lines to read.

    Returns:
        The readings, and the spectrum that they were read from.
    """
    motion = motion_of(unit) or UNITS["g"]
    spectrum = line_spectrum(samples, fs, unit, speed.hz)
    table = order_table(spectrum, speed, machine)
    band_hz = velocity_band(spectrum, table.shaft_hz)
    peak = recurring_peak = high_frequency = floor = None
    # A velocity sensor hears little above 1 kHz, and differentiating it would amplify its noise.
    if motion.integrations:
        peak, recurring_peak = (size * motion.si / GRAVITY for size in _peaks(samples))
        high_frequency, floor = _high_frequency(spectrum)
        floor = floor and floor * _steadiness(samples)
    power = spectrum.velocity[spectrum.bins(*band_hz)].sum()
    lowest = spectrum.bins(band_hz[0], min(2 * band_hz[0], BELOW_1X * table.shaft_hz))
    readings = Readings(
        calibrated=motion_of(unit) is not None,
        band_hz=band_hz,
        velocity=float(np.sqrt(power)),
        peak=peak,
        recurring_peak=recurring_peak,
        high_frequency=high_frequency,
        floor=floor,
        table=table,
        is_ski_slope=bool(spectrum.velocity[lowest].sum() > SKI_SLOPE_SHARE * power),
    )
    return readings, spectrum


def _peaks(samples: np.ndarray) -> tuple[float, float]:
    starts = np.arange(PEAK_STRETCHES) * len(samples) // PEAK_STRETCHES
    mean = samples.mean(dtype=float)
    highest = np.maximum.reduceat(samples, starts) - mean
    lowest = mean - np.minimum.reduceat(samples, starts)
    peaks = np.sort(np.maximum(highest, lowest))
    return float(peaks[-1]), float(peaks[PEAK_STRETCHES // 2])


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
    width = min(FLOOR_CELL_BINS, len(power))
    cells = power[: len(power) // width * width].reshape(-1, width)
    medians = np.sort(cells, axis=1)[:, width // 2]
    # Wilson and Hilferty's ratio of the median to the mean, for an average of periodograms.
    median_share = (1 - 1 / (9 * spectrum.averages)) ** 3
    total = power.sum()
    floor = min(medians.mean() * len(power) / median_share, total)
    return float(np.sqrt(total)), float(np.sqrt(floor))
