import numpy as np
import pytest
from references import textbook_vmd, tones, with_noise, worst_gap

import bearing_jax as bj

CLEAN = np.array([tones(1000, 0.05, 0.2), 0.5 * tones(1000, 0.2, 0.4), 0.2 * tones(1000, 0.31)])


def test_the_axes_share_the_textbooks_multivariate_modes_and_each_is_cleaner(rng):
    noisy = with_noise(CLEAN, 5, rng)
    out = bj.denoise(noisy, joint=True, tol=0, max_iter=30)
    assert len(set(out.k)) == len(set(out.alpha)) == 1
    varying = noisy - noisy.mean(axis=1, keepdims=True)
    expected, centers = textbook_vmd(varying, out.k[0], out.alpha[0], 30)
    assert worst_gap(out.modes.swapaxes(0, 1), expected) < 1e-3
    np.testing.assert_allclose(out.centers, [centers] * 3, atol=1e-5)
    # The paper's preset selects by these, so a quiet axis must be judged on its own.
    for axis, modes, correlations in zip(noisy, out.modes, out.correlations, strict=True):
        np.testing.assert_allclose(correlations, np.corrcoef(axis, modes)[0, 1:], atol=1e-3)
    assert min(map(bj.snr_db, CLEAN, out.signal)) > 15


def test_a_file_keeps_each_axis_and_takes_each_ones_noise(rng, tmp_path):
    levels = np.array([[0.5], [0.1], [0.03]])
    for name, axes in (("pump", CLEAN), ("rest", 0)):
        x, y, z = axes + levels * rng.standard_normal((3, 1000))
        np.savez(tmp_path / name, acc_x=x, acc_y=y, acc_z=z, temp=20 + 0.01 * x, fs=1000)
    for name in ("out.mat", "out.csv", "out.wav"):
        out = bj.denoise_file(
            tmp_path / "pump.npz",
            tmp_path / name,
            joint=True,
            noise=tmp_path / "rest.npz",
            tol=0,
            max_iter=30,
        )
        written = bj.read(tmp_path / name)
        assert written.fs == pytest.approx(1000)
        np.testing.assert_allclose([one.samples for one in written.channels], out.signal, atol=1e-6)
    assert bj.read(tmp_path / "out.mat").names == ["signal_acc_x", "signal_acc_y", "signal_acc_z"]
    assert min(map(bj.snr_db, CLEAN, out.signal)) > 15


@pytest.mark.parametrize(
    ("signal", "settings", "message"),
    [
        (CLEAN[0], {}, "channels, samples"),
        (CLEAN, {"method": "wiener"}, "uses VMD"),
        (CLEAN, {"noise": CLEAN[:2]}, "one row, or 3"),
    ],
)
def test_a_wrong_use_is_named(signal, settings, message):
    with pytest.raises(bj.InputError, match=message):
        bj.denoise(signal, joint=True, **settings)
