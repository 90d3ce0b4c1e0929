"""The default reconstruction: in each mode, the blend of estimators with the least risk.

Risk is Stein's unbiased estimate of the squared error. For weights w on estimators C of the noisy
spectrum Y it is |w C - Y|^2 + 2 w div(C) plus a constant: a quadratic in w. Its terms are summed
into frequency cells once, so judging a decomposition costs almost nothing.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bearing_jax.denoising import shrinkers
from bearing_jax.denoising.lines import find_lines
from bearing_jax.denoising.noise_floor import noise_floor
from bearing_jax.devices import exact_dot, vmap_rows
from bearing_jax.signal.spectrum import Spectrum

CELLS = 128
PROBED_SAMPLES = 16_384  # short signals get several probes, to average this many samples
# The fall in risk, in noise variances, that keeps a mode. The search tries many modes and
# estimators on the same noise, so three sigma (9) would let noise in.
ADMISSION = 20.0
TIE_BREAK = 0.01
QUIET = 0.1


class Risk(NamedTuple):
    """Sums over each frequency cell, relative to the signal's energy."""

    gram: jax.Array  # (cells, J, J)
    gain: jax.Array  # (cells, J): C.Y less the divergence
    doubt: jax.Array  # (cells,) the estimators' energy, weighted by the noise's variance
    noise: jax.Array  # (cells,) all the noise
    clean: jax.Array  # (cells,) a rough estimate of the signal's energy


class Candidates(NamedTuple):
    risk: Risk
    estimates: jax.Array  # (J, bins) DCT coefficients
    tones: jax.Array  # (bins,) DCT coefficients
    tone_freq: jax.Array


