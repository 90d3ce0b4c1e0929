"""`diagnose` as a scheduled job runs it."""

import csv
import json
import subprocess
import sys

import pytest

import bearing_jax as bj


def run(line, folder):
    command = [sys.executable, "-m", "bearing_jax", *line.split()]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr
    return done


def test_a_table_and_a_status_for_a_folder_in_volts(tmp_path):
    for name, size in (("sound", 0), ("in/=rough", 5), ("in/2026-03-01_sound", 0)):
        made = bj.simulate("healthy", seconds=1, level_g=0.02, unbalance=size)
        bj.write_signal(tmp_path / f"{name}.mat", made.signal / 10, fs=made.fs, rpm=made.rpm)
    (tmp_path / "in/broken.mat").write_text("no recording")
    line = "diagnose in --sensitivity 100mV/g --power-kw 55 --foundation flexible --json"

    done = run(f"{line} --csv out.csv --fail-on plan", tmp_path)
    assert done.returncode == 3
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = {row["priority"]: row for row in csv.DictReader(file)}
    assert (rows["plan"]["findings"], rows["plan"]["zone"]) == ("unbalance", "C")
    assert float(rows["plan"]["velocity_mm_s"]) == pytest.approx(5, abs=0.6)
    assert rows["ok"]["date"].startswith("2026-03-01")
    assert rows["retake"]["file"].endswith("broken.mat")

    # The remembered results had no baseline, so they must not be reused.
    done = run(f"{line} --baseline sound.mat --fail-on act", tmp_path)
    assert done.returncode == 1
    [finding] = [one for text in done.stdout.splitlines() for one in json.loads(text)["findings"]]
    assert finding["baseline_ratio"] > 5


def test_a_table_never_replaces_a_recording(tmp_path):
    assert run("simulate -o pump.csv --misalignment 9 --seconds 1", tmp_path).returncode == 0
    before = (tmp_path / "pump.csv").read_bytes()
    assert run("diagnose pump.csv --rpm 1797 --csv pump.csv", tmp_path).returncode == 1
    assert (tmp_path / "pump.csv").read_bytes() == before
