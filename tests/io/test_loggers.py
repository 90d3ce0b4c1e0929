"""Tables as loggers, oscilloscopes, phones and serial monitors write them, and the options."""

import json
import unicodedata

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import bearing_jax as bj
from bearing_jax.cli import app

X, Y = np.random.default_rng(0).standard_normal((2, 300)).round(4)


def rows(form, count=300):
    lines = (form.format(i=i, t=i / 1000, ms=i, x=X[i], y=Y[i]) for i in range(count))
    return "".join(line + "\n" for line in lines)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="made.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return save


PLAIN = rows("{t:.3f},{x:.4f},{y:.4f}")
LAYOUTS = {
    "leading label": (";SampleRate, 1000,Hz\n;Headers, time,a,b\n" + PLAIN, "a b", None),
    "labelled header": ("# Columns: time,a,b\n" + PLAIN, "a b", None),
    "elapsed": (
        "time,seconds_elapsed,a,b\n" + rows("1700000000{i:03}000000,{t},{x},{y}"),
        "a b",
        None,
    ),
    "increment": (
        "X,a,b,Start,Increment,\nSequence,V,V,-6e-3,1e-3\n" + rows("{i},{x},{y},"),
        "a b",
        "V",
    ),
    "step in the header": (
        "a(V),b(V),t0 = -6e-3s, tInc = 1e-03,\n" + rows("{x},{y},,"),
        "a b",
        "V",
    ),
    "vertical units": (
        "Sample Interval,1e-03,\nVertical Units,V,\n,,\nTIME,a,b\n" + PLAIN,
        "a b",
        "V",
    ),
    "units line": ("Units: g\nODR: 1000 Hz\na,b\n" + rows("{x},{y}"), "a b", "g"),
    "rate among others": (
        "# data_rate = 1000.0 Hz, range = 4 g\na,b\n" + rows("{x},{y}"),
        "a b",
        None,
    ),
    "rate under its name": ("Range,SampleRate\n16,1000\n\na,b\n" + rows("{x},{y}"), "a b", None),
    "chinese rate": ("采样频率\uff1a1000Hz\na\tb\n" + rows("{x}\t{y}"), "a b", None),
    "unit endings": ("time_s,accel_x_g,accel_y_g\n" + PLAIN, "accel_x_g accel_y_g", "g"),
    "analyser's g": ("time,a,b\ns,G-s,G-s\n" + PLAIN, "a b", "G-s"),
    "slash": ("Zeit t / s,a / m/s^2,b / m/s^2\n" + PLAIN, "a b", "m/s^2"),
    "full width": ("Time\uff08s\uff09,a\uff08g\uff09,b\uff08g\uff09\n" + PLAIN, "a b", "g"),
    "colon millis": ("time,a,b\n" + rows("10:15:20:{ms:03},{x},{y}"), "a b", None),
    "units in cells": ("time,a,b\n" + rows("{t:.3f} s,{x:.4f} g,{y:.4f} g"), "a b", "g"),
    "unit columns": ("time,a,,b,\n" + rows("{t},{x},g,{y},g"), "a b", "g"),
    "arrow": ("10:15:19.900 -> a,b\n" + rows("10:15:20.{ms:03} -> {x},{y}"), "a b", None),
    "labels": ("Booting v1.2\n" + rows("millis:{ms} a: {x} g  b: {y} g"), "a b", "g"),
    "a line each": (rows("t={t} s\na={x}\nb={y}"), "a b", None),
    "tuples": ("time,a,b\n" + rows("({t}, {x}, {y})"), "a b", None),
    "an address": ("time,device,a,b\n" + rows("{t},WT(FE:D5:66:1D),{x},{y}"), "a b", None),
    "labelled rows": (
        "TraceName,a,b\nVUnit,V,V\nSampleRate,1e3,1e3\nHUnit,s,s\n" + rows(",{x},{y}"),
        "a b",
        "V",
    ),
    "statistics above": ("Name,a,b\nMax,3,3\nMin,-3,-3\n" + PLAIN, "a b", None),
    "statistics under units": ("time,a,b\ns,g,g\nMean:,0.1,2e-3\nRMS,1,1\n" + PLAIN, "a b", "g"),
    "totals": ("time,a,b\n" + PLAIN + ",0.01,0.02\n", "a b", None),
    "some totals": (PLAIN + ",,0.02\n,,3.1\n", "column 2|column 3", None),
    "Xsens's rate": ("// Update Rate: 1000.0Hz\na,b\n" + rows("{x},{y}"), "a b", None),
    "sampled at": ("Pump 3, sampled at 1 kHz\na,b\n" + rows("{x},{y}"), "a b", None),
    "ActiGraph's rate": (
        "-- By ActiGraph GT3X+ at 1000 Hz --\na,b\n" + rows("{x},{y}"),
        "a b",
        None,
    ),
    "cut first row": ("34,0.76\n" + PLAIN, "column 2|column 3", None),
    "cut row": ("time,a,b\n" + PLAIN + "0.300,0.1234,-", "a b", None),
    "cut number": ("time,a,b\n" + PLAIN + "0.300,0.1234,-0.1", "a b", None),
    "padded with zeros": ("time,a,b\n" + PLAIN + "\0" * 500, "a b", None),
    "empty time": ("time,a,b\n" + PLAIN.replace("0.100,", ",", 1), "a b", None),
    "header again": ("time,a,b\n" + PLAIN.replace("\n0.100,", "\ntime,a,b\n0.100,"), "a b", None),
    "extra cells": (PLAIN.replace("\n", ",1.5,2.5\n", 1), "column 2|column 3", None),
    "bare LabVIEW": (
        "Y_Unit_Label,Acceleration (g),Acceleration (g)\nX_Value,a,b\n" + PLAIN,
        "a b",
        "g",
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(saved, name):
    text, names, unit = LAYOUTS[name]
    found = bj.read(saved(text))
    expected = names.split("|" if "|" in names else " ")
    assert (found.names, found.fs, found.units) == (expected, 1000, [unit, unit])
    np.testing.assert_array_equal([channel.samples for channel in found.channels], [X, Y])


@pytest.mark.parametrize(
    ("title", "rpm"),
    [
        ("Speed: 1480 CPM", 1480),
        ("1480 CPM", 1480),
        ("Speed (Hz): 25", 1500),
        ("Fmax: 60000 CPM", None),
        ("Max speed: 3000 rpm", None),
        ("Speed: 3", None),
    ],
)
def test_speeds_in_a_title(saved, title, rpm):
    assert bj.read(saved(f"{title}\ntime,a,b\n{PLAIN}")).rpm == rpm


def test_a_speed_column_in_hertz(saved):
    assert bj.read(saved("a,Speed (Hz)\n" + rows("{x},25.0"))).rpm == 1500


def test_settings_beside_name_the_channel(saved):
    beside = ["Record Length,3e2", "Source,CH1", "Vertical Units,V", *[","] * 297]
    lines = (f"{a},,{b}" for a, b in zip(beside, rows("{t},{x},").splitlines(), strict=True))
    found = bj.read(saved("\n".join(lines)))
    assert (found.names, found.units, found.fs, found.notices) == (["CH1"], ["V"], 1000, ())


@pytest.mark.parametrize(("key", "left", "right"), [("name", "L", "R"), ("sensor_id", "7", "9")])
def test_sensors_whose_rows_are_mixed(saved, key, left, right):
    found = bj.read(saved(f"time,{key},a\n" + rows(f"{{t}},{left},{{x}}\n{{t}},{right},{{y}}")))
    assert (found.names, found.fs) == ([f"{left}.a", f"{right}.a"], 1000)
    np.testing.assert_array_equal([channel.samples for channel in found.channels], [X, Y])


def test_doubtful_columns_are_named(saved):
    assert "several sensors" in bj.read(saved(rows("{t},{x}\n{t},9{i}"))).notices[0]
    assert "`b` holds text" in bj.read(saved("a,n,b\n" + rows("{x},{i},{y}!"))).notices[0]
    uptime = bj.read(saved("timestamp,a\n" + rows("2000{i:03}000000,{x}")))
    assert uptime.fs is None and "--time-column" in uptime.notices[0]


@pytest.mark.parametrize("scale", [1e-4, 1])
def test_a_slow_wave_is_no_clock_or_counter(tmp_path, scale):
    wave = scale * np.round(1500 * np.sin(np.arange(24_000) / 932))
    np.save(tmp_path / "slow.npy", wave)
    np.testing.assert_array_equal(bj.read(tmp_path / "slow.npy").samples, wave)


def test_a_units_row_settles_a_slow_clock(saved):
    found = bj.read(saved("time,a\ns,N\n" + rows("{i}.5,{x}")))
    assert (found.fs, found.units) == (1, ["N"])


def test_a_spectrum_with_unit_cells_is_refused(saved):
    with pytest.raises(bj.FileError, match="not a waveform"):
        bj.read(saved("Freq,,Amp,\n" + rows("{i}0,Hz,{x}, dBm")))


WAVES = np.array([X, Y, -X])
WIDE = pd.DataFrame(WAVES).add_prefix("s")
IN_ROWS = {
    "semicolons": "fs,wave\n" + "".join(f"1000,{';'.join(map(str, w))}\n" for w in WAVES),
    "lists": pd.DataFrame({"wave": WAVES.tolist(), "fs": 1000}).to_csv(),
    "wide": WIDE.assign(fs=1000, label="ok").to_csv(index=False),
    "wide and bare": "fs: 1000\n" + WIDE.assign(label=[0, 1, 1]).to_csv(index=False, header=False),
}


@pytest.mark.parametrize("name", IN_ROWS)
def test_a_waveform_in_each_row(saved, name):
    path = saved(IN_ROWS[name])
    found = bj.read_all(path)
    np.testing.assert_array_equal([one.samples for one in found], WAVES)
    assert [(one.fs, len(one.channels)) for one in found] == [(1000, 1)] * 3
    np.testing.assert_array_equal(bj.read(found[1].source).samples, Y)
    with pytest.raises(bj.FileError, match="3 waveforms of 300"):
        bj.read(path)
    with pytest.raises(bj.FileError, match="no #4"):
        bj.read(f"{path}#4")


def segment(names, step, start, values):
    header = f"Channels\t1\nDate\t2025/01/02\nTime\t10:00:{start}\nDelta_X\t{step}\n"
    return f"{header}***End_of_Header***\nX_Value\t{names}\n" + "".join(f"\t{v}\n" for v in values)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (("a", "0.000195", "00.058594"), [(600, 5120)]),
        (("b", "0.000195", "00.058594"), [(300, 5120), (300, 5120)]),
        (("a", "0.001000", "00.058594"), [(300, 5120), (300, 1000)]),
        (("a", "0.000195", "30.0"), [(300, 5120), (300, 5120)]),
    ],
)
def test_labview_segments_are_joined_only_if_they_continue(saved, second, expected):
    top = "LabVIEW Measurement\t\n***End_of_Header***\n\n"
    found = bj.read(saved(top + segment("a", "0.000195", "00.0", X) + segment(*second, Y), "a.lvm"))
    assert [(len(channel.samples), channel.fs) for channel in found.channels] == expected


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("加速度", "gbk"), ("Accélération", "cp1252"), ("Größe", "cp1252"), ("°C x", "utf-8")],
)
def test_encodings(saved, name, encoding):
    assert bj.read(saved(f"time,{name},b\n{PLAIN}", encoding=encoding)).names == [name, "b"]


