"""The results of denoising, inspecting and classifying as plain values, for JSON."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bearing_jax.core.priorities import urgency_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    from bearing_jax.core.recording import Channel, Recording
    from bearing_jax.decomposition.batches import Decomposition
    from bearing_jax.denoising.denoise import Denoised
    from bearing_jax.diagnosis.results import ChannelDiagnosis, Diagnosis, Evidence
    from bearing_jax.learning.answers import Prediction
    from bearing_jax.signal.inspection import Inspection


def denoising_fields(
    file: Path, recording: Recording, result: Denoised, output: Path
) -> dict[str, Any]:
    """Return what `denoise --json` prints for one file."""
    return {
        "file": str(file),
        "channel": recording.channel.name,
        "output": str(output),
        "fs": recording.fs,
        "k": result.k,
        "alpha": result.alpha,
        "centers": result.centers.tolist(),
        "correlations": result.correlations.tolist(),
        "kept": result.kept.tolist(),
        "removed": result.removed,
        "removed_by_mode": result.removed_by_mode.tolist(),
    }


def decomposition_fields(
    file: Path, channels: Sequence[Channel], method: str, result: Decomposition, output: Path
) -> dict[str, Any]:
    """Return what `decompose --json` prints for one file."""
    import numpy as np

    def power(signal: Any) -> float:
        return float(np.asarray(signal).var(axis=-1, dtype=float).sum())

    total = sum(power(channel.samples) for channel in channels) or 1.0
    return {
        "file": str(file),
        "channels": [channel.name for channel in channels],
        "output": str(output),
        "fs": channels[0].fs,
        "method": method,
        "k": len(result.centers),
        "centers": result.centers.tolist(),
        "shares": [power(mode) / total for mode in np.asarray(result.modes)],
        "residual_share": power(result.residual) / total,
        "iterations": int(result.iterations),
        "converged": bool(result.converged),
    }


def prediction_fields(file: Path, recording: Recording, result: Prediction) -> dict[str, Any]:
    """Return what `predict --json` prints for one file."""
    return {"file": str(file), "channel": recording.channel.name, **result._asdict()}


def inspection_fields(result: Inspection) -> dict[str, Any]:
    """Return what `inspect --json` prints for one file."""
    recording = result.recording
    return {
        "file": recording.source,
        "rpm": recording.rpm,
        "timestamp": recording.timestamp.isoformat() if recording.timestamp else None,
        "sources": dict(recording.sources),
        "channel": recording.channel.name,
        "channels": [channel._asdict() for channel in result.channels],
        "notices": recording.notices,
    }


def diagnosis_fields(found: Diagnosis) -> dict[str, Any]:
    """Return what `diagnose --json` prints for one recording."""
    fields = _fields_without(found, "recording", "evidence", "machine")
    fields["findings"] = [finding.as_fields() for finding in found.findings]
    fields["limits"] = found.limits._asdict()
    fields["channels"] = [_channel_fields(channel) for channel in found.channels]
    timestamp = found.recording.timestamp
    when = timestamp.isoformat() if timestamp else None
    return {"file": found.recording.source, "timestamp": when} | fields


def urgency(fields: dict[str, Any]) -> tuple[int, bool, bool, float, float]:
    """Sort `diagnosis_fields` by priority; then defects first, the clearest on top."""
    best_score = max(fields["scores"].values(), default=0)
    is_alarm = fields["verdict"] not in ("no_fault", "unclear")
    return (
        -urgency_of(fields["priority"]),
        not is_alarm,
        fields["verdict"] != "unclear",
        -best_score if is_alarm else -(fields["velocity_mm_s"] or 0),
        fields["p_value"],
    )


def _channel_fields(channel: ChannelDiagnosis) -> dict[str, Any]:
    return _fields_without(channel, "envelope", "is_suspect", "readings", "spectrum") | {
        "evidence": [_evidence_fields(evidence) for evidence in channel.evidence],
        "families": [_evidence_fields(evidence) for evidence in channel.families],
    }


def _evidence_fields(evidence: Evidence) -> dict[str, Any]:
    return evidence._asdict() | {"lines": [line._asdict() for line in evidence.lines]}


def _fields_without(result: NamedTuple, *left_out: str) -> dict[str, Any]:
    return {name: value for name, value in result._asdict().items() if name not in left_out}
