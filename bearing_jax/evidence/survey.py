"""The whole signal chain: from channels and a speed to each channel's search for lines."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.evidence.families import HIGHEST_ORDER, UNKNOWN_SPEED, Search
from bearing_jax.evidence.shaft import CONFIRMED, SEARCH, Shaft, shaft_of
from bearing_jax.evidence.spectra import Spectra, spectra_of
from bearing_jax.evidence.speed import Speed, Steadied, steady
from bearing_jax.geometry import Orders

HARMONICS_REACHED = 4.2
WIDE_SEARCH = 0.4


class Survey(NamedTuple):
    spectra: list[Spectra]  # one a signal
    shaft: Shaft
    steadied: Steadied  # of the first signal
    orders: Orders | None

    def search(self, index: int) -> Search:
        return Search(self.spectra[index], self.shaft, self.orders)

    def doubt(self) -> str | None:
        """Why the speed is so uncertain that one fault's lines could pass for another's."""
        if self.shaft.strength >= 3 * CONFIRMED:
            return None
        elsewhere = shaft_of(self.spectra, self.shaft.hz, WIDE_SEARCH)
        clearer = elsewhere.strength > max(CONFIRMED, 1.3 * self.shaft.strength)
        if clearer and abs(elsewhere.hz / self.shaft.hz - 1) > SEARCH:
            return f"the shaft seems to turn at {60 * elsewhere.hz:.0f} rpm; check --rpm"
        if not self.shaft.confirmed and self.steadied.search > SEARCH + UNKNOWN_SPEED:
            return "the speed changes and its level does not show; add a tachometer"
        return None


def top_order(orders: Orders | None) -> float:
    highest = max(orders.bpfi, 2 * orders.bsf) if orders else HIGHEST_ORDER / 2
    return HARMONICS_REACHED * highest


def survey(
    signals: Sequence[tuple[np.ndarray, float]], speed: Speed, orders: Orders | None
) -> Survey:
    """`signals` are samples and their rates, recorded together on one shaft."""
    alike = defaultdict(list)
    for index, (samples, fs) in enumerate(signals):
        alike[len(samples), fs].append(index)
    spectra: dict[int, Spectra] = {}
    first = None
    for (_, fs), indices in alike.items():
        steadied = steady(np.stack([signals[i][0] for i in indices]), fs, speed)
        found = spectra_of(steadied.rows, fs, speed.hz, top_order(orders))
        spectra.update(zip(indices, found, strict=True))
        first = first or steadied
    assert first
    in_order = [spectra[index] for index in range(len(signals))]
    shaft = shaft_of(in_order, speed.hz, first.search)
    return Survey(in_order, shaft, first, orders)
