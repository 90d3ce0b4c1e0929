"""What a reader sees of a diagnosis."""

import re

import pytest

import bearing_jax as bj
from bearing_jax.reports.cursors import order_cursors, velocity_spectrum, worst_channel
from bearing_jax.reports.diagnosis_text import describe_diagnosis


def diagnose(fault, **sizes):
    signal = bj.simulate(fault, rpm=1480, seconds=2, **sizes).signal
    axes = {"x": signal / 10, "y": signal}
    return bj.diagnose(axes, fs=12_000, rpm=1480, bearing="6205", unit="g")


@pytest.fixture(scope="module")
def shaking():
    return diagnose("healthy", unbalance=17, level_g=0.005)


def test_a_shaking_machine_is_never_green(shaking, tmp_path):
    heading = describe_diagnosis(shaking).splitlines()[0]
    assert heading.endswith("no bearing defect found; consistent with unbalance; priority: act")
    bj.write_report(tmp_path / "a.html", shaking)
    body = (tmp_path / "a.html").read_text(encoding="utf-8").partition("<body>")[2]
    assert re.search(r'<header class="act">\s*<h1>Consistent with unbalance', body)
    assert not {"ok", "fine"} & set(" ".join(re.findall(r'class="(.*?)"', body)).split())


def test_inches_and_cycles_a_minute(shaking):
    text = describe_diagnosis(shaking, bj.Display("in/s", "cpm"))
    assert f"{shaking.velocity_mm_s / 25.4:.3f} in/s RMS in y, zone D" in text
    assert "1X (1480 CPM)" in text
    assert "mm/s" not in text
    with pytest.raises(bj.InputError, match="mm/s or in/s"):
        bj.Display("Hz")


def test_the_spectrums_peak_stands_under_the_1x_cursor(shaking):
    hz, levels = velocity_spectrum(worst_channel(shaking))
    assert order_cursors(shaking)[0] == ("1X", pytest.approx(hz[levels.argmax()], abs=0.3))
    assert levels.max() == pytest.approx(17, rel=0.16)  # a Hann window's loss between bins


def test_only_the_shafts_harmonics_have_an_x():
    text = describe_diagnosis(diagnose("outer", level_g=0.04))
    assert re.search(r"BPFO \d+ dB, 2 BPFO \d+ dB", text)
    assert not re.search(r"\d[xX]", text)
