"""Denoising a recording into a file."""

import logging
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.channels import joint_channels
from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import Channel, Recording
from bearing_jax.core.units import motion_of
from bearing_jax.denoising.denoise import Denoised, denoise
from bearing_jax.denoising.settings import NOISES, SPELLINGS, Denoiser, Objective, denoiser
from bearing_jax.io.grid import at_measured_places
from bearing_jax.io.outputs import check_outputs, note_written, origin_of
from bearing_jax.io.reading import file_and_number, read
from bearing_jax.io.writing import check_signal_output, variable_names, write_derived
from bearing_jax.search.population import Optimizer
from bearing_jax.signal.quality import with_losses_filled

log = logging.getLogger(__name__)

KIND = "denoised recording"  # see `check_outputs`
TIMED_FORMATS = (".mat", ".npz", ".csv")
STORED = ("k", "alpha", "centers", "correlations", "kept", "removed", "removed_by_mode")
RATE_TOLERANCE = 1e-3


def denoise_file(
    recording: Recording | str | os.PathLike,
    output: str | os.PathLike,
    *,
    preset: str | Denoiser = "default",
    noise: str | os.PathLike | Recording | ArrayLike | None = None,
    seed: int = 0,
    joint: bool = False,
    method: str | Optimizer | None = None,
    objective: str | Objective | None = None,
    selection: str | None = None,
    min_correlation: float | None = None,
    k_range: tuple[int, int] | None = None,
    alpha_range: tuple[float, float] | None = None,
    alpha_steps: int | None = None,
    population: int | None = None,
    iterations: int | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
    ensemble: int | None = None,
) -> Denoised:
    """Denoise a recording's selected channel and write the result.

    Args:
        recording: A `Recording`, or a file's path.
        output: A .mat, .npy, .csv or .wav file. MAT and CSV keep the recording's unit, times,
            speed, tachometer and timestamp. Only an earlier denoised recording is replaced.
        noise: As in `denoise`, or a `Recording` or file of the noise alone. Of several channels,
            the one with the same name is used.
        joint: Denoise all the vibration channels that have the selected one's rate, length and
            unit, with shared modes. The result then has a row for each, and the file a column.
        preset, seed: As in `denoise`.
        method, objective, selection, min_correlation: Changes to the preset. See `Denoiser`.
        k_range, alpha_range, alpha_steps, population, iterations: The same, for the search.
        tol, max_iter, ensemble: The same, for each decomposition.

    Returns:
        What `denoise` found.
    """
    settings = denoiser(
        preset,
        method=method,
        objective=objective,
        selection=selection,
        min_correlation=min_correlation,
        k_range=k_range,
        alpha_range=alpha_range,
        alpha_steps=alpha_steps,
        population=population,
        iterations=iterations,
        tol=tol,
        max_iter=max_iter,
        ensemble=ensemble,
    )
    if not isinstance(recording, Recording):
        recording = read(recording)
    measured = recording
    with error_context(recording.source):
        recording = with_losses_filled(recording)
    channels = joint_channels(recording) if joint else [recording.channel]
    samples = np.stack([one.samples for one in channels]) if joint else recording.samples
    inputs = [str(file_and_number(Path(recording.source))[0])]
    known_noise = noise_recording(noise)
    if isinstance(known_noise, Recording):
        inputs.append(known_noise.source)
        matches = [_matching_noise(known_noise, recording, one) for one in channels]
        known_noise = np.stack(matches) if len(matches) > 1 else matches[0]
    check_outputs([Path(output)], inputs, KIND)
    check_signal_output(Path(output), recording.fs)
    if recording.fs is None:
        log.warning("%s: no sample rate, so centres are in cycles per sample.", recording.source)
    with error_context(recording.source):
        result = denoise(
            samples, noise=known_noise, fs=recording.fs, seed=seed, joint=joint, preset=settings
        )
    found = {name: getattr(result, name) for name in STORED}
    names = [f"signal_{name}" for name in variable_names(channels)] if joint else ["signal"]
    signals = dict(zip(names, np.atleast_2d(result.signal), strict=True))
    if measured.channel.times is not None and Path(output).suffix.lower() in TIMED_FORMATS:
        # The measured samples alone are kept, with their times, so that the gaps stay known.
        signals = {name: at_measured_places(one, measured.channel) for name, one in signals.items()}
        recording = measured
    write_derived(output, signals, recording, **found)
    note_written(output, KIND, origin_of(recording.source, recording.asked_for))
    return result


def noise_recording(
    noise: Any, fs: float | None = None, reading: ReadingOptions | None = None
) -> Any:
    """Read `noise` if it names a file, and else return it as it is."""
    if not isinstance(noise, str | os.PathLike) or noise in (*NOISES, *SPELLINGS):
        return noise
    if not os.path.lexists(noise):
        raise InputError(f"noise must be white, coloured or a recording; there is no file {noise}")
    return read(noise, fs=fs, reading=reading)


def _matching_noise(noise: Recording, recording: Recording, channel: Channel) -> np.ndarray:
    """The noise of the same sensor, in the recording's unit."""
    name = channel.name
    if len(noise.channels) > 1 and noise.asked_for is None:
        if name not in noise.names:
            names = ", ".join(noise.names)
            raise InputError(f"{noise.source} has no channel `{name}`; it has {names}")
        noise = noise.select(name)
    if noise.fs and recording.fs and abs(noise.fs / recording.fs - 1) > RATE_TOLERANCE:
        raise InputError(
            f"{noise.source} was sampled at {noise.fs:g} Hz, but {recording.source} at "
            f"{recording.fs:g} Hz; record the noise at the same rate"
        )
    units = noise.channel.unit, recording.channel.unit
    own, wanted = map(motion_of, units)
    if own and wanted and own.integrations == wanted.integrations:
        return noise.samples * (own.si / wanted.si)
    if all(units) and str(units[0]).casefold() != str(units[1]).casefold():
        raise InputError(f"{noise.source} is in {units[0]}, but {recording.source} in {units[1]}")
    return noise.samples
