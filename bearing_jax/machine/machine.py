"""What a user knows of a machine, and of how it was recorded."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.sensitivity import Sensitivity, parse_sensitivity
from bearing_jax.core.units import check_unit, motion_of
from bearing_jax.core.validation import check_choice, check_count, check_positive
from bearing_jax.machine.bearings import Bearing, Orders, with_turning_outer_ring
from bearing_jax.machine.catalogue import Catalogue
from bearing_jax.machine.limits import FOUNDATIONS, Limits, checked_limits, usual_limits
from bearing_jax.machine.lookup import bearing_names, find_bearings
from bearing_jax.machine.signatures import Signature, bearing_signatures

MAINS = (50, 60)
MOST_TEETH = 2000


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Machine:
    """A measuring point on a machine. Whatever is left out is taken from each recording.

    `diagnose`, `trend`, `train`, `evaluate` and `predict` take one as `machine=`. Their keywords
    of the same names change it for that call.

    Args:
        rpm: The shaft's speed to within 6 %, or its speeds at even steps through a recording.
        rpm_range: The lowest and highest speed that the shaft may have, in place of `rpm`.
        bearing: A designation such as "6309" or "NU 210 ECP", or a list of the bearings at this
            point, in place of `orders`. See `fault_frequencies`.
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed. See `fault_orders`.
        catalogue: A CSV file of your own bearings, in which `bearing` is looked up first.
        outer_ring_turns: Whether the outer ring turns about a fixed inner one, as in a wheel or
            an idler. The speed is then the outer ring's.
        mains: The supply's frequency in Hz: 50 or 60. Without it, it may be either.
        vanes: The number of vanes or blades on the shaft, or a list for several impellers.
        teeth: The number of teeth of a gear on the shaft, or a list for several gears.
        tach: A tachometer's signal, or the name or index of the channel that holds it or a speed
            in rpm.
        pulses_per_turn: The tachometer's pulses in one turn of the shaft.
        fs: The sample rate in Hz.
        channel: The vibration channel to use: a name, part of one, or an index from 0.
        unit: The vibration's unit, such as "g", "mm/s" or "mV".
        sensitivity: What the sensor puts out, such as "100mV/g", for recordings in volts. A bare
            number is in mV/g. A recording with no unit is then taken to be in volts.
        power_kw: The rated power, which sets the velocity's zones. Without it, 15 to 300 kW.
        foundation: "rigid" or "flexible", which does too. Without it, the stricter "rigid".
        velocity_limits: Your own RMS velocities in mm/s at which zones B, C and D begin.
        high_frequency_limits: Your own alert and danger levels of the RMS acceleration above
            1 kHz, in g.
        peak_limits: Your own alert and danger levels of the peak acceleration, in g.
        reading: How to read its files, where that cannot be told from them.

    Example:
        >>> import bearing_jax as bj
        >>> pump = bj.Machine(rpm=1750, bearing="6205")
        >>> [(signature.name, signature.order) for signature in pump.signatures][:2]
        [('outer', 3.585), ('inner', 5.415)]
    """

    rpm: Any
    rpm_range: tuple[float, float] | None
    bearing: tuple[str, ...]
    bearings: tuple[Bearing, ...]
    catalogue: Path | None
    outer_ring_turns: bool
    mains: int | None
    vanes: tuple[int, ...]
    teeth: tuple[int, ...]
    tach: Any
    pulses_per_turn: float
    fs: float | None
    channel: str | int | None
    unit: str | None
    sensitivity: Sensitivity | None
    power_kw: float | None
    foundation: str | None
    velocity_limits: tuple[float, ...] | None
    high_frequency_limits: tuple[float, ...] | None
    peak_limits: tuple[float, ...] | None
    reading: ReadingOptions | None

    def __init__(
        self,
        *,
        rpm: ArrayLike | None = None,
        rpm_range: Sequence[float] | None = None,
        bearing: str | Sequence[str] | None = None,
        orders: Sequence[float] | None = None,
        catalogue: str | os.PathLike | None = None,
        outer_ring_turns: bool = False,
        mains: float | None = None,
        vanes: int | Sequence[int] | None = None,
        teeth: int | Sequence[int] | None = None,
        tach: str | int | ArrayLike | None = None,
        pulses_per_turn: float = 1,
        fs: float | None = None,
        channel: str | int | None = None,
        unit: str | None = None,
        sensitivity: str | float | Sensitivity | None = None,
        power_kw: float | None = None,
        foundation: str | None = None,
        velocity_limits: Sequence[float] | None = None,
        high_frequency_limits: Sequence[float] | None = None,
        peak_limits: Sequence[float] | None = None,
        reading: ReadingOptions | None = None,
    ) -> None:
        if rpm is not None and not np.ndim(rpm):
            check_positive("rpm", np.asarray(rpm).item())
        if fs is not None:
            check_positive("fs", fs)
        check_positive("pulses_per_turn", pulses_per_turn)
        check_unit(unit)
        if sensitivity is not None and motion_of(unit):
            raise InputError(
                f"a sensitivity converts volts, but the unit says that the samples are in {unit} "
                "already; leave out one of the two"
            )
        if power_kw is not None:
            check_positive("power_kw", power_kw)
        if foundation is not None:
            foundation = str(foundation).strip().casefold()
            check_choice("foundation", foundation, FOUNDATIONS)
        if rpm is not None and rpm_range is not None:
            raise InputError("give rpm or rpm_range, not both")
        if mains is not None and not (isinstance(mains, Real) and mains in MAINS):
            raise InputError(f"mains must be 50 or 60 (Hz), got {mains!r}")
        if not isinstance(outer_ring_turns, bool | np.bool_):
            raise InputError(f"outer_ring_turns must be True or False, got {outer_ring_turns!r}")
        if not isinstance(catalogue, str | os.PathLike | None):
            raise InputError(f"catalogue must be the path of a CSV file, got {catalogue!r}")
        if not isinstance(reading, ReadingOptions | None):
            raise InputError(f"reading must be a ReadingOptions, got {reading!r}")
        own = None if catalogue is None else Catalogue(Path(catalogue))
        names = bearing_names(bearing)
        # A frozen dataclass refuses plain assignment.
        vars(self).update(
            rpm=rpm,
            rpm_range=None if rpm_range is None else _checked_range(rpm_range),
            bearing=names,
            bearings=find_bearings(names, orders, own),
            catalogue=own.path.absolute() if own else None,
            outer_ring_turns=bool(outer_ring_turns),
            mains=None if mains is None else int(mains),
            vanes=_checked_counts("vanes", vanes),
            teeth=_checked_counts("teeth", teeth),
            tach=tach,
            pulses_per_turn=pulses_per_turn,
            fs=fs,
            channel=channel,
            unit=unit,
            sensitivity=None if sensitivity is None else parse_sensitivity(sensitivity),
            power_kw=None if power_kw is None else float(power_kw),
            foundation=foundation,
            velocity_limits=checked_limits("velocity_limits", velocity_limits, 3),
            high_frequency_limits=checked_limits("high_frequency_limits", high_frequency_limits, 2),
            peak_limits=checked_limits("peak_limits", peak_limits, 2),
            reading=reading,
        )

    def __repr__(self) -> str:
        """Spell out all that decides a result, since stored results are found by it."""
        parts = (f"{field.name}={_in_full(getattr(self, field.name))}" for field in fields(self))
        return f"Machine({', '.join(parts)})"

    @property
    def orders(self) -> Orders | None:
        """Its first bearing's fault frequencies, or the best estimate. None if it has none."""
        return self.as_mounted(self.bearings[0].orders) if self.bearings else None

    @property
    def signatures(self) -> tuple[Signature, ...]:
        """Where each defect of each bearing would show. Empty if no bearing is known."""
        return tuple(
            signature
            for bearing in self.bearings
            for signature in bearing_signatures(bearing, self.outer_ring_turns)
        )

    def limits_at(self, rpm: float) -> Limits:
        """Give its limits at a speed in rpm: your own where you gave them, or the usual ones."""
        usual = usual_limits(rpm, self.power_kw, self.foundation)
        return Limits(
            velocity_mm_s=self.velocity_limits or usual.velocity_mm_s,
            high_frequency_g=self.high_frequency_limits or usual.high_frequency_g,
            peak_g=self.peak_limits or usual.peak_g,
            basis="your own limits" if self.velocity_limits else usual.basis,
        )

    def as_mounted(self, orders: Orders) -> Orders:
        """Convert a bearing's orders for the ring that turns in this machine."""
        return with_turning_outer_ring(orders) if self.outer_ring_turns else orders


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else np.ravel(given).tolist()


