"""Small histories whose levels are known, made without the package's simulator."""

import numpy as np

import bearing_jax as bj

FS, RPM, DAY = 12_000, 1500, 86_400.0
SHORT = 0.16  # seconds: four turns, so only the levels are measured


def reading(seed, *, mm_s=1.0, friction=0.0, impacts=0.0, gain=1.0, seconds=SHORT, rpm=RPM):
    """A snapshot in g, with `mm_s` at 1X, noise of RMS `friction`, and impacts of that peak."""
    rng = np.random.default_rng(seed)
    time = np.arange(round(seconds * FS)) / FS
    turns = rpm / 60 * time
    one_x = mm_s * 2**0.5 * 2 * np.pi * rpm / 60 / 9806.65
    samples = one_x * np.sin(2 * np.pi * (turns + rng.random()))
    samples += np.hypot(0.05, friction) * rng.standard_normal(len(time))
    since = (3.585 * turns + rng.random()) % 1 / (3.585 * rpm / 60)  # a 6205's outer race
    return gain * (samples + impacts * np.exp(-700 * since) * np.cos(2 * np.pi * 3100 * since))


def readings(*, seconds=SHORT, **series):
    """A snapshot for each value of the keywords of `reading`."""
    rows = enumerate(zip(*series.values(), strict=True))
    return np.array(
        [
            reading(seed, seconds=seconds, **dict(zip(series, row, strict=True)))
            for seed, row in rows
        ]
    )


def follow(snapshots, days=30, **options):
    known = {"times": days * DAY * np.arange(len(snapshots)), "fs": FS, "rpm": RPM, "unit": "g"}
    return bj.trend(snapshots, **known | options)


def alarms(found):
    """Draw the statuses, with ! for worsening."""
    return "".join("!" if step.status == "worsening" else "." for step in found.steps)


def save(folder, names, snapshots, unit="g", header=""):
    for name, samples in zip(names, snapshots, strict=True):
        lines = f"{header}Sample rate: {FS} Hz\nSpeed: {RPM} rpm\nacc [{unit}]"
        np.savetxt(folder / f"{name}.csv", samples, fmt="%.6g", header=lines, comments="")
    return folder
