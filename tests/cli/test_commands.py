"""The commands, each in a new process, as a user runs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest

import bearing_jax as bj


@pytest.fixture
def run(tmp_path):
    def run(line, status=0):
        command = [sys.executable, "-m", "bearing_jax", *line.split()]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


def objects(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_demo(run, tmp_path):
    printed = run("demo").stdout
    assert printed.count("recording.mat: inner") == 2
    assert printed.endswith("plant.html\n")
    written = {path.name for path in (tmp_path / "bearing-jax-demo").iterdir()}
    assert written == {
        *("recording.mat", "denoised.mat", "denoised.png", "model.npz", "report.html"),
        *("plant", "plant.html"),
    }


def test_simulate_train_evaluate_predict(run, tmp_path):
    run("simulate -o rig --fault healthy --fault outer+inner --bearings 3 --seconds 2")
    (tmp_path / "model.npz").write_text("an earlier model")
    training = run("train rig --model gat --epochs 10 --json")
    [trained] = objects(training)
    assert (trained["model"], trained["split"], trained["output"]) == (
        "gat",
        "bearing",
        "model-2.npz",
    )
    assert "epoch 10/10" not in training.stderr
    [evaluated] = objects(run("evaluate model-2.npz rig/manifest.csv --json"))
    assert evaluated["accuracy"] == trained["accuracy"] > 0.9
    predictions = objects(run("predict model-2.npz rig --json"))
    assert [p["label"] for p in predictions] == ["healthy"] * 3 + ["outer+inner"] * 3
    assert {"file", "probabilities", "unfamiliar"} <= predictions[0].keys()
    assert "it is an input" in run("train rig -o rig/manifest.csv", status=1).stderr


def test_denoise_goes_on_past_a_bad_file(run, tmp_path):
    signal = bj.simulate().signal[:1000]
    np.save(tmp_path / "good.npy", signal)
    np.save(tmp_path / "bad.npy", np.r_[signal, np.inf])
    done = run("denoise . --preset paper --json --plot plots", status=1)
    assert "bad.npy: the signal holds inf at index 1000" in done.stderr
    assert "cycles per sample" in done.stderr
    [found], expected = objects(done), bj.denoise(signal, preset="paper")
    assert (found["k"], found["alpha"], found["kept"]) == (
        expected.k,
        expected.alpha,
        expected.kept.tolist(),
    )
    np.testing.assert_allclose(
        bj.read(tmp_path / found["output"]).samples, expected.signal, atol=1e-4
    )
    assert (tmp_path / "plots/good_denoised.png").stat().st_size > 10_000
    text = run("denoise good.npy --preset paper --fs 1000 -o out.wav").stdout
    assert f"K = {expected.k}, alpha = {expected.alpha:g}" in text
    assert f"Removed {100 * expected.removed:.1f} % of the power" in text
    assert text.count(" 100.0 %") == np.count_nonzero(~expected.kept)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("denoise in.npy -o in.npy", "it is an input"),
        ("denoise in.npy -o out.xls", ".mat, .npy, .csv, .wav"),
        ("denoise absent.mat", "no such file"),
        ("predict in.npy in.npy", "not a bearing-jax model"),
        ("simulate -o x.mat --orders 1,b", "4 numbers"),
    ],
)
def test_mistakes_get_one_line_and_change_nothing(run, tmp_path, line, message):
    np.save(tmp_path / "in.npy", np.ones(99))
    done = run(line, status=1)
    assert message in done.stderr
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 1)
    assert [path.name for path in tmp_path.iterdir()] == ["in.npy"]


def test_inspect(run, tmp_path):
    run("simulate -o made.csv --seconds 0.5")
    [found] = objects(run("inspect made.csv --json --plot made.png"))
    [channel] = found["channels"]
    assert (found["rpm"], channel["samples"], channel["fs"], channel["unit"]) == (
        None,
        6000,
        12_000,
        None,
    )
    assert channel["rms"] == pytest.approx(np.sqrt(np.mean(bj.simulate(seconds=0.5).signal ** 2)))
    assert (tmp_path / "made.png").stat().st_size > 10_000
    assert "12000 Hz, from the time column `time_s`" in run("inspect made.csv").stdout


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "bearing_jax", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not {"jax", "numpy", "rich", "scipy", "matplotlib", "flax", "pandas"} & loaded


def test_diagnose_and_trend(run, tmp_path):
    bj.write_history(tmp_path / "days", days=8)
    line = "diagnose days --rpm 1750 --geometry 9,7.94,39.04 --json"
    first = objects(run(f"{line} --plot plots"))
    assert [one["verdict"] for one in first] == ["no_fault"] * 4 + ["outer"] * 4
    assert (first[-1]["channel"], first[-1]["rpm"]) == ("drive_end", pytest.approx(1797, abs=2))
    assert {"name", "verdict", "scores"} <= first[0]["channels"][1].keys()
    again = run(f"{line} --plot plots")
    assert objects(again) == first
    assert "had finished 8" in again.stderr
    [trend] = objects(run("trend days --orders 3.585,5.415,2.357,0.398 --json"))
    assert [(c["status"], c["fault"]) for c in trend["channels"]] == [
        ("worsening", "outer"),
        ("steady", None),
    ]
    assert "unknown bearing '62O5'" in run("diagnose days --bearing 62O5", status=1).stderr


def test_a_damaged_trace_is_made_again(run, tmp_path):
    bj.write_signal(tmp_path / "a.mat", bj.simulate().signal, fs=12_000, rpm=1797)
    first = run("diagnose a.mat --json").stdout
    traces = list(Path(os.environ["JAX_COMPILATION_CACHE_DIR"]).glob("*.trace"))
    assert traces or jax.default_backend() != "cpu"
    for trace in traces:
        trace.write_bytes(trace.read_bytes()[:-9])
    assert run("diagnose a.mat --json").stdout == first


def test_folds_reports_fine_tuning_and_adapting(run, tmp_path, rig):
    bj.write_rig(tmp_path / "rig", rig)
    quick = "--denoiser none --width 16 --epochs 10 --set weighted=true --no-augment"
    [crossed] = objects(run(f"train rig {quick} --folds 2 --report r.html --csv r.csv --json"))
    assert (len(crossed["folds"]), len(crossed["predictions"])) == (2, 12)
    assert crossed["summary"]["accuracy"]["mean"] > 0.8
    assert len((tmp_path / "r.csv").read_text().splitlines()) == 13
    assert "Confusion matrix" in (tmp_path / "r.html").read_text()
    assert bj.load_model(tmp_path / "model.npz").module.weighted
    assert "all the data" in run("train rig --start model.npz --held-out 0 -o tuned.npz").stdout
    assert "12 recording" in run("adapt tuned.npz rig -o adapted.npz").stdout
    assert ": inner" in run("predict adapted.npz rig/inner_1.mat --plot seen.png").stdout
    assert (tmp_path / "seen.png").is_file()
