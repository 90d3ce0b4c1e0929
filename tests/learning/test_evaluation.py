from dataclasses import replace

import numpy as np
import pytest
import scipy.signal
from references import tones

import bearing_jax as bj

NEW = bj.simulate("outer", snr_db=6, seed=77).signal


def test_training_recordings_are_left_out_under_any_name(rig, trained):
    renamed = [replace(e, source="other", bearing_id=f"new {e.source}") for e in reversed(rig)]
    assert np.array_equal(bj.evaluate(trained.model, renamed).confusion, trained.test.confusion)
    known = {seen.digests[0] for seen in trained.model.seen}
    with pytest.raises(bj.InputError, match="none is held out"):
        bj.evaluate(trained.model, [example for example in rig if example.digest in known])


def test_new_data_is_named_for_what_it_shows(trained):
    def split(bearing):
        return bj.evaluate(trained.model, [bj.Example(NEW, "outer", 12_000, bearing)]).split

    assert split("another") == "bearing"
    assert split(trained.model.seen[0].bearing_id) == split(None) == "recording"


def test_an_unknown_class_is_refused(trained):
    with pytest.raises(bj.InputError, match="no class rust"):
        bj.evaluate(trained.model, [bj.Example(NEW, "rust", 12_000)])


def test_a_prediction_ignores_unit_offset_and_rate(trained):
    plain = bj.predict(trained.model, NEW, fs=12_000)
    assert (plain.label, plain.unfamiliar) == ("outer", False)
    assert sum(plain.probabilities.values()) == pytest.approx(1)
    scaled = bj.predict(trained.model, 1e-6 * NEW + 1, fs=12_000)
    assert scaled.probabilities == pytest.approx(plain.probabilities, abs=1e-4)
    faster = bj.predict(trained.model, scipy.signal.resample_poly(NEW, 4, 1), fs=48_000)
    assert faster.probabilities == pytest.approx(plain.probabilities, abs=0.02)


def test_other_machines_are_unfamiliar(trained):
    other = bj.simulate("outer", snr_db=20, machine=1).signal
    for signal in (other, tones(48_000, 0.01, 0.2)):
        assert bj.predict(trained.model, signal, fs=12_000).unfamiliar


@pytest.mark.parametrize(
    ("signal", "fs", "message"),
    [
        (NEW, None, "--fs"),
        (NEW[:500], 12_000, "fewer than a window"),
        (np.zeros(5000), 12_000, "constant"),
        (NEW.reshape(2, 2, -1), 12_000, "one signal"),
        (NEW.reshape(-1, 2), 12_000, "transpose"),
    ],
)
def test_what_cannot_be_judged_is_refused(trained, signal, fs, message):
    with pytest.raises(bj.InputError, match=message):
        bj.predict(trained.model, signal, fs=fs)


def test_a_short_gap_is_bridged_before_predicting(trained):
    gappy = np.array(NEW)
    gappy[700] = np.nan
    plain, found = (bj.predict(trained.model, signal, fs=12_000) for signal in (NEW, gappy))
    assert (plain.problems, found.unfamiliar) == ((), False)
    assert found.probabilities == pytest.approx(plain.probabilities, abs=0.01)
    assert "index 700" in found.problems[0]


def test_a_spoilt_measurement_is_unfamiliar(trained):
    dropouts = np.array(NEW)
    dropouts[::1024] = 0
    found = bj.predict(trained.model, dropouts, fs=12_000)
    assert found.novelty < 1 and found.unfamiliar
    assert "dropped out" in found.problems[0]


def test_a_low_rate_is_no_problem_for_a_model_that_was_trained_at_it():
    rig = bj.simulate_rig(["healthy", "outer"], bearings=2, seconds=4, fs=4000)
    model = bj.train(rig, denoiser="none", width=8, epochs=1).model
    assert bj.predict(model, rig[0].samples, fs=4000).problems == ()
