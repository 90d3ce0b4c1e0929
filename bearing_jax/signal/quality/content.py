"""Whether a signal holds a running machine, and the frequencies at which its impacts ring."""

import numpy as np
import scipy.fft

from bearing_jax.signal.mains import MAINS_HZ, is_mains
from bearing_jax.signal.quality.dropouts import runs_of
from bearing_jax.signal.quality.problem import Problem
from bearing_jax.signal.spectra import power_of

FLICKER_VALUES = 4  # a converter's last two bits

MOST_BLOCKS = 32
BLOCK_TURNS = 3  # a block then holds an impact even at the cage's rate
BLOCK_SECONDS = 0.1  # where the speed is not known
STOPPED_LEVEL = 0.2  # of the running machine's RMS

SPECTRUM_SECONDS = 1.0
CELLS = 64  # of a spectrum, for its broad shape
RINGING_HZ = 2000.0  # impacts ring mostly above this
FILTERED_DB = 30.0  # how far the spectrum above that lies under the rest, once it is filtered off
HARMONICS_NEEDED = 4  # of a fault's rate, within the bandwidth; fewer lines make no impacts

HIGHEST_HUM_HZ = 1250.0
LOUDEST_HUM_HZ = 190.0  # a louder tone above the third harmonic is a machine's, such as a mesh
COARSEST_HUM_STEP_HZ = 2.5
HUM_SHARE = 0.8  # of the power
HUM_SHARE_AT_SPEED = 0.99  # where the shaft's own line may be taken for hum
PURE_HUM_SHARE = 0.9999  # what is left is then leakage, whatever its shape
NEAR_MAINS = 0.06
LINE = 30.0  # a line's power over the median of noise


def check_resolution(samples: np.ndarray) -> Problem | None:
    """Report a signal that only flickers between a few values."""
    if len(set(samples[:32].tolist())) > FLICKER_VALUES:  # the start settles it for most signals
        return None
    if (values := len(np.unique(samples))) > FLICKER_VALUES:
        return None
    message = (
        f"it takes only {values} values, so no machine shows in it; "
        "check the sensor and the gain, and that the machine runs"
    )
    return Problem("no_machine", message, hides_faults=True, fakes_faults=True)


def check_content(
    samples: np.ndarray, fs: float | None, shaft_hz: float | None, highest_order: float | None
) -> list[Problem | None]:
    """Report a stopped machine, hum alone and too little bandwidth, in samples that vary."""
    varying = _standardised(samples)
    shortest_block = (fs or 0) * (BLOCK_TURNS / shaft_hz if shaft_hz else BLOCK_SECONDS)
    levels = _block_levels(varying, shortest_block)
    stopped = _check_stopped(levels)
    if not fs:
        return [stopped]
    needed_hz = HARMONICS_NEEDED * (shaft_hz or 0) * (highest_order or 0)
    hz, power = _spectrum(varying, fs, around=(levels.argmax() + 0.5) / len(levels))
    return [
        stopped,
        _check_hum(hz, power, shaft_hz) or check_rate(fs, needed_hz) or _check_filter(hz, power),
    ]


def check_rate(fs: float, needed_hz: float = 0.0) -> Problem | None:
    """Report a sample rate that is too low for impacts, or to hold `needed_hz`."""
    if fs / 2 > max(RINGING_HZ, needed_hz):
        return None
    advised_khz = max(10, np.ceil(2.56 * needed_hz / 1000))
    message = (
        f"at {fs:g} samples a second a bearing's impacts may not show; "
        f"sample at {advised_khz:g} kHz or more"
    )
    return Problem("bandwidth", message, hides_faults=True)


