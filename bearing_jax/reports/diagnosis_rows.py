"""Diagnoses as the flat rows of a CSV table."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from bearing_jax.io.dates import unambiguous_date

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
    timestamp, name = fields["timestamp"], Path(fields["file"]).name
    return {
        "file": fields["file"],
        "date": datetime.fromisoformat(timestamp) if timestamp else unambiguous_date(name),
        **{key: fields[key] for key in ("priority", "action", "verdict", "second")},
        "findings": [finding["kind"] for finding in fields["findings"]],
        **{key: fields[key] for key in COPIED},
    }


def failure_row(file: str | None, message: str) -> dict[str, Any]:
    """Give a file that could not be diagnosed a row too, so that it is not overlooked."""
    return {
        "file": file,
        "priority": "retake",
        "action": "Check the file, or measure again.",
        "reason": message,
    }
