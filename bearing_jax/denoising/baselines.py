"""The methods that WOA-VMD is compared with. All but Wiener's need the `rivals` extra."""

from types import ModuleType

import numpy as np
import scipy.fft

from bearing_jax.core.errors import import_extra
from bearing_jax.decomposition.dct_spectrum import padded_length
from bearing_jax.denoising import pearson
from bearing_jax.denoising.noise_floor import Noise, noise_floor
from bearing_jax.denoising.settings import Denoiser

ENSEMBLE_NOISE = 0.2  # of the signal's standard deviation, as Wu and Huang (2009) advise
WAVELET = "sym8"
WIENER_WIDTHS = (4, 16, 64, 256)  # DCT bins that the spectrum may be smoothed over


def split_and_clean(
    signal: np.ndarray, settings: Denoiser, noise: Noise, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the signal's components, as (components, samples), and what is kept of each."""
    scale = signal.std()
    if not scale:
        return signal[None], signal[None]
    if settings.method == "wiener":
        return signal[None], _wiener(signal, noise)[None]
    unit = signal / scale  # PyEMD's stopping thresholds are absolute
    if settings.method == "wavelet":
        bands, shrunk = _wavelet_bands(unit, import_extra("pywt", "rivals"))
        return bands * scale, shrunk * scale
    modes = _intrinsic_modes(unit, settings, seed, import_extra("PyEMD", "rivals"))[::-1]
    correlations = pearson.correlations(modes - modes.mean(axis=1, keepdims=True), unit)
    kept = pearson.select(correlations, settings.min_correlation)
    return modes * scale, modes * kept[:, None] * scale


def _wiener(signal: np.ndarray, noise: Noise) -> np.ndarray:
    """One gain a frequency, 1 - noise / power, with the smoothing that Stein's risk prefers."""
    from scipy.ndimage import uniform_filter1d  # slow to import

    peak = np.abs(signal).max(keepdims=True)
    padded = np.pad(signal / peak, (0, padded_length(len(signal)) - len(signal)))
    floor = noise_floor(padded[None].astype(np.float32), len(signal), peak[None], noise)[0]
    floor = floor[np.arange(len(signal)) * len(padded) // len(signal)]
    coefficients = scipy.fft.dct(signal / peak, norm="ortho")
    snr = coefficients**2 / floor
    gains, risks = [], []
    for width in WIENER_WIDTHS:
        smooth = np.maximum(uniform_filter1d(snr, width), 1)
        gain = 1 - 1 / smooth
        divergence = gain + (gain > 0) * 2 * snr / smooth**2 / width
        gains.append(gain)
        risks.append(np.sum(floor * ((1 - gain) ** 2 * snr + 2 * divergence)))
    return scipy.fft.idct(coefficients * gains[np.argmin(risks)], norm="ortho") * peak


def _intrinsic_modes(
    signal: np.ndarray, settings: Denoiser, seed: int, pyemd: ModuleType
) -> np.ndarray:
    """EMD, or its mean over noisy copies. CEEMD adds each noise with both signs, which cancels."""
    rng = np.random.default_rng(seed)
    signs = {"emd": [0], "eemd": [1], "ceemd": [1, -1]}[str(settings.method)]
    draws = 1 if settings.method == "emd" else settings.ensemble // len(signs)
    sums = np.zeros((signal.size.bit_length() + 1, signal.size))
    deepest = 0
    for _ in range(draws):
        noise = ENSEMBLE_NOISE * rng.standard_normal(signal.size)
        for sign in signs:
            sifter = pyemd.EMD()
            with np.errstate(divide="ignore", invalid="ignore"):  # its stopping test divides by 0
                sifter.emd(signal + sign * noise, max_imf=len(sums) - 1)
            modes, trend = sifter.get_imfs_and_residue()
            sums[: len(modes)] += modes
            sums[-1] += trend
            deepest = max(deepest, len(modes))
    return np.vstack([sums[:deepest], sums[-1]]) / (draws * len(signs))


def _wavelet_bands(signal: np.ndarray, pywt: ModuleType) -> tuple[np.ndarray, np.ndarray]:
    """Each level's waveform before and after BayesShrink (Chang, Yu and Vetterli, 2000)."""
    levels = pywt.wavedec(signal, WAVELET, mode="periodization")
    noise = (np.median(np.abs(levels[-1])) / 0.6745) ** 2
    shrunk = [levels[0]]
    for details in levels[1:]:
        threshold = noise / np.sqrt(max(np.mean(details**2) - noise, 1e-30))
        shrunk.append(np.sign(details) * np.maximum(np.abs(details) - threshold, 0))

    def waveforms(parts: list[np.ndarray]) -> np.ndarray:
        alone = ([part * (i == j) for j, part in enumerate(parts)] for i in range(len(parts)))
        rebuilt = [pywt.waverec(one, WAVELET, mode="periodization") for one in alone]
        return np.stack(rebuilt)[:, : signal.size]

    return waveforms(levels), waveforms(shrunk)
