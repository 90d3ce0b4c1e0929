"""Rates that are known not to be a bearing's: the mains, vanes, gears and the recorder."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from bearing_jax.diagnosis.analysis import Analysis
from bearing_jax.diagnosis.detector.scoring import SOURCES, Lookalikes
from bearing_jax.diagnosis.families import Family
from bearing_jax.machine.machine import Machine
from bearing_jax.machine.signatures import SLIP
from bearing_jax.signal.envelope_spectra import EnvelopeSpectra
from bearing_jax.signal.mains import MAINS_DRIFT, MAINS_HZ
from bearing_jax.signal.significance import surprise
from bearing_jax.speed.harmonics import peak_near
from bearing_jax.speed.speed import Speed

BUZZ_HARMONICS = (1, 2, 3, 4, 6)  # of the mains, at which rectifiers and arcs buzz
USUAL_BUZZ = (1, 2, 6)  # at the others a fault is as likely: a two-pole motor's BPFO is near 3
UNSTEADY = 0.02  # a range of speeds that smears the mains over many orders
CLEAR_NATS = 12.0
SPEED_ERRORS = 2.5
LEAST_TOLERANCE = 0.003
SPARE = 32  # the arrays' lengths are multiples of this, so that few compile
FEWEST_TEETH = 10
LOCKED_HARMONICS = np.arange(24, 49)  # those that any slip would smear
LOCKED_SHARE = 0.7  # of them, that must be clear
USUAL_CAGE_SLIP = 0.008
MESH_MISS = 0.04  # how near a whole number of teeth a gear must come


def lookalikes_of(
    analysis: Analysis, machine: Machine, artefacts_hz: Sequence[float]
) -> Lookalikes:
    """List what explains a family away on this machine."""
    speed = analysis.speed
    rows = []
    slowest, fastest = speed.relative_range
    is_smeared = speed.tracked_by is not None and fastest - slowest > UNSTEADY
    for mains in () if is_smeared else possible_mains(analysis, machine):
        for harmonic in BUZZ_HARMONICS:
            order = harmonic * mains / speed.hz
            rows.append((order, MAINS_DRIFT * order, "mains"))
    for hz in artefacts_hz:
        rows += [
            (k * hz / speed.hz, LEAST_TOLERANCE * k * hz / speed.hz, "recorder") for k in (1, 2)
        ]
    tolerance = max(SPEED_ERRORS * speed.error, LEAST_TOLERANCE)
    rows += [(vanes, tolerance * vanes, "vanes") for vanes in machine.vanes]
    # The other gear of a pair turns at the ratio of their teeth.
    gears = [*machine.teeth, *(own / other for own, other in permutations(machine.teeth, 2))]
    rows += [(order, tolerance * order, "gear") for order in gears]

    padded = np.zeros(((len(rows) // SPARE + 1) * SPARE, 3), np.float32)
    for index, (order, width, source) in enumerate(rows):
        padded[index] = order, width, SOURCES.index(source)
    return Lookalikes(order=padded[:, 0], tolerance=padded[:, 1], source=padded[:, 2].astype("i4"))


def possible_mains(analysis: Analysis, machine: Machine) -> Sequence[float]:
    """The stated mains frequency, or the only one that hums, or else both."""
    if machine.mains:
        return [machine.mains]
    humming = [hz for hz in MAINS_HZ if _hums(analysis, hz)]
    return humming or MAINS_HZ


def _hums(analysis: Analysis, mains_hz: float) -> bool:
    """Whether its odd harmonics show, apart from the shaft's. A fault can make the even ones."""
    shaft_hz = analysis.speed.hz
    for hz in (mains_hz, 3 * mains_hz):
        for spectra in analysis.spectra:
            if abs(hz - shaft_hz * round(hz / shaft_hz)) < 1.5 * spectra.bin_hz:
                continue
            top = peak_near(spectra.raw_power, hz, spectra)
            if (
                top is None
                or abs(top * spectra.step_hz - hz) > MAINS_DRIFT * hz + spectra.bin_hz / 4
            ):
                continue
            if surprise(spectra.raw_snr[round(top)], spectra.averages) > CLEAR_NATS:
                return True
    return False


def turns_with_a_gear(hz: float, spectra: EnvelopeSpectra, speed: Speed) -> bool:
    """Say whether the strongest tone at a high whole order is also a whole multiple of `hz`.

    Then it is a gear mesh, and what repeats at `hz` is a tooth of the other gear.
    """
    orders = np.arange(FEWEST_TEETH, len(spectra.raw_snr) * spectra.step_hz / speed.hz - 1)
    if not speed.confirmed or not len(orders):
        return False
    points = np.rint(orders * speed.hz / spectra.step_hz).astype(int)
    heights = np.max([spectra.raw_snr[points + step] for step in range(-3, 4)], axis=0)
    point = points[heights.argmax()] - 3
    top = point + spectra.raw_snr[point : point + 7].argmax()
    teeth = top * spectra.step_hz / hz
    is_clear = surprise(spectra.raw_snr[top], spectra.averages) > 4 * CLEAR_NATS
    return bool(is_clear and abs(teeth - round(teeth)) < MESH_MISS)


def keeps_time_off_rate(cage: Family, spectra: EnvelopeSpectra, speed: Speed) -> bool:
    """Say whether impacts near the cage's rate are geared to a shaft.

    A cage that strays from its rate is slipping, and slip is uneven. A tooth never loses a beat.
    """
    assert cage.signature
    leeway = USUAL_CAGE_SLIP + (cage.signature.tolerance - SLIP) / 2
    if abs(cage.order / cage.signature.order - 1) < leeway + speed.error * speed.confirmed:
        return False
    fundamentals = cage.order * speed.hz / spectra.step_hz + np.linspace(-0.5, 0.5, 101)
    points = np.rint(fundamentals[:, None] * LOCKED_HARMONICS).astype(int)
    snr = spectra.snr[:, cage.band].take(points, mode="clip")
    is_clear = surprise(snr, spectra.averages) > CLEAR_NATS / 2
    return bool(is_clear.mean(axis=1).max() >= LOCKED_SHARE)
