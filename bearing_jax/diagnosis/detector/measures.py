"""What is measured of each family, for the scores and for the analyst."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from bearing_jax.diagnosis.detector.families import (
    HARMONICS,
    Combs,
    comb_score,
    peak_snr,
    sidebands_of,
)
from bearing_jax.diagnosis.detector.grid import Grid, Targets
from bearing_jax.signal.envelope_spectra import KEEPS_TONES

DEPTH_HARMONICS = 4
KEPT_TONE_DEPTH = 0.5  # beating tones modulate deeply, so a depth among them counts for less
SHARPER_THAN_BEATS = 0.3  # but in full with this sharpness, which takes many tones
FAINTEST_HUMP, LEAST_HUMP_SHARE = 0.1, 0.17  # of a band's power, over the broadband noise
CAGE_SLIP = 0.015
LINE_BINS = 1.5  # that a sharp line's power is spread over


class Measures(NamedTuple):
    """One family's. The program gives them a leading axis of families.

    Attributes:
        order: Its fundamental, as a multiple of the running speed.
        band: The band where it shows best.
        score: Its harmonics' and sidebands' evidence, in nats over chance.
        depth: The modulation by its first harmonics, where that is deepest.
        unmasked_depth: What it would be on a resonance, were the broadband noise taken away.
        kurtosis: The highest among the bands where it shows.
        depths: (bands,) the same in each band, with the floor left in.
        sharpness: Its later harmonics' amplitude over the first ones'. A slow swell has little.
        prominence: Its lines' amplitude over those one and two orders from them.
        over_far_sidebands: Its first line's over the higher of those two orders from it.
        likeness_to_knock: About 1 or more if the lines at 2X and beside it are as high as its
            own, as the harmonics of one or two knocks a turn are.
        subharmonics: Taking it for a knock's harmonic, the lowest of that knock's earlier lines
            over its own. This holds even if the speed is a little off.
        sidebands: (targets,) its evidence of sidebands at each target's spacing.
        shaft_sidebands: The same at a spacing of 1X.
    """

    order: Any
    band: Any
    score: Any
    depth: Any
    unmasked_depth: Any
    depths: Any
    kurtosis: Any
    sharpness: Any
    prominence: Any
    over_far_sidebands: Any
    likeness_to_knock: Any
    subharmonics: Any
    sidebands: Any
    shaft_sidebands: Any


def whole_order_comb(grid: Grid, evidence: jax.Array, order: jax.Array) -> Combs:
    """Score the comb at a whole order, which `find_families` leaves to the shaft."""
    frequency = order * grid.turn
    errors = jnp.linspace(-2, 2, 9, dtype=grid.snr.dtype) * jnp.minimum(grid.speed_error, 0.005)
    frequencies = frequency * (1 + errors)
    sums = comb_score(
        evidence[grid.index_of(frequencies[:, None] * grid.harmonics(HARMONICS)[None])]
    )
    comb = jnp.argmax(sums.max(axis=1))
    band = jnp.argmax(sums[comb]).astype(jnp.int32)
    return Combs(frequencies[comb], band, sums[comb, band], jnp.zeros_like(frequency))


def measure(grid: Grid, evidence: jax.Array, targets: Targets, family: Combs) -> Measures:
    """Measure one family."""
    frequency, band = family.frequency, family.band

    def amplitudes(frequencies: jax.Array) -> jax.Array:
        excess = (peak_snr(grid, frequencies, band) - 1).clip(0)
        return jnp.sqrt(excess * grid.floor[grid.index_of(frequencies), band])

    def sideband_evidence(spacing: jax.Array) -> jax.Array:
        # The cage slips, where the shaft does not.
        spacings = spacing * grid.turn * (1 + (spacing != 1) * CAGE_SLIP * grid.steps(-1, 0, 1))
        places = jax.vmap(sidebands_of, (None, None, 0))(grid, frequency, spacings)
        return evidence[places, band].clip(0).sum(axis=1).max() / 2

    sums = comb_score(evidence[grid.index_of(frequency * grid.harmonics(HARMONICS))])
    shows = (sums >= sums.max() / 2).at[band].set(True)
    depths, with_floor = _depths(grid, frequency)
    own = amplitudes(frequency * grid.harmonics(12))
    sharpness = own[4:].mean() / (own[:3].max() + 1e-9)
    among_tones = jnp.clip(sharpness / SHARPER_THAN_BEATS, KEPT_TONE_DEPTH, 1)
    depths *= jnp.where(KEEPS_TONES, among_tones, 1)

    is_hump = (grid.over_noise > FAINTEST_HUMP) & ~KEEPS_TONES
    hump_share = grid.over_noise.clip(LEAST_HUMP_SHARE)

    carriers = frequency * grid.harmonics(3)
    around = amplitudes(carriers[:, None] + grid.turn * grid.steps(-2, -1, 1, 2)[None])
    two_orders_away = around[:, ::3].sum(axis=0).min() / (own[:3].sum() + 1e-9)
    at_2x = amplitudes(2 * grid.turn) / (own[0] + 1e-9)
    whole = jnp.round(frequency / grid.turn).clip(1)
    lower = jnp.stack([jnp.full_like(whole, 2), whole // 2, whole - 2, whole - 1]).clip(1)
    return Measures(
        order=frequency / grid.turn,
        band=band,
        score=family.score,
        depth=jnp.max(jnp.where(shows, depths, 0)),
        unmasked_depth=jnp.where(is_hump, depths / hump_share, 0)[band],
        depths=with_floor,
        kurtosis=jnp.max(jnp.where(shows & ~KEEPS_TONES, grid.kurtosis, 0)),
        sharpness=sharpness,
        prominence=own[:3].sum() / (around.mean(axis=1).sum() + 1e-9),
        over_far_sidebands=own[0] / (around[0, ::3].max() + 1e-9),
        likeness_to_knock=jnp.minimum(two_orders_away, at_2x),
        subharmonics=amplitudes(frequency * lower / whole).min() / (own[0] + 1e-9),
        sidebands=jax.vmap(sideband_evidence)(targets.sideband_order),
        shaft_sidebands=sideband_evidence(jnp.ones_like(frequency)),
    )


def _depths(grid: Grid, frequency: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Each band's depth of modulation, without the floor and with it."""
    lines = frequency * grid.harmonics(DEPTH_HARMONICS)
    places = grid.index_of(lines[:, None] + grid.bin * grid.steps(-1, 0, 1)[None])
    snr, floor = grid.snr[places], grid.floor[places]

    def depth(power: jax.Array) -> jax.Array:
        # Slip spreads a line's power over the bins beside it.
        by_line = jnp.maximum(power[:, 1], power.sum(axis=1) / LINE_BINS)
        return jnp.sqrt(by_line.clip(0).sum(axis=0))

    return depth(jnp.where(snr > 0, (snr - 1) * floor, 0)), depth(snr * floor)
