"""Each family against the machine: what else explains it, whose rate it has, and its strength."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from bearing_jax.diagnosis.detector.families import (
    MOST_FAMILIES,
    SYNCHRONOUS_SHARE,
    evidence_in,
    find_families,
)
from bearing_jax.diagnosis.detector.grid import Grid, Targets, from_multiple
from bearing_jax.diagnosis.detector.measures import Measures, measure, whole_order_comb
from bearing_jax.diagnosis.detector.settings import DetectorSettings
from bearing_jax.runtime.devices import vmap_rows
from bearing_jax.runtime.exported import exported_jit
from bearing_jax.signal.envelope_spectra import KEEPS_TONES

SOURCES = (None, "shaft", "mains", "motor", "vanes", "gear", "recorder")
SLOWEST_ELEMENT = 1.5  # orders; of a bearing's parts, only the cage is slower
NO_SIDEBANDS = 4.0  # the support of a target that expects none, and so misses none
CLEAR_SIDEBANDS = 5.0
RACE_SIDEBANDS = 14.0  # the support of sidebands around three harmonics
EXACT_TOLERANCE, HEAVY_SLIP = 0.025, 0.015  # a plain family may stray this much further
WIDE_TOLERANCE = 0.06
MOST_OVERLAP = 3.0
WANDER = 0.008  # of the speed: too little to follow, but enough to split high harmonics
PULL = 0.02  # of the speed: how far a nearby tone may pull its measurement
LIKE_A_KNOCK = 0.75


class Lookalikes(NamedTuple):
    """Rates that are known not to be a bearing's, as arrays. Spare entries have no tolerance.

    Attributes:
        order: Each one's multiple of the running speed.
        tolerance: How far from it a family may be, in orders.
        source: Its index in `SOURCES`.
    """

    order: Any
    tolerance: Any
    source: Any


class Detection(NamedTuple):
    """One channel's families: those found, the best leftover at each target, the comb at the
    whole order nearest to each target, and the comb at 1X.

    Attributes:
        measures: What was measured of each.
        support: (families, targets) how well each fits each target; -inf outside its tolerance.
        source: The index in `SOURCES` of what else explains each.
        strength: Each one's score, less what its shallowness or its neighbours take from it.
        fullness: Its depth and sharpness over the least that a defect has. 1 is enough.
    """

    measures: Measures
    support: Any
    source: Any
    strength: Any
    fullness: Any


@exported_jit(Grid, Targets, Lookalikes, Detection, Measures)
def detect(
    grids: Grid, targets: Targets, lookalikes: Lookalikes, *, settings: DetectorSettings
) -> Detection:
    """Find and score the families in the spectra of channels that share a shaft.

    Args:
        grids: The channels' spectra, with a leading axis of channels.
        targets: The machine's signatures.
        lookalikes: Rates that are no bearing's.
        settings: The limits.

    Returns:
        The families, with leading axes of channels and families.
    """

    def one_channel(grid: Grid) -> Detection:
        evidence = evidence_in(grid)
        found, left = find_families(grid, evidence, targets)
        whole_orders = jnp.append(jnp.round(targets.order).clip(1), 1)
        synchronous = jax.vmap(whole_order_comb, (None, None, 0))(grid, evidence, whole_orders)
        combs = jax.tree.map(lambda *parts: jnp.concatenate(parts), found, left, synchronous)
        measures = jax.vmap(measure, (None, None, None, 0))(grid, evidence, targets, combs)
        return score(measures, grid, targets, lookalikes, settings)

    return vmap_rows(one_channel, grids)


def score(
    measures: Measures,
    grid: Grid,
    targets: Targets,
    lookalikes: Lookalikes,
    settings: DetectorSettings,
) -> Detection:
    """Test measured families against the machine."""
    support = jax.vmap(_support, (0, None, None))(measures, targets, settings)
    target = jnp.argmax(support, axis=1)
    is_matched = jnp.isfinite(support.max(axis=1))
    source = jax.vmap(_source, (0, 0, None, None, None, None))(
        measures, support, grid, targets, lookalikes, settings
    )

    is_slow = measures.order < SLOWEST_ELEMENT
    fullness = measures.depth / jnp.where(
        is_matched, targets.least_depth[target], settings.least_depth
    )
    fullness *= jnp.clip(measures.order * grid.turn_hz / settings.overlap_hz, 1, MOST_OVERLAP)
    # Beside a higher line it may be only a sideband.
    is_sure = measures.score > settings.sure_score
    fullness *= jnp.where(is_sure | is_slow, 1, measures.over_far_sidebands.clip(max=1))
    # Broadband noise makes a faint fault's lines shallow too. Very clear ones are allowed for it.
    unmasked = measures.unmasked_depth / settings.least_unmasked_depth
    # Averaging makes a depth reliable, so a long recording needs half the score for that.
    sure_score = settings.unmasked_score * (1 + grid.averages**-0.5) / 2
    fullness = jnp.maximum(fullness, jnp.minimum(unmasked, measures.score / sure_score))
    strength = measures.score.clip(0) * jnp.minimum(fullness / settings.full_depth, 1)
    # Neither noise nor a sound bearing comes near twice the full depth.
    doublings = jnp.log2(measures.depth / (settings.full_depth * settings.least_depth) + 1e-9)
    strength *= 1 + settings.deep_bonus * doublings.clip(0, 1)

    sharp_enough = jnp.minimum(fullness, _impulsiveness(measures, settings))
    # A modulated knock has sidebands beside every whole order. None of them is a carrier.
    prominent_enough = jnp.maximum(
        measures.prominence / settings.least_prominence, measures.score / settings.sure_score
    )
    fullness = jnp.where(is_slow, sharp_enough, jnp.minimum(fullness, prominent_enough))

    is_rival = (source == 0) & ~is_slow & (fullness >= 1)
    strongest = jnp.max(jnp.where(is_rival, measures.score, 0)[:MOST_FAMILIES])
    strength *= jnp.where(measures.score < strongest, settings.beside_stronger, 1)
    return Detection(
        measures=measures, support=support, source=source, strength=strength, fullness=fullness
    )


def _impulsiveness(measures: Measures, settings: DetectorSettings) -> jax.Array:
    """Tell a slow family of impacts, which reaches 1, from a swell or a beat."""
    sharpness = measures.sharpness / settings.least_sharpness
    kurtosis = measures.kurtosis / settings.least_kurtosis
    # Slip smears the high harmonics of impacts, but leaves their kurtosis.
    by_harmonics = jnp.minimum(sharpness, 10 * kurtosis)
    return jnp.maximum(by_harmonics, jnp.minimum(kurtosis, 2 * sharpness))


def _support(family: Measures, targets: Targets, settings: DetectorSettings) -> jax.Array:
    """Where two targets' rates are both near, the sidebands decide."""
    miss = jnp.abs(family.order / targets.order - 1)
    half_miss = jnp.abs(2 * family.order / targets.order - 1)
    is_half = targets.halves & (half_miss < miss)
    is_plain = family.score > settings.sure_score
    is_plain &= family.depth > settings.full_depth * settings.least_depth
    is_exact_race = (targets.tolerance > 0) & (targets.tolerance < EXACT_TOLERANCE)
    is_exact_race &= ~targets.halves & (targets.order > SLOWEST_ELEMENT)
    tolerance = targets.tolerance + HEAVY_SLIP * (is_plain & is_exact_race)
    miss = jnp.where(is_half, half_miss, miss) / (tolerance + 1e-9)
    sidebands = jnp.where(targets.sideband_order > 0, family.sidebands, NO_SIDEBANDS)
    # Too much falls within a wide tolerance by chance, unless its sidebands confirm it.
    is_confirmed = (targets.tolerance < WIDE_TOLERANCE) | (sidebands > CLEAR_SIDEBANDS)
    fits = (miss <= 1.001) & (is_confirmed | ~targets.halves)
    return jnp.where(fits, sidebands - 2 * miss**2 - NO_SIDEBANDS * is_half, -jnp.inf)


