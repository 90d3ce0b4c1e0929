"""What is wrong with a machine, from its vibration, its speed and what is known of it."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.recording import Recording
from bearing_jax.diagnosis.batch import DiagnosisBatch, stack_diagnoses
from bearing_jax.diagnosis.detector.calibration import (
    DEFAULT_FALSE_ALARM_RATE,
    check_false_alarm_rate,
)
from bearing_jax.diagnosis.recordings import diagnose_recording
from bearing_jax.diagnosis.results import Diagnosis
from bearing_jax.io.inputs import RecordingLike, as_recording, as_signal_with_gaps
from bearing_jax.machine.machine import Machine, machine_with
from bearing_jax.runtime.threads import in_threads


@overload
def diagnose(
    signal: Recording | str | os.PathLike | Mapping[str, ArrayLike],
    *,
    machine: Machine | None = None,
    fs: float | None = None,
    rpm: ArrayLike | None = None,
    orders: Sequence[float] | None = None,
    bearing: str | Sequence[str] | None = None,
    tach: str | int | ArrayLike | None = None,
    pulses_per_turn: float | None = None,
    unit: str | None = None,
    channel: str | int | None = None,
    rpm_range: Sequence[float] | None = None,
    catalogue: str | os.PathLike | None = None,
    outer_ring_turns: bool | None = None,
    mains: float | None = None,
    vanes: int | Sequence[int] | None = None,
    teeth: int | Sequence[int] | None = None,
    sensitivity: str | float | None = None,
    power_kw: float | None = None,
    foundation: str | None = None,
    velocity_limits: Sequence[float] | None = None,
    high_frequency_limits: Sequence[float] | None = None,
    peak_limits: Sequence[float] | None = None,
    baseline: Diagnosis | RecordingLike | None = None,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
) -> Diagnosis: ...


@overload
def diagnose(
    signal: ArrayLike,
    *,
    machine: Machine | None = None,
    fs: float | None = None,
    rpm: ArrayLike | None = None,
    orders: Sequence[float] | None = None,
    bearing: str | Sequence[str] | None = None,
    tach: str | int | ArrayLike | None = None,
    pulses_per_turn: float | None = None,
    unit: str | None = None,
    channel: str | int | None = None,
    rpm_range: Sequence[float] | None = None,
    catalogue: str | os.PathLike | None = None,
    outer_ring_turns: bool | None = None,
    mains: float | None = None,
    vanes: int | Sequence[int] | None = None,
    teeth: int | Sequence[int] | None = None,
    sensitivity: str | float | None = None,
    power_kw: float | None = None,
    foundation: str | None = None,
    velocity_limits: Sequence[float] | None = None,
    high_frequency_limits: Sequence[float] | None = None,
    peak_limits: Sequence[float] | None = None,
    baseline: Diagnosis | RecordingLike | None = None,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
) -> Diagnosis | DiagnosisBatch: ...


def diagnose(
    signal: Recording | str | os.PathLike | Mapping[str, ArrayLike] | ArrayLike,
    *,
    machine: Machine | None = None,
    fs: float | None = None,
    rpm: ArrayLike | None = None,
    orders: Sequence[float] | None = None,
    bearing: str | Sequence[str] | None = None,
    tach: str | int | ArrayLike | None = None,
    pulses_per_turn: float | None = None,
    unit: str | None = None,
    channel: str | int | None = None,
    rpm_range: Sequence[float] | None = None,
    catalogue: str | os.PathLike | None = None,
    outer_ring_turns: bool | None = None,
    mains: float | None = None,
    vanes: int | Sequence[int] | None = None,
    teeth: int | Sequence[int] | None = None,
    sensitivity: str | float | None = None,
    power_kw: float | None = None,
    foundation: str | None = None,
    velocity_limits: Sequence[float] | None = None,
    high_frequency_limits: Sequence[float] | None = None,
    peak_limits: Sequence[float] | None = None,
    baseline: Diagnosis | RecordingLike | None = None,
    false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE,
) -> Diagnosis | DiagnosisBatch:
    """Say what is wrong with a machine and how urgent it is, without labels or training.

    It looks for each bearing defect's harmonics and sidebands in the envelope spectra of many bands
    (Randall and Antoni, 2011). A speed that changes is followed by order tracking. Other faults
    are read from the velocity spectrum and the high-frequency floor, and levels set the priority.

    Args:
        signal: Samples of shape (..., time), sensors' samples by name, a `Recording`, or a file's
            path. An array's leading axes are a batch of separate machines.
        machine: What is known of the machine. The keywords below change it for this call.
        fs: The sample rate in Hz, in place of the file's.
        rpm: The shaft's speed to within 6 %, or its speeds at even steps through the recording.
            The default is the file's.
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed. See `fault_orders`.
        bearing: A designation such as "6309", or a list of them, in place of `orders`. With
            neither, a defect gets the verdict "bearing".
        tach: A tachometer's signal, or the name or index of the channel that holds it or a speed
            in rpm.
        pulses_per_turn: The tachometer's pulses in one turn of the shaft. The default is 1.
        unit: The samples' unit, such as "g", in place of the file's. Levels need it.
        channel: The only channel to diagnose: a name, part of one, or an index from 0.
        rpm_range, catalogue, outer_ring_turns, mains, vanes, teeth: See `Machine`.
        sensitivity, power_kw, foundation, velocity_limits, high_frequency_limits, peak_limits:
            See `Machine`.
        baseline: A recording of the same point in a sound state and at a like speed, or its
            `Diagnosis`. What has grown from it is then found even at a low level, or with no unit.
        false_alarm_rate: The share of sound machines on which a fault may be named, from 1e-6
            to 0.1. It is the detector's one setting.

    Returns:
        A `Diagnosis`, or a `DiagnosisBatch` for an array that has leading axes.

    Raises:
        InputError: The sample rate or the speed is not known, or no channel can be judged.
        FileError: The file cannot be read.

    Example:
        >>> import bearing_jax as bj
        >>> signal = bj.simulate("inner", rpm=1800).signal
        >>> found = bj.diagnose(signal, fs=12_000, rpm=1750, bearing="6205")
        >>> found.verdict, round(found.rpm, -1)
        ('inner', 1800.0)
    """
    machine = machine_with(
        machine,
        rpm=rpm,
        bearing=bearing,
        orders=orders,
        tach=tach,
        pulses_per_turn=pulses_per_turn,
        fs=fs,
        channel=channel,
        unit=unit,
        rpm_range=rpm_range,
        catalogue=catalogue,
        outer_ring_turns=outer_ring_turns,
        mains=mains,
        vanes=vanes,
        teeth=teeth,
        sensitivity=sensitivity,
        power_kw=power_kw,
        foundation=foundation,
        velocity_limits=velocity_limits,
        high_frequency_limits=high_frequency_limits,
        peak_limits=peak_limits,
    )
    check_false_alarm_rate(false_alarm_rate)
    before = None if baseline is None else _as_baseline(baseline, machine)

    def diagnose_one(given: RecordingLike) -> Diagnosis:
        recording = as_recording(given, machine)
        is_named = isinstance(given, Recording | str | os.PathLike)
        with error_context(recording.source) if is_named else nullcontext():
            return diagnose_recording(recording, machine, false_alarm_rate, before)

    if isinstance(signal, Recording | str | os.PathLike | Mapping):
        return diagnose_one(signal)
    samples = as_signal_with_gaps(signal)
    if samples.ndim == 1:
        return diagnose_one(samples)
    return _diagnose_batch(samples, diagnose_one, machine)


def _as_baseline(given: Diagnosis | RecordingLike, machine: Machine) -> Diagnosis:
    if isinstance(given, Diagnosis):
        return given
    if np.ndim(machine.rpm) or np.ndim(machine.tach):
        raise InputError(
            "a tachometer's signal or a speed profile belongs to one recording; "
            "diagnose the baseline with its own, and give that result as the baseline"
        )
    with error_context("the baseline"):
        return diagnose_recording(as_recording(given, machine), machine, DEFAULT_FALSE_ALARM_RATE)


def _diagnose_batch(
    samples: np.ndarray, diagnose_one: Callable[[np.ndarray], Diagnosis], machine: Machine
) -> DiagnosisBatch:
    def diagnose_row(index: tuple[int, ...]) -> Diagnosis:
        with error_context(f"signal {list(index)}"):
            return diagnose_one(samples[index])

    indices = list(np.ndindex(samples.shape[:-1]))
    first = diagnose_row(indices[0])  # alone, so that only one thread compiles
    rest = in_threads(diagnose_row, indices[1:])
    return stack_diagnoses([first, *rest], samples.shape[:-1], machine.orders)
