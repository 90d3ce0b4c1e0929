"""The words with which text, plots and reports head a diagnosis."""

from collections.abc import Mapping
from typing import Any

from bearing_jax.machine.signatures import DEFECTS, DISPLAY_NAMES, Fault

HEADLINES = {fault: f"{name.capitalize()} fault" for fault, name in DISPLAY_NAMES.items()}
HEADLINES |= {
    "bearing": "Bearing defect",
    "no_fault": "No bearing defect found",
    "unclear": "Unclear",
}


def headline_of(fields: Mapping[str, Any]) -> str:
    """Name the foremost trouble in `diagnosis_fields`. A sound bearing hides no other."""
    verdict = HEADLINES[fields["verdict"]]
    if fields["second"]:
        return f"{verdict} and {HEADLINES[fields['second']].lower()}"
    if fields["verdict"] not in ("no_fault", "unclear"):
        return verdict
    if fields["findings"]:
        return fields["findings"][0]["summary"].capitalize()
    if fields["zone"] in ("C", "D"):
        return "High vibration"
    is_raised = fields["priority"] not in ("ok", "retake")
    return "Raised vibration" if is_raised and fields["verdict"] == "no_fault" else verdict


def harmonic_name(fault: Fault | None, harmonic: int) -> str:
    """Name a harmonic as analysts do: "BPFO", "2 BPFO" or "4 BSF". Only the shaft's have an X."""
    if fault is None:
        return "f" if harmonic == 1 else f"{harmonic} f"
    times, _, rate = DEFECTS[fault].rate_name.rpartition(" ")
    multiple = harmonic * int(times or 1)
    return rate if multiple == 1 else f"{multiple} {rate}"
