"""The families of lines in one block, as the detector measures them before it judges them.

Stored models depend on every number here. None of the detector's limits is used.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bearing_jax.diagnosis.detector.families import (
    HARMONICS,
    comb_score,
    evidence_in,
    find_families,
)
from bearing_jax.diagnosis.detector.grid import Grid, Targets
from bearing_jax.diagnosis.detector.measures import Measures, measure, whole_order_comb
from bearing_jax.machine.bearings import Orders
from bearing_jax.machine.signatures import signature_of
from bearing_jax.runtime.exported import exported_jit
from bearing_jax.signal.envelope_spectra import TOP_UNIT, envelope_spectra
from bearing_jax.speed.harmonics import refine_speed
from bearing_jax.speed.speed import Speed

FAULTS = ("outer", "inner", "ball", "cage")  # its own list, so that a new fault adds no column
HARMONICS_REACHED = 4.2  # of the highest fault rate
SLIP = 0.02
WIDEST_SPEED_TOLERANCE = 0.025


class Measured(NamedTuple):
    """One block's combs: the strongest families, the best leftover at each fault's rate, the
    whole order nearest to each fault's rate, and 1X.

    Attributes:
        combs: Their measures, each with a leading axis of combs.
        by_band: (combs, bands) each one's evidence in each band, in nats.
        orders: (faults,) where each fault is expected.
        tolerance: How far from there it may be, as a share of its order.
        speed: The speed as the block shows it.
        resolution: The width of a bin, in orders.
        kurtosis: (bands,) zero for Gaussian noise.
        lasting_kurtosis: (bands,) the same without a few stray knocks.
        over_noise: (bands,) the share of each band's power that stands over the broadband noise.
    """

    combs: Measures
    by_band: np.ndarray
    orders: np.ndarray
    tolerance: float
    speed: Speed
    resolution: float
    kurtosis: np.ndarray
    lasting_kurtosis: np.ndarray
    over_noise: np.ndarray


def measure_block(block: np.ndarray, fs: float, speed: Speed, bearing: Orders) -> Measured:
    """Demodulate a block at a steady speed, refine its speed, and measure its combs."""
    signatures = [signature_of(bearing, fault) for fault in FAULTS]
    orders = np.array([signature.order for signature in signatures], np.float32)
    unit_order = max(HARMONICS_REACHED * float(orders.max()) / TOP_UNIT, 1)
    spectra = envelope_spectra(block, fs, unit_order * speed.hz)
    speed = refine_speed([spectra], speed)
    tolerance = SLIP + min(2 * speed.error, WIDEST_SPEED_TOLERANCE)
    grid = Grid(
        snr=spectra.snr,
        floor=spectra.floor,
        turn=speed.hz / spectra.step_hz,
        bin=spectra.bin_hz / spectra.step_hz,
        averages=spectra.averages,
        speed_error=speed.error,
        turn_hz=speed.hz,
        kurtosis=spectra.lasting_kurtosis,
        over_noise=spectra.over_noise,
    )
    targets = Targets(
        order=orders,
        sideband_order=np.array([one.sideband_order for one in signatures], np.float32),
        cage_order=np.full_like(orders, bearing.ftf),
        tolerance=np.full_like(orders, tolerance),
        least_depth=np.zeros_like(orders),  # only the detector's decision reads it
        halves=np.array(FAULTS) == "ball",
    )
    grid_arrays = tuple(np.asarray(value, np.float32) for value in grid)
    combs, by_band = jax.device_get(_measure_combs(grid_arrays, tuple(targets)))
    return Measured(
        combs=Measures._make(combs),
        by_band=by_band,
        orders=orders,
        tolerance=tolerance,
        speed=speed,
        resolution=spectra.bin_hz / speed.hz,
        kurtosis=spectra.kurtosis,
        lasting_kurtosis=spectra.lasting_kurtosis,
        over_noise=spectra.over_noise,
    )


@exported_jit()
def _measure_combs(grid_arrays: tuple, target_arrays: tuple) -> tuple[tuple, jax.Array]:
    grid, targets = Grid._make(grid_arrays), Targets._make(target_arrays)
    evidence = evidence_in(grid)
    found, left = find_families(grid, evidence, targets)
    whole_orders = jnp.append(jnp.round(targets.order).clip(1), 1)
    synchronous = jax.vmap(whole_order_comb, (None, None, 0))(grid, evidence, whole_orders)
    combs = jax.tree.map(lambda *parts: jnp.concatenate(parts), found, left, synchronous)
    measures = jax.vmap(measure, (None, None, None, 0))(grid, evidence, targets, combs)
    teeth = grid.index_of(combs.frequency[:, None] * grid.harmonics(HARMONICS)[None])
    return tuple(measures), comb_score(evidence[teeth])
