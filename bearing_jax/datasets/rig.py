"""A simulated test rig: one machine, several bearings for each fault, or one over time."""

import os
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io

from bearing_jax.datasets.example import Example
from bearing_jax.datasets.simulator import FAULTS, simulate
from bearing_jax.errors import FileError, check_count
from bearing_jax.io.writing import atomically, write_signal, write_text

SPEED_SPREAD = 0.015


def simulate_rig(
    faults: Sequence[str] = FAULTS,
    *,
    bearings: int = 8,
    rpm: float = 1_797.0,
    seed: int = 0,
    **settings: Any,
) -> list[Example]:
    """One recording of each bearing, at speeds within 1.5 % of `rpm`. See `simulate`."""
    check_count("bearings", bearings, 1, 10_000)
    check_count("seed", seed, 0)
    rng = np.random.default_rng([2, seed])
    examples = []
    for fault in dict.fromkeys(faults):
        for number in range(1, bearings + 1):
            speed = round(rpm * (1 + rng.uniform(-SPEED_SPREAD, SPEED_SPREAD)), 1)
            made = simulate(fault, rpm=speed, seed=int(rng.integers(2**31 - 1)), **settings)
            name = f"{fault}_{number}"
            examples.append(Example(made.signal, fault, made.fs, f"{name}_seed{seed}", speed, name))
    return examples


def write_rig(folder: str | os.PathLike, examples: Sequence[Example]) -> Path:
    """Write what `simulate_rig` made as MAT files, and return their manifest's path."""
    manifest = Path(folder) / "manifest.csv"
    lines = ["file,label,bearing_id,fs,rpm"]
    lines += [f"{e.source}.mat,{e.label},{e.bearing_id},{e.fs:.15g},{e.rpm}" for e in examples]
    _check_unused([manifest, *(manifest.with_name(f"{e.source}.mat") for e in examples)])
    for example in examples:
        path = manifest.with_name(f"{example.source}.mat")
        write_signal(path, example.samples, fs=example.fs, rpm=example.rpm)
    write_text(manifest, "\n".join(lines) + "\n")
    return manifest


def write_history(
    folder: str | os.PathLike,
    fault: str = "outer",
    *,
    days: int = 30,
    seed: int = 0,
    **settings: Any,
) -> list[Path]:
    """Write a snapshot a day from two sensors. Half way, a fault starts to grow at the drive end,
    and the fan end hears a third of it. See `simulate` for the settings."""
    check_count("days", days, 1, 100_000)
    check_count("seed", seed, 0)
    paths = [
        Path(folder, f"{date(2026, 1, 1) + timedelta(day)}_12-00-00.mat") for day in range(days)
    ]
    _check_unused(paths)
    rng = np.random.default_rng([4, seed])
    for day, path in enumerate(paths):
        near, far = (
            simulate(kind, seed=int(rng.integers(2**31 - 1)), **settings)
            for kind in (fault, "healthy")
        )
        size = 3 * max(2 * (day + 1) / days - 1, 0)
        drive_end = near.signal + (size - 1) * near.impacts
        sensors = {"drive_end": drive_end, "fan_end": far.signal + size / 3 * near.impacts}
        with atomically(path) as file:
            scipy.io.savemat(file, {**sensors, "fs": near.fs, "rpm": near.rpm}, oned_as="column")
    return paths


def _check_unused(paths: Sequence[Path]) -> None:
    """The names are common ones: what is there may be somebody's measurements."""
    for path in paths:
        if path.exists():
            raise FileError(f"will not replace {path}; choose an empty folder")
