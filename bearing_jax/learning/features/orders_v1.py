"""The first version of order features, kept as it is for the models that were stored with it."""

import jraph
import numpy as np

from bearing_jax.learning import familiarity
from bearing_jax.learning.features.bands_v1.cepstrum import find_cepstral_peak
from bearing_jax.learning.features.bands_v1.families import FamilySearch
from bearing_jax.learning.features.bands_v1.rates import FAULTS, fault_orders, top_order
from bearing_jax.learning.features.bands_v1.shaft import Shaft, refine_speed
from bearing_jax.learning.features.bands_v1.spectra import Spectra, spectra_of
from bearing_jax.learning.features.turns import TurnFeatures
from bearing_jax.machine.bearings import Orders
from bearing_jax.signal.noise_floors import POOL
from bearing_jax.speed.speed import Speed

# The graph's nodes: the wide bands, the narrow ones without their overlap, and the special kinds.
BANDS = np.r_[0:11, 11:26:2, 26, 34, 42:49, 56:60]
FEATURE_COUNT = 33  # the columns of `band_features`
HARMONICS = np.arange(1, 6)
CONFIRMED_TOLERANCE = 0.012  # around a fault's rate, once the speed is confirmed
CANDIDATE_STEP = 0.2  # between the rates that are tried, in bins
AGREEING_BANDS = 8
LOWEST_UNEXPLAINED_ORDER = 1.5


class OrderFeaturesV1(TurnFeatures):
    """What each band shows at each fault's rate, by the frozen measurements of `bands_v1`."""

    @property
    def size(self) -> int:
        """The length of a node's vector."""
        return FEATURE_COUNT

    @property
    def shape_size(self) -> int:
        """The same length, since the features themselves are compared."""
        return FEATURE_COUNT

    def of_block(self, block: np.ndarray, fs: float, speed: Speed, orders: Orders) -> np.ndarray:
        """Demodulate the block, refine its speed and describe its bands."""
        spectra = spectra_of(block, fs, speed.hz, top_order(orders))
        shaft = refine_speed(spectra, speed.hz, speed.tolerance, orders)
        return band_features(spectra, shaft, orders)

    def shapes(self, blocks: object, graphs: jraph.GraphsTuple) -> np.ndarray:
        """Return each block's features, averaged over its bands."""
        return familiarity.feature_shapes(graphs)


def band_features(spectra: Spectra, shaft: Shaft, orders: Orders) -> np.ndarray:
    """Return (bands, features) for one block. None depends on the signal's unit or gain."""
    columns = [
        *_line_columns(spectra, shaft, orders),
        *_family_columns(spectra, shaft, orders),
        _squash(3 * _ball_ripple(spectra, shaft, orders)),
        _squash(spectra.kurtosis),
        _squash(spectra.kurtosis.max()),
    ]
    return np.stack(np.broadcast_arrays(*columns), axis=1)[BANDS].astype(np.float32)


def _line_columns(spectra: Spectra, shaft: Shaft, orders: Orders) -> list[np.ndarray]:
    """Each band's lines at the shaft's rate, and near each fault's."""
    # In a short block a 6203's lines touch the shaft's, so those are not masked here.
    unmasked = FamilySearch(spectra, shaft._replace(confirmed=False), orders)
    shaft_bin = unmasked.order
    tolerance = CONFIRMED_TOLERANCE if shaft.confirmed else unmasked.tolerance
    columns = _at_best_rate(unmasked, np.array([shaft_bin]))
    for fault in FAULTS:
        fault_bin = fault_orders(orders)[fault] * shaft_bin
        lowest, highest = fault_bin * (1 - tolerance), fault_bin * (1 + tolerance)
        candidates = np.arange(lowest, highest, CANDIDATE_STEP)
        nearest_harmonics = np.round(candidates / shaft_bin) * shaft_bin
        apart = np.abs(candidates - nearest_harmonics) >= 1
        columns += _at_best_rate(unmasked, candidates[apart] if apart.any() else candidates)
    return columns


def _at_best_rate(finder: FamilySearch, candidates: np.ndarray) -> list[np.ndarray]:
    """Each band's lines at the harmonics of the candidate that most bands agree on."""
    combs = finder.comb(candidates)
    agreement = np.sort(combs, axis=1)[:, -AGREEING_BANDS:].sum(axis=1)
    best = agreement.argmax()
    bins = np.rint(candidates[best] * HARMONICS).astype(int)
    snr = finder.spectra.snr.take(bins, axis=0, mode="clip")
    floors = finder.spectra.floors.take(bins // POOL, axis=0, mode="clip")
    depth = np.sqrt(np.sum((snr - 1).clip(min=0) * floors, axis=0))
    power = np.sum(snr * floors, axis=0)
    return [
        _squash(combs[best] / 10),
        np.log(snr.clip(min=1)).mean(axis=0),
        _squash(10 * depth),
        np.log(power + 1e-5) / 2,
    ]


def _family_columns(spectra: Spectra, shaft: Shaft, orders: Orders) -> list[np.ndarray]:
    """The score and depth of each fault's first family, and of the first that no fault explains."""
    families = FamilySearch(spectra, shaft, orders).families()
    groups = [[family for family in families if family.fault == fault] for fault in FAULTS]
    lowest_hz = LOWEST_UNEXPLAINED_ORDER * shaft.hz
    groups.append([family for family in families if not family.fault and family.hz > lowest_hz])
    columns = []
    for group in groups:
        score, depth = (group[0].score, group[0].depth) if group else (0.0, 0.0)
        columns += [_squash(score / 10), _squash(10 * depth)]
    return columns


def _ball_ripple(spectra: Spectra, shaft: Shaft, orders: Orders) -> float:
    """The cepstral peak's ripple, which counts for less the further it is from a ball's rate."""
    ball_hz = fault_orders(orders)["ball"] * shaft.hz
    peak = find_cepstral_peak(spectra, ball_hz)
    if not peak:
        return 0.0
    mismatch = peak.hz / ball_hz - 1
    return peak.ripple * np.exp(-((20 * mismatch) ** 2))


def _squash(values: np.ndarray | float) -> np.ndarray:
    """Compress large values. Callers first scale a typical value to about 1."""
    return np.log1p(np.maximum(values, 0))
