"""The envelope spectra of many bands of one signal, on a fixed grid of orders.

The spectrum is whitened and its tones are cut down, so that no gear or motor outweighs a bearing's
impacts. A filter bank then cuts it into bands, as for a kurtogram (Antoni, 2007), and each band's
squared envelope is taken (Ho and Randall, 2000). SciPy does this at the recording's exact length,
so that nothing compiles for it, and the result's shape does not depend on the speed or the rate.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.fft

from bearing_jax.runtime.exported import exported_jit
from bearing_jax.signal.envelopes import squared_envelopes
from bearing_jax.signal.noise_floors import POOL, line_floor, local_floor
from bearing_jax.signal.spectra import power_of, unit_spectrum


class Bank(NamedTuple):
    """Bands of one width, from 0 Hz up."""

    narrowing: int  # how many times narrower than the whole spectrum each is
    bands: int
    overlap: int = 2  # the bands that cover each frequency
    keeps_tones: bool = False


BANKS = (
    Bank(1, 1),
    Bank(2, 3),
    Bank(4, 7),
    Bank(8, 9),
    Bank(16, 4),
    # Impacts that never slip are all tones, so a few bands keep theirs.
    Bank(2, 3, keeps_tones=True),
    Bank(8, 5, overlap=1, keeps_tones=True),
)
KEEPS_TONES = np.array([bank.keeps_tones for bank in BANKS for _ in range(bank.bands)])
# The most that a tone may stand over the floor. Impacts that slip little are faint tones too.
CUT_TONE_LIMIT, KEPT_TONE_LIMIT = 3.0, 300.0
DITHER = 1e-4  # beside a signal of unit power
KNOCK = 25.0  # a squared envelope is cut off at this many times its usual size
REACH = 0.85  # of a band's width: its envelope holds nothing faster
KURTOSIS_PARTS = 7

# The grid counts in units, which are turns of the shaft unless the bearing's rates are very high.
TOP_UNIT = 40
SAMPLES_PER_UNIT = 96  # of an envelope
POINTS_PER_UNIT = (64, 128, 192)  # at least two points a bin, in three sizes to compile for
SEGMENT_UNITS = 96  # finer resolution only spreads a slipping line over more bins
SEGMENT_HOP = 0.62
BLOCK_UNITS, BLOCK_SAMPLES = 400, 2**21  # the most that is demodulated at once


class EnvelopeSpectra(NamedTuple):
    """One signal's spectra, each relative to its own noise floor. Point k is at k * `step_hz`.

    Attributes:
        snr: (points, bands) power over the floor: about 1 in noise, and 0 out of a band's reach.
        floor: (points, bands) the floor, as a squared depth of modulation.
        raw_snr: (points,) the same as `snr`, for the signal's own spectrum.
        raw_power: (points,) that spectrum with its floor left in, for a signal of unit power.
        step_hz: The distance between points.
        bin_hz: The resolution: one over the length of a segment.
        averages: How many independent segments were averaged.
        bands_hz: (bands, 2) each band's edges.
        powers: (bands,) each band's power without its tones, in the signal's unit squared.
        kurtosis: (bands,) zero for Gaussian noise.
        lasting_kurtosis: (bands,) its median over parts of the signal, which ignores a few knocks.
    """

    snr: np.ndarray
    floor: np.ndarray
    raw_snr: np.ndarray
    raw_power: np.ndarray
    step_hz: float
    bin_hz: float
    averages: float
    bands_hz: np.ndarray
    powers: np.ndarray
    kurtosis: np.ndarray
    lasting_kurtosis: np.ndarray

    @property
    def widths(self) -> np.ndarray:
        """Each band's width, as a share of the whole spectrum."""
        return np.diff(self.bands_hz)[:, 0] / self.bands_hz.max()

    @property
    def noise(self) -> float:
        """The RMS of white noise at the level of the quietest bands."""
        unfiltered = self.bands_hz[:, 1] < 0.85 * self.bands_hz.max()
        densities = np.sort((self.powers / self.widths)[unfiltered])
        return float(np.sqrt(densities[len(densities) // 10] + 1e-300))

    @property
    def over_noise(self) -> np.ndarray:
        """The share of each band's power that stands over the broadband noise."""
        return 1 - self.noise**2 * self.widths / (self.powers + 1e-300)

    def amplitude(self, depths: np.ndarray) -> float:
        """Return about the RMS of what modulates the bands this deeply.

        All wide bands count, so that it does not jump as the best band changes.
        """
        wide = (self.widths > 0.2) & ~KEEPS_TONES
        return float(np.sqrt(depths * self.powers / self.widths)[wide].mean())


class _Block(NamedTuple):
    """What is averaged over the blocks of a long signal."""

    power: np.ndarray  # (bands + 1, points), with the signal's own spectrum last
    powers: np.ndarray
    kurtosis: np.ndarray
    lasting_kurtosis: np.ndarray


def envelope_spectra(samples: np.ndarray, fs: float, unit_hz: float) -> EnvelopeSpectra:
    """Demodulate a signal in every band. Time and memory do not grow faster than its length.

    Args:
        samples: One signal that is not constant.
        fs: The sample rate in Hz.
        unit_hz: The grid's unit, usually the shaft's speed. The spectra reach `TOP_UNIT` of them.

    Returns:
        The spectra, averaged over segments.
    """
    longest = min(BLOCK_UNITS * fs / unit_hz, BLOCK_SAMPLES, len(samples))
    length = scipy.fft.prev_fast_len(int(longest), real=True)
    blocks = math.ceil(len(samples) / length - 0.2)
    seconds = length / fs
    slow_length = scipy.fft.next_fast_len(
        math.ceil(seconds * unit_hz * SAMPLES_PER_UNIT), real=True
    )
    segment = min(slow_length, SEGMENT_UNITS * SAMPLES_PER_UNIT)
    points_per_unit = min(p for p in POINTS_PER_UNIT if p * SAMPLES_PER_UNIT >= 2 * segment)

    sums: list = [0] * len(_Block._fields)
    for start in np.linspace(0, len(samples) - length, blocks).astype(int):
        block = _demodulate(samples[start : start + length], slow_length, segment, points_per_unit)
        sums = [total + part for total, part in zip(sums, block, strict=True)]
    mean = _Block(*(total / blocks for total in sums))

    step_hz = slow_length / seconds / (points_per_unit * SAMPLES_PER_UNIT)
    bands_hz = _band_edges(length // 2) / seconds
    reach_hz = np.append(REACH * np.diff(bands_hz), fs / 2)
    snr, floor, raw_snr = jax.device_get(_over_floor(mean.power, (reach_hz / step_hz).astype("f4")))
    overlapping = 1 + 1.5 * (slow_length - segment) / segment
    per_block = min(len(_segment_starts(slow_length, segment)), overlapping)
    return EnvelopeSpectra(
        snr=snr,
        floor=floor,
        raw_snr=raw_snr,
        raw_power=mean.power[-1],
        step_hz=step_hz,
        bin_hz=slow_length / seconds / segment,
        averages=per_block * min(blocks, len(samples) / length),
        bands_hz=bands_hz,
        powers=mean.powers,
        kurtosis=mean.kurtosis,
        lasting_kurtosis=mean.lasting_kurtosis,
    )


@exported_jit()
def _over_floor(power: jax.Array, reach: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    points = jnp.arange(power.shape[1], dtype=reach.dtype)
    power = jnp.where(points[None] < reach[:, None], power + 1e-12, 0)
    floor = jnp.repeat(line_floor(power), POOL, axis=1)
    snr = power / floor
    return snr[:-1].T, floor[:-1].T, snr[-1]


def _band_edges(bins: int) -> np.ndarray:
    """(bands, 2): each band's first bin, and the one past its last."""
    edges = []
    for bank in BANKS:
        width = bins // bank.narrowing
        hop = width // bank.overlap
        edges += [(band * hop, band * hop + width) for band in range(bank.bands)]
    return np.array(edges)


def _demodulate(
    samples: np.ndarray, slow_length: int, segment: int, points_per_unit: int
) -> _Block:
    spectrum, variance = _unit_spectrum(samples)
    power = power_of(spectrum)
    floor = local_floor(power, max(len(power) // 400, 32))
    without_tones = spectrum / np.sqrt(np.maximum(floor, power / CUT_TONE_LIMIT))
    with_tones = spectrum / np.sqrt(np.maximum(floor, power / KEPT_TONE_LIMIT))

    # Only the low end of each envelope's spectrum is kept, which resamples it without aliasing.
    kept = min(slow_length * TOP_UNIT // SAMPLES_PER_UNIT + 1, len(spectrum))
    low_ends = np.zeros((len(KEEPS_TONES) + 1, slow_length // 2 + 1), np.complex64)
    low_ends[-1, :kept] = spectrum[:kept]
    edges = _band_edges(len(spectrum))
    kurtosis = np.empty((2, len(edges)))
    first = 0
    for bank in BANKS:
        rows = slice(first, first + bank.bands)
        first += bank.bands
        width = len(spectrum) // bank.narrowing
        white = with_tones if bank.keeps_tones else without_tones
        # At this length, what aliases lands above the part that is kept.
        times = scipy.fft.next_fast_len(width + min(width, kept), real=True)
        envelopes = squared_envelopes(white, edges[rows, 0], width, times)
        kurtosis[:, rows] = _kurtosis(envelopes)
        lines = scipy.fft.rfft(_without_knocks(envelopes))[:, :kept]
        # Squaring doubles a shallow modulation's depth.
        low_ends[rows, 1 : lines.shape[1]] = lines[:, 1:] / (2 * lines[:, :1].real + 1e-30)

    slow = scipy.fft.irfft(low_ends, slow_length, norm="forward")
    below = np.append(0, np.cumsum(np.minimum(power, KEPT_TONE_LIMIT * floor), dtype=float))
    shares = np.diff(below[edges])[:, 0] / len(spectrum)
    return _Block(
        power=_averaged_power(slow, segment, points_per_unit),
        powers=shares * variance,
        kurtosis=kurtosis[0],
        lasting_kurtosis=kurtosis[1],
    )


def _unit_spectrum(samples: np.ndarray) -> tuple[np.ndarray, float]:
    """The FFT at unit power, and the power that it had."""
    bins = len(samples) // 2
    spectrum, variance = unit_spectrum(samples, faded=len(samples) // 32)
    return spectrum[:bins] + _dither(bins), variance


@lru_cache(maxsize=4)
def _dither(bins: int) -> np.ndarray:
    """Or whitening would lift a noiseless signal's rounding error, which repeats, into lines."""
    return DITHER * np.random.default_rng(0).standard_normal(2 * bins, np.float32).view("c8")


def _middle(envelopes: np.ndarray) -> np.ndarray:
    """Whitening leaves a click at each end. Every other sample is enough for statistics."""
    margin = envelopes.shape[1] // 16
    return envelopes[:, margin : envelopes.shape[1] - margin : 2]


def _kurtosis(envelopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over the whole of each squared envelope, and the median over its parts."""
    power = np.ascontiguousarray(_middle(envelopes))
    part = power.shape[1] // KURTOSIS_PARTS
    parts = power[:, : part * KURTOSIS_PARTS].reshape(len(power), KURTOSIS_PARTS, part)
    second = parts.sum(axis=2) + 1e-15
    fourth = np.einsum("bpt,bpt->bp", parts, parts)
    whole = fourth.sum(axis=1) * (part * KURTOSIS_PARTS) / second.sum(axis=1) ** 2
    return whole - 2, np.sort(fourth * part / second**2)[:, KURTOSIS_PARTS // 2] - 2


def _without_knocks(envelopes: np.ndarray) -> np.ndarray:
    """A lone knock would raise the floor over every line."""
    usual = np.sqrt(np.sqrt(_middle(envelopes))).mean(axis=1, keepdims=True) ** 4
    return np.minimum(envelopes, KNOCK * usual, out=envelopes)


def _segment_starts(length: int, segment: int) -> np.ndarray:
    hops = math.ceil((length - segment) / (SEGMENT_HOP * segment))
    return np.linspace(0, length - segment, hops + 1).astype(int)


def _averaged_power(slow: np.ndarray, segment: int, points_per_unit: int) -> np.ndarray:
    """The squared amplitude at each point of the grid, averaged over overlapping segments."""
    # Between a sine and a Hann window: envelope spectra need resolution more than range.
    window = np.sin(np.pi * (np.arange(segment, dtype=np.float32) + 0.5) / segment) ** 1.3
    window *= 2 / window.sum()
    starts = _segment_starts(slow.shape[1], segment)
    total = np.zeros((len(slow), points_per_unit * TOP_UNIT), np.float32)
    for start in starts:
        part = slow[:, start : start + segment]
        mean = np.einsum("bt,t->b", part, window)[:, None] / 2
        lines = scipy.fft.rfft((part - mean) * window, points_per_unit * SAMPLES_PER_UNIT)
        total += power_of(lines[:, : total.shape[1]])
    return total / len(starts)