def _source(
    family: Measures,
    support: jax.Array,
    grid: Grid,
    targets: Targets,
    lookalikes: Lookalikes,
    settings: DetectorSettings,
) -> jax.Array:
    order = family.order
    resolution = 0.25 * grid.bin / grid.turn
    is_declared = jnp.abs(order - lookalikes.order) < lookalikes.tolerance + resolution
    is_declared &= lookalikes.tolerance > 0
    # The mains does not pass through a load zone once a turn, as a moving race does.
    best = jnp.argmax(support)
    is_moving_race = (targets.sideband_order[best] == 1) & (support[best] > RACE_SIDEBANDS)
    is_declared &= ~(is_moving_race & (lookalikes.source == SOURCES.index("mains")))

    # Rubs strike every second or third turn. With the speed in doubt, 1X and 2X are still its.
    leeway = jnp.clip(2.5 * grid.speed_error, 0.006, WIDE_TOLERANCE) * order + resolution
    is_shaft = (from_multiple(order, 0.5) < leeway) & (order < 2.25)
    is_shaft |= jnp.abs(order - 1 / 3) < leeway
    is_shaft |= ~grid.knows_speed & (from_multiple(order, 1.0) < SYNCHRONOUS_SHARE * order)
    # A moving race can look like a knock. A fixed one cannot, so it gets no benefit of the doubt.
    is_fixed_race = jnp.isfinite(support[best]) & (targets.sideband_order[best] == 0)
    is_split = from_multiple(order, 1.0) < jnp.where(is_fixed_race, PULL, WANDER) * order
    is_shaft |= is_split & (family.likeness_to_knock > LIKE_A_KNOCK)
    is_shaft |= (from_multiple(order, 1.0) < PULL * order) & (family.subharmonics > 1)

    # A motor's field pulls twice a cycle, a little faster than an even order, with no sidebands.
    even = jnp.maximum(2 * jnp.floor(order / 2), 2)
    is_motor = (order > even) & (order < even * (1 + settings.motor_slip))
    is_race = jnp.isfinite(support[best]) & ~targets.halves[best]
    has_cage_sidebands = jnp.isfinite(support[best]) & (family.sidebands[best] > CLEAR_SIDEBANDS)
    # Its pull is smooth, so it has few harmonics unless the tones of a drive beat.
    is_smooth = (family.score < settings.motor_score) | jnp.asarray(KEEPS_TONES)[family.band]
    is_motor &= is_smooth & ~is_race & ~has_cage_sidebands
    return jnp.select(
        [is_declared.any(), is_shaft, is_motor],
        [
            lookalikes.source[jnp.argmax(is_declared)],
            SOURCES.index("shaft"),
            SOURCES.index("motor"),
        ],
        0,
    )
