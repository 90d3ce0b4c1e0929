"""Slow, plain versions of the methods, sharing no code with the package."""

import numpy as np
import scipy.signal


def textbook_vmd(signal, modes, alpha, sweeps, tau=0.0, starts=None, dc=False):
    """Algorithm 2 of Dragomiretskiy and Zosso on the mirrored signal's complex spectrum.

    On (channels, samples) it is algorithm 1 of Rehman and Aftab.
    """
    signal = np.asarray(signal, np.float64)
    length, half = signal.shape[-1], signal.shape[-1] // 2
    mirrored = np.concatenate(
        [signal[..., :half][..., ::-1], signal, signal[..., half:][..., ::-1]], -1
    )
    spectrum, freq = np.fft.rfft(mirrored)[..., :length], np.arange(length) / (2 * length)
    centers = np.array(0.5 * np.arange(modes) / modes if starts is None else starts, float)
    parts, multiplier = np.zeros((modes, *signal.shape), complex), np.zeros_like(spectrum)
    alphas = np.broadcast_to(alpha, modes)
    for _ in range(sweeps):
        for k in range(modes):
            others = parts.sum(axis=0) - parts[k]
            parts[k] = (spectrum - others + multiplier / 2) / (
                1 + alphas[k] * (freq - centers[k]) ** 2
            )
            if k or not dc:
                power = np.abs(np.atleast_2d(parts[k])) ** 2
                centers[k] = np.average(freq, weights=power.sum(axis=0))
        multiplier += tau * (spectrum - parts.sum(axis=0))
    order = np.argsort(centers)
    return np.fft.irfft(parts, 2 * length)[order, ..., half : half + length], centers[order]


def envelope_entropy(modes):
    """Equation 11 in bits, with the mirrored ends that VMD assumes."""
    mirrored = np.concatenate([modes, modes[..., ::-1]], axis=-1).astype(float)
    envelope = np.abs(scipy.signal.hilbert(mirrored))[..., : modes.shape[-1]]
    shares = envelope / envelope.sum(axis=-1, keepdims=True)
    return -np.sum(shares * np.log2(shares), axis=-1)


def worst_gap(found, expected):
    """The largest relative error of any row."""
    gaps = np.linalg.norm(np.asarray(found, float) - expected, axis=-1)
    return np.max(gaps / np.linalg.norm(expected, axis=-1))


def tones(length, *frequencies):
    time = np.arange(length)
    return sum(np.sin(2 * np.pi * f * time + i) for i, f in enumerate(frequencies))


def with_noise(clean, snr_db, rng):
    spread = clean.std(axis=-1, keepdims=True) * 10 ** (-snr_db / 20)
    return clean + spread * rng.standard_normal(clean.shape)
