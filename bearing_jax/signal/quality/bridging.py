"""Missing samples, estimated from their neighbours.

A straight line across a gap leaves a click in the bands where the signal is faint, which is where
impacts are sought. So the samples are chosen to surprise a linear predictor as little as they can.
"""

import numpy as np
import scipy

REACH = 16  # the neighbours on each side that count
FITTED = 2048  # the samples that the predictor is fitted to
FLOOR = 1e-7  # white noise, as a share of the power, which keeps the equations solvable
ROUNDS = 2  # the first predictor is fitted to straight lines, and so to their clicks
LAGS = np.arange(-REACH, REACH + 1)
# Where many samples are lost, the predictor must be fitted to its own draws again and again.
DRAW_REACH, DRAW_FITTED, MOST_DRAW_ROUNDS = 32, 16_384, 16


def bridge(samples: np.ndarray, short: np.ndarray, long: np.ndarray) -> np.ndarray:
    """Estimate the samples at the rising indices `short`, and draw straight lines over `long`."""
    if not len(short) + len(long):
        return samples
    missing = np.concatenate([short, long])
    known = np.delete(np.arange(len(samples)), missing)
    if not len(known):
        return np.zeros_like(samples)
    bridged = samples.copy()
    bridged[missing] = np.interp(missing, known, samples[known])
    if len(short):
        for _ in range(ROUNDS):
            bridged[short] -= _excess(bridged, short)
    return bridged


def surprise(samples: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return how far each of these samples lies from what its neighbours suggest."""
    return np.abs(_misfit(samples, indices, _misfit_filter(samples)))


def redraw(samples: np.ndarray, lost: np.ndarray) -> np.ndarray:
    """Replace the samples at these rising indices by noise like the signal that joins it smoothly.

    The best estimate of a sample is quieter than the sample, so many of them would modulate every
    band. A draw from the predictor's own distribution leaves a steady signal steady.
    """
    if not len(lost):
        return samples
    mean = samples.mean(dtype=float)
    if not (peak := np.abs(samples - mean).max()):
        return samples
    drawn = (samples - mean) / peak
    rng = np.random.default_rng(0)  # the same file always gives the same result
    start = max(len(drawn) - DRAW_FITTED, 0) // 2
    part = drawn[start : start + DRAW_FITTED].copy()
    within = lost[(lost >= start) & (lost < start + len(part))] - start
    rounds = 1 + round(MOST_DRAW_ROUNDS * np.sqrt(len(within) / len(part)))
    for _ in range(rounds if len(within) else 0):
        _draw(part, within, _error_filter(part, DRAW_REACH), rng)
    _draw(drawn, lost, _error_filter(part, DRAW_REACH), rng)
    result = samples.copy()
    result[lost] = drawn[lost] * peak + mean
    return result


def _draw(
    samples: np.ndarray, lost: np.ndarray, error_filter: np.ndarray, rng: np.random.Generator
) -> None:
    """Draw the lost samples in place, given all the others."""
    taps = np.correlate(error_filter, error_filter, "full")
    reach = len(error_filter) - 1
    # Mirrored about its end, a signal keeps its slope.
    padded = np.pad(samples, reach, mode="reflect", reflect_type="odd")
    misfit = np.convolve(padded, taps, "valid")[lost]
    factor = scipy.linalg.cholesky_banded(_diagonals(taps, lost), lower=True)
    halfway, _ = scipy.linalg.lapack.dtbtrs(factor, misfit, uplo="L")
    change, _ = scipy.linalg.lapack.dtbtrs(
        factor, rng.standard_normal(len(lost)) - halfway, uplo="L", trans="T"
    )
    samples[lost] += change


def _excess(samples: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """What to take from these samples so that none of them has a misfit left."""
    taps = _misfit_filter(samples)
    misfit = _misfit(samples, indices, taps)
    return scipy.linalg.solveh_banded(_diagonals(taps, indices), misfit, lower=True)


def _diagonals(taps: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """How each of these samples moves the others' misfits, as a banded matrix's lower half."""
    by_distance = np.append(taps[len(taps) // 2 :], 0)
    diagonals = np.zeros((min(len(by_distance) - 1, len(indices)), len(indices)))
    for offset, diagonal in enumerate(diagonals):
        count = len(indices) - offset
        diagonal[:count] = by_distance.take(indices[offset:] - indices[:count], mode="clip")
    return diagonals


def _misfit(samples: np.ndarray, indices: np.ndarray, taps: np.ndarray) -> np.ndarray:
    around = samples.take(indices[:, None] + LAGS, mode="clip")
    return (around - _fitted(samples).mean(dtype=float)) @ taps


def _fitted(samples: np.ndarray) -> np.ndarray:
    start = max(len(samples) - FITTED, 0) // 2
    return samples[start : start + FITTED]


def _misfit_filter(samples: np.ndarray) -> np.ndarray:
    """The prediction-error filter, run forwards and backwards, with a middle tap of 1."""
    part = _fitted(samples).astype(float)
    part -= part.mean()
    if not (peak := np.abs(part).max()):
        return (LAGS == 0).astype(float)
    error_filter = _error_filter(part / peak, REACH)
    taps = np.correlate(error_filter, error_filter, "full")
    return taps / taps[REACH]


def _error_filter(part: np.ndarray, reach: int) -> np.ndarray:
    """The filter that turns a signal like this one, of zero mean, into white noise of power 1."""
    taper = 1 - np.linspace(-1, 1, len(part) + 2)[1:-1] ** 2
    tapered = part * taper
    correlation = np.correlate(np.append(tapered, np.zeros(reach)), tapered) / np.sum(taper**2)
    correlation[0] = correlation[0] * (1 + FLOOR) + FLOOR**4
    lags = np.arange(reach + 1)
    solved = np.linalg.solve(correlation[np.abs(lags[:, None] - lags)], np.eye(reach + 1)[0])
    return solved / np.sqrt(solved[0])
