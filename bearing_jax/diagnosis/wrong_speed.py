"""Whether a family lies at a part's rate only because the stated speed is wrong.

A bearing's rates all follow the speed, so at a wrong one, one part's lines can fall on another's
rate. The true speed then shows in the shaft's harmonics, or in the family's own sidebands.
"""

from itertools import permutations

import numpy as np

from bearing_jax.diagnosis.detector.families import SIDEBAND_HARMONICS
from bearing_jax.diagnosis.families import HALVES, Family
from bearing_jax.diagnosis.weighing import Weighing
from bearing_jax.machine.signatures import Signature
from bearing_jax.signal.significance import line_evidence, surprise
from bearing_jax.speed.harmonics import CERTAIN_STRENGTH, other_speed

CLEAR_PATTERN = 14.0  # nats, over the lines of one spacing
CLEARER = 1.5  # how many times more they must hold than those at the stated speed
SOME_SIDEBANDS = 7.0  # nats
FAINTEST_SIDEBAND = 0.15  # of its carrier's amplitude
SPACINGS_TRIED = 41


def true_speed(seen: Weighing, family: Family) -> float | None:
    """Find a speed in Hz that shows better than the stated one, if a named family depends on it."""
    if not seen.analysis.stated.tolerance or family.signature is None:
        return None
    return _by_sidebands(seen, family) or _by_shaft_harmonics(seen, family, family.signature)


def lacks_sidebands(seen: Weighing, family: Family) -> bool:
    """Say whether nothing vouches for the speed: neither the shaft, nor the part's own sidebands.

    A fixed race has none to lack. Lines without any fit it at some speed, and fit no other part.
    """
    signature, speed = family.signature, seen.analysis.speed
    if speed.strength >= CERTAIN_STRENGTH or signature is None or not signature.sideband_order:
        return False
    return _pattern(seen, family, signature, signature.order)[0] < SOME_SIDEBANDS


def _by_sidebands(seen: Weighing, family: Family) -> float | None:
    """Try the family as each other part that has sidebands, at the speed that would imply."""
    assert family.signature
    stated = seen.analysis.speed
    own = _evidence_of_spacings(seen, family, np.array([1.0]))[0]
    if family.signature.sideband_order:
        own = max(own, _pattern(seen, family, family.signature, family.signature.order)[0])
    best, best_hz = max(CLEAR_PATTERN, CLEARER * own), None
    for other in seen.signatures:
        if other.name == family.signature.name or not other.sideband_order:
            continue
        # At a speed that the shaft confirms, a fixed race can have any of the cage's sidebands.
        if other.name in HALVES and stated.confirmed:
            continue
        for order in _orders_seen_at(family, other):
            nats, ratio = _pattern(seen, family, other, order)
            if nats > best and abs(ratio - 1) > seen.analysis.stated.tolerance:
                best, best_hz = nats, ratio * stated.hz
    return best_hz


def _orders_seen_at(family: Family, other: Signature) -> list[float]:
    """Where another part puts this family's order. A ball's may be twice that of its lines."""
    is_doubled = family.signature is not None and family.signature.name in HALVES
    return [other.order, 2 * other.order] if is_doubled else [other.order]


def _pattern(
    seen: Weighing, family: Family, signature: Signature, order: float
) -> tuple[float, float]:
    """The evidence of a signature's sidebands, and the speed that it implies over the stated."""
    ratios = family.order / order * (1 + signature.tolerance * np.linspace(-1, 1, SPACINGS_TRIED))
    carrier = family._replace(order=family.order * signature.order / order)
    nats = _evidence_of_spacings(seen, carrier, ratios * signature.sideband_order)
    return float(nats.max()), float(ratios[nats.argmax()])


def _evidence_of_spacings(seen: Weighing, family: Family, spacings: np.ndarray) -> np.ndarray:
    """Sum it over the line at each spacing, and the sidebands that far from the harmonics."""
    spectra = seen.spectra
    carriers = family.order * np.arange(SIDEBAND_HARMONICS + 1)
    orders = np.hstack([carriers + spacings[:, None], carriers[1:] - spacings[:, None]])
    points = np.rint(np.abs(orders) * seen.analysis.speed.hz / spectra.step_hz).astype(int)
    snr = spectra.snr[:, family.band].take(points, mode="clip")
    evidence = line_evidence(surprise(snr, spectra.averages)).clip(min=0)
    # Strong impacts bring many faint lines, which fit any spacing.
    power = spectra.snr[:, family.band] * spectra.floor[:, family.band]
    at_carriers = np.rint(carriers[1:] * seen.analysis.speed.hz / spectra.step_hz).astype(int)
    least_power = FAINTEST_SIDEBAND**2 * power.take(at_carriers, mode="clip").max()
    return evidence.sum(axis=1, where=power.take(points, mode="clip") >= least_power)


def _by_shaft_harmonics(seen: Weighing, family: Family, signature: Signature) -> float | None:
    if seen.analysis.speed.strength >= CERTAIN_STRENGTH:
        return None
    orders = [family.order / parts for parts in range(1, 9)]
    orders += [own / other for own, other in permutations(seen.machine.teeth, 2)]
    if signature.name in HALVES:
        cage = signature.sideband_order * family.order / signature.order
        orders += [cage, abs(1 - cage)]
    fault_hz = [order * seen.analysis.speed.hz for order in orders]
    return other_speed(seen.analysis.spectra, seen.analysis.stated, fault_hz)
