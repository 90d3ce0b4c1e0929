"""Whether a machine is getting worse, how urgent that is, and how long it may last."""

import logging
import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.progress import Progress, silent
from bearing_jax.core.validation import check_choice
from bearing_jax.io.dates import DATE_ORDERS
from bearing_jax.machine.machine import Machine, machine_with
from bearing_jax.monitoring.finished import ratios_from
from bearing_jax.monitoring.history import Replaced, trend_of
from bearing_jax.monitoring.named_baseline import baseline_snapshots
from bearing_jax.monitoring.remaining import SIMULATED
from bearing_jax.monitoring.results import Trend
from bearing_jax.monitoring.screening import DIAGNOSED_IN_FULL
from bearing_jax.monitoring.sources import Source, check_times, is_path, with_times

MACHINE_SETTINGS = (
    *("rpm", "rpm_range", "tach", "unit", "sensitivity", "fs", "channel"),
    *("mains", "vanes", "teeth", "power_kw", "foundation"),
)

log = logging.getLogger(__name__)


def trend(
    folder: Any,
    *,
    times: Any = None,
    machine: Machine | None = None,
    fs: float | None = None,
    rpm: float | None = None,
    orders: Sequence[float] | None = None,
    bearing: str | Sequence[str] | None = None,
    tach: str | int | None = None,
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
    baseline: Any = None,
    replaced: Replaced = None,
    date_order: str | None = None,
    finished: Iterable[Trend | str | os.PathLike] = (),
    diagnose_all: bool = False,
    resume: bool = True,
    progress: Progress = silent,
) -> Trend:
    """Follow a machine's levels and fault lines through its snapshots, and say how urgent it is.

    Each snapshot is judged only by those before it, against a baseline of the sensor's early
    ones. A small rise must last for three snapshots, and a large jump counts at once. The alarm
    then stays until a repair. Standstills, copies and files that cannot be used are skipped.

    Args:
        folder: One machine's snapshots: a folder, a list of files, recordings or signals, or an
            array of shape (snapshot, channel, sample) or (snapshot, sample).
        times: When each was taken, as seconds, dates or datetimes, in place of the files' own.
            Snapshots from Python that have no times are taken in the order given.
        machine: What is known of the machine. The keywords below change it for this call.
        fs: The sample rate in Hz, in place of the files'.
        rpm: The shaft's speed to within 6 %, for all snapshots. The default is each file's.
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed. See `fault_orders`.
        bearing: A designation such as "6309", or a list of them, in place of `orders`. With
            neither, the levels are still followed, but no part is named.
        tach: The name or index of the channel that holds a tachometer's signal or a speed in rpm.
        pulses_per_turn: The tachometer's pulses in one turn of the shaft. The default is 1.
        unit: The samples' unit, such as "g", in place of the files'. Without any, only rises
            are judged.
        channel: The only channel to follow: a name, part of one, or an index from 0.
        rpm_range, catalogue, outer_ring_turns, mains, vanes, teeth: See `Machine`.
        sensitivity, power_kw, foundation, velocity_limits, high_frequency_limits, peak_limits:
            See `Machine`.
        baseline: The sound state, in place of the early snapshots: a file, a folder, a recording
            or an array; or the name, index or day of snapshots in the series; or a list of these.
        replaced: The date of each repair, or its seconds if `times` holds seconds. The alarm is
            cleared there, and the baseline starts again.
        date_order: "dmy", "mdy" or "ymd", for dates such as 01.02.2025 that leave it open.
        finished: Histories of like machines that ended in failure, as folders or as what `trend`
            made of them. They calibrate `remaining`, in place of simulated failures.
        diagnose_all: Diagnose every snapshot. By default, those after the first 64 all have their
            levels measured, but are diagnosed only when something changes, and one in 24.
        resume: Keep each file's figures in the user's cache, and read only new files next time.
        progress: Called after each snapshot with "snapshot", the number done and the total;
            in a long history, then likewise with "diagnosis".

    Returns:
        The priority and the action, each channel's status, and the whole series.

    Raises:
        InputError: The snapshots' order is ambiguous, or the speed or the tachometer is an array.
        FileError: No file can be used.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     files = bj.write_history(folder, "outer", days=8)
        ...     found = bj.trend(folder, bearing="6205", resume=False)
        >>> [(channel.name, channel.status, channel.fault) for channel in found.channels]
        [('drive_end', 'worsening', 'outer'), ('fan_end', 'steady', None)]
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
    if np.ndim(machine.rpm) or np.ndim(machine.tach):
        raise InputError("a trend takes one rpm for all snapshots, and a tachometer by its channel")
    if date_order is not None:
        check_choice("date_order", date_order, DATE_ORDERS)
    source = Source(folder, machine, resume, progress)
    if times is not None and hasattr(folder, "shape"):
        check_times(times, source.count)

    follow = partial(trend, machine=machine, date_order=date_order, resume=resume)
    with error_context("the finished runs"):
        runs = [finished] if is_path(finished) or isinstance(finished, Trend) else finished
        ended = [run if isinstance(run, Trend) else follow(run) for run in runs]
        ratios = ratios_from(ended) if ended else SIMULATED

    # Only a diagnosis finds a speed within a range.
    is_screened = source.count > DIAGNOSED_IN_FULL and not (diagnose_all or machine.rpm_range)
    snapshots = source.measure(levels_only=is_screened)
    if times is not None:
        snapshots = with_times(snapshots, times, date_order)
    found = trend_of(
        snapshots,
        machine,
        replaced=replaced,
        date_order=date_order,
        source=str(folder) if is_path(folder) else "the snapshots",
        sound=baseline_snapshots(baseline, snapshots, source, date_order),
        ratios=ratios,
        diagnose=source.diagnose if is_screened else None,
        as_given=times is not None or not all(one.file for one in snapshots),
    )
    for snapshot in snapshots:
        if snapshot.error:
            log.warning("Skipping %s: %s", snapshot.file or snapshot.name, snapshot.error)
    return found._replace(settings=_settings(machine, replaced, date_order, len(ended)))


def _settings(
    machine: Machine, replaced: Replaced, date_order: str | None, finished: int
) -> dict[str, Any]:
    """List what was given, for reports."""
    settings = {name: getattr(machine, name) for name in MACHINE_SETTINGS}
    settings["pulses_per_turn"] = None if machine.pulses_per_turn == 1 else machine.pulses_per_turn
    settings["orders"] = machine.orders and tuple(machine.orders)
    settings |= {"replaced": replaced, "date_order": date_order, "finished": finished or None}
    return {name: value for name, value in settings.items() if value is not None and np.size(value)}
