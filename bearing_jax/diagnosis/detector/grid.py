"""What the detector's program is given. Frequencies in it count points of the spectra's grid."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

MEASURED_ERROR = 0.01  # a speed with a larger relative error cannot tell whole orders


class Grid(NamedTuple):
    """One channel's envelope spectra, and where the shaft stands in them.

    Attributes:
        snr: (points, bands) power over the floor.
        floor: (points, bands) the floor, as a squared depth of modulation.
        turn: The points in one order.
        bin: The points in one bin of the resolution.
        averages: The independent segments behind each point.
        speed_error: The relative standard error of `turn`.
        turn_hz: The running speed in Hz.
        kurtosis: (bands,) how impulsive each band is throughout; zero for Gaussian noise.
        over_noise: (bands,) the share of each band's power that stands over the broadband noise.
    """

    snr: Any
    floor: Any
    turn: Any
    bin: Any
    averages: Any
    speed_error: Any
    turn_hz: Any
    kurtosis: Any
    over_noise: Any

    @property
    def points(self) -> jax.Array:
        """Every point's frequency."""
        return jnp.arange(len(self.snr), dtype=self.snr.dtype)

    @property
    def knows_speed(self) -> jax.Array:
        """Whether the speed is known well enough to tell the shaft's lines."""
        return self.speed_error < MEASURED_ERROR

    def index_of(self, frequencies: jax.Array) -> jax.Array:
        """Find the nearest points. The last one takes whatever lies past the end."""
        return jnp.clip(jnp.rint(frequencies), 0, len(self.snr) - 1).astype(jnp.int32)

    def steps(self, *multiples: float) -> jax.Array:
        """Make an array of the spectra's type."""
        return jnp.array(multiples, self.snr.dtype)

    def harmonics(self, count: int) -> jax.Array:
        """Count from 1, in the spectra's type."""
        return jnp.arange(1, count + 1, dtype=self.snr.dtype)


class Targets(NamedTuple):
    """The machine's signatures, as arrays with one entry each. Spare entries have no tolerance.

    Attributes:
        order: Where each is expected.
        sideband_order: The spacing of its sidebands, or zero.
        cage_order: Its bearing's FTF.
        tolerance: How far from `order` it may be, the speed's error included, as a share of it.
        least_depth: The modulation under which its lines may be a sound bearing's.
        halves: Whether it also shows at half its order, as a ball does whose two strikes differ.
    """

    order: Any
    sideband_order: Any
    cage_order: Any
    tolerance: Any
    least_depth: Any
    halves: Any


def from_multiple(frequencies: jax.Array, spacing: jax.Array | float) -> jax.Array:
    """Measure the distance to the nearest positive multiple of `spacing`."""
    return jnp.abs(frequencies - jnp.maximum(jnp.round(frequencies / spacing), 1) * spacing)
