"""Denoising a recording into a file."""

import logging
import os
from pathlib import Path
from typing import Any

from bearing_jax.denoising.denoise import Denoised, denoise
from bearing_jax.errors import about
from bearing_jax.io.reading import read
from bearing_jax.io.writing import check_outputs, check_signal_output, write_signal
from bearing_jax.recording import Recording

log = logging.getLogger(__name__)


def denoise_file(
    recording: Recording | str | os.PathLike, output: str | os.PathLike, **settings: Any
) -> Denoised:
    """Denoise a recording's selected channel, with `denoise`'s settings, and write the result."""
    if not isinstance(recording, Recording):
        recording = read(recording)
    check_outputs([Path(output)], [recording.source])
    check_signal_output(Path(output), recording.fs)
    if recording.fs is None:
        log.warning("%s: no sample rate, so centres are in cycles per sample.", recording.source)
    with about(recording.source):
        result = denoise(recording.samples, fs=recording.fs, **settings)
    found = {
        name: getattr(result, name) for name in ("k", "alpha", "centers", "correlations", "kept")
    }
    write_signal(output, result.signal, fs=recording.fs, rpm=recording.rpm, **found)
    return result
