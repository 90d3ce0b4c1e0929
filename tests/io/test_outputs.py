"""No command costs the user a file, and a denoised file keeps its recording's facts."""

import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io

import bearing_jax as bj
from bearing_jax.cli import app
from bearing_jax.io.writing import write_derived

MADE = bj.simulate(seconds=0.1)
QUICK = "--preset paper --population 2 --iterations 1"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # That would change JAX's settings for every later test.
    for command in ("denoise", "diagnose", "trend", "train"):
        module = sys.modules[f"bearing_jax.cli.{command}"]
        monkeypatch.setattr(module, "keep_compiled_code", lambda: None)

    def run(line):
        assert not app(line.split(), standalone_mode=False)

    return run


def recording(name, scale=1):
    bj.write_signal(name, scale * MADE.signal, fs=MADE.fs)


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.mark.parametrize(
    "line",
    [
        *(f"simulate -o mine{ending}" for ending in (".mat", ".npy", ".csv", ".wav")),
        "denoise x.mat -o mine.mat",
        "denoise x.mat --plot mine.png",
        "inspect x.mat --plot mine.pdf",
        "diagnose x.mat --plot mine.svg",
        "diagnose x.mat --report mine.html",
        "trend . --bearing 6205 --report mine.html",
        "train -o mine.npz",
    ],
)
def test_a_users_file_survives(run, line):
    recording("x.mat")
    mine = Path(line.split()[-1])
    mine.write_text("a year of work")
    with pytest.raises(bj.FileError, match="choose another name"):
        run(line)
    assert mine.read_text() == "a year of work"
    assert names(".") == [mine.name, "x.mat"]


@pytest.mark.parametrize("ending", [".mat", ".npy", ".csv", ".wav"])
def test_our_own_file_is_replaced_until_the_user_changes_it(run, ending):
    run(f"simulate -o x{ending} --seconds 0.1")
    run(f"simulate -o x{ending} --seconds 0.2")
    assert len(bj.read(f"x{ending}").samples) == 2400
    recording(f"x{ending}")
    with pytest.raises(bj.FileError, match="choose another name"):
        run(f"simulate -o x{ending}")


def test_without_its_note_a_file_is_the_users(run, monkeypatch, tmp_path):
    run("simulate -o x.mat --seconds 0.1")
    monkeypatch.setattr("platformdirs.user_state_path", lambda _name: tmp_path / "elsewhere")
    with pytest.raises(bj.FileError, match="choose another name"):
        run("simulate -o x.mat")


def test_a_result_replaces_only_its_own_kind(run):
    run("simulate -o x.mat --seconds 0.1")
    run("simulate -o y.mat --seconds 0.1")
    for seed in (0, 1):
        run(f"denoise x.mat -o clean.wav --plot clean.png {QUICK} --seed {seed}")
    with pytest.raises(bj.FileError, match="choose another name"):
        bj.denoise_file("x.mat", "y.mat")


def test_models_and_reports_are_known_on_any_machine(run, trained, monkeypatch, tmp_path):
    found = bj.diagnose(bj.simulate().signal, fs=12_000, rpm=1797, bearing="6205")
    for machine in ("one", "another"):
        monkeypatch.setattr("platformdirs.user_state_path", lambda _, m=machine: tmp_path / m)
        bj.save_model(trained.model, "model.npz")
        bj.write_report("report.html", found)
    np.savez("data.npz", signal=MADE.signal)
    with pytest.raises(bj.FileError, match="choose another name"):
        bj.save_model(trained.model, "data.npz")


@pytest.mark.parametrize("kind", ["--bearings", "--snapshots"])
def test_a_simulated_folder_is_replaced_whole_or_not_at_all(run, kind):
    for _ in range(2):
        run(f"simulate -o made --seconds 0.1 {kind} 3")
    with pytest.raises(bj.FileError, match="only part"):
        run(f"simulate -o made --seconds 0.1 {kind} 2")
    recording(min(Path("made").glob("*.mat")), scale=2)
    with pytest.raises(bj.FileError, match="will not replace"):
        run(f"simulate -o made --seconds 0.1 {kind} 3")


@pytest.mark.parametrize("inputs", [["a/x.mat", "b/x.mat"], ["a b"], ["b", "a b --fresh"]])
def test_results_of_one_name_both_survive_and_do_not_pile_up(run, inputs):
    recording("a/x.mat")
    recording("b/x.mat", scale=100)
    for given in 2 * inputs:
        run(f"denoise {given} -o out {QUICK}")
    assert names("out") == ["x_denoised-2.mat", "x_denoised.mat"]
    quiet, loud = sorted(bj.read(path).samples.std() for path in Path("out").iterdir())
    assert loud > 50 * quiet


