import numpy as np
import pytest

import bearing_jax as bj

MADE = bj.simulate("outer", seconds=1)
TOOLS = {
    "envelope": (lambda x: bj.envelope_spectrum(x, fs=MADE.fs), bj.plot_envelope_spectrum),
    "kurtogram": (lambda x: bj.kurtogram(x, fs=MADE.fs), bj.plot_kurtogram),
    "coherence": (lambda x: bj.spectral_coherence(x, fs=MADE.fs), bj.plot_spectral_coherence),
    "orders": (lambda x: bj.order_track(x, fs=MADE.fs, rpm=[1790] * 3), bj.plot_order_spectrum),
    "modes": (lambda x: bj.svmd(x, max_modes=2), bj.plot_modes),
}


@pytest.mark.parametrize(("tool", "plot"), TOOLS.values(), ids=TOOLS)
def test_one_signal_is_drawn_and_a_batch_refused(tool, plot, tmp_path):
    plot(tool(MADE.signal), tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(bj.InputError, match="one signal"):
        plot(tool([MADE.signal] * 2))


def test_marks_stand_at_their_harmonics():
    spectrum = bj.envelope_spectrum(MADE.signal, fs=MADE.fs)
    (axes,) = bj.plot_envelope_spectrum(spectrum, marks={"BPFO": 107.0}, max_hz=400).axes
    places = [segment[0, 0] for segment in axes.collections[0].get_segments()]
    assert places == [107, 214, 321]
    np.testing.assert_array_equal(axes.lines[0].get_ydata(), spectrum.amplitude[:401])