@pytest.mark.parametrize("shift", range(3))
def test_utf8_whose_sample_ends_inside_a_character(saved, shift):
    text = f"{' ' * shift}\n加速度,note\n" + rows("{x}," + "振" * 90)
    assert bj.read(saved(text)).names == ["加速度"]


def test_another_encoding_is_noticed_and_can_be_given(saved):
    path = saved(f"Время,Ускорение,b\n{PLAIN}", encoding="cp1251")
    assert "--encoding" in bj.read(path).notices[0]
    assert bj.read(path, encoding="cp1251").names == ["Ускорение", "b"]


def test_options_get_past_a_layout(saved):
    body = rows("{x},{i}0,{y}").replace(f"{Y[99]}\n", "OVER\n")
    path = saved("1,2,3\n4,5,6\na,clk,b\n" + body)
    with pytest.raises(bj.FileError, match=r"--skip-rows, --columns, --time-column"):
        bj.read(path)
    with pytest.raises(bj.FileError, match="line 103 has text"):
        bj.read(path, skip_rows=2)
    found = bj.read(path, skip_rows=2, columns="a", time_column="clk:us")
    assert (found.names, found.fs, found.samples.tolist()) == (["a"], 100_000, X.tolist())
    arguments = ["--skip-rows", "2", "--columns", "0", "--time-column", "1:ms", "--json"]
    printed = CliRunner().invoke(app, ["inspect", str(path), *arguments]).stdout
    assert json.loads(printed)["channels"][0]["fs"] == 100


