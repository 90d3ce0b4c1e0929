"""Families of harmonics in the envelope spectra, strongest first.

Candidate combs are read from the spectra in one gather. A `scan` then takes the best, masks its
lines and sidebands, and goes on, so that no line counts twice: on a 6205, the third harmonic of
BPFO is within 1 % of the second of BPFI.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from bearing_jax.diagnosis.detector.grid import Grid, Targets, from_multiple
from bearing_jax.signal.envelope_spectra import KEEPS_TONES, TOP_UNIT
from bearing_jax.signal.significance import line_evidence, surprise

HARMONICS = 8  # teeth of a comb
SIDEBAND_HARMONICS = 3
MOST_FAMILIES = 5
FAINTEST = 8.0  # nats; a weaker family masks nothing
FREE_COMBS = 256  # chosen by the spectra alone
COMBS_A_TARGET = 128
NULL_COMBS = 128  # at frequencies that mean nothing, to show what a comb gathers by chance
KEPT_TONE_TRUST = 0.1  # any two tones beat, so where they are kept a line must stand higher
SYNCHRONOUS_ERRORS = 2.2  # a comb within this many standard errors of a whole order is the shaft's
SYNCHRONOUS_SHARE = 0.002  # and so is one this near it, since the speed wanders
MOST_MULTIPLE = 8  # the highest harmonic that is taken for the carrier
TOWERING = 2.0  # how many times higher than the other teeth it must then be
MOST_PARTS = 24  # the highest harmonic that a family is traced back from


class Combs(NamedTuple):
    """Combs with the band where each gathers most, and its score there in nats over chance."""

    frequency: Any
    band: Any
    score: Any
    sideband_score: Any


def evidence_in(grid: Grid) -> jax.Array:
    """Weigh every point, as (points, bands): the log odds that it is the top of a line."""
    snr = jnp.where(KEEPS_TONES[None], 1 + (grid.snr - 1) * KEPT_TONE_TRUST, grid.snr)
    below = snr[grid.index_of(grid.points - grid.bin)]
    above = snr[grid.index_of(grid.points + grid.bin)]
    # Slip smears a line, so a broad rise counts like the sharp one that is as unlikely.
    broad = (jnp.minimum(below, 8) + jnp.minimum(snr, 8) + jnp.minimum(above, 8)) / 3
    nats = jnp.maximum(surprise(snr, grid.averages), surprise(broad, 2.3 * grid.averages) - 0.7)
    evidence = line_evidence(nats)
    is_shoulder = snr < jnp.maximum(below, above) / 2
    evidence = jnp.where(is_shoulder, jnp.minimum(evidence, 0), evidence)
    return jnp.where(grid.snr > 0, evidence, 0).at[-1].set(0)


def comb_score(teeth: jax.Array) -> jax.Array:
    """Sum (..., harmonics, bands) evidence over as many of the first harmonics as is best."""
    fundamental = teeth[..., 0, :]
    total = fundamental + 3 * jnp.minimum(fundamental - 2, 0)  # a family needs its fundamental
    best = total
    for harmonic in range(1, teeth.shape[-2]):
        total += teeth[..., harmonic, :]
        best = jnp.maximum(best, total)
    return best


def find_families(grid: Grid, evidence: jax.Array, targets: Targets) -> tuple[Combs, Combs]:
    """Find the strongest families that are not the shaft's.

    Returns:
        `MOST_FAMILIES` families; and at each target, the best comb among the lines that are left.
    """
    spread = jnp.linspace(-1, 1, COMBS_A_TARGET, dtype=grid.snr.dtype)
    at_targets = targets.order[:, None] * (1 + targets.tolerance[:, None] * spread[None])
    at_targets = at_targets.ravel() * grid.turn
    candidates = jnp.concatenate([at_targets, _free_combs(grid, evidence)])
    unit = len(grid.snr) / TOP_UNIT
    null_frequencies = jnp.linspace(2.1 * unit, 12.9 * unit, NULL_COMBS, dtype=grid.snr.dtype)
    frequencies = jnp.concatenate([candidates, null_frequencies])
    places = grid.index_of(frequencies[:, None] * grid.harmonics(HARMONICS)[None])
    teeth = evidence[places]

    spacings = jnp.repeat(targets.sideband_order, COMBS_A_TARGET) * grid.turn
    sideband_places = jax.vmap(sidebands_of, (None, 0, 0))(grid, at_targets, spacings)
    sideband_teeth = jnp.where(spacings[:, None, None] > 0, evidence[sideband_places].clip(0), 0)

    lobe = 0.45 * grid.bin + jnp.minimum(2 * grid.speed_error * grid.points, 0.3 * grid.bin)
    shaft_lines = grid.knows_speed & (from_multiple(grid.points, grid.turn) < lobe)
    # A fundamental that a short recording cannot tell from the shaft's line is still present.
    shared = jnp.where(shaft_lines[places[:, :1]], 3 * teeth[:, 0].clip(0, 2), 0)
    excluded = _is_synchronous(grid, candidates) | (candidates < 3 * grid.bin)

    def scores_without(masked: jax.Array) -> tuple[jax.Array, jax.Array]:
        sums = comb_score(jnp.where(masked[places][..., None], jnp.minimum(teeth, 0), teeth))
        sums, by_chance = jnp.split(sums + shared, [len(candidates)])
        null_level = by_chance.clip(0).mean(axis=0) + 2 * by_chance.clip(0).std(axis=0)
        sidebands = jnp.where(masked[sideband_places][..., None], 0, sideband_teeth).sum(axis=1)
        sidebands = jnp.minimum(jnp.pad(sidebands / 2, ((0, FREE_COMBS), (0, 0))), sums.clip(0))
        return jnp.where(excluded[:, None], -99, sums + sidebands - null_level[None]), sidebands

    def take_best(masked: jax.Array, _: None) -> tuple[jax.Array, tuple[Combs, Combs]]:
        scores, sidebands = scores_without(masked)
        best = _best(candidates, scores, sidebands)
        lowest = _fundamental(grid, best.frequency, best.band)
        family = best._replace(frequency=_carrier(grid, lowest, best.band))
        explained = _lines_of(grid, family, targets)
        explained |= (family.frequency <= best.frequency) & (
            jnp.abs(grid.points - best.frequency) < 0.8 * grid.bin
        )

        def by_target(values: jax.Array) -> jax.Array:
            return values[: len(at_targets)].reshape(-1, COMBS_A_TARGET, *values.shape[1:])

        left = jax.vmap(_best)(by_target(candidates), by_target(scores), by_target(sidebands))
        return masked | (explained & (best.score > FAINTEST)), (family, left)

    families, left = jax.lax.scan(take_best, shaft_lines, length=MOST_FAMILIES)[1]
    return families, jax.tree.map(lambda steps: steps[-1], left)


def sidebands_of(grid: Grid, frequency: jax.Array, spacing: jax.Array) -> jax.Array:
    """Find the points one spacing below and above each of a family's first harmonics."""
    carriers = frequency * grid.harmonics(SIDEBAND_HARMONICS)
    return grid.index_of(jnp.concatenate([carriers - spacing, carriers + spacing]))


