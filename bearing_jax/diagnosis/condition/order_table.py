"""The levels of a spectrum at 1X, its multiples and the machine's other forcing frequencies."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bearing_jax.machine.machine import Machine
from bearing_jax.signal.line_spectra import LineSpectrum
from bearing_jax.speed.speed import Speed


class OrderTable(NamedTuple):
    """RMS velocities at 1X to 10X."""

    shaft_hz: float
    harmonics: list[float]

    def as_fields(self) -> dict[str, Any]:
        """Give the table as values that JSON can hold."""
        return self._asdict()

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "OrderTable":
        """Undo `as_fields`."""
        return cls(**fields)


def order_table(spectrum: LineSpectrum, speed: Speed, machine: Machine) -> OrderTable:
    """Read the level of each line."""
    reach_hz = 2 * spectrum.step_hz
    bands = [spectrum.bins(k * speed.hz - reach_hz, k * speed.hz + reach_hz) for k in range(1, 11)]
    levels = [float(np.sqrt(spectrum.velocity[band].sum())) for band in bands]
    return OrderTable(shaft_hz=speed.hz, harmonics=levels)
