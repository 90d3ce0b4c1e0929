import numpy as np
import pytest
import scipy.signal
from references import tones, with_noise

import bearing_jax as bj
from bearing_jax.signal.fault_lines import prominence_db
from bearing_jax.studies.denoising import paper_tones, unit_noise

BLOCK = 10_240  # the pipeline's length, so that tests share its compiled code
FAULTY = (105, 118, 130, 169, 185, 197, 209, 222, 234)


def mean_snr(clean, noisy):
    return bj.snr_db(clean, bj.denoise(noisy).signal).mean()


@pytest.mark.parametrize(
    ("off_bin", "before", "after"), [(False, -10, 6.9), (True, -10, 5), (True, 20, 30)]
)
def test_the_papers_tones(off_bin, before, after, rng):
    clean = np.array([paper_tones(off_bin, rng) for _ in range(100)])
    assert mean_snr(clean, with_noise(clean, before, rng)) > after


def test_modes_with_tones_are_kept_and_the_rest_dropped(rng, strict):
    found = bj.denoise(with_noise(tones(1024, 0.1, 0.3), 0, rng), fs=1000)
    for frequency in (100, 300):
        assert found.kept[np.abs(found.centers - frequency).argmin()]
    assert not found.kept.all()


@pytest.mark.parametrize("colour", ["white", "pink", "blue", "low-passed"])
def test_impacts_in_any_noise(colour, rng):
    clean = np.array([bj.simulate(f).impacts[:BLOCK] for f in ("outer", "inner", "ball", "cage")])
    if colour == "low-passed":
        noise = scipy.signal.lfilter([0.44], [1, -0.9], rng.standard_normal(clean.shape))
    else:
        noise = np.array([unit_noise(BLOCK, colour, rng) for _ in clean])
    assert mean_snr(clean, clean + noise * clean.std(axis=1, keepdims=True) * 10**0.25) > 3


@pytest.mark.parametrize(
    "clean",
    [
        tones(1024, 0.0312, 0.2),
        np.eye(1, 1024, 300)[0],
        np.sin(1.3e-3 * np.arange(1024) ** 2),
        bj.simulate("inner").clean[:1024],
    ],
    ids=["tones", "knock", "sweep", "bearing"],
)
def test_a_clean_signal_is_left_alone(clean):
    assert mean_snr(clean, clean) > 25


@pytest.mark.parametrize(("before", "after"), [(-5, 5), (20, 19)])
def test_cwru_records(data, before, after, rng):
    clean = np.array([example.samples[:32_768] for example in bj.load_cwru(FAULTY)])
    clean -= clean.mean(axis=1, keepdims=True)
    assert mean_snr(clean, with_noise(clean, before, rng)) > after


@pytest.mark.parametrize(
    ("file", "order"), [("cwru/105", 5.415), ("mfpt/OuterRaceFault_vload_1", 3.245)]
)
def test_the_faults_line_survives(data, file, order):
    recording = bj.read(data / f"{file}.mat")
    signal, line = recording.samples[:32_768], (recording.fs, order * recording.rpm / 60)
    assert prominence_db(bj.denoise(signal).signal, *line) > prominence_db(signal, *line) - 1 > 15


def test_dead_ends_do_not_hide_the_noise(rng):
    tone = np.sin(0.3 * np.arange(8192))
    live = (np.arange(8192) > 1000) & (np.arange(8192) < 7800)
    cleaned = bj.denoise((tone + rng.standard_normal(8192)) * live).signal
    assert bj.snr_db(tone[live], cleaned[live]) > 5
