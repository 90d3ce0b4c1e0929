"""The detector's arrays, from a machine and back as plain values."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np

from bearing_jax.diagnosis.analysis import Analysis
from bearing_jax.diagnosis.detector.families import MOST_FAMILIES
from bearing_jax.diagnosis.detector.grid import Grid, Targets
from bearing_jax.diagnosis.detector.scoring import SOURCES, Detection, Lookalikes, detect
from bearing_jax.diagnosis.detector.settings import SETTINGS
from bearing_jax.machine.signatures import Signature
from bearing_jax.speed.speed import Speed

SPARE = 4  # the count of targets is a multiple of this, so that few compile
SPEED_ERRORS = 2.0
WIDEST_SPEED_TOLERANCE = 0.025  # what an unconfirmed nameplate's speed adds to a signature's
NEAR_TIE = 2.0  # nats of support, within which another part fits as well
HALVES = ("ball",)  # the faults that also show at half their order
VANE_ORDERS = range(3, 11)  # the whole orders that are watched when the bearing is unknown


class Family(NamedTuple):
    """A family of harmonics in one channel. See `Measures` and `Detection` for most attributes.

    Attributes:
        signature: The signature whose rate it has, if any.
        is_ambiguous: Whether another part's signature fits it about as well.
        source: What else explains it, such as "mains".
    """

    order: float
    band: int
    score: float
    depth: float
    unmasked_depth: float
    depths: np.ndarray
    prominence: float
    shaft_sidebands: float
    strength: float
    fullness: float
    signature: Signature | None
    is_ambiguous: bool
    source: str | None


class Families(NamedTuple):
    """All that the detector saw in one channel.

    Attributes:
        found: The strongest families that are not the shaft's, whatever their rates.
        left: For each signature, the best comb among the lines that those leave.
        synchronous: For each signature, the comb at the whole order nearest to it. With no
            signatures, those at `VANE_ORDERS`.
        at_1x: The comb at the running speed.
    """

    found: list[Family]
    left: list[Family]
    synchronous: list[Family]
    at_1x: Family


def tolerance_of(signature: Signature, speed: Speed) -> float:
    """Return how far a family may lie from a signature, given both their errors."""
    return signature.tolerance + min(SPEED_ERRORS * speed.error, WIDEST_SPEED_TOLERANCE)


def find_families(
    analysis: Analysis, signatures: Sequence[Signature], lookalikes: Lookalikes
) -> list[Families]:
    """Run the detector on every channel of an analysis."""
    speed, first = analysis.speed, analysis.spectra[0]

    def for_each_channel(value: float) -> np.ndarray:
        return np.full(len(analysis.spectra), value, np.float32)

    grids = Grid(
        snr=np.stack([spectra.snr for spectra in analysis.spectra]),
        floor=np.stack([spectra.floor for spectra in analysis.spectra]),
        turn=for_each_channel(speed.hz / first.step_hz),
        bin=for_each_channel(first.bin_hz / first.step_hz),
        averages=for_each_channel(first.averages),
        speed_error=for_each_channel(speed.error),
        turn_hz=for_each_channel(speed.hz),
        kurtosis=np.array([one.lasting_kurtosis for one in analysis.spectra], np.float32),
        over_noise=np.array([one.over_noise for one in analysis.spectra], np.float32),
    )
    targets = _targets(signatures, speed)
    detection = jax.device_get(detect(grids, targets, lookalikes, settings=SETTINGS))
    return [
        _families_of(detection, channel, signatures, len(targets.order))
        for channel in range(len(analysis.spectra))
    ]


def _targets(signatures: Sequence[Signature], speed: Speed) -> Targets:
    orders = [one.order for one in signatures] or list(VANE_ORDERS)
    count = -(-len(orders) // SPARE) * SPARE
    least_depths = dict(SETTINGS.least_depths)
    cages = {one.bearing: one.order for one in signatures if one.name == "cage"}

    def column(values: list, spare: float, dtype: type = np.float32) -> np.ndarray:
        return np.array(values + [spare] * (count - len(values)), dtype)

    return Targets(
        order=column(orders, 1e4),
        sideband_order=column([one.sideband_order for one in signatures], 0),
        cage_order=column([cages[one.bearing] for one in signatures], 1),
        tolerance=column([tolerance_of(one, speed) for one in signatures], 0),
        least_depth=column([least_depths.get(s.name, SETTINGS.least_depth) for s in signatures], 1),
        halves=column([one.name in HALVES for one in signatures], False, bool),
    )


def _families_of(
    detection: Detection, channel: int, signatures: Sequence[Signature], targets: int
) -> Families:
    measures = detection.measures

    def family(row: int, signature: Signature | None = None) -> Family:
        at = channel, row
        support = detection.support[at][: len(signatures)].tolist()
        best = max(support, default=-np.inf)
        fitting = [s for s, own in zip(signatures, support, strict=True) if own > best - NEAR_TIE]
        order, strength = float(measures.order[at]), float(detection.strength[at])
        if signature and signature not in fitting and signature.name in HALVES:
            strength = 0.0  # its tolerance is wide, and no sidebands confirm it
        if signature is None and fitting:
            signature = signatures[support.index(best)]
            if signature.name in HALVES and order < 0.75 * signature.order:
                order *= 2
        return Family(
            order=order,
            band=int(measures.band[at]),
            score=float(measures.score[at]),
            depth=float(measures.depth[at]),
            unmasked_depth=float(measures.unmasked_depth[at]),
            depths=measures.depths[at],
            prominence=float(measures.prominence[at]),
            shaft_sidebands=float(measures.shaft_sidebands[at]),
            strength=strength,
            fullness=float(detection.fullness[at]),
            signature=signature,
            is_ambiguous=len({one.name for one in fitting}) > 1,
            source=SOURCES[detection.source[at]],
        )

    rows = list(enumerate(signatures, start=MOST_FAMILIES))
    watched: Sequence[Signature | None] = signatures or [None] * len(VANE_ORDERS)
    return Families(
        found=[family(row) for row in range(MOST_FAMILIES)],
        left=[family(row, signature) for row, signature in rows],
        synchronous=[family(*one) for one in enumerate(watched, start=MOST_FAMILIES + targets)],
        at_1x=family(-1),
    )
