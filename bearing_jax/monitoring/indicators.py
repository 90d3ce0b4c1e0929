"""The figures that are trended for one sensor, all in g or mm/s."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.fft

from bearing_jax.diagnosis.condition.readings import Readings
from bearing_jax.diagnosis.results import Verdict
from bearing_jax.machine.signatures import DEFECTS, FAULTS, Fault
from bearing_jax.signal.line_spectra import LineSpectrum

BANDS_HZ = {
    "band_10_250": (10.0, 250.0),
    "band_250_500": (250.0, 500.0),
    "band_500_1000": (500.0, 1000.0),
    "band_1000_2000": (1000.0, 2000.0),
    "band_2000_4000": (2000.0, 4000.0),
    "band_4000_8000": (4000.0, 8000.0),
    "band_8000_20000": (8000.0, 20_000.0),
}
VELOCITIES = ("velocity", "one_x")
OVERALL = ("velocity", "high_frequency", "peak")
LINES = (*FAULTS, "bearing")  # the last is for a defect whose part cannot be told
NAMES = (*VELOCITIES, "high_frequency", "peak", "impulsiveness", *BANDS_HZ, *LINES)
COLUMNS = {name: column for column, name in enumerate(NAMES)}
LABELS: dict[str, str] = {
    "velocity": "overall velocity",
    "one_x": "1X velocity",
    "high_frequency": "high-frequency acceleration",
    "peak": "peak acceleration",
    "impulsiveness": "impulsiveness",
    **{name: f"{low:,.0f} to {high:,.0f} Hz band" for name, (low, high) in BANDS_HZ.items()},
    **{str(name): f"{one.display_name} line ({one.rate_name})" for name, one in DEFECTS.items()},
    "bearing": "bearing defect's line",
}

# The edges of the cells of a waterfall: 16 to an octave, from 5 Hz to 20 kHz.
CELL_EDGES_HZ = 5 * 2 ** (np.arange(193) / 16)
QUIETEST_CELL_DB = -160  # under 1 g

LIKE_SPEED = 1.1  # a line may move by this factor between snapshots that are compared
LEAST_BAND_WIDTH = 1.2  # of what the sample rate leaves of a band: its top over its bottom
KURTOSIS_PARTS = 4
KURTOSIS_SAMPLES = 2**16  # the most that are used of each part
REPETITION_BAND_HZ = (5.0, 1500.0)
REPETITION_SAMPLES = 2**17
NOISE_OVER_MEDIAN = 4.5  # the highest line of plain noise seldom passes this multiple of the median
LONE_KNOCK = 2.0  # a peak this many times the one that recurs


class ConditionIndicators(NamedTuple):
    """What one channel shows in one snapshot.

    Attributes:
        verdict: The channel's verdict, as in `Diagnosis`. None if the bearing was not looked at.
        reason: Why, in words.
        levels: Each indicator that could be measured, by name. Velocities are RMS values in mm/s,
            impulsiveness is a kurtosis, and the rest are in g. With no unit they are relative.
        masks: Each band's level if the lines just beside it are counted too.
        clear: The faults whose lines are no accident, however shallow they are.
        readings: Its levels and its order table.
        top_hz: The highest frequency that the recording holds.
        cells: A coarse spectrum as text, with a byte for each cell. `spectra_of` reads it.
        repetition: How plainly its impacts repeat, from 1 up. Screening measures it, in place of
            a diagnosis.
        second: A second fault, if one shows too.
        defect_hz: The rate of the defect that the verdict names, or of impacts that are unclear.
        is_suspect: Whether it holds impacts that are sharp, or that clearly repeat.
        retake: What is wrong with it as a measurement, if that could hide a fault.
        is_flawed: Whether that also falsifies its levels, as clipping or a dropout does.
        is_short: Whether it holds too few turns to rule out a bearing defect.
    """

    verdict: Verdict | None
    reason: str
    levels: dict[str, float]
    masks: dict[str, float]
    clear: list[str]
    readings: Readings
    top_hz: float
    cells: str
    repetition: float = 1.0
    second: Fault | None = None
    defect_hz: float | None = None
    is_suspect: bool = False
    retake: str | None = None
    is_flawed: bool = False
    is_short: bool = False

    @property
    def velocity_mm_s(self) -> float | None:
        """The overall RMS velocity, if the unit is known."""
        return self.readings.velocity if self.readings.calibrated else None

    @property
    def has_lone_knock(self) -> bool:
        """Whether one knock, as from a tool or a cable, towers over the rest of the snapshot."""
        return (self.readings.peak or 0) > LONE_KNOCK * (self.readings.recurring_peak or 0)

    @property
    def shows_rotation(self) -> bool:
        """Whether a line of the shaft's or of a bearing's stands out."""
        return any(self.readings.table.is_line[:3]) or self.verdict in LINES

    def as_fields(self) -> dict[str, Any]:
        """Give the indicators as values that JSON can hold."""
        return self._asdict() | {"readings": self.readings.as_fields()}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "ConditionIndicators":
        """Undo `as_fields`."""
        return cls(**{**fields, "readings": Readings.from_fields(fields["readings"])})


def among(*names: str) -> np.ndarray:
    """Mark some indicators, in a row that has a column for each of `NAMES`."""
    return np.isin(NAMES, names)


def unit_of(name: str, calibrated: bool) -> str:
    """Name an indicator's unit, for a label."""
    if name == "impulsiveness":
        return "kurtosis"
    if not calibrated:
        return "relative"
    return "mm/s RMS" if name in VELOCITIES else "g" if name == "peak" else "g RMS"


