"""Decomposing a recording into a file of modes."""

import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np

from bearing_jax.core.channels import joint_channels
from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.recording import Channel, Recording
from bearing_jax.core.validation import check_choice
from bearing_jax.decomposition.batches import Decomposition
from bearing_jax.decomposition.svmd import svmd
from bearing_jax.decomposition.vmd import mvmd, vmd
from bearing_jax.io.outputs import check_outputs, note_written, origin_of
from bearing_jax.io.reading import read
from bearing_jax.io.writing import (
    SIGNAL_FORMATS,
    VARIABLE_FORMATS,
    check_format,
    check_signal_output,
    variable_names,
    write_derived,
    write_signal,
)

log = logging.getLogger(__name__)

KIND = "decomposition"  # see `check_outputs`
FORMATS = (*SIGNAL_FORMATS, ".npz")
METHODS: dict[str, Callable[..., Decomposition]] = {"vmd": vmd, "mvmd": mvmd, "svmd": svmd}


def decompose_file(
    recording: Recording | str | os.PathLike,
    output: str | os.PathLike,
    *,
    method: str = "vmd",
    modes: int | None = None,
    alpha: float | None = None,
    tau: float | None = None,
    init: str | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
) -> Decomposition:
    """Decompose a recording and write its modes.

    Args:
        recording: A `Recording`, or a file's path.
        output: A .mat, .npz, .npy, .csv or .wav file. Only an earlier decomposition is replaced.
        method: "vmd" or "svmd" for the selected channel. "mvmd" also takes the other vibration
            channels that have its rate, length and unit.
        modes: The number of modes. For "svmd" it is the most.
        alpha, tau, init, tol, max_iter: As in `vmd`. "svmd" takes only `alpha` of these.

    Returns:
        What the method found.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> made = bj.simulate(seconds=1)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     bj.write_signal(f"{folder}/pump.mat", made.signal, fs=made.fs)
        ...     found = bj.decompose_file(f"{folder}/pump.mat", f"{folder}/modes.csv", modes=3)
        >>> found.modes.shape
        (3, 12000)
    """
    given = {
        "modes": modes,
        "alpha": alpha,
        "tau": tau,
        "init": init,
        "tol": tol,
        "max_iter": max_iter,
    }
    settings = settings_for(method, given)
    if not isinstance(recording, Recording):
        recording = read(recording)
    path = Path(output)
    check_outputs([path], [recording.source], KIND)
    check_format(path, FORMATS)
    if path.suffix.lower() in SIGNAL_FORMATS:
        check_signal_output(path, recording.fs)
    if recording.fs is None:
        log.warning("%s: no sample rate, so centres are in cycles per sample.", recording.source)

    channels = channels_for(method, recording)
    samples = np.stack([one.samples for one in channels]) if method == "mvmd" else recording.samples
    with error_context(recording.source):
        result = METHODS[method](samples, fs=recording.fs, **settings)
    _write(path, jax.device_get(result), recording, channels)
    note_written(path, KIND, origin_of(recording.source, recording.asked_for))
    return result


def settings_for(method: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Turn the settings that are not None into the method's keywords."""
    check_choice("method", method, METHODS)
    settings = {name: value for name, value in given.items() if value is not None}
    if method != "svmd":
        return settings
    if unused := [name for name in settings if name not in ("modes", "alpha")]:
        raise InputError(f"svmd takes only modes and alpha, not {', '.join(unused)}")
    return {"max_modes" if name == "modes" else name: value for name, value in settings.items()}


def channels_for(method: str, recording: Recording) -> list[Channel]:
    """Return the channels that the method decomposes."""
    return joint_channels(recording) if method == "mvmd" else [recording.channel]


def _write(
    path: Path, result: Decomposition, recording: Recording, channels: list[Channel]
) -> None:
    modes, residual = np.asarray(result.modes), np.asarray(result.residual)
    if path.suffix.lower() == ".npy":
        write_signal(path, modes)
    elif path.suffix.lower() in VARIABLE_FORMATS:
        arrays = {"modes": modes, "residual": residual}
        names = np.array([channel.name for channel in channels])
        write_derived(path, arrays, recording, centers=result.centers, channels=names)
    else:
        parts = {f"mode_{number}": mode for number, mode in enumerate(modes, start=1)}
        parts["residual"] = residual
        if residual.ndim > 1:
            parts = {
                f"{part}_{name}": row
                for part, rows in parts.items()
                for name, row in zip(variable_names(channels), rows, strict=True)
            }
        write_derived(path, parts, recording)
