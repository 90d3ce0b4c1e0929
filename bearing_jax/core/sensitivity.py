"""From a sensor's volts to acceleration or velocity."""

import logging
import re
from dataclasses import replace
from numbers import Real
from typing import NamedTuple

from bearing_jax.core.channels import is_vibration
from bearing_jax.core.errors import InputError
from bearing_jax.core.recording import Channel, Recording
from bearing_jax.core.units import VOLTAGES, motion_of, volts_in
from bearing_jax.core.validation import check_positive

log = logging.getLogger(__name__)

NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
SENSITIVITY = re.compile(rf"\s*(?P<size>{NUMBER})\s*(?:(?P<voltage>\w+)\s*/(?P<motion>.+))?")


class Sensitivity(NamedTuple):
    """What a sensor puts out: `volts` for each one `unit` of acceleration or velocity."""

    volts: float
    unit: str

    def __str__(self) -> str:
        unit = f"({self.unit})" if "/" in self.unit else self.unit
        return f"{self.volts / VOLTAGES['mV']:g} mV/{unit}"


def parse_sensitivity(given: "str | float | Sensitivity") -> Sensitivity:
    """Read a sensitivity such as "100mV/g" or "4 mV/(mm/s)". A bare number is in mV/g."""
    if isinstance(given, Sensitivity):
        return given
    if isinstance(given, Real):
        check_positive("sensitivity", given)
    parts = SENSITIVITY.fullmatch(str(given))
    voltage = volts_in(parts["voltage"] or "mV") if parts else None
    unit = (parts["motion"] or "g").strip(" ()") if parts else ""
    if not (parts and voltage and motion_of(unit)):
        raise InputError(f"sensitivity must be written as 100mV/g or 4mV/mm/s, got {given!r}")
    check_positive("sensitivity", float(parts["size"]))
    return Sensitivity(volts=float(parts["size"]) * voltage, unit=unit)


def calibrated(recording: Recording, sensitivity: Sensitivity | None) -> Recording:
    """Convert the vibration channels that are in volts. One with no unit is taken to be.

    A channel in any other unit is left as it is, since its recorder has converted it already.
    """
    if sensitivity is None:
        return recording

    def convert(channel: Channel) -> Channel:
        if not (is_vibration(channel) or channel is recording.channel):
            return channel
        volts = volts_in(channel.unit or "V")
        if volts is None:
            message = "%s: %s is in %s, not in volts, so the sensitivity is not applied."
            log.warning(message, recording.source, channel.name, channel.unit)
            return channel
        samples = channel.samples * (volts / sensitivity.volts)
        return replace(channel, samples=samples, unit=sensitivity.unit)

    return replace(recording, channels=tuple(map(convert, recording.channels)))