def peak_snr(grid: Grid, frequencies: jax.Array, band: jax.Array) -> jax.Array:
    """Read one band's SNR at these frequencies, allowing each a point of error."""
    near = [grid.snr[grid.index_of(frequencies + step), band] for step in (-1, 0, 1)]
    return jnp.maximum(jnp.maximum(near[0], near[1]), near[2])


def _best(frequencies: jax.Array, scores: jax.Array, sidebands: jax.Array) -> Combs:
    comb = jnp.argmax(scores.max(axis=1))
    band = jnp.argmax(scores[comb]).astype(jnp.int32)
    return Combs(frequencies[comb], band, scores[comb, band], sidebands[comb, band])


def _is_synchronous(grid: Grid, frequencies: jax.Array) -> jax.Array:
    limit = SYNCHRONOUS_ERRORS * grid.speed_error * frequencies + 0.15 * grid.bin
    # No bearing strikes once or twice a turn, so there the limit can be generous.
    share = jnp.where(frequencies < 2.5 * grid.turn, 0.02, SYNCHRONOUS_SHARE)
    is_near = from_multiple(frequencies, grid.turn) < jnp.maximum(limit, share * frequencies)
    return grid.knows_speed & is_near


def _free_combs(grid: Grid, evidence: jax.Array) -> jax.Array:
    """The frequencies whose harmonics show best, whatever the band, four to a point."""
    lowest = len(grid.snr) // TOP_UNIT
    frequencies = jnp.arange(lowest, 2 * len(grid.snr), dtype=grid.snr.dtype) / 4
    highest = evidence.max(axis=1) - 2  # what the best of many bands has by chance
    harmonics = grid.harmonics(HARMONICS)
    teeth = highest[grid.index_of(frequencies[None] * harmonics[:, None])]
    sums = jnp.sum(teeth.clip(0) * harmonics[:, None] ** -0.3, axis=0)
    is_peak = (sums >= jnp.roll(sums, 1)) & (sums > jnp.roll(sums, -1))
    is_candidate = is_peak & (teeth[0] > 0) & ~_is_synchronous(grid, frequencies)
    return frequencies[jax.lax.top_k(jnp.where(is_candidate, sums, 0), FREE_COMBS)[1]]