def test_options_name_columns_or_say_what_there_is(saved):
    path = saved(rows("{ms},{x},{y}"))
    found = bj.read(path, columns="time (ms),a (g),b")
    assert (found.names, found.units, found.fs) == (["a", "b"], ["g", None], 1000)
    assert bj.read(saved(f"time,a,b\n{PLAIN}"), time_column="none").fs is None
    with pytest.raises(bj.InputError, match="0 time, 1 a, 2 b"):
        bj.read(path, columns="c")


@pytest.mark.parametrize("name", ["manifest.csv", "manifest.xlsx"])
def test_a_manifest_in_a_workbook_or_with_decomposed_accents(tmp_path, name):
    labels = ["usé", unicodedata.normalize("NFD", "usé"), "sain"]
    np.savetxt(tmp_path / "waves.txt", WAVES)
    table = pd.DataFrame({"file": [f"waves.txt#{i}" for i in "123"], "label": labels, "fs": 1000})
    (table.to_csv if name.endswith("csv") else table.to_excel)(tmp_path / name, index=False)
    found = bj.load_dataset(tmp_path)
    assert [(one.label, one.fs) for one in found] == [("usé", 1000), ("usé", 1000), ("sain", 1000)]


def test_a_longer_channel_with_its_own_clock_is_no_total(saved):
    found = bj.read(saved("t1,a,t2,b\n" + rows("{t},{x},{t},{y}") + ",,0.3,0.5\n"))
    assert [(len(one.samples), one.fs) for one in found.channels] == [(300, 1000), (301, 1000)]


