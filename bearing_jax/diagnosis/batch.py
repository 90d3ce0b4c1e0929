"""The diagnoses of an array of signals, as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from bearing_jax.diagnosis.results import Diagnosis
from bearing_jax.machine.bearings import Orders
from bearing_jax.machine.signatures import FAULTS


@dataclass(frozen=True, eq=False)
class DiagnosisBatch:
    """One diagnosis for each signal of an array.

    It has the attributes of `Diagnosis`, as arrays with the shape of the signals' leading axes.
    An index picks as it does from those arrays, and gives a `Diagnosis` or a smaller batch.
    A loop gives every `Diagnosis`, row by row, and `len` counts them all.

    Attributes:
        verdict: Each signal's verdict.
        reason: Why, in words.
        second: Each one's second fault, or None.
        scores: An array of scores for each fault, by name.
        evidence: Each one's list of `Evidence`.
        channel: Each one's channel name.
        channels: Each one's list of `ChannelDiagnosis`.
        rpm: The mean speeds, as found.
        rpm_source: Where each speed comes from.
        rpm_range: Each one's lowest and highest speed, as a tuple.
        tracked_by: What order tracking followed in each, or None.
        orders: The bearing's fault frequencies. They are shared, and so are not an array.
        recording: Each one's `Recording`.
        p_value: Each one's p-value.
        priority: Each one's priority.
        action: Each one's action.
        zone: Each one's zone, or None.
        findings: Each one's list of `Finding`.
        velocity_mm_s: The highest RMS velocities. NaN where one is not known.
        velocity_channel: Each one's sensor with the highest velocity.
        velocity_band_hz: Each one's band of velocity.
        peak_g: The peak accelerations. NaN where one is not known.
        high_frequency_g: The RMS accelerations above 1 kHz. NaN where one is not known.
        limits: Each one's `Limits`.
        missing: Each one's list of what could not be measured.
        retake: Each one's flaw as a measurement, or None.
        machine: Each one's `Machine`.
        nearest: Each one's `ChannelDiagnosis`.
        diagnoses: Each one's `Diagnosis`.
    """

    verdict: NDArray[np.object_]
    reason: NDArray[np.object_]
    second: NDArray[np.object_]
    scores: dict[str, NDArray[np.float64]]
    evidence: NDArray[np.object_] = field(repr=False)
    channel: NDArray[np.object_]
    channels: NDArray[np.object_] = field(repr=False)
    rpm: NDArray[np.float64]
    rpm_source: NDArray[np.object_]
    rpm_range: NDArray[np.object_]
    tracked_by: NDArray[np.object_]
    orders: Orders | None
    recording: NDArray[np.object_] = field(repr=False)
    p_value: NDArray[np.float64]
    priority: NDArray[np.object_]
    action: NDArray[np.object_] = field(repr=False)
    zone: NDArray[np.object_]
    findings: NDArray[np.object_] = field(repr=False)
    velocity_mm_s: NDArray[np.float64]
    velocity_channel: NDArray[np.object_] = field(repr=False)
    velocity_band_hz: NDArray[np.object_] = field(repr=False)
    peak_g: NDArray[np.float64]
    high_frequency_g: NDArray[np.float64]
    limits: NDArray[np.object_] = field(repr=False)
    missing: NDArray[np.object_] = field(repr=False)
    retake: NDArray[np.object_] = field(repr=False)
    machine: NDArray[np.object_] = field(repr=False)
    nearest: NDArray[np.object_] = field(repr=False)
    diagnoses: NDArray[np.object_] = field(repr=False)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the signals' leading axes."""
        return self.diagnoses.shape

    def __len__(self) -> int:
        return self.diagnoses.size

    def __iter__(self) -> Iterator[Diagnosis]:
        return iter(self.diagnoses.ravel().tolist())

    def __reversed__(self) -> Iterator[Diagnosis]:
        return reversed(list(self))

    @overload
    def __getitem__(self, index: slice | list | np.ndarray) -> "DiagnosisBatch": ...

    @overload
    def __getitem__(self, index: int | tuple) -> "Diagnosis | DiagnosisBatch": ...

    def __getitem__(self, index: Any) -> "Diagnosis | DiagnosisBatch":
        picked = self.diagnoses[index]
        if isinstance(picked, Diagnosis):
            return picked
        return stack_diagnoses(picked.ravel().tolist(), picked.shape, self.orders)


def stack_diagnoses(
    diagnoses: Sequence[Diagnosis], shape: tuple[int, ...], orders: Orders | None
) -> DiagnosisBatch:
    """Arrange diagnoses of one kind of bearing, listed row by row, as a batch of this shape."""

    def array(values: Sequence[object], dtype: type = object) -> np.ndarray:
        # `np.array` would make further axes of values that are lists or tuples.
        return np.fromiter(values, dtype).reshape(shape)

    def levels(values: Sequence[float | None]) -> np.ndarray:
        return array([np.nan if value is None else value for value in values], float)

    faults = FAULTS if orders or any(one.scores for one in diagnoses) else ()
    return DiagnosisBatch(
        verdict=array([one.verdict for one in diagnoses]),
        reason=array([one.reason for one in diagnoses]),
        second=array([one.second for one in diagnoses]),
        scores={
            fault: array([one.scores.get(fault, 0.0) for one in diagnoses], float)
            for fault in faults
        },
        evidence=array([one.evidence for one in diagnoses]),
        channel=array([one.channel for one in diagnoses]),
        channels=array([one.channels for one in diagnoses]),
        rpm=array([one.rpm for one in diagnoses], float),
        rpm_source=array([one.rpm_source for one in diagnoses]),
        rpm_range=array([one.rpm_range for one in diagnoses]),
        tracked_by=array([one.tracked_by for one in diagnoses]),
        orders=orders,
        recording=array([one.recording for one in diagnoses]),
        p_value=array([one.p_value for one in diagnoses], float),
        priority=array([one.priority for one in diagnoses]),
        action=array([one.action for one in diagnoses]),
        zone=array([one.zone for one in diagnoses]),
        findings=array([one.findings for one in diagnoses]),
        velocity_mm_s=levels([one.velocity_mm_s for one in diagnoses]),
        velocity_channel=array([one.velocity_channel for one in diagnoses]),
        velocity_band_hz=array([one.velocity_band_hz for one in diagnoses]),
        peak_g=levels([one.peak_g for one in diagnoses]),
        high_frequency_g=levels([one.high_frequency_g for one in diagnoses]),
        limits=array([one.limits for one in diagnoses]),
        missing=array([one.missing for one in diagnoses]),
        retake=array([one.retake for one in diagnoses]),
        machine=array([one.machine for one in diagnoses]),
        nearest=array([one.nearest for one in diagnoses]),
        diagnoses=array(diagnoses),
    )
