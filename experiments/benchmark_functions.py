"""Every public function on a small and a large input, on its first call and warm."""

import inspect
import itertools
import logging
import os
import tempfile
from pathlib import Path

import jax
import numpy as np
from timing import first_and_warm, row, table

import bearing_jax as bj

# The length of a recording in seconds, and a rig's bearings a class or a trend's weeks.
SIZES = {"small": (1, 2), "large": (60, 8)}
BEARING = {"fs": 12_000, "rpm": 1797, "bearing": "6205"}
EXPERIMENT = """
title = "Benchmark"
kind = "classification"
seeds = 1
[[tables]]
name = "one"
cases = [{{ model = "gat", denoiser = "none", data = {{ bearings = {} }} }}]
"""
unused = (f"new{number}" for number in itertools.count())


def calls(seconds, count):
    """By name, in an order in which each finds what the earlier ones made."""
    made, rig, kept = bj.simulate(seconds=seconds), bj.simulate_rig(bearings=count), {}
    x, recipe = made.signal, bj.recipe_for("gat")
    days = bj.write_history(next(unused), days=7 * count)[0].parent
    Path("one.toml").write_text(EXPERIMENT.format(count))

    def keep(name, value):
        kept[name] = value

    return {
        "simulate": lambda: bj.simulate(seconds=seconds),
        "simulate_rig": lambda: bj.simulate_rig(bearings=count),
        "random_machine": lambda: bj.random_machine(count),
        "write_signal": lambda: bj.write_signal("x.mat", x, fs=12_000),
        "write_rig": lambda: keep("manifest", bj.write_rig(next(unused), rig)),
        "write_history": lambda: bj.write_history(next(unused), days=7 * count),
        "read": lambda: bj.read("x.mat"),
        "inspect": lambda: bj.inspect("x.mat"),
        "load_dataset": lambda: bj.load_dataset(kept["manifest"]),
        "load_cwru": lambda: bj.load_cwru([105, 118, 130, 169, 185, 197, 209, 222][:count]),
        "fetch_cwru": lambda: bj.fetch_cwru([105, 118, 130, 169, 185, 197, 209, 222][:count]),
        "cwru_records": bj.cwru_records,
        "fault_orders": lambda: bj.fault_orders(9, 7.94, 39.04),
        "recipe_for": lambda: bj.recipe_for("gat"),
        "snr_db": lambda: bj.snr_db(made.clean, x),
        "vmd": lambda: bj.vmd(x),
        "denoise": lambda: keep("denoised", bj.denoise(x)),
        "denoise_file": lambda: bj.denoise_file("x.mat", "clean.mat"),
        "diagnose": lambda: keep("diagnosis", bj.diagnose(x, **BEARING)),
        "trend": lambda: bj.trend(days, bearing="6205", resume=False),
        "map_files": lambda: list(bj.map_files(lambda file: bj.read(file).rpm, [days])),
        "prepare": lambda: keep("data", bj.prepare(rig, recipe)),
        "take_graphs": lambda: bj.take_graphs(kept["data"].train.graphs, np.arange(count)),
        "fit": lambda: bj.fit(bj.GAT(5, 10), kept["data"].train),
        "train_seeds": lambda: bj.train_seeds(kept["data"], bj.GAT, recipe, [0, 1]),
        "train": lambda: keep("model", bj.train(rig).model),
        "evaluate": lambda: bj.evaluate(kept["model"], rig),
        "predict": lambda: bj.predict(kept["model"], x, fs=12_000),
        "save_model": lambda: bj.save_model(kept["model"], "model.npz"),
        "load_model": lambda: bj.load_model("model.npz"),
        "plot_recording": lambda: bj.plot_recording(bj.read("x.mat"), "a.png"),
        "plot_denoised": lambda: bj.plot_denoised(x, kept["denoised"], "a.png"),
        "plot_diagnosis": lambda: bj.plot_diagnosis(kept["diagnosis"], "a.png"),
        "write_report": lambda: bj.write_report("a.html", kept["diagnosis"]),
        "run_experiment": lambda: bj.run_experiment("one.toml", next(unused)),
        "run_demo": lambda: bj.run_demo(next(unused)),
    }


logging.getLogger("bearing_jax").setLevel(logging.ERROR)
times = {name: [] for name in bj.__all__ if inspect.isfunction(getattr(bj, name))}
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for size in SIZES.values():
        jax.clear_caches()
        for name, call in calls(*size).items():
            times[name] += first_and_warm(call, 1)
table("Function (ms)", *(f"{size}, {state}" for size in SIZES for state in ("first", "warm")))
for name, found in times.items():
    assert found, f"{name} has no benchmark"
    row(f"`{name}`", *(f"{1e3 * time:,.{time < 0.01:d}f}" for time in found))
