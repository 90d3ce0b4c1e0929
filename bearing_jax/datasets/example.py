"""A labelled recording."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.core.recording import Recording
from bearing_jax.machine.bearings import Orders, checked_orders
from bearing_jax.machine.machine import Machine
from bearing_jax.speed.inputs import recorded_speed, speed_of
from bearing_jax.speed.speed import OperatingPoint, Speed

Label = str | int | float  # the name of a class


@dataclass(frozen=True, eq=False)
class Example:
    """One signal with its label. `train` and `evaluate` take a list of these.

    Attributes:
        samples: The signal, of shape (samples,) and in any unit.
        label: The name of its class, as text or a number.
        fs: The sample rate in Hz.
        bearing_id: Which physical bearing it came from. A split by bearing keeps each on one side.
        rpm: The shaft's speed.
        source: What messages call it, such as its file's name.
        origin: A digest of all the channels in its file, which keeps them on one side of a split.
        channel: The channel that was asked for, if one was.
        session: A name shared by files that were recorded at the same time.
        orders: Its bearing's fault orders.
        speed: The speed from a tachometer or a profile, which is used in place of `rpm`.
        rig: Which rig or data set it came from.
        sensors: Several sensors' signals by name, for a model that reads them as one graph. They
            are of one length and rate, and `samples` is the first.

    Example:
        >>> import bearing_jax as bj
        >>> made = bj.simulate("outer")
        >>> example = bj.Example(made.signal, "outer", fs=made.fs, bearing_id="B1", rpm=1800)
        >>> example.operating_point().speed.hz
        30.0
    """

    samples: np.ndarray
    label: Label
    fs: float | None = None
    bearing_id: str | None = None
    rpm: float | None = None
    source: str = "an array"
    origin: str | None = None
    channel: str | None = None
    session: str | None = None
    orders: Orders | None = None
    speed: Speed | None = None
    rig: str | None = None
    sensors: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        label = self.label.item() if isinstance(self.label, np.generic) else self.label
        is_missing = label == "" or (isinstance(label, float) and not math.isfinite(label))
        if not isinstance(label, Label) or is_missing:
            raise InputError(f"{self.source}: the label must be text or a number, got {label!r}")
        object.__setattr__(self, "label", label)

    @property
    def signals(self) -> np.ndarray:
        """What a model reads: `samples`, or several sensors as (samples, sensors)."""
        return np.stack(list(self.sensors.values()), axis=1) if self.sensors else self.samples

    def operating_point(self, start: int = 0, stop: int | None = None) -> OperatingPoint:
        """Return the rate, the speed and the bearing over `samples[start:stop]`."""
        speed = self.speed
        if speed is None and self.rpm:
            speed = Speed(self.rpm / 60)
        if speed and self.fs:
            last = (stop or len(self.samples)) - 1
            speed = speed.between(start / self.fs, last / self.fs)
        orders = checked_orders(self.orders) if self.orders else None
        return OperatingPoint(fs=self.fs, speed=speed, orders=orders)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 that recognises the same samples under any name and in any format."""
        return _digest(self.samples)

    @property
    def bearing(self) -> str | None:
        """`bearing_id`, spelt so that "B1" and "b1" cannot land on two sides of a split."""
        return None if self.bearing_id is None else str(self.bearing_id).strip().casefold()

    @property
    def facts(self) -> tuple:
        """Everything about it that can change a result."""
        stated = self.label, self.bearing, self.fs, self.rpm, self.orders, self.rig, *self.sensors
        return self.digest, self.origin, self.session, *stated

    @property
    def recording_id(self) -> str:
        """A digest that all the channels of one file share."""
        return self.origin or self.digest


def labels_of(examples: Iterable[Example]) -> tuple[Label, ...]:
    """Return the classes in their usual sequence: numbers by size, and then text."""
    labels = {example.label for example in examples}
    return tuple(sorted(labels, key=lambda label: (isinstance(label, str), label)))


def rig_of(example: Example) -> str:
    """Name an example's rig. Where none is stated, the bearing's type stands for it."""
    if example.rig is not None:
        return example.rig
    return f"BPFO {example.orders[0]:.3f}" if example.orders else "unknown"


def sensors_of(recording: Recording, names: Sequence[str]) -> dict[str, np.ndarray]:
    """Pick several of a recording's channels, which must be of one length and rate."""
    channels = [recording.select(name).channel for name in names]
    if len({id(channel) for channel in channels}) < len(names):
        raise InputError(f"the sensors {', '.join(names)} name one channel twice")
    if len({(len(channel.samples), channel.fs) for channel in channels}) > 1:
        raise InputError(f"the sensors {', '.join(names)} differ in length or sample rate")
    return {name: channel.samples for name, channel in zip(names, channels, strict=True)}


def from_recording(
    recording: Recording,
    label: Label,
    bearing_id: str | None,
    machine: Machine,
    sensors: Sequence[str] = (),
) -> Example:
    """Label a recording's selected channel, or its `sensors`. `machine` overrides the file."""
    if sensors:
        recording = recording.select(sensors[0])
    speed = _measured_speed(recording, machine)
    rpm = machine.rpm or recording.rpm
    if not rpm:
        rpm = 60 * speed.hz if speed else None
    return Example(
        samples=recording.samples,
        label=label,
        fs=recording.fs,
        bearing_id=bearing_id,
        rpm=rpm,
        source=recording.source,
        origin=_digest(*(channel.samples for channel in recording.channels)),
        channel=recording.asked_for,
        orders=machine.orders,
        speed=speed,
        sensors=sensors_of(recording, sensors),
    )


def _measured_speed(recording: Recording, machine: Machine) -> Speed | None:
    """From the channel that `machine.tach` names, or else from one named as a tachometer."""
    if machine.tach is not None:
        speed, channel = speed_of(recording, machine)
        if channel is recording.channel:
            raise InputError(
                f"`{channel.name}` is the tachometer; name the vibration's channel with `channel`"
            )
        return speed
    if not recording.fs:
        return None
    found = recorded_speed(recording, machine.rpm, machine.pulses_per_turn)
    return found[0] if found else None


def _digest(*signals: np.ndarray) -> str:
    hashed = hashlib.sha256()
    for samples in signals:
        hashed.update(np.ascontiguousarray(samples, "<f4").data)
    return hashed.hexdigest()