def _checked_range(given: Any) -> tuple[float, float]:
    ends = _as_list(given)
    if len(ends) != 2:
        raise InputError(f"rpm_range must be the lowest and the highest rpm, got {given!r}")
    for rpm in ends:
        check_positive("each end of the speed range", rpm)
    lowest, highest = map(float, ends)
    if lowest >= highest:
        raise InputError(f"a speed range goes from low to high, got {lowest:g} to {highest:g} rpm")
    return lowest, highest


def _checked_counts(name: str, given: Any) -> tuple[int, ...]:
    if given is None:
        return ()
    counts = _as_list(given)
    for count in counts:
        check_count(name, count, 2, MOST_TEETH)
    return tuple(dict.fromkeys(map(int, counts)))


def _in_full(value: object) -> str:
    """Like `repr`, but with a digest for an array, whose own leaves out samples and digits."""
    if not hasattr(value, "__array__"):
        return repr(value)
    array = np.asarray(value)
    return f"<{array.dtype}{list(array.shape)} {hashlib.sha256(array.tobytes()).hexdigest()[:16]}>"


def check_one_bearing_and_speed(machine: Machine) -> None:
    """Refuse what only the detector can search among."""
    if len(machine.bearings) > 1:
        names = ", ".join(bearing.name for bearing in machine.bearings)
        raise InputError(f"only diagnose and trend take several bearings; choose one of {names}")
    if machine.rpm_range:
        raise InputError("only diagnose and trend take a range of speeds; give one rpm")


def machine_with(machine: Machine | None, **changes: Any) -> Machine:
    """Merge a public function's keywords into its `machine`.

    Args:
        machine: What the caller passed, if anything.
        **changes: Arguments of `Machine`. None is no change.

    Returns:
        The checked machine.
    """
    given = {name: value for name, value in changes.items() if value is not None}
    if machine is None:
        return Machine(**given)
    if not isinstance(machine, Machine):
        raise InputError(f"machine must be a bearing_jax.Machine, got {machine!r}")
    known = {field.name: getattr(machine, field.name) for field in fields(machine)}
    if given.keys() & {"rpm", "rpm_range"}:
        del known["rpm"], known["rpm_range"]
    bearings = known.pop("bearings")
    if "orders" in given:
        known["bearing"] = ()
    if "bearing" in given or ("catalogue" in given and machine.bearing):
        return Machine(**known | given)
    # No name is to be looked up, so the catalogue is not read again.
    kept = {name: known.pop(name) for name in ("bearing", "catalogue")}
    changed = Machine(**known | given)
    vars(changed).update(
        bearing=kept["bearing"],
        bearings=changed.bearings or bearings,
        catalogue=changed.catalogue or kept["catalogue"],
    )
    return changed