def column_name(name: str, calibrated: bool) -> str:
    """Name an indicator with its unit, for a table."""
    if name == "impulsiveness":
        return name
    stem = f"{name}_line" if name in LINES else "recurring_peak" if name == "peak" else name
    return f"{stem}_{'relative' if not calibrated else 'mm_s' if name in VELOCITIES else 'g'}"


def spectra_of(history: Sequence[ConditionIndicators]) -> np.ndarray:
    """Give each snapshot's RMS acceleration between each two of `CELL_EDGES_HZ`, to 1 dB."""
    cells = np.frombuffer(bytes.fromhex("".join(one.cells for one in history)), np.uint8)
    levels_db = cells.reshape(-1, len(CELL_EDGES_HZ) - 1) + np.float32(QUIETEST_CELL_DB)
    tops_hz = np.array([one.top_hz for one in history])[:, None]
    return np.where(CELL_EDGES_HZ[1:] <= tops_hz, 10 ** (levels_db / 20), np.nan)


def level_indicators(
    samples: np.ndarray, readings: Readings, spectrum: LineSpectrum
) -> ConditionIndicators:
    """Gather the indicators that need no bearing and no diagnosis.

    Args:
        samples: One sensor's signal.
        readings: What `measure` made of it.
        spectrum: The spectrum that those were read from.
    """
    bands, masks = _band_levels(spectrum)
    levels = {
        "velocity": readings.velocity,
        "one_x": readings.one_x,
        "high_frequency": readings.high_frequency,
        "peak": readings.recurring_peak,
        "impulsiveness": _impulsiveness(samples),
        **bands,
    }
    return ConditionIndicators(
        verdict=None,
        reason="only its levels were measured",
        levels={name: level for name, level in levels.items() if level},
        masks=masks,
        clear=[],
        readings=readings,
        top_hz=spectrum.top_hz,
        cells=_cells(spectrum),
    )


def _cells(spectrum: LineSpectrum) -> str:
    below = spectrum.acceleration.cumsum()
    places = CELL_EDGES_HZ / spectrum.step_hz - 0.5
    powers = np.diff(np.interp(places, np.arange(len(below)), below))
    levels_db = 10 * np.log10(np.maximum(powers, 1e-300)) - QUIETEST_CELL_DB
    return levels_db.round().clip(0, 255).astype(np.uint8).tobytes().hex()


def _band_levels(spectrum: LineSpectrum) -> tuple[dict[str, float], dict[str, float]]:
    """Give each band's RMS, and its mask: a tone that drifts in with the speed is no rise."""
    levels, masks = {}, {}
    for name, (low_hz, high_hz) in BANDS_HZ.items():
        inside = spectrum.acceleration[spectrum.bins(low_hz, high_hz)]
        if spectrum.top_hz < LEAST_BAND_WIDTH * low_hz or not inside.any():
            continue
        around = spectrum.acceleration[spectrum.bins(low_hz / LIKE_SPEED, high_hz * LIKE_SPEED)]
        power = float(inside.sum())
        levels[name] = power**0.5
        masks[name] = max(power, float(around.sum()) * len(inside) / len(around)) ** 0.5
    return levels, masks


def repetition_of(samples: np.ndarray, fs: float) -> float:
    """Give the highest line of a quick envelope spectrum, over the highest that noise makes."""
    size = scipy.fft.prev_fast_len(min(len(samples) - 1, REPETITION_SAMPLES), real=True)
    steps = np.abs(np.diff(samples[: size + 1].astype(float)))  # a simple high pass
    first, last = (max(round(hz * size / fs), 1) for hz in REPETITION_BAND_HZ)
    lines = np.abs(scipy.fft.rfft(steps)[first : last + 1])
    noise = NOISE_OVER_MEDIAN * np.sort(lines)[len(lines) // 2] if len(lines) else 0
    return max(float(lines.max() / noise), 1.0) if noise else 1.0


def _impulsiveness(samples: np.ndarray) -> float | None:
    """The high frequencies' kurtosis, 3 for plain noise. A median of parts ignores a lone knock."""
    length = len(samples) // KURTOSIS_PARTS
    parts = samples[: length * KURTOSIS_PARTS].reshape(KURTOSIS_PARTS, length)
    parts = parts[:, :KURTOSIS_SAMPLES].astype(float)
    steps = parts[:, 1:] - parts[:, :-1]  # a simple high pass
    power = (steps / (np.abs(steps).max() or 1)) ** 2
    sums = power.sum(axis=1)
    if not sums.all():
        return None
    kurtosis = power.shape[1] * np.einsum("pt,pt->p", power, power) / sums**2
    return float(np.sort(kurtosis)[KURTOSIS_PARTS // 2])