def test_each_channel_and_each_plot_has_its_own_name(run):
    scipy.io.savemat("x.mat", {"left": MADE.signal, "right": -MADE.signal})
    for channel in ("left", "right", "left"):
        run(f"denoise x.mat --channel {channel} -o out {QUICK}")
    assert len(names("out")) == 2
    recording("b/x.mat")
    for file in ("x.mat", "b/x.mat", "x.mat"):
        run(f"inspect {file} --plot plots")
    assert names("plots") == ["x-2.png", "x.png"]


def test_denoise_does_not_take_up_its_own_results(run, caplog):
    recording("a/x.mat")
    recording("b/y.mat")
    for _ in range(2):
        with caplog.at_level("INFO", "bearing_jax"):
            run(f"denoise a b -o b {QUICK}")
    assert names("b") == ["x_denoised.mat", "y.mat", "y_denoised.mat"]
    assert "had finished 2" in caplog.text


def test_a_loop_of_links_is_no_output(run):
    Path("loop").symlink_to("loop")
    recording("x.mat")
    for line in ("simulate -o loop/x.mat", "denoise x.mat -o loop", "diagnose x.mat --plot loop"):
        with pytest.raises(bj.FileError, match="loop of links"):
            run(line)


@pytest.mark.parametrize("ending", [".mat", ".csv"])
@pytest.mark.parametrize("speed", ["tach", "rpm", None])
@pytest.mark.parametrize("start_ms", [0, 12_500, 1.75e12])
def test_a_derived_file_keeps_the_facts(tmp_path, ending, speed, start_ms):
    columns = {
        "time (ms)": start_ms + np.arange(1200) / 12,
        "drive end (m/s²)": MADE.signal,
        "tach": MADE.tach,
        "rpm": np.linspace(1790, 1800, 1200),
    }
    kept = [name for name in columns if name not in ("tach", "rpm") or name == speed]
    title = "Speed: 1797.1250 rpm\nDate: 2025-06-15 08:30:00\n"
    table = pd.DataFrame(columns)[kept].to_csv(index=False)
    (tmp_path / "in.csv").write_text(title + table, encoding="utf-8")
    original = bj.read(tmp_path / "in.csv")
    write_derived(tmp_path / f"out{ending}", {"signal": original.samples / 2}, original)

    found = bj.read(tmp_path / f"out{ending}")
    assert (found.fs, found.channel.unit, found.rpm) == (12_000, "m/s²", 1797.125)
    assert (found.timestamp, found.notices) == (datetime(2025, 6, 15, 8, 30), ())
    assert found.channel.times[0] == pytest.approx(start_ms / 1000, abs=1e-5)
    np.testing.assert_allclose(found.samples, MADE.signal / 2)
    assert found.names[1:] == {"tach": ["tach"], "rpm": ["speed_rpm"], None: []}[speed]
    if speed:
        np.testing.assert_allclose(found.channels[1].samples, columns[speed])


def test_denoise_file_writes_a_table_that_other_programs_read(tmp_path):
    bj.write_signal(tmp_path / "in.mat", MADE.signal, fs=MADE.fs, rpm=MADE.rpm)
    out = tmp_path / "out.csv"
    result = bj.denoise_file(tmp_path / "in.mat", out, preset="paper", population=2, iterations=1)
    assert bj.read(out).rpm == MADE.rpm
    np.testing.assert_allclose(pd.read_csv(out)["signal"], result.signal, rtol=1e-6)
    assert np.loadtxt(out, delimiter=",", skiprows=1).shape == (1200, 2)


def test_a_given_rate_overrules_the_files_times(tmp_path):
    recording(tmp_path / "in.csv")
    write_derived(
        tmp_path / "out.csv", {"signal": MADE.signal}, bj.read(tmp_path / "in.csv", fs=500)
    )
    assert bj.read(tmp_path / "out.csv").fs == 500


def test_write_rig_keeps_every_array(tmp_path, rng):
    examples = [
        bj.Example(rng.standard_normal(99), "worn, badly"),
        bj.Example(rng.standard_normal(99), "sound", fs=1000, rpm=123.456),
        bj.Example(rng.standard_normal(99), "sound", source="an array-2"),
        bj.Example(rng.standard_normal(99), "sound", source="a/x.csv", bearing_id="B1"),
        bj.Example(rng.standard_normal(99), "sound", source="b/X.csv", orders=bj.BEARINGS["6205"]),
    ]
    facts = [
        [(e.digest, e.label, e.bearing_id, e.fs, e.rpm, e.orders) for e in side]
        for side in (examples, bj.load_dataset(bj.write_rig(tmp_path, examples)))
    ]
    assert facts[0] == facts[1]
