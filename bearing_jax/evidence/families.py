"""Families of harmonics in the envelope spectra, strongest first.

Each family found is struck out with its sidebands before the next is sought, so that one line
never counts twice: on a 6205, the third harmonic of BPFO is within 1 % of the second of BPFI.
"""

from typing import Any, NamedTuple

import numpy as np

from bearing_jax.evidence.shaft import Shaft
from bearing_jax.evidence.spectra import Spectra
from bearing_jax.geometry import FAULTS, Orders
from bearing_jax.signal.line_floor import POOL

SLIP = 0.02  # how far a line may lie from where geometry puts it
UNKNOWN_SPEED = 0.025  # and how much farther, where the signal does not show the speed
LOWEST_ORDER = 0.25
HIGHEST_ORDER = 24.0  # without geometry
HARMONICS = 8
SIDEBAND_HARMONICS = 3
CANDIDATES_A_POINT = 4
DEPTH_HARMONICS = 4
LINE_WIDTH = 3  # points that a sharp line's power is spread over, under the Hann window
TOWERING_DB = 6.0
# A band's share over the noise: from which it is a hump, is believed, and is no longer masked.
MASKED = 0.1, 0.3, 0.75
FEWEST_BALLS = 7
DECOYS = 600
FAINTEST = 10.0
MOST_FAMILIES = 6


class Family(NamedTuple):
    hz: float
    band: int
    score: float  # in nats, over what a comb anywhere else in that band gathers
    sidebands: float  # their part of the score
    fault: str | None = None  # whose rate it has
    depth: float = 0.0  # of the modulation where it is deepest; pure impacts come near 1
    unmasked_depth: float = 0.0  # in its band, were the broadband noise taken away
    amplitude: float = 0.0  # the modulated part's RMS, in the signal's unit


