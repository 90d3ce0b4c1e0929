"""What a route finds: at each point, on each machine, and in the whole plant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, get_args, overload

from bearing_jax.core.priorities import Priority, most_urgent
from bearing_jax.diagnosis.condition.results import Finding
from bearing_jax.diagnosis.results import Verdict
from bearing_jax.machine.limits import Zone
from bearing_jax.monitoring.results import Trend

# Among machines of one priority, the list has them in this order.
Change = Literal["worse", "new", "not_measured", "same", "repaired"]
CHANGES: tuple[Change, ...] = get_args(Change)


class BadFile(NamedTuple):
    """A file that could not be judged.

    Attributes:
        file: Its path.
        time: When it was taken, if that is known.
        error: What is wrong with it.
    """

    file: Path
    time: datetime | None
    error: str


class PointCondition(NamedTuple):
    """The state of one measuring point.

    Attributes:
        point: Its name in the table.
        priority: "ok", "watch", "plan", "act" or "retake". A point that was not measured in the
            last round keeps any alarm that it had, and is otherwise "retake".
        action: One sentence for the work order.
        change: Since the round before: "new", "worse", "same", "repaired" or "not_measured".
        date: When it was last measured, if that is known.
        verdict: The bearing's verdict, as in `Diagnosis`. It is "unclear" with no recording.
        status: Its trend's: "worsening", "steady", or "too_few" for a short history or none.
        reason: Why, in words.
        zone: The zone of `velocity_mm_s`, from "A" to "D". None without a unit, as are the levels.
        findings: The faults other than bearing defects that its vibration is consistent with.
        velocity_mm_s: The last RMS velocity of its worst axis.
        high_frequency_g: The last RMS acceleration above 1 kHz.
        peak_g: The last peak acceleration.
        heard_from: The point at which the fault lies, if this one only hears it.
        bad_files: Its files that could not be judged.
        trend: Its whole history, or None if it has no usable recording.
    """

    point: str
    priority: Priority
    action: str
    change: Change
    date: datetime | None
    verdict: Verdict
    status: str
    reason: str
    zone: Zone | None
    findings: list[Finding]
    velocity_mm_s: float | None
    high_frequency_g: float | None
    peak_g: float | None
    heard_from: str | None
    bad_files: list[BadFile]
    trend: Trend | None


class MachineFault(NamedTuple):
    """One fault of a machine, however many of its points show it.

    Attributes:
        kind: A bearing's verdict, such as "outer", or the kind of a finding, such as "unbalance".
        point: The point at which it is strongest.
        also_at: The other points that show it.
        priority: The most urgent of those points' priorities, or of their findings'.
        evidence: What shows at `point`, in words.
    """

    kind: str
    point: str
    also_at: list[str]
    priority: Priority
    evidence: str


class MachineCondition(NamedTuple):
    """The state of one machine.

    Attributes:
        machine: Its name in the table.
        priority: The most urgent of its points' priorities.
        action: One sentence for the work order, which names the points.
        change: Since the round before: "new", "worse", "same", "repaired" or "not_measured".
        date: When the point that sets the priority was last measured, if that is known.
        zone: The worst of its points' zones.
        defects: Its bearing defects, each once, the most urgent first.
        findings: Its other faults, each once, the most urgent first.
        points: Its measuring points, in the table's order.
    """

    machine: str
    priority: Priority
    action: str
    change: Change
    date: datetime | None
    zone: Zone | None
    defects: list[MachineFault]
    findings: list[MachineFault]
    points: list[PointCondition]


@dataclass(frozen=True)
class Route(Sequence[MachineCondition]):
    """A plant's machines, the most urgent first. Loop over it, or index it, as a list of them.

    Attributes:
        table: The plant table that was read.
        date: When the last round ended, if any recording says.
        machines: The machines.
    """

    table: Path
    date: datetime | None
    machines: list[MachineCondition]

    @property
    def priority(self) -> Priority:
        """The most urgent machine's priority."""
        return most_urgent(machine.priority for machine in self.machines)

    @property
    def points(self) -> list[PointCondition]:
        """The points of all machines."""
        return [point for machine in self.machines for point in machine.points]

    @property
    def bad_files(self) -> list[BadFile]:
        """The files that could not be judged."""
        return [bad for point in self.points for bad in point.bad_files]

    def __len__(self) -> int:
        return len(self.machines)

    def __iter__(self) -> Iterator[MachineCondition]:
        return iter(self.machines)

    @overload
    def __getitem__(self, index: int) -> MachineCondition: ...

    @overload
    def __getitem__(self, index: slice) -> list[MachineCondition]: ...

    def __getitem__(self, index: int | slice) -> MachineCondition | list[MachineCondition]:
        return self.machines[index]

    def __repr__(self) -> str:
        return f"<Route of {self.table}: {len(self)} machines, priority {self.priority}>"