def candidates(padded: jax.Array, length: jax.Array, key: jax.Array) -> Candidates:
    """Everything about a zero-padded signal that does not depend on K and alpha."""
    bins, dtype = padded.size, padded.dtype
    inside = jnp.arange(bins, dtype=dtype) < length
    filled = length / bins
    white, floor = _whiten(padded, length)
    lines = find_lines(white, length)

    # The divergence is measured along random directions (Ramani, Blu and Unser, 2008).
    count = min(-(-PROBED_SAMPLES // bins), 16)
    probes = jnp.where(inside[None], jax.random.rademacher(key, (count, bins), dtype), 0)

    nudge = 0.05 + 1e-4 * lines.rest.std()  # small beside the noise, large beside rounding
    nudged = jnp.concatenate([lines.rest[None], lines.rest[None] + nudge * probes])
    answers = vmap_rows(lambda signal: shrinkers.estimates(signal, filled), nudged)
    estimates, responses = answers[0], (answers[1:] - answers[:1]) / nudge
    spectra = shrinkers.dct(jnp.concatenate([jnp.stack([lines.rest, lines.tones]), probes]))
    divergence = jnp.mean(responses * spectra[2:, None], axis=0) * floor[None]
    colour = jnp.sqrt(floor)
    estimates, (rest, tones) = estimates * colour[None], spectra[:2] * colour[None]

    def cells(values: jax.Array) -> jax.Array:
        return values.reshape(*values.shape[:-1], CELLS, -1)

    energy = jnp.maximum(jnp.sum(padded**2), 1)  # the peak is one, unless all is zero
    risk = Risk(
        gram=jnp.sum(cells(estimates)[:, None] * cells(estimates)[None], axis=-1).T,
        gain=cells(estimates * rest[None] - divergence).sum(axis=-1).T,
        doubt=cells(jnp.sum(estimates**2, axis=0) * floor / energy).sum(axis=-1),
        noise=cells(floor).sum(axis=-1) * filled,
        clean=cells((estimates.mean(axis=0) + tones) ** 2).sum(axis=-1),
    )
    return Candidates(jax.tree.map(lambda sums: sums / energy, risk), estimates, tones, lines.freq)


def _whiten(padded: jax.Array, length: jax.Array) -> tuple[jax.Array, jax.Array]:
    floor = noise_floor(padded, length)
    white = shrinkers.idct(shrinkers.dct(padded) * jax.lax.rsqrt(floor))
    # A knock or a sweep has a flat spectrum too. Noise also fills the time-frequency plane.
    cells = shrinkers.frames(white, 32)[:, 1:-1]
    ends = jnp.arange(len(cells), dtype=length.dtype) * (32 // shrinkers.OVERLAP) + 32
    first, last = _recorded(padded, length)
    inside = ((ends >= first + 32) & (ends <= jnp.maximum(last, 32)))[:, None]
    power = cells.real**2 + cells.imag**2
    levels = jnp.asarray(np.geomspace(1e-6, 1, 13), power.dtype)
    quiet = jax.lax.map(  # noise at a level leaves a share QUIET of the cells below this much of it
        lambda level: jnp.mean(power < -np.log1p(-QUIET).item() * level, where=inside), levels
    )
    level = jnp.exp(jnp.interp(QUIET, quiet.astype(power.dtype), jnp.log(levels)))
    level = jnp.where(level < 0.6, level, 1)  # anything higher is chance
    return white * jax.lax.rsqrt(level), floor * level


def _recorded(padded: jax.Array, length: jax.Array) -> tuple[jax.Array, jax.Array]:
    """The stretch between any dead ends, unless so short that it is an event in silence."""
    time = jnp.arange(padded.size, dtype=length.dtype)
    moves = (padded != jnp.roll(padded, -1)) & (time < length - 1)
    first, last = jnp.where(moves, time, length).min(), jnp.where(moves, time + 2, 0).max()
    event = last - first < length / 4
    return jnp.where(event, 0, first), jnp.where(event, length, last)


def _at(freq: jax.Array, spectrum: Spectrum, gains: jax.Array, modes: Any) -> jax.Array:
    """The gains of the modes in use at these frequencies."""
    index = jnp.clip(freq * 2 * spectrum.length, 0, spectrum.length - 1).astype(jnp.int32)
    in_use = jnp.arange(len(gains), dtype=jnp.int32) < modes
    return jnp.where(in_use[:, None], jnp.clip(gains[:, index], 1e-12, 1), 0)


def _cell_centers(dtype: Any) -> jax.Array:
    return (jnp.arange(CELLS, dtype=dtype) + 0.5) / (2 * CELLS)


def _blend(risk: Risk, gains: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Each mode's share of each cell, its weights, and the fall in risk that they bring."""
    # Shares add up to one, so the residual is handed to the modes and none of the signal is lost.
    shares = gains**2 / jnp.sum(gains**2, axis=0, keepdims=True)
    count = risk.gain.shape[1]
    gram = exact_dot(shares, risk.gram.reshape(CELLS, -1)).reshape(-1, count, count)
    gain = exact_dot(shares, risk.gain)
    variance = exact_dot(shares, risk.doubt) / jnp.maximum(jnp.trace(gram, 0, 1, 2), 1e-30)
    diagonal = jnp.diagonal(gram, axis1=1, axis2=2) + variance[:, None] + 1e-30

    def improve(index: jax.Array, weights: jax.Array) -> jax.Array:
        j = index % count  # non-negative least squares, one weight at a time
        slope = gain[:, j] - jnp.sum(gram[:, j] * weights, axis=1) - variance * weights[:, j]
        return weights.at[:, j].set(jnp.clip(weights[:, j] + slope / diagonal[:, j], 0, 1.5))

    weights = jax.lax.fori_loop(0, 10 * count, improve, jnp.full_like(gain, 1 / count))
    fitted = jnp.sum(gram * weights[:, None], axis=2)
    fall = jnp.sum(weights * (2 * gain - fitted), axis=1) - ADMISSION * variance
    return shares, jnp.where(fall[:, None] > 0, weights, 0), jnp.maximum(fall, 0)


def estimated_error(risk: Risk, spectrum: Spectrum, gains: jax.Array, modes: Any) -> jax.Array:
    """The fitness: squared error less a constant, as a share of the signal's energy."""
    gains = _at(_cell_centers(gains.dtype), spectrum, gains, modes)
    # Among equals, prefer modes that would hold the signal, and little noise, unshrunk.
    passed = gains.sum(axis=0)
    unshrunk = jnp.sum((1 - passed) ** 2 * risk.clean + passed**2 * risk.noise)
    return TIE_BREAK * unshrunk - _blend(risk, gains)[2].sum()


def reconstruct(
    found: Candidates, spectrum: Spectrum, gains: jax.Array, modes: Any
) -> tuple[jax.Array, jax.Array]:
    """The clean signal, still padded, and which modes it draws on."""
    centers = _cell_centers(gains.dtype)
    shares, weights, fall = _blend(found.risk, _at(centers, spectrum, gains, modes))
    by_cell = exact_dot(weights.T, shares)
    bins = found.tones.size
    cell = (jnp.arange(bins, dtype=gains.dtype) + 0.5) * (CELLS / bins) - 0.5
    by_bin = jax.vmap(lambda row: jax.scipy.ndimage.map_coordinates(row, [cell], 1, "nearest"))
    clean = shrinkers.idct(found.tones + jnp.sum(by_bin(by_cell) * found.estimates, axis=0))
    owners = jnp.argmax(_at(found.tone_freq, spectrum, gains, modes), axis=0)
    return clean, (fall > 0).at[owners].max(found.tone_freq >= 0)
