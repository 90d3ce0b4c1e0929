"""Diagnoses as the flat rows of a CSV table."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

# These are as in `diagnose --json`.
COPIED = (
    "zone",
    "velocity_mm_s",
    "velocity_channel",
    "peak_g",
    "high_frequency_g",
    "rpm",
    "channel",
    "p_value",
    "reason",
    "missing",
)


def diagnosis_row(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Flatten `diagnosis_fields` into one recording's row."""
    timestamp = fields["timestamp"]
    return {
        "file": fields["file"],
        "date": datetime.fromisoformat(timestamp) if timestamp else None,
        **{name: fields[name] for name in ("priority", "action", "verdict", "second")},
        "findings": [finding["kind"] for finding in fields["findings"]],
        **{name: fields[name] for name in COPIED},
    }


def failure_row(message: str) -> dict[str, Any]:
    """Give a file that could not be diagnosed a row too, so that it is not overlooked."""
    return {"priority": "retake", "action": "Check the file, or measure again.", "reason": message}