def _standardised(samples: np.ndarray) -> np.ndarray:
    """Single precision is enough, once the offset and the unit are gone."""
    varying = samples - samples[len(samples) // 2]
    varying /= max(varying.max(), -varying.min())
    return varying.astype(np.float32, copy=False)


def _block_levels(varying: np.ndarray, shortest: float) -> np.ndarray:
    """The RMS of each block, about its own mean."""
    count = int(np.clip(len(varying) / max(shortest, 256), 1, MOST_BLOCKS))
    blocks = varying[: len(varying) // count * count].reshape(count, -1)
    blocks = blocks - blocks.mean(axis=1, keepdims=True)
    return np.sqrt(np.einsum("ij,ij->i", blocks, blocks) / blocks.shape[1])


def _check_stopped(levels: np.ndarray) -> Problem | None:
    # The loudest blocks may hold only a knock.
    running = np.sort(levels)[-1 - min(2, len(levels) // 5)]
    quiet = np.flatnonzero(levels < STOPPED_LEVEL * running)
    # Many quiet stretches are the pauses between a slow machine's impacts.
    if 2 * len(quiet) <= len(levels) or len(runs_of(quiet)[0]) > 2:
        return None
    message = (
        f"the machine seems to stand still for {100 * len(quiet) / len(levels):.0f} % of the "
        "recording; record while it runs"
    )
    return Problem("stopped", message, hides_faults=True)


def _spectrum(varying: np.ndarray, fs: float, around: float) -> tuple[np.ndarray, np.ndarray]:
    """The frequencies and powers of one stretch, `around` that share of the way through."""
    size = scipy.fft.prev_fast_len(int(min(max(fs * SPECTRUM_SECONDS, 2), len(varying))), real=True)
    start = int(np.clip(around * len(varying) - size / 2, 0, len(varying) - size))
    stretch = varying[start : start + size]
    window = np.sin(np.arange(size, dtype=np.float32) * np.float32(np.pi / size)) ** 2
    power = power_of(scipy.fft.rfft((stretch - stretch.mean()) * window))
    return np.arange(len(power)) * (fs / size), power


def _cell_floors(power: np.ndarray, cells: int) -> np.ndarray:
    """The median power in each of some equal cells, which lines do not lift."""
    width = len(power) // cells
    return np.sort(power[: cells * width].reshape(cells, width), axis=1)[:, width // 2]


def _check_filter(hz: np.ndarray, power: np.ndarray) -> Problem | None:
    ringing = int(np.searchsorted(hz, RINGING_HZ))
    if min(ringing, len(power) - ringing) < CELLS:
        return None
    # The lowest cells hold the rumble, which any machine has far more of than of anything else.
    below = _cell_floors(power[:ringing], 8)[1:]
    above = _cell_floors(power[ringing:], min(CELLS, (len(power) - ringing) // 32))
    fall = 10 ** (-FILTERED_DB / 10)
    if above.max() >= below.max() * fall:
        return None
    # Past a filter the spectrum stays down. A denoiser leaves islands, and would leave impacts.
    in_threes = np.maximum.reduce([above[:-2], above[1:-1], above[2:]])  # wider than a notch
    if np.any(in_threes * fall > np.minimum.accumulate(in_threes)):
        return None
    message = (
        f"it holds next to nothing above {RINGING_HZ / 1000:g} kHz, where a bearing's impacts "
        "ring; record acceleration without the low-pass filter"
    )
    return Problem("bandwidth", message, hides_faults=True)


def _check_hum(hz: np.ndarray, power: np.ndarray, shaft_hz: float | None) -> Problem | None:
    step_hz = hz[1]
    low = hz[: np.searchsorted(hz, HIGHEST_HUM_HZ)]
    total = power.sum()
    if step_hz > COARSEST_HUM_STEP_HZ or power[: len(low)].sum() <= HUM_SHARE * total:
        return None
    hum = np.flatnonzero(is_mains(low, 7 * step_hz))  # as wide as the window spreads a line
    share = power[hum].sum() / total
    at_speed = any(abs((shaft_hz or 0) / mains - 1) < NEAR_MAINS for mains in MAINS_HZ)
    if share < (HUM_SHARE_AT_SPEED if at_speed else HUM_SHARE):
        return None
    top = hum[power[hum].argmax()]
    if hz[top] > LOUDEST_HUM_HZ:
        return None
    # A two-pole motor's lines lie only its slip away from the mains'.
    peak = slice(max(top - 2, 0), top + 3)
    if not is_mains(np.average(hz[peak], weights=power[peak]), step_hz / 10):
        return None
    # Under the hum, a machine would show as a line or a resonance.
    rest = np.delete(power, hum)[2:]
    if share < PURE_HUM_SHARE and len(rest) >= CELLS:
        noise = np.median(rest)
        line = rest.max() > max(LINE * noise, (1 - PURE_HUM_SHARE) * total)
        if line or _cell_floors(rest, max(len(rest) // 128, 1)).max() > 3 * noise:
            return None
    message = "it holds only mains hum; check that the sensor is connected and the machine runs"
    return Problem("no_machine", message, hides_faults=True)