@pytest.mark.parametrize(
    ("line", "stem"),
    [
        ("Acceleration X: {x}, Y: {y}, Z: {x} m/s^2", "Acceleration "),
        ("t={t} aX={x} aY={y} aZ={x} m/s^2", "a"),
    ],
)
def test_three_axes_share_a_name_and_a_unit(saved, line, stem):
    found = bj.read(saved(rows(line)))
    assert (found.names, found.units) == ([stem + axis for axis in "XYZ"], ["m/s^2"] * 3)
    assert found.selected == 0


@pytest.mark.parametrize("key", ["ch", "Channel", "sensor"])
@pytest.mark.parametrize("between", ["", "blocks"])
def test_a_long_table_is_split_by_a_bare_channel_number(saved, key, between):
    forms = ["{t},0,{x}", "{t},1,{y}"]
    body = "".join(map(rows, forms)) if between else rows("\n".join(forms))
    found = bj.read(saved(f"time_s,{key},value\n" + body))
    assert (found.names, found.fs) == (["0.value", "1.value"], 1000)
    np.testing.assert_array_equal([channel.samples for channel in found.channels], [X, Y])


def test_a_coarse_signal_named_channel_stays_a_signal(saved):
    found = bj.read(saved(pd.DataFrame({"channel": X.round(), "b": Y}).to_csv(index=False)))
    np.testing.assert_array_equal(found.samples, X.round())


def test_diagnose_judges_each_row(tmp_path):
    made = [bj.simulate(fault, seconds=2) for fault in ("healthy", "outer")]
    waves = [np.asarray(one.signal, float).round(4).tolist() for one in made]
    table = pd.DataFrame({"fs": made[0].fs, "rpm": made[0].rpm, "unit": "g", "wave": waves})
    table.to_csv(tmp_path / "waves.csv", index=False)
    line = ["diagnose", str(tmp_path / "waves.csv"), "--bearing", "6205", "--json"]
    sound, faulty = map(json.loads, CliRunner().invoke(app, line).stdout.splitlines())
    assert (sound["file"][-2:], faulty["file"][-2:]) == ("#1", "#2")
    assert (sound["verdict"], faulty["verdict"]) == ("no_fault", "outer")


@pytest.mark.parametrize("time", ["{t}", "2025-03-04T10:15:20.{ms:03}", "10:15:20.{ms:03}"])
def test_newest_rows_first(saved, time):
    lines = rows(f"{time},left,{{x}}\n{time},right,{{y}}").splitlines(keepends=True)
    found = bj.read(saved("time,sensor,a\n" + "".join(reversed(lines))))
    assert (found.names, found.fs) == (["left.a", "right.a"], 1000)
    np.testing.assert_array_equal([channel.samples for channel in found.channels], [X, Y])
    assert "newest to oldest" in found.notices[0]