def _fundamental(grid: Grid, frequency: jax.Array, band: jax.Array) -> jax.Array:
    """If the lines between a comb's teeth are about as high, it is part of a lower family."""
    own = peak_snr(grid, frequency * grid.harmonics(3), band)
    typical = jnp.exp(jnp.log(own.clip(1)).mean())
    parts = grid.harmonics(MOST_PARTS)[1:, None]
    steps = grid.harmonics(2 * MOST_PARTS)[None]
    is_between = (steps % parts > 0) & (steps < jnp.clip(8, 2 * parts, 3 * parts))
    snr = peak_snr(grid, frequency * steps / parts, band)
    is_high = (snr > typical / 5) & (surprise(snr, grid.averages) > 4.5)
    is_filled = jnp.mean(is_high, axis=1, where=is_between) >= 0.55

    lower = frequency / parts[:, 0]
    is_resolved = lower > jnp.maximum(0.2 * grid.turn, 3 * grid.bin)
    # Near a whole order, a race's sidebands would pass for the harmonics of nearly that speed.
    is_own = from_multiple(lower, grid.turn) > 0.03 * lower
    return jnp.min(jnp.where(is_filled & is_resolved & is_own, lower, frequency))


def _carrier(grid: Grid, frequency: jax.Array, band: jax.Array) -> jax.Array:
    """If every few teeth of a comb tower over the rest, the rest are only their sidebands.

    A line's evidence grows slowly with its height, so a few faint ones can tip the search.
    """
    steps = grid.harmonics(3 * MOST_MULTIPLE)
    places = grid.index_of(frequency * steps)
    heights = jnp.sqrt(peak_snr(grid, frequency * steps, band) * grid.floor[places, band])
    multiples = grid.harmonics(MOST_MULTIPLE)[1:, None]
    is_counted = steps[None] <= 3 * multiples
    is_own = steps[None] % multiples == 0
    own = jnp.mean(heights[None] * jnp.ones_like(multiples), axis=1, where=is_counted & is_own)
    rest = jnp.max(jnp.where(is_counted & ~is_own, heights[None], 0), axis=1)
    higher = frequency * multiples[:, 0]
    is_allowed = (higher > 2 * grid.turn) & ~_is_synchronous(grid, higher)
    ratios = jnp.where(is_allowed, own / (rest + 1e-9), 0)
    return jnp.where(ratios.max() > TOWERING, higher[ratios.argmax()], frequency)


def _lines_of(grid: Grid, family: Combs, targets: Targets) -> jax.Array:
    """Mark the points that a family's harmonics and sidebands explain."""
    points, frequency, lobe = grid.points, family.frequency, 0.8 * grid.bin
    lines = from_multiple(points, frequency) < lobe + jnp.minimum(0.003 * points, frequency / 50)

    # BPFO is a multiple of the cage rate: what towers over a slow family's lines is not its own.
    carriers = frequency * grid.harmonics(128)
    heights = jnp.pad(peak_snr(grid, carriers, family.band), 1, constant_values=jnp.inf)
    towers = (heights[1:-1] > 4 * jnp.maximum(heights[:-2], heights[2:])) & (
        carriers > 2 * grid.turn
    )
    nearest = jnp.clip(jnp.round(points / frequency) - 1, 0, len(carriers) - 1).astype(jnp.int32)
    if_slow = lines & ~towers[nearest]

    def with_sidebands(fundamental: jax.Array, spacing: jax.Array, width: jax.Array) -> jax.Array:
        marks = [from_multiple(points - k * spacing, fundamental) < width for k in range(-4, 5)]
        return jnp.stack(marks).any(axis=0)

    if_fast = lines | with_sidebands(frequency, grid.turn, lobe)
    expected = targets.order * grid.turn
    is_whole = jnp.abs(frequency / expected - 1) < targets.tolerance
    is_half = jnp.abs(2 * frequency / expected - 1) < targets.tolerance
    is_ball = targets.halves & (is_whole | is_half)
    ball = jnp.argmax(is_ball)
    spin = jnp.where(is_whole[ball], frequency / 2, frequency)
    cage = targets.sideband_order[ball] * grid.turn
    if_fast |= is_ball[ball] & with_sidebands(spin, cage, lobe + 0.002 * points)

    # Elements of unequal size strike a fixed race unequally, which gives it the cage's sidebands.
    is_fixed_race = is_whole & (targets.sideband_order == 0)
    elements = jnp.round(targets.order / targets.cage_order)[jnp.argmax(is_fixed_race)]
    at_cage = (from_multiple(points, frequency / elements) < lobe) & (points > 1.5 * grid.turn)
    if_fast |= is_fixed_race.any() & (elements > 1) & at_cage
    return jnp.where(frequency < 1.5 * grid.turn, if_slow, if_fast)