class Search:
    """One channel's lines, and those still unexplained."""

    def __init__(self, spectra: Spectra, shaft: Shaft, orders: Orders | None) -> None:
        self.spectra, self.orders = spectra, orders
        self.order = shaft.hz / spectra.step_hz  # in points, like every frequency here
        self.tolerance = SLIP + UNKNOWN_SPEED * (not shaft.confirmed)
        # A last row of zeros takes whatever lies past the end.
        self.weights = np.pad(spectra.weights, ((0, 1), (0, 0)))
        highest = 1.3 * max(map(orders.strikes, FAULTS)) if orders else HIGHEST_ORDER
        lowest = max(LOWEST_ORDER * self.order, 6)
        highest = max(min(highest * self.order, len(self.weights) / 2), lowest + 1)
        self.candidates = np.arange(lowest, highest, 1 / CANDIDATES_A_POINT)
        self.decoys = np.linspace(max(lowest, highest / 4), highest, DECOYS)
        if shaft.confirmed:
            multiples = self.order * np.arange(1, len(self.weights) / self.order)
            self._strike(multiples, 2.5 + 2e-4 * multiples)

    def families(self) -> list[Family]:
        found: list[Family] = []
        while len(found) < MOST_FAMILIES:
            family = self.best(self.candidates)
            if family.score < FAINTEST:
                break
            lowest = self._with_fundamental(family)
            found.append(self._measured(lowest))
            self._strike_family(family)
            self._strike_family(found[-1])
        return found

    def by_fault(self, families: list[Family]) -> dict[str, Family]:
        """The best at each fault's rate, however faint."""
        first = {family.fault: family for family in reversed(families)}
        return {fault: first.get(fault) or self._leftover(fault) for fault in FAULTS}

    def _leftover(self, fault: str) -> Family:
        """The best comb at a fault's rate among the lines that are still unexplained."""
        assert self.orders
        rate = self.orders.strikes(fault) * self.order
        low, high = rate * (1 - self.tolerance), rate * (1 + self.tolerance)
        family = self.best(np.arange(low, high, 1 / CANDIDATES_A_POINT))
        return self._measured(family._replace(fault=fault))

    def amplitudes(self, hz: np.ndarray, band: int) -> np.ndarray:
        """These lines' depths of modulation."""
        points = hz / self.spectra.step_hz
        floors = self.spectra.floors[:, band].take(self._index(points) // POOL, mode="clip")
        return 10 ** (self.levels_db(points, band) / 20) * np.sqrt(floors)

    def best(self, candidates: np.ndarray) -> Family:
        """The candidate and band whose comb gathers the most of what is still unexplained."""
        heights = self.weights.max(axis=1)[self._index(candidates)]
        candidates = candidates[heights >= min(3.0, heights.max())]
        harmonics = self.comb(candidates)
        sidebands = np.zeros_like(harmonics)
        for fault in ("inner", "ball"):
            if (rows := np.abs(self._misses(candidates, fault)) <= self.tolerance).any():
                gathered = self._sidebands(candidates[rows], fault)
                gathered = np.minimum(gathered, harmonics[rows].clip(min=0))
                sidebands[rows] = np.maximum(sidebands[rows], gathered)
        clutter = np.percentile(self.comb(self.decoys), 98, axis=0).clip(min=0)
        scores = harmonics + sidebands - clutter
        # A sideband's multiples are sidebands too, so a fault's own rate wins a near tie.
        at_fault = np.abs(self._misses(candidates, "outer")) <= self.tolerance
        row, band = np.unravel_index(
            (scores * (1 + 0.15 * at_fault[:, None])).argmax(), scores.shape
        )
        hz = float(candidates[row] * self.spectra.step_hz)
        return Family(hz, int(band), float(scores[row, band]), float(sidebands[row, band]))

    def _measured(self, family: Family) -> Family:
        depths, spectra = self.depths(family.hz), self.spectra
        share = spectra.over_noise[family.band]
        masked = MASKED[0] < share < MASKED[2]
        return family._replace(
            depth=float(depths.max()),
            unmasked_depth=float(depths[family.band] / max(share, MASKED[1]) * masked),
            amplitude=spectra.amplitude(np.sqrt(self._line_power(family.hz, over_floor=False))),
        )

    def depths(self, hz: float) -> np.ndarray:
        """How deeply the family modulates each band in which it shows."""
        gathered = self.comb(np.array([hz / self.spectra.step_hz]))[0]
        return np.sqrt(self._line_power(hz).clip(min=0)) * (gathered >= gathered.max() / 2)

    def _line_power(self, hz: float, over_floor: bool = True) -> np.ndarray:
        point, spectra = hz / self.spectra.step_hz, self.spectra
        power = np.zeros(len(spectra.powers))
        for line in point * np.arange(1, DEPTH_HARMONICS + 1):
            width = 2 + min(0.002 * line, point / 20)
            near = np.arange(
                round(line - width), min(round(line + width) + 1, len(spectra.margins))
            )
            excess = (spectra.margins[near] - over_floor) * spectra.floors[near // POOL]
            power += np.sum(excess, axis=0, where=spectra.margins[near] > 0) / LINE_WIDTH
        return power

    def _index(self, points: np.ndarray) -> np.ndarray:
        return np.rint(points).astype(int).clip(0, len(self.weights) - 1)

    def comb(self, fundamentals: np.ndarray) -> np.ndarray:
        """(fundamentals, bands): the best sum over the first few harmonics."""
        first = self.weights[self._index(fundamentals)]
        total = first + 3 * np.minimum(first - 2, 0)  # a family needs its fundamental
        best = total.copy()
        for harmonic in range(2, HARMONICS + 1):
            total += self.weights[self._index(harmonic * fundamentals)]
            np.maximum(best, total, out=best)
        return best

    def _sidebands(self, fundamentals: np.ndarray, fault: str) -> np.ndarray:
        assert self.orders
        if not (spacing := self.orders.travel(fault)):  # none are expected, so none are missed
            return np.full((len(fundamentals), self.weights.shape[1]), 4.0)
        carriers = fundamentals[:, None, None] * np.arange(1, SIDEBAND_HARMONICS + 1)[:, None]
        sums = [
            self.weights[self._index(carriers + np.array([-1, 1]) * offset)].clip(min=0).sum((1, 2))
            for offset in spacing
            * self.order
            * np.array([1] if spacing == 1 else [0.993, 1, 1.007])
        ]
        return np.max(sums, axis=0) / 2

    def _misses(self, points: Any, fault: str) -> Any:
        return points / (self.orders.strikes(fault) * self.order if self.orders else np.inf) - 1

    def _fault_at(self, point: float, band: int) -> str | None:
        """Where two faults' rates are both near, the sidebands decide."""

        def support(fault: str) -> float:
            own = self._sidebands(np.array([point]), fault)[0, band]
            return own - 2 * (self._misses(point, fault) / SLIP) ** 2

        near = [fault for fault in FAULTS if abs(self._misses(point, fault)) <= self.tolerance]
        return max(near, key=support, default=None)

    def levels_db(self, points: np.ndarray, band: int) -> np.ndarray:
        margins = self.spectra.margins[:, band]
        near = self._index(points)[:, None] + np.array([-1, 0, 1])
        return 10 * np.log10(margins.take(near, mode="clip").max(axis=1).clip(min=1))

    def _with_fundamental(self, family: Family) -> Family:
        """If the lines between its harmonics are about as high, it is part of a lower family."""
        point = family.hz / self.spectra.step_hz
        own = np.median(self.levels_db(point * np.arange(1, 4), family.band))
        lowest = point
        for parts in range(min(int(point / self.candidates[0]), 24), 1, -1):
            steps = np.arange(1, 3 * parts)
            between = self.levels_db(steps[steps % parts > 0] * point / parts, family.band)
            # A ball's cage sidebands fill those places too, but stay well under their carrier.
            *below, height = self.amplitudes(family.hz * steps[:parts] / parts, family.band)
            carrier = parts >= FEWEST_BALLS and height > 1.6 * np.median(below)
            if np.median(between) > max(own - 7, 7) and not carrier:
                lowest = point / parts
                break
        fault, doubled = (self._fault_at(k * lowest, family.band) for k in (1, 2))
        if not fault and doubled == "ball":  # its two strikes a spin differ, so BSF shows too
            lowest, fault = 2 * lowest, doubled
        return family._replace(hz=float(lowest * self.spectra.step_hz), fault=fault)

    def _strike_family(self, family: Family) -> None:
        point = family.hz / self.spectra.step_hz
        carriers = point * np.arange(1, len(self.weights) / point + 1)
        if point < 1.5 * self.order:
            # BPFO is a multiple of the cage rate: what towers over a slow family is not its own.
            levels = self.levels_db(carriers, family.band)
            beside = np.maximum(np.append(np.inf, levels[:-1]), np.append(levels[1:], np.inf))
            carriers = carriers[(levels < beside + TOWERING_DB) | (carriers < 2 * self.order)]
        self._strike(carriers, np.minimum(3 + 0.004 * carriers, 3 + point / 50))
        if point > 1.5 * self.order:
            spacings = np.arange(-5, 6.0)
            if self.orders and family.fault == "ball":
                spacings = np.append(spacings[4:7], spacings * self.orders.ftf)
                carriers = np.append(carriers, carriers - point / 2)
            self._strike((carriers[:, None] + spacings * self.order).ravel(), 3.0)

    def _strike(self, points: np.ndarray, widths: np.ndarray | float) -> None:
        size = len(self.weights)
        opened, closed = (
            np.bincount(np.ceil(edge).astype(int).clip(0, size), minlength=size + 1)
            for edge in (points - widths, points + widths)
        )
        struck = np.cumsum(opened - closed)[:size] > 0
        self.weights[struck] = self.weights[struck].clip(max=0)
