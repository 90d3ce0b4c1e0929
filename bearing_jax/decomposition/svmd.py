"""Successive VMD (Nazari and Sakhaei, 2020): one mode at a time, until only noise is left.

With x = sqrt(alpha) (f - centre), the authors' iteration for a mode's spectrum settles at the gain

    g = 1 / (1 + 2 x^6 + h)          h = sum over the earlier modes of 1 / x_i^4

so only the centre, sum(f g^2 P) / sum(g^2 P), is iterated here. That needs a few hundred cells of
the power P at any length, and is too little work to be worth compiling.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
import scipy.special
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError
from bearing_jax.core.fading import fade_ends
from bearing_jax.core.samples import as_known_signal, working_dtype
from bearing_jax.core.validation import check_count, check_positive
from bearing_jax.decomposition.batches import Decomposition
from bearing_jax.decomposition.dct_spectrum import analyse, synthesise
from bearing_jax.decomposition.settings import MAX_MODES
from bearing_jax.runtime.devices import joined

USUAL_ALPHA = 20_000.0
# Widths are in x, in which a mode's gain is a half at 0.89 from its centre.
CELL_WIDTH = 0.125
MODE_WIDTH = 1.55  # the integral of g^2
REACH = 2.0  # past which g^2 is under 1e-4
FAR = 1e8  # an x^2 whose powers still fit float32
SETTLED = 1e-3  # a step of the centre
BINS_AT_ONCE = 2048  # so that the work stays in the cache
MOST_STEPS = 100
LONGEST_STRIDE = 8  # plain steps that one step may stand for
FADE = 2.0  # samples that are faded at each end, over sqrt(alpha)
LEAST_SNR = 2.0  # a mode's power over the noise's in its band
FALSE_MODE_RISK = 1e-5  # that noise in one band passes for a mode


class _Cells(NamedTuple):
    """A power spectrum in cells much narrower than a mode. The power adds up to one."""

    place: np.ndarray  # the mean x of each cell's power, from zero frequency
    power: np.ndarray
    width: float
    least_level: float  # the mean power of a cell, from which a mode is not noise


class _Split(NamedTuple):
    """A `Decomposition` in NumPy arrays."""

    modes: np.ndarray
    centers: np.ndarray
    residual: np.ndarray
    iterations: np.ndarray
    converged: np.ndarray


def svmd(
    signal: ArrayLike,
    *,
    alpha: float | None = None,
    max_modes: int = 32,
    min_share: float = 1e-3,
    fs: float | None = None,
) -> Decomposition:
    """Split a signal into as many modes as it holds (Nazari and Sakhaei, 2020).

    Modes are taken out one at a time, the strongest first, and each keeps clear of the earlier
    ones. That stops when the next would be weaker than `min_share`, or would not stand out from the
    spectrum's median level. There is always one mode at least. The mean stays in the residual.

    Args:
        signal: (..., samples), at least 16 finite real samples. Leading axes are a batch.
        alpha: The bandwidth penalty. A mode is 1.8 / sqrt(alpha) cycles per sample wide. The
            default is 20,000, or less under 566 samples, which cannot resolve modes so narrow.
        max_modes: The most modes to take, from 1 to 64.
        min_share: The least share of the signal's power about its mean that makes a mode.
        fs: The sample rate in Hz. Without it, frequencies are in cycles per sample.

    Returns:
        The K modes that were found, sorted by centre. In a batch, a row with fewer ends in modes
        and centres of zero. `iterations` counts the steps of all the centres, and `converged` is
        false if `max_modes` left a mode out.

    Raises:
        InputError: If the signal or a setting is out of range, or under `jax.jit`, which would
            have to know K beforehand.

    Example:
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> tones = np.cos(2 * np.pi * np.outer([50, 120, 300], np.arange(1000) / 1000))
        >>> bj.svmd(tones.sum(axis=0), fs=1000).centers.round().tolist()
        [50.0, 120.0, 300.0]
    """
    samples = as_known_signal(signal, "svmd")
    if alpha is None:
        alpha = min(USUAL_ALPHA, (samples.shape[-1] / (2 * FADE)) ** 2)
    check_positive("alpha", alpha)
    check_count("max_modes", max_modes, 1, MAX_MODES)
    check_positive("min_share", min_share, or_zero=True)
    if min_share >= 1:
        raise InputError(f"min_share is a share of the power, below 1; got {min_share}")
    if fs is not None:
        check_positive("fs", fs)

    dtype = working_dtype(samples)
    rows = samples.reshape(-1, samples.shape[-1]).astype(np.float64)
    found = [_decompose(row, float(alpha), max_modes, min_share, dtype) for row in rows]
    slots = max(len(one.centers) for one in found)
    batch = joined([_as_batch_of_one(one, slots) for one in found])
    batch = batch._replace(centers=batch.centers * dtype.type(fs or 1))
    shaped = (field.reshape(samples.shape[:-1] + field.shape[1:]) for field in batch)
    return Decomposition._make(map(jnp.asarray, shaped))


def _decompose(
    row: np.ndarray, alpha: float, max_modes: int, min_share: float, dtype: np.dtype
) -> _Split:
    length = len(row)
    bin_width = alpha**0.5 / (2 * length)
    varying = row - row.mean()
    # The mirror's kinks would spread a tone into skirts that pass for modes of their own.
    taper = fade_ends(np.ones(length), min(int(FADE * alpha**0.5), length // 2))
    both = np.stack([varying, varying * taper])
    (coefficients, tapered), scale = analyse(both, dtype, peak_axes=(0, 1))
    cells = _pooled(tapered[:length], taper, bin_width)
    centers, steps, converged = [0.0], 0, True
    if varying.any():
        centers, steps, converged = _find_centers(cells, max_modes, min_share)

    modes = synthesise(_mode_spectra(coefficients[:length], centers, bin_width), length)
    modes *= scale.astype(dtype)
    return _Split(
        modes=modes,
        centers=(np.sort(centers) / alpha**0.5).astype(dtype),
        residual=(row - modes.sum(axis=0)).astype(dtype),
        iterations=np.array(steps, np.int32),
        converged=np.array(converged),
    )


def _mode_spectra(coefficients: np.ndarray, centers: list[float], bin_width: float) -> np.ndarray:
    """Filter every bin. The centres come in the order found, and the rows by rising centre."""
    dtype, turn = coefficients.dtype, np.argsort(centers)
    rising = np.array(centers, dtype)[turn, None]
    is_earlier = (turn[None] < turn[:, None]).astype(dtype)
    place = np.arange(len(coefficients), dtype=dtype) * dtype.type(bin_width)
    spectra = np.empty((len(centers), len(place)), dtype)
    for first in range(0, len(place), BINS_AT_ONCE):
        bins = slice(first, first + BINS_AT_ONCE)
        distance = place[bins] - rising
        spectra[:, bins] = _gain(distance, is_earlier @ _notch(distance)) * coefficients[bins]
    return spectra


def _gain(distance: np.ndarray, notches: np.ndarray | float) -> np.ndarray:
    squared = np.minimum(distance * distance, FAR)
    return 1 / (1 + notches + 2 * squared * squared * squared)


def _notch(distance: np.ndarray) -> np.ndarray:
    squared = np.minimum(distance * distance, FAR)
    return 1 / (squared * squared + 1 / FAR**2)


def _pooled(coefficients: np.ndarray, taper: np.ndarray, bin_width: float) -> _Cells:
    power = coefficients.astype(np.float64) ** 2 + 1e-300
    power /= power.sum()
    bins_a_cell = min(max(round(CELL_WIDTH / bin_width), 1), len(power))
    starts = np.arange(0, len(power), bins_a_cell)
    pooled = np.add.reduceat(power, starts)
    place = np.add.reduceat(power * np.arange(len(power)), starts) / pooled * bin_width

    # Noise's power is chi-squared, with a degree of freedom for each independent bin.
    squared = taper * taper
    independent = squared.mean() ** 2 / np.mean(squared * squared)
    cell_shape = max(bins_a_cell * independent, 1) / 2
    mode_shape = max(MODE_WIDTH / bin_width * independent, 1) / 2
    median = np.partition(pooled, len(pooled) // 2)[len(pooled) // 2]
    noise = median * cell_shape / scipy.special.gammaincinv(cell_shape, 0.5)
    by_chance = scipy.special.gammainccinv(mode_shape, FALSE_MODE_RISK) / mode_shape
    return _Cells(
        place=place,
        power=pooled,
        width=bins_a_cell * bin_width,
        least_level=noise * max(by_chance, LEAST_SNR),
    )


def _find_centers(cells: _Cells, max_modes: int, min_share: float) -> tuple[list[float], int, bool]:
    """The centres in x, in the order found; their steps; and whether no mode is left."""
    reach = min(int(REACH / cells.width), (len(cells.power) - 1) // 2)
    band = _gain(np.arange(-reach, reach + 1) * cells.width, 0) ** 2
    notches = np.zeros_like(cells.power)
    centers: list[float] = []
    steps = 0
    while True:
        start = np.convolve(cells.power / (1 + notches) ** 2, band, "same").argmax()
        center, more_steps = _settle(cells, notches, start)
        steps += more_steps
        distance = cells.place - center
        weights = _gain(distance, notches) ** 2
        share = weights @ cells.power
        is_mode = share >= min_share and share > cells.least_level * weights.sum()
        if centers and (not is_mode or len(centers) == max_modes):
            return centers, steps, not is_mode
        centers.append(center)
        notches += _notch(distance)


def _settle(cells: _Cells, notches: np.ndarray, start: np.intp) -> tuple[float, int]:
    """Move a centre from this cell to its mode's mean frequency, and count the steps."""
    center, last_shift, last_step = float(cells.place[start]), 0.0, 0.0
    for steps in range(1, MOST_STEPS + 1):  # noqa: B007
        distance = cells.place - center
        power = _gain(distance, notches) ** 2 * cells.power
        shift = float(power @ distance / power.sum())
        # On a flat stretch the shifts shrink slowly, and the secant rule finds where they end.
        slope = (last_shift - shift) / last_step if last_step else 1.0
        step = shift / min(max(slope, 1 / LONGEST_STRIDE), 1)
        center += step
        if abs(step) < SETTLED:
            break
        last_shift, last_step = shift, step
    return center, steps


def _as_batch_of_one(one: _Split, slots: int) -> _Split:
    if missing := slots - len(one.centers):
        one = one._replace(
            modes=np.pad(one.modes, ((0, missing), (0, 0))),
            centers=np.pad(one.centers, (0, missing)),
        )
    return _Split._make(field[None] for field in one)
