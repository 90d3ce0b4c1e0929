from dataclasses import replace

import numpy as np
import pytest

import bearing_jax as bj
from bearing_jax.learning.sampling import cut_blocks
from bearing_jax.learning.splits import Span

CLASSES = ["healthy", "outer", "inner"]


@pytest.fixture(scope="module")
def model(rig, tmp_path_factory):
    trained = bj.train(rig, bearing="6205", width=16)
    assert (trained.model.pipeline.features, trained.test.accuracy) == ("orders", 1)
    path = tmp_path_factory.mktemp("orders") / "model.npz"
    bj.save_model(trained.model, path)
    return bj.load_model(path)


@pytest.mark.parametrize("fault", CLASSES)
def test_a_model_carries_over_to_another_bearing_speed_rate_and_rig(model, fault):
    orders = bj.BEARINGS["ZA-2115"]
    made = bj.simulate(fault, fs=20_000, rpm=2500, orders=orders, seconds=1, machine=5, snr_db=6)
    assert bj.predict(model, made.signal, fs=made.fs, rpm=2550, orders=orders).label == fault


def test_it_follows_a_run_up_and_knows_its_own_bearing(model):
    made = bj.simulate("inner", rpm=(1200, 2400), snr_db=6)
    found = bj.predict(model, made.signal, fs=made.fs, tach=made.tach)
    assert (found.label, found.unfamiliar) == ("inner", False)


def test_a_fault_it_never_met_is_unfamiliar(model):
    made = bj.simulate("cage", snr_db=6)
    assert bj.predict(model, made.signal, fs=made.fs, rpm=made.rpm).unfamiliar


def test_what_is_missing_is_asked_for(model, rig):
    with pytest.raises(bj.InputError, match="--rpm"):
        bj.predict(model, rig[0].samples, fs=12_000)
    with pytest.raises(bj.InputError, match="--bearing"):
        bj.train(rig, features="orders")
    with pytest.raises(bj.InputError, match="--rpm"):
        bj.train([replace(e, rpm=None) for e in rig], track_speed=True)


def test_a_manifest_states_each_files_bearing(rig, tmp_path):
    bj.write_rig(tmp_path, rig[:2])
    rows = "healthy_1.mat;a;6203;;;;\nhealthy_2.mat;b;;3,585;5,415;2,357;0,398\n"
    (tmp_path / "manifest.csv").write_text(f"file;label;bearing_type;BPFO;BPFI;BSF;FTF\n{rows}")
    found = [example.orders for example in bj.load_dataset(tmp_path)]
    assert found == [bj.BEARINGS["6203"], bj.BEARINGS["6205"]]


def test_window_features_can_follow_the_speed_too():
    made = bj.simulate("healthy", rpm=(1200, 2400), snr_db=40)
    example = bj.Example(made.signal, "healthy", made.fs, rpm=made.rpm)
    pipeline = bj.Pipeline(track_speed=True)
    steady, _ = pipeline.condition(example.samples, example.operating_point())
    assert np.abs(np.fft.rfft(steady)).argmax() / 4 == 30


def test_a_held_out_part_of_a_run_down_keeps_its_own_speed():
    made = bj.simulate("outer", seconds=6, rpm=(1800, 1300), snr_db=5)
    example = bj.Example(made.signal, "outer", made.fs, rpm=1550, orders=bj.BEARINGS["6205"])
    last_second = [Span(0, 60_000, 72_000)]
    blocks = cut_blocks([example], last_second, ["outer"], bj.Pipeline(features="orders"))
    assert 60 * blocks.points[0].speed.hz == pytest.approx(1342, rel=0.01)


def test_a_tachometer_that_contradicts_the_given_speed_is_left_out(tmp_path, caplog):
    made = bj.simulate()
    tach = np.sin(8 * np.pi * made.turns)
    bj.write_signal(tmp_path / "outer" / "a.mat", made.signal, fs=made.fs, tach=tach)
    assert bj.load_dataset(tmp_path, rpm=1800)[0].operating_point().speed.hz == 30
    assert "pulses-per-turn" in caplog.text


def test_a_machine_describes_the_data_and_keywords_change_it(model, rig):
    made = bj.simulate("inner", rpm=(1200, 2400), snr_db=6)
    twice = np.sin(4 * np.pi * made.turns)
    machine = bj.Machine(fs=made.fs, tach=twice, pulses_per_turn=2, bearing="6203")
    by_keyword = bj.predict(model, made.signal, fs=made.fs, tach=twice, pulses_per_turn=2)
    assert bj.predict(model, made.signal, machine=machine, bearing="6205") == by_keyword
    assert by_keyword.label == "inner"

    no_speed = [replace(example, rpm=None) for example in rig]
    assert bj.evaluate(model, no_speed, machine=bj.Machine(rpm=rig[0].rpm)).accuracy == 1
    with pytest.raises(bj.InputError, match="speed profile"):
        bj.train(rig, machine=bj.Machine(rpm=[1200, 2400]))


def test_what_is_no_running_machine_is_flagged(model, trained, rng):
    outer = bj.simulate("outer", snr_db=6, seed=77).signal
    spoilt = {
        "noise": rng.standard_normal(len(outer)),
        "dropouts": np.where(np.arange(len(outer)) % 2000 < 300, 0, outer),
        "clipping": outer.clip(-0.5 * outer.std(), 0.5 * outer.std()),
        "stopped": np.where(np.arange(len(outer)) < 0.6 * len(outer), 0.01, 1) * outer,
    }
    for judge in (model, trained.model):
        for name, signal in spoilt.items():
            assert bj.predict(judge, signal, fs=12_000, rpm=1797).unfamiliar, name


def test_one_rigs_model_finds_mfpts_outer_faults(model, data):
    for path in sorted((data / "mfpt").glob("[Oo]uter*")):
        found = bj.predict(model, path, rpm=1500, bearing="MFPT")
        assert found.label == "outer"
