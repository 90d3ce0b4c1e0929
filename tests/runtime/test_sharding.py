"""Several devices and several processes give what one gives."""

import json
import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import jax
import numpy as np

import bearing_jax as bj
from bearing_jax.runtime.hosts import LONGEST_WAIT_MS, shared_out

ON_CPU = {"JAX_PLATFORMS": "cpu"}
WORK = """
import sys, jax, numpy as np, bearing_jax as bj
from bearing_jax.learning.models.mlp import MLP

rig = bj.simulate_rig(["outer", "inner"], bearings=2, seconds=1)
rows = np.stack([rig[i % 4].samples[i * 1024 :][:1024] for i in range(5)])
recipe = bj.recipe_for("mlp", denoiser="none", epochs=2, width=8, graphs_per_class=4)
seeds = bj.train_seeds(bj.prepare(rig, recipe), MLP, recipe, range(4))
np.savez(
    sys.argv[1],
    devices=jax.device_count(),
    modes=bj.vmd(rows, modes=3).modes,
    clean=bj.denoise(rows, preset="paper", iterations=1).signal,
    losses=[one.model.curves.loss for one in seeds],
    accuracies=[one.test.accuracy for one in seeds],
)
"""


def test_three_devices(tmp_path):
    def start(count):
        command = [sys.executable, "-c", WORK, tmp_path / f"{count}.npz"]
        return subprocess.Popen(command, env=os.environ | ON_CPU | {"JAX_NUM_CPU_DEVICES": count})

    assert [process.wait() for process in [start("1"), start("3")]] == [0, 0]
    with np.load(tmp_path / "1.npz") as one, np.load(tmp_path / "3.npz") as three:
        assert (one["devices"], three["devices"]) == (1, 3)
        for name in ("modes", "clean", "losses", "accuracies"):
            np.testing.assert_allclose(three[name], one[name], atol=1e-4)


def test_two_processes_of_two_devices(tmp_path):
    for seed, fault in enumerate(["outer", "inner", "healthy", "ball", "outer"]):
        made = bj.simulate(fault, seed=seed)
        bj.write_signal(tmp_path / f"{seed}.mat", made.signal, fs=made.fs, rpm=made.rpm)
    (tmp_path / "3.mat").write_text("broken")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def start(options="", **variables):
        line = f"{options} diagnose . --bearing 6205 --json --fresh"
        return subprocess.Popen(
            [sys.executable, "-m", "bearing_jax", *line.split()],
            cwd=tmp_path,
            env=os.environ | ON_CPU | variables,
            stdout=subprocess.PIPE,
            text=True,
        )

    joined = f"--coordinator 127.0.0.1:{port} --processes 2 --process-id "
    # Two devices alone as well, since their count can change the last bit of a float32 sum.
    hosts = ["", joined + "0", joined + "1"]
    processes = [start(options, JAX_NUM_CPU_DEVICES="2") for options in hosts]
    alone, leader, other = (process.communicate(timeout=200)[0] for process in processes)
    assert [json.loads(line)["verdict"] for line in alone.splitlines()] == [
        *("outer", "inner", "no_fault", "outer")
    ]
    assert (leader, other) == (alone, "")
    assert [process.returncode for process in processes] == [1, 1, 0]


def test_hosts_meet_at_the_coordinator_after_their_work_and_before_any_collective(monkeypatch):
    events = []

    def work(items):
        events.append("work")
        return list(items)

    def gather(value):
        events.append("collective")
        return np.stack([value, value])

    client = SimpleNamespace(wait_at_barrier=lambda _name, timeout_ms: events.append(timeout_ms))
    jax.devices()  # so that JAX starts before it sees the mock
    monkeypatch.setattr("jax.process_count", lambda: 2)
    monkeypatch.setattr("jax._src.distributed.global_state.client", client)
    monkeypatch.setattr("jax.experimental.multihost_utils.process_allgather", gather)
    assert list(shared_out([1, 1], work)) == [1, 1]
    assert events == ["work", LONGEST_WAIT_MS, "collective", "collective"]
