"""Signals that share their modes: a sensor's axes, and a long recording's overlapping segments.

K and alpha are searched for on the loudest. The modes are then solved on the summed power spectrum,
as in multivariate VMD, so that each is the same filter in all. Segments make time grow linearly,
and bound the memory.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import scipy.fft

from bearing_jax.decomposition.dct_spectrum import padded_length
from bearing_jax.denoising import tuned_vmd
from bearing_jax.denoising.noise_floor import Noise
from bearing_jax.denoising.settings import Denoiser
from bearing_jax.denoising.tuned_vmd import Settled, Tuned
from bearing_jax.runtime.devices import joined, map_rows

LONGEST_WHOLE = 2**18
SEGMENT = 2**17
FADE = 2048  # and as much again is dropped at each inner end, where the filters ring
SEGMENTS_AT_ONCE = 16


def search_and_clean(
    axes: np.ndarray, seed: int, settings: Denoiser, noises: Sequence[Noise], dtype: np.dtype
) -> Tuned:
    """As `tuned_vmd.search_and_clean`, for (axes, samples), each axis with its own noise."""
    length = axes.shape[1]
    size = SEGMENT if length > LONGEST_WHOLE else length
    count = math.ceil((length - size) / (SEGMENT - 3 * FADE)) + 1
    starts = np.linspace(0, length - size, count).astype(int)
    segments = np.lib.stride_tricks.sliding_window_view(axes, size, axis=1)
    powers, (axis, start) = _summed_powers(segments, starts)
    spectrum = _magnitudes(powers.sum(axis=0), dtype)
    shared = Settled(position=None, spectrum=spectrum, own_spectrum=spectrum)

    # The loudest segment stands for its recording, but another axis may hold other modes.
    searched = tuned_vmd.search_and_clean(
        segments[axis, start][None],
        seed,
        settings,
        noises[axis],
        dtype,
        shared if len(axes) > 1 else None,
    )
    assert searched.history is not None
    settled = shared._replace(position=searched.history.position[0, -1])
    cleaned = []
    for own_segments, power, noise in zip(segments, powers, noises, strict=True):
        clean = partial(
            tuned_vmd.search_and_clean,
            seed=seed,
            settings=settings,
            noise=noise,
            dtype=dtype,
            settled=settled._replace(own_spectrum=_magnitudes(power, dtype)),
        )
        cleaned.append(_faded_together(clean, own_segments, starts, searched))
    return joined(cleaned)


def _faded_together(
    clean_rows: Callable[[np.ndarray], Tuned],
    segments: np.ndarray,
    starts: np.ndarray,
    searched: Tuned,
) -> Tuned:
    """Clean the segments of one axis that begin at `starts`, and join them."""
    assert searched.history is not None
    count, size, dtype = len(starts), segments.shape[1], searched.modes.dtype
    length = starts[-1] + size
    clean = np.zeros(length)
    modes = np.zeros((searched.modes.shape[1], length), dtype)
    in_use = slice(
        int(searched.history.position[0, -1, 0])
    )  # pages that are never written take no memory
    kept = np.zeros_like(searched.kept)
    mode_powers = np.zeros_like(searched.mode_powers)
    # Neighbours hand over in the middle of their overlap.
    joins = np.concatenate([[-np.inf], (starts[1:] + starts[:-1] + size) / 2, [np.inf]])
    for first in range(0, count, SEGMENTS_AT_ONCE):
        group = starts[first : first + SEGMENTS_AT_ONCE]
        done = map_rows(clean_rows, segments[group], rows_at_once=SEGMENTS_AT_ONCE)
        kept |= done.kept.any(axis=0)
        mode_powers += done.mode_powers.sum(axis=0)
        for index, start in enumerate(group):
            span = slice(start, start + size)
            weight = _fade(span, joins[first + index], joins[first + index + 1])
            clean[span] += weight * done.signal[index]
            modes[in_use, span] += weight.astype(dtype) * done.modes[index, in_use]
    return Tuned(
        signal=clean[None],
        modes=modes[None],
        centers=done.centers[:1],
        correlations=done.correlations[:1],
        kept=kept,
        history=searched.history,
        mode_powers=mode_powers,
    )


def _magnitudes(power: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Padded DCT magnitudes with this power spectrum's shape and a peak of one."""
    spectrum = np.sqrt(power / (power.max() or 1)).astype(dtype)
    return np.pad(spectrum, (0, padded_length(len(power)) - len(power)))


def _summed_powers(segments: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """Each axis's sum of its segments' power spectra, and the loudest segment's axis and start."""
    places = list(itertools.product(range(len(segments)), starts))
    peak = max(np.abs(segments[place]).max() for place in places) or 1.0
    powers = np.zeros((len(segments), segments.shape[-1]))
    loudness = []
    for place in places:
        own = scipy.fft.dct(segments[place] / peak) ** 2
        powers[place[0]] += own
        loudness.append((own[1:].sum(), place))
    return powers, max(loudness)[1]


def _fade(span: slice, begins: float, ends: float) -> np.ndarray:
    """A segment's weight, which passes one half at each of its joins."""
    time = np.arange(span.start, span.stop)
    inside = np.minimum(time - begins, ends - time)
    return np.clip(inside / FADE + 0.5, 0, 1)
