"""A velocity spectrum and its cursors as plain data, for whatever draws them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from bearing_jax.diagnosis.results import ChannelDiagnosis, Diagnosis

HANN_BANDWIDTH = 1.5  # in bins; it turns a bin's mean square into that of a line at its middle
ORDERS_MARKED = 10
ORDERS_SHOWN = 12.5
MARGIN = 1.12  # beyond the highest line that must show
SHARE_SHOWN = 0.9  # of the velocity's power


class Cursor(NamedTuple):
    """A frequency to mark, and what analysts call it."""

    label: str
    hz: float


def worst_channel(found: Diagnosis) -> ChannelDiagnosis:
    """Return the sensor with the highest velocity, whether or not there is a unit."""
    readings = found.readings
    name = found.velocity_channel or max(readings, key=lambda name: readings[name].velocity)
    return next(one for one in found.channels if one.name == name and one.readings)


def velocity_spectrum(
    channel: ChannelDiagnosis, top_hz: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Give a sensor's velocity spectrum, from the bottom of the overall velocity's band.

    Args:
        channel: A sensor that could be measured.
        top_hz: Where to end. The default takes in 12X and nine tenths of the velocity's power.

    Returns:
        The frequencies in Hz, and the RMS of a line at each. That is in mm/s if the unit is known.
    """
    spectrum, readings = channel.spectrum, channel.readings
    assert spectrum
    assert readings
    low_hz = readings.band_hz[0]
    if top_hz is None:
        so_far = np.cumsum(spectrum.velocity[spectrum.bins(*readings.band_hz)])
        most = np.searchsorted(so_far, SHARE_SHOWN * so_far.max(initial=0))
        most_hz = low_hz + float(most) * spectrum.step_hz
        top_hz = max(ORDERS_SHOWN * readings.table.shaft_hz, MARGIN * most_hz)
    bins = spectrum.bins(low_hz, top_hz)
    levels = np.sqrt(HANN_BANDWIDTH * spectrum.velocity[bins])
    return (bins.start + np.arange(len(levels))) * spectrum.step_hz, levels


def order_cursors(found: Diagnosis) -> list[Cursor]:
    """List 1X to 10X, and then the machine's other forcing frequencies that matter here."""
    readings = worst_channel(found).readings
    assert readings
    shaft_hz = readings.table.shaft_hz
    cursors = [Cursor(f"{order}X", order * shaft_hz) for order in range(1, ORDERS_MARKED + 1)]
    cursors += [Cursor("VPF", vanes * shaft_hz) for vanes in found.machine.vanes]
    cursors += [Cursor("GMF", teeth * shaft_hz) for teeth in found.machine.teeth]
    for peak in (peak for finding in found.findings for peak in finding.peaks):
        label = peak.label.split()[0]
        if peak.hz and (label == "2LF" or (label == "GMF" and not found.machine.teeth)):
            cursors.append(Cursor(label, peak.hz))
    return cursors
