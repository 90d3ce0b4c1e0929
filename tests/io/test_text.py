import contextlib
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bearing_jax as bj

SIGNAL = np.random.default_rng(0).standard_normal(3000).round(4)
TIME = np.arange(3000) / 12_000
START = datetime(2024, 2, 1, 23, 59, 59, 900_000)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")

    def read(content, name="made.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return bj.read(folder / name)

    return read


def table(header, *columns, separator=","):
    return header + "".join(
        separator.join(map(str, row)) + "\n" for row in zip(*columns, strict=True)
    )


def stamps(spelling):
    return [(START + timedelta(seconds=time)).strftime(spelling) for time in TIME]


@settings(max_examples=300)
@given(
    dialect=st.sampled_from(
        [
            (",", "."),
            (", ", "."),
            (";", ","),
            (";", "."),
            ("\t", "."),
            ("\t", ","),
            (" ", "."),
            ("   ", ","),
            ("|", "."),
        ]
    ),
    spelling=st.sampled_from(["{:.4f}", "{:+.4f}", "{:.6E}", "{:10.4f}", '"{:.4f}"']),
    channels=st.integers(1, 4),
    rows=st.integers(20, 400),
    title=st.sampled_from(
        [
            "",
            "Rig 2, pump 7\nOperator: A; B\n\n",
            "# exported 01/02/2024 10:30\n",
            '"Fault of 0.007\n',
        ]
    ),
    heading=st.sampled_from(["none", "names", "units row", "units in names"]),
    timed=st.booleans(),
    trailing=st.booleans(),
    ending=st.sampled_from(["", "\n", "\n\n\n", "\nEnd of data\n"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_table_reads_the_same_in_any_form(
    read,
    dialect,
    spelling,
    channels,
    rows,
    title,
    heading,
    timed,
    trailing,
    ending,
    newline,
    encoding,
):
    separator, decimal = dialect
    values = SIGNAL[: channels * rows].reshape(rows, channels)
    names, units = ["Time"] * timed + list("abcd")[:channels], ["s"] * timed + ["g"] * channels
    headings = {
        "none": [],
        "names": [names],
        "units row": [names, units],
        "units in names": [[f"{name} [{unit}]" for name, unit in zip(names, units, strict=True)]],
    }[heading]
    numbers = [
        [
            cell.replace(".", decimal)
            for cell in [f"{time:.7f}"] * timed + [*map(spelling.format, row)]
        ]
        for time, row in zip(TIME, values, strict=False)
    ]
    text = (
        title
        + "\n".join(separator.join(row + [""] * trailing) for row in headings + numbers)
        + ending
    )
    recording = read(text.replace("\n", newline).encode(encoding))
    assert np.array_equal([channel.samples for channel in recording.channels], values.T)
    assert recording.fs == (12_000 if timed else None)
    if headings:
        assert recording.names == names[timed:]
        assert recording.units == [None if heading == "names" else "g"] * channels


@settings(max_examples=300)
@given(st.binary(max_size=200) | st.text('0123456789,.;:-e \t\n"aNt', max_size=200).map(str.encode))
def test_any_bytes_give_a_recording_or_our_error(read, content):
    with contextlib.suppress(bj.FileError):
        assert all(channel.samples.ndim == 1 for channel in read(content).channels)


@pytest.mark.parametrize(
    ("name", "times", "fs"),
    [
        ("time", TIME, 12_000),
        ("time", TIME - 0.1, 12_000),
        ("time", TIME.round(4), 12_000),
        ("t", TIME.round(3), pytest.approx(12_000, rel=1e-3)),
        ("Time (ms)", (1e3 * TIME).round(3), 12_000),
        ("time_us", (1e6 * TIME).astype(int), 12_000),
        ("timestamp", 1.7e9 + TIME, 12_000),
        ("when", stamps("%Y-%m-%dT%H:%M:%S.%f"), 12_000),
        ("when", stamps("%d.%m.%Y %H:%M:%S.%f"), 12_000),
        ("when", stamps("%m/%d/%Y %I:%M:%S.%f %p"), 12_000),
        ("time_h", TIME / 3600, 12_000),
        ("ts", 1_700_000_000_000 + 2 * np.arange(3000), 500),
        ("time", 45_000.5 + TIME / 86_400, None),
        ("seq", np.arange(3000) % 256, None),
        ("time", 1e3 * TIME, None),
        ("time", TIME % 0.1, None),
        ("", range(3000), None),
    ],
)
def test_time_is_never_the_signal(read, name, times, fs):
    recording = read(table(f"{name},accel\n", times, SIGNAL))
    assert (recording.names, recording.fs) == (["accel"], fs)
    assert np.array_equal(recording.samples, SIGNAL)
    assert bool(recording.notices) == (fs is None and name == "time")


def test_gaps_are_reported_and_do_not_bend_the_rate(read):
    kept = np.r_[:1000, 1500:2000, 2001:3000]
    recording = read(table("time,accel\n", TIME[kept].round(6), SIGNAL[kept]))
    assert recording.fs == 12_000
    assert "2 gap(s), the first before sample 1000; about 501 samples" in recording.notices[0]


@pytest.mark.parametrize(
    ("title", "fs", "rpm"),
    [
        ("Sample rate: 25600 Hz\nSpeed: 1480 rpm", 25_600, 1480),
        ("Sampling Frequency (kHz),25.6\nRPM,900", 25_600, 900),
        ("dt = 0.5 ms", 2000, None),
        ("Sample rate: 25,600", None, None),
        ("Sample rate: 1 MS/s", 1e6, None),
        ("Sample interval [\N{MICRO SIGN}s]: 10", 1e5, None),
        ("Sample rate,25600,25600", 25_600, None),
        ("ODR=1600Hz, FS=16g", 1600, None),
        ("FS=16g", None, None),
        ("dt = 1/1000", None, None),
    ],
)
def test_facts_in_a_title_block(read, title, fs, rpm):
    recording = read(table(f"{title}\nx,y\n", SIGNAL, -SIGNAL))
    assert (recording.names, recording.fs, recording.rpm) == (["x", "y"], fs, rpm)
    assert np.array_equal(recording.samples, SIGNAL)


def test_rates_that_disagree_give_none(read):
    recording = read(table("fs: 1000\ntime,x\n", TIME, SIGNAL))
    assert recording.fs is None
    assert "1000 Hz" in recording.notices[0]


def test_the_default_channel_is_the_vibration(read):
    recording = read(table("spare,rpm,x,state\n", SIGNAL * 0, 900 + SIGNAL, SIGNAL, ["ok"] * 3000))
    assert (recording.channel.name, round(recording.rpm)) == ("x", 900)


@pytest.mark.parametrize("separator", ",;")
def test_femto(read, separator):
    clock = [stamps(part) for part in ("%H", "%M", "%S", "%f")]
    recording = read(
        table("", *([int(n) for n in part] for part in clock), SIGNAL, -SIGNAL, separator=separator)
    )
    assert (len(recording.channels), recording.fs) == (2, 12_000)
    assert np.array_equal(recording.samples, SIGNAL)


def test_ims(read):
    recording = read(table("", *[SIGNAL] * 4, separator="\t"), "2004.02.12.11.42.39")
    assert (len(recording.channels), recording.timestamp) == (4, datetime(2004, 2, 12, 11, 42, 39))


def test_labview(read):
    header = (
        "LabVIEW Measurement\t\nX_Columns\tNo\n***End_of_Header***\n\t\nChannels\t2\t\t\n"
        "Samples\t3000\t3000\t\nY_Unit_Label\tN\tg\t\nDelta_X\t2,5E-4\t2,5E-4\t\n"
        "***End_of_Header***\t\t\t\nX_Value\tforce\tx\tComment\n"
    )
    text = table(header, [""] * 3000, -SIGNAL, SIGNAL, separator="\t").replace(".", ",")
    recording = read(text, "made.lvm")
    assert (recording.names, recording.units, recording.fs) == (["force", "x"], ["N", "g"], 4000)
    assert np.array_equal(recording.samples, SIGNAL)
    twice = read(text + text.split("***\n", 1)[1], "segments.lvm")
    assert (twice.samples.tolist(), twice.fs) == (2 * SIGNAL.tolist(), 4000)


def test_whole_second_stamps_beside_their_fraction(read):
    index = np.arange(3000)
    recording = read(
        table("Time,ms,x\n", [f"10:15:{i // 500:02}" for i in index], index % 500 * 2, SIGNAL)
    )
    assert (recording.names, recording.fs) == (["x"], 500)


def test_an_oscilloscopes_settings_beside_the_table(read):
    settings = ["Record Length,3000,Points", "Source,CH1,"] + [",,"] * 2998
    recording = read(table("", settings, TIME, SIGNAL))
    assert (recording.samples.tolist(), recording.fs) == (SIGNAL.tolist(), 12_000)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("channels", [1, 2, 3])
def test_pandas_column_numbers_are_no_samples(read, rng, channels, index):
    values = rng.standard_normal((100, channels))
    recording = read(pd.DataFrame(values).to_csv(index=index))
    assert np.array_equal([channel.samples for channel in recording.channels], values.T)


def test_a_table_longer_than_what_is_examined(read):
    long = np.tile(SIGNAL, 60)
    text = table("Zeit;Wert in m/s²\n", np.arange(len(long)) / 25_600, long, separator=";")
    recording = read(text.replace(".", ",").encode("utf-16"))
    assert np.array_equal(recording.samples, long)
    assert recording.fs == 25_600


def test_missing_cells_stay_in_place_and_short_columns_end(read):
    recording = read("a,b\n1.5,2.5\n,1.5\n0.5,n/a\n-1.5,0.5\n2.5,\n")
    np.testing.assert_array_equal(recording.channels[0].samples, [1.5, np.nan, 0.5, -1.5, 2.5])
    np.testing.assert_array_equal(recording.channels[1].samples, [2.5, 1.5, np.nan, 0.5])


def test_nan_stays_and_a_blank_line_goes_aloud(read):
    recording = read("a\nNaN\n1.5\n-0.5\nnan\n\n0.5\n1.5\n\n")
    np.testing.assert_array_equal(recording.samples, [np.nan, 1.5, -0.5, np.nan, 0.5, 1.5])
    assert recording.notices == ("1 blank row(s) were left out, from line 6",)


def test_a_row_of_totals_is_no_sample(read):
    for times in (TIME, stamps("%H:%M:%S.%f")):
        recording = read(table("time,x\n", times, SIGNAL) + "Total,12.5\n")
        assert np.array_equal(recording.samples, SIGNAL)
        assert "line 3002" in recording.notices[0]


def test_grouped_thousands(read):
    assert read("a;b\n1.234,5;1,5\n\N{MINUS SIGN}12,25;0,5\n3 000,0;1,0\n").samples.tolist() == [
        1234.5,
        -12.25,
        3000,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("12,5\n13,75\n11,25\n", "decimal mark or a separator"),
        ("a\tb\n987\t1\n1,234\t0\n512\t1\n-640\t0\n", "thousands"),
        ("a,b\n1.5,2\n0.5,oops\n1.5,1\n", "line 3 has text.*oops"),
        ("a,b\n1.5,#DIV/0!\n0.5,2\n1.5,1\n", "line 2 has text"),
        ("a,b\n1.5,2\n0.5,1\n1,5,1\n0.5,1\n", "line 4 has a number"),
        ("<!DOCTYPE html><html>404</html>", "web page"),
        ("time,accel\n", "no numbers"),
        (table("freq,amp\n", TIME, SIGNAL), "not a waveform"),
        (table("time\n", TIME), "only a time axis"),
        (",".join(map(str, SIGNAL[:20])), "samples in rows"),
    ],
    ids=range(10),
)
def test_what_is_unclear_is_refused_with_the_cause(read, text, message):
    with pytest.raises(bj.FileError, match=message):
        read(text)


def test_a_first_row_of_0_and_1_under_a_header_is_data(tmp_path):
    rows = "".join(f"{i / 1000:g},{1 + np.sin(i):g}\n" for i in range(100))
    (tmp_path / "a.csv").write_text(f"time,acc\n{rows}")
    found = bj.read(tmp_path / "a.csv")
    assert (found.names, found.fs, len(found.samples)) == (["acc"], 1000, 100)
