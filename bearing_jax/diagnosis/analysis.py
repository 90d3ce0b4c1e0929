"""From sensors on one shaft to their envelope spectra and the shaft's true speed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bearing_jax.signal.envelope_spectra import TOP_UNIT, EnvelopeSpectra, envelope_spectra
from bearing_jax.speed.harmonics import is_steady, refine_speed
from bearing_jax.speed.order_tracking import follow_known_changes, follow_signal
from bearing_jax.speed.speed import Speed

HARMONICS_REACHED = 4.2  # of the bearing's highest rate
OFF_GRID = 0.15  # a speed that turns out this far from the grid's gets a new grid


class Analysis(NamedTuple):
    """Sensors of one length and rate.

    Attributes:
        members: Their places among the signals that were given.
        spectra: Their envelope spectra, on one grid.
        stated: The speed before the signals refined it.
        speed: The speed as they show it.
        rows: Their samples, as if the shaft had held that speed.
    """

    members: list[int]
    spectra: list[EnvelopeSpectra]
    stated: Speed
    speed: Speed
    rows: np.ndarray


def analyse(
    signals: Sequence[tuple[np.ndarray, float]], speed: Speed, highest_order: float
) -> list[Analysis]:
    """Follow the speed, and demodulate.

    Args:
        signals: Samples and their rates in Hz, recorded together.
        speed: What is known of the shaft's speed.
        highest_order: The bearing's highest rate, whose harmonics the spectra must reach.

    Returns:
        One analysis for each group of signals of one length and rate.
    """
    alike = defaultdict(list)
    for index, (samples, fs) in enumerate(signals):
        alike[len(samples), fs].append(index)
    unit_order = max(HARMONICS_REACHED * highest_order / TOP_UNIT, 1)
    analyses = []
    for (length, fs), members in alike.items():
        rows = np.stack([signals[index][0] for index in members])
        own_speed = speed.between(0, (length - 1) / fs)
        analyses.append(_analyse_rows(members, rows, fs, own_speed, unit_order))
    # A short or slow channel may not show the speed that another does.
    best = max((one.speed for one in analyses), key=lambda found: found.strength)
    return [one if one.speed.confirmed else one._replace(speed=best) for one in analyses]


def _analyse_rows(
    members: list[int], rows: np.ndarray, fs: float, speed: Speed, unit_order: float
) -> Analysis:
    def on_grid(rows: np.ndarray, stated: Speed) -> Analysis:
        spectra = [envelope_spectra(row, fs, unit_order * stated.hz) for row in rows]
        return Analysis(members, spectra, stated, refine_speed(spectra, stated), rows)

    rows, stated = follow_known_changes(rows, fs, speed)
    analysis = on_grid(rows, stated)
    may_change = stated.tolerance and not is_steady(analysis.spectra, analysis.speed)
    if may_change and (tracked := follow_signal(rows, fs, stated, pooled=True)):
        rows, stated = tracked
        analysis = on_grid(rows, stated)
    if abs(analysis.speed.hz / stated.hz - 1) > OFF_GRID:
        nearer = on_grid(rows, replace(stated, hz=analysis.speed.hz, tolerance=0.02))
        if nearer.speed.confirmed:
            return nearer._replace(stated=stated)
    return analysis
