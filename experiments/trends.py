"""The figures for `trend`. Name the parts to run, or none for all.

    python experiments/trends.py femto remaining ims sound ratios speed

The first three need BEARING_JAX_DATA. `speed` times another copy of the package too, side by side,
if BEARING_JAX_OTHER names its folder.
"""

import logging
import os
import sys
import tempfile
from functools import cache
from itertools import pairwise
from pathlib import Path
from unittest import mock

import numpy as np
from timing import command, row, table
from trend_histories import DAY, READINGS, failing_history, sound_history

import bearing_jax as bj
from bearing_jax.monitoring.finished import forecast_ratios, ratios_from
from bearing_jax.monitoring.remaining import SIMULATED, conformal_ratios

SOUND_HISTORIES = 1000
FAILURES = 200


def data():
    return Path(os.environ["BEARING_JAX_DATA"])


@cache
def femto_runs(unit):
    runs = {}
    for path in sorted((data() / "femto").glob("*.npz")):
        stored = np.load(path)
        known = {"fs": float(stored["fs"]), "rpm": float(stored["rpm"]), "unit": unit}
        runs[path.stem] = bj.trend(stored["milli_g"] / 1000, times=stored["seconds"], **known)
    return runs


def lead_and_withdrawals(times, alarmed):
    """The seconds for which the last alarm stood, and the number of earlier ones."""
    withdrawn = sum(before and not now for before, now in pairwise(alarmed))
    quiet = [index for index, is_alarmed in enumerate(alarmed) if not is_alarmed]
    return (times[-1] - times[quiet[-1] + 1] if alarmed[-1] else 0), withdrawn


def doubled_rms(run):
    """The simplest alarm: either sensor's RMS at twice that of its first 20, three in a row."""
    bands = [[one for name, one in c.indicators.items() if "band" in name] for c in run.channels]
    over = False
    for rms in np.sqrt(np.square(bands).sum(axis=1)):
        over |= np.convolve(rms > 2 * np.median(rms[:20]), np.ones(3))[: len(rms)] == 3
    return over.tolist()


def femto():
    table("Run", "Status", "Priority: in g, no unit", "Lead (s), withdrawn", "The same by RMS")
    for name, run in femto_runs("g").items():
        times = [step.time for step in run.steps]
        ours = lead_and_withdrawals(times, [step.status == "worsening" for step in run.steps])
        simplest = lead_and_withdrawals(times, doubled_rms(run))
        priorities = f"{run.priority}, {femto_runs(None)[name].priority}"
        row(name, run.status, priorities, *(f"{s:,.0f}, {n}" for s, n in (ours, simplest)))


def remaining():
    """Score every interval at the snapshots that have a forecast, leaving each run out in turn."""

    def times_left(run, with_forecast):
        end = run.steps[-1].time
        return [end - one.time for one in run.steps[:-1] if one.forecast or not with_forecast]

    def blind(others, with_forecast):
        ends = conformal_ratios([times_left(run, with_forecast) for run in others])
        return lambda _forecast: ends

    methods = {
        "Calibrated on the other five runs": lambda others: ratios_from(others).around,
        "The default, from simulations": lambda _others: SIMULATED.around,
        "Ignoring the vibration": lambda others: blind(others, with_forecast=False),
        "Knowing only that it grows": lambda others: blind(others, with_forecast=True),
    }
    runs = list(femto_runs("g").values())
    table("Interval", "Covered: all, worst run", "Width (s): median, mean", "High over low")
    for name, method in methods.items():
        covered, ends = [], []
        for run in runs:
            interval = method([other for other in runs if other is not run])
            own = np.array([interval(step.forecast) for step in run.steps[:-1] if step.forecast])
            truth = times_left(run, with_forecast=True)
            covered.append((own[:, 0] <= truth) & (truth <= own[:, 2]))
            ends.append(own)
        low, _, high = np.concatenate(ends).T
        shares = f"{np.concatenate(covered).mean():.0%}, {min(map(np.mean, covered)):.0%}"
        widths = f"{np.median(high - low):,.0f}, {np.mean(high - low):,.0f}"
        row(name, shares, widths, f"{np.median(high / low):.0f}")
    print(f"\n{len(low)} snapshots")


def ims():
    table("Test", "Channel", "Status", "Fault", "Onset", "First alarm", "Heard from", "Priority")
    for test in ("ims", "ims1"):
        found = bj.trend(data() / test, fs=20_000, rpm=2000, bearing="ZA-2115", unit="g")
        for one in found.channels:
            first = next((step.name for step in one.steps if step.status == "worsening"), None)
            row(
                test,
                one.name,
                one.status,
                one.fault,
                one.onset,
                first,
                one.heard_from,
                one.priority,
            )


def sound():
    alarmed = 0
    for seed in range(SOUND_HISTORIES):
        recordings, known = sound_history(seed)
        found = bj.trend(recordings, times=7 * DAY * np.arange(READINGS), **known)
        alarmed += any(step.status == "worsening" for step in found.steps)
    print(f"\n{alarmed} of {SOUND_HISTORIES} sound histories ever alarm")


def ratios():
    """Work out the middle and the top of `SIMULATED`."""
    found = []
    for seed in range(FAILURES):
        snapshots, times = failing_history(seed)
        run = bj.trend(snapshots, times=times, fs=12_000, rpm=1500, unit="g")
        found.append(forecast_ratios(run))
    usable = [one for one in found if one]
    print(f"\n{conformal_ratios(usable)} from {len(usable)} of {FAILURES} failures")


def speed():
    table("Package", "Snapshots of 1 s, two sensors", "trend (s)", "Memory (GiB)", "Again (s)")
    packages = {"this": Path(bj.__file__).parents[1], "other": os.environ.get("BEARING_JAX_OTHER")}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for count in (10, 100, 1000):  # the first fills the cache of compiled code
            bj.write_history(folder / f"days{count}", days=count, seconds=1)
            line = ["trend", f"days{count}", "--bearing", "6205"]
            for name, package in packages.items():
                if package:
                    with mock.patch.dict(os.environ, PYTHONPATH=str(package)):
                        first, again = (command(line, folder / name, folder) for _ in range(2))
                    row(name, count, f"{first[0]:.1f}", f"{first[1]:.2f}", f"{again[0]:.1f}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {part.__name__: part for part in (femto, remaining, ims, sound, ratios, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
