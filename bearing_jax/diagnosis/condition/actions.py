"""The sentence for a work order."""

from collections.abc import Sequence

from bearing_jax.diagnosis.condition.results import Finding
from bearing_jax.machine.signatures import DISPLAY_NAMES

WHEN = {
    "watch": "Measure again within two weeks, and",
    "plan": "At the next planned stop,",
    "act": "As soon as the machine can be stopped,",
}
WHEN_SPOILT = {
    "watch": "Measure again now, as this recording may hide more, and",
    "plan": "Measure again now, as this recording may hide more; at the next planned stop,",
}
# What to do about each finding while the machine runs, and once it is stopped.
REMEDIES = {
    "unbalance": ("look for build-up or damage on the rotor", "clean and balance the rotor"),
    "misalignment": (
        "check the coupling and its alignment",
        "align the shafts and check the coupling",
    ),
    "looseness": (
        "check the bolts and the base",
        "tighten the bolts and check the base and the bearing fits",
    ),
    "lubrication": (
        "check the lubricant and top it up",
        "renew the lubricant and inspect the bearing",
    ),
    "gear": ("check the gear oil for debris", "inspect the gear's teeth and backlash"),
    "electrical": (
        "check the motor's phase currents",
        "test the motor's supply, air gap, stator and rotor",
    ),
}
MOST_REMEDIES = 3
NO_UNIT = (
    "the level cannot be judged without a unit; give --unit, or --sensitivity for a recording "
    "in volts"
)


def action_for(
    priority: str,
    verdict: str,
    findings: Sequence[Finding],
    cause: str | None = None,
    *,
    is_bearing_first: bool = True,
    is_spoilt: bool = False,
) -> str:
    """Say in one sentence what to do, and when.

    Args:
        priority: How urgent it is.
        verdict: The bearing's verdict.
        findings: The other findings, the most urgent first.
        cause: For "retake", what is wrong with the measurement. Otherwise a level that no defect
            or finding explains, such as "the high velocity".
        is_bearing_first: Whether a bearing defect is as urgent as any finding.
        is_spoilt: Whether the measurement may hide something worse than it shows.
    """
    if cause == NO_UNIT:
        return (
            "Give the samples' unit or the sensor's sensitivity, so that the level can be judged."
        )
    if priority == "retake":
        return f"Measure again: {cause or 'this recording cannot be judged'}."
    if priority == "ok":
        if verdict == "unclear":
            return "No work is needed at these low levels; look at the bearing again next time."
        return "No work is needed; measure again at the usual interval."

    is_stopped = priority != "watch"
    remedies = [REMEDIES[finding.kind][is_stopped] for finding in findings]
    if verdict not in ("no_fault", "unclear"):
        bearing = "the damaged bearing"
        if verdict in DISPLAY_NAMES:
            bearing = f"the bearing ({DISPLAY_NAMES[verdict]} defect)"
        remedy = f"replace {bearing}" if is_stopped else f"order a spare for {bearing}"
        remedies.insert(0 if is_bearing_first else 1, remedy)
    remedies = remedies[:MOST_REMEDIES]
    if cause or not remedies:
        remedies.append(f"find the cause of {cause or 'the vibration'}")
    when = (WHEN | WHEN_SPOILT if is_spoilt else WHEN)[priority]
    return f"{when} {'; '.join(remedies)}."
