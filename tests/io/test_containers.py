"""Workbooks, Parquet, HDF5, JSON and FLAC, and the older formats against their specifications."""

import json
import struct
import zipfile

import h5py
import hdf5storage
import nptdms
import numpy as np
import pandas as pd
import pytest
import pyuff
import scipy.io
import soundfile

import bearing_jax as bj

X, Y = np.random.default_rng(0).uniform(-0.9, 0.9, (2, 1200)).round(4)
TIME = np.arange(1200) / 1000
TABLE = pd.DataFrame({"time": TIME, "a (g)": X, "b (g)": Y})
DATED = TABLE.assign(time=pd.Timestamp("2025-03-04") + pd.to_timedelta(np.arange(1200), "ms"))


def as_json(document):
    return lambda path: path.write_text(json.dumps(document))


def titled_workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame([["Sample rate", 1000]]).to_excel(book, sheet_name="Info", header=False)
        TABLE.iloc[:, 1:].to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)


def parquet_with_attributes(path):
    table = pd.DataFrame({"a": X, "b": Y})
    table.attrs = {"sample_rate": 1000, "unit": "g"}
    table.to_parquet(path)


def hdf5_with_attributes(path):
    with h5py.File(path, "w") as file:
        file.attrs["fs"] = 1000
        file["a"], file["b"] = X, Y
        file["a"].attrs["units"] = file["b"].attrs["units"] = np.bytes_("g")


def hdf5_matrix(path):
    with h5py.File(path, "w") as file:
        file["run/data"] = np.c_[TIME, X, Y]
        file["run/data"].attrs.update(columns=["time", "a", "b"], units=["s", "g", "g"])


def hdf5_records(path):
    with h5py.File(path, "w") as file:
        file["log"] = TABLE.to_records(index=False)


AXES = [{"axis": "a", "values": X.tolist()}, {"axis": "b", "values": Y.tolist()}]
WRITERS = {
    "plain.xlsx": lambda path: TABLE.to_excel(path, index=False),
    "short dated.xlsx": lambda path: DATED.to_excel(path),
    "titled.xlsx": titled_workbook,
    "text.xls": lambda path: TABLE.to_csv(path, sep="\t", index=False),
    "text.log": lambda path: TABLE.to_csv(path, index=False),
    "plain.parquet": TABLE.to_parquet,
    "dated.parquet": lambda path: DATED.set_index("time").tz_localize("UTC").to_parquet(path),
    "attributes.parquet": parquet_with_attributes,
    "parquet.csv": TABLE.to_parquet,
    "attributes.h5": hdf5_with_attributes,
    "matrix.h5": hdf5_matrix,
    "records.h5": hdf5_records,
    "arrays.json": as_json({"sampleRate": "1000", "unit": "g", "a": X.tolist(), "b": Y.tolist()}),
    "axes.json": as_json({"meta": {"odr_hz": 1000, "units": "g"}, "axes": AXES}),
    "matrix.json": as_json(
        {"interval_ms": 1, "channels": ["a (g)", "b (g)"], "v": np.c_[X, Y].tolist()}
    ),
    "described.json": as_json(
        {
            "interval_ms": 1,
            "sensors": [{"name": name, "units": "g"} for name in "ab"],
            "values": np.c_[X, Y].tolist(),
        }
    ),
    "numbered.json": as_json(
        {"odr": "1kHz", "unit": "g", "data": {i: {"a": X[i], "b": Y[i]} for i in range(1200)}}
    ),
    "with a spectrum.json": as_json(
        {
            "fs": {"value": 1, "unit": "kHz"},
            "a (g)": X.tolist(),
            "b (g)": Y.tolist(),
            "fft": X.tolist(),
        }
    ),
    "packets.json": as_json(
        [
            {
                "ts": 1_700_000_000_000 + i,
                "a (g)": X[i : i + 24].tolist(),
                "b (g)": Y[i : i + 24].tolist(),
            }
            for i in range(0, 1200, 24)
        ]
    ),
    "columns.json": TABLE.to_json,
    "split.json": lambda path: TABLE.to_json(path, orient="split"),
    "records.json": lambda path: DATED.to_json(path, orient="records", date_format="iso"),
    "lines.jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_container_gives_the_same_recording(tmp_path, name):
    WRITERS[name](tmp_path / name)
    found = bj.read(tmp_path / name)
    assert (found.names, found.units, found.fs) == (["a", "b"], ["g", "g"], 1000)
    np.testing.assert_allclose([channel.samples for channel in found.channels], [X, Y], atol=1e-12)
    assert bj.read(tmp_path / name, columns="b").names == ["b"]


@pytest.mark.parametrize("name", ["plain.xlsx", "plain.parquet", "matrix.h5", "axes.json"])
def test_a_cut_container_is_refused_in_our_words(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(bj.FileError, match="truncated") as refusal:
        bj.read(path)
    assert "Error" not in str(refusal.value)


CAPTURES = pd.DataFrame(
    {"timestamp": [1_700_000_000, 1_700_003_600], "fs": 1000, "wave": [X.tolist(), Y.tolist()]}
)


@pytest.mark.parametrize("name", ["a.parquet", "a.json", "a.jsonl"])
def test_a_capture_in_each_row(tmp_path, name):
    if name == "a.parquet":
        CAPTURES.to_parquet(tmp_path / name)
    else:
        CAPTURES.to_json(tmp_path / name, orient="records", lines=name == "a.jsonl")
    first, second = bj.read_all(tmp_path / name)
    np.testing.assert_allclose([first.samples, second.samples], [X, Y])
    assert (first.fs, (second.timestamp - first.timestamp).total_seconds()) == (1000, 3600)


def test_counts_with_a_scale_lose_their_unit(tmp_path):
    as_json({"unit": "g", "scale": 0.002, "x": (X * 500).astype(int).tolist()})(tmp_path / "a.json")
    found = bj.read(tmp_path / "a.json")
    assert found.units == [None] and "`scale`" in found.notices[0]


def test_flac(tmp_path):
    soundfile.write(path := tmp_path / "a.flac", np.tile(np.c_[X, Y], (9, 1)), 48_000, "PCM_24")
    found = bj.read(path, channel=1)
    assert found.fs == 48_000
    np.testing.assert_allclose(found.samples[:1200], Y, atol=1e-6)
    path.write_bytes(path.read_bytes()[:40_000])
    with pytest.raises(bj.FileError, match="truncated"):
        bj.read(path)


@pytest.mark.parametrize("name", ["plain.parquet", "matrix.h5", "a.flac"])
def test_the_limit_is_checked_before_loading(tmp_path, monkeypatch, name):
    WRITERS.get(name, lambda path: soundfile.write(path, X, 8000))(tmp_path / name)
    monkeypatch.setattr("bearing_jax.io.limits.MAX_SAMPLES", 1000)
    loaders = ["pyarrow.parquet.ParquetFile.read", "h5py.Dataset.__getitem__"]
    for loader in [*loaders, "soundfile.SoundFile.read"]:
        monkeypatch.setattr(loader, lambda *_, **__: pytest.fail("loaded"))
    with pytest.raises(bj.FileError, match="the limit is 1,000"):
        bj.read(tmp_path / name)


def test_huge_workbooks_and_json_are_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", '<dimension ref="A1:XFD1048576"/>')
    with (tmp_path / "a.json").open("w") as file:
        file.truncate(2 * 10**9)  # sparse, so it takes no disk
    for name in ("a.xlsx", "a.json"):
        with pytest.raises(bj.FileError, match="the limit is"):
            bj.read(tmp_path / name)
        (tmp_path / name).unlink()


@pytest.mark.parametrize(
    ("total", "data", "extra"),
    [(36, 0, b""), (0x6000_1024, None, b""), (0x7FFF_F024, 0x7FFF_F000, b""), (None, None, b"..")],
)
def test_wav_headers_that_recorders_leave(tmp_path, total, data, extra):
    counts = (np.c_[X, Y] * 2**15).astype("<i2")
    scipy.io.wavfile.write(path := tmp_path / "a.wav", 8000, counts)
    content = bytearray(path.read_bytes() + extra)
    struct.pack_into("<I", content, 4, len(content) - 8 if total is None else total)
    struct.pack_into("<I", content, 40, len(content) - 44 if data is None else data)
    path.write_bytes(content)
    np.testing.assert_array_equal(bj.read(path, channel=1).samples, counts[:, 1] / 2**15)


def test_rf64(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", X, 8000, "FLOAT", format="RF64")
    np.testing.assert_allclose(bj.read(path).samples, X, atol=1e-7)
    path.write_bytes(path.read_bytes()[:2400])
    with pytest.raises(bj.FileError, match="truncated"):
        bj.read(path)


def summary(path):
    return [(one.name, one.fs, one.unit) for one in bj.read(path).channels]


def test_mat_73_has_one_order_and_leaves_out_what_is_no_signal(tmp_path):
    variables = {"c": X, "a": Y, "b": -X, "mask": X > 0, "note": "a long note " * 200, "fs": 10.0}
    hdf5storage.savemat(str(path := tmp_path / "a.mat"), variables, store_python_metadata=False)
    with h5py.File(path, "r+") as file:
        file["#subsystem#/MCOS"] = X
        file["when"] = np.arange(600, dtype="u4")
        file["when"].attrs.update(MATLAB_class=np.bytes_("datetime"), MATLAB_object_decode=3)
    assert summary(path) == [(name, 10, None) for name in "abc"]


def matlab_object(kind):
    def element(tag, content):
        return struct.pack("<II", tag, len(content)) + content + bytes(-len(content) % 8)

    def flags(number):
        return element(6, struct.pack("<II", number, 0))

    ids = flags(13) + element(5, struct.pack("<ii", 1, 1)) + element(1, b"") + element(6, bytes(4))
    names = b"".join(element(1, name) for name in (b"v", b"MCOS", kind))
    return element(14, flags(17) + names + element(14, ids))


def test_mat_objects_and_masks(tmp_path):
    scipy.io.savemat(path := tmp_path / "a.mat", {"mask": X > 0, "x": X})
    path.write_bytes(path.read_bytes() + matlab_object(b"datetime") + matlab_object(b"string"))
    assert bj.read(path).names == ["x"]
    path.write_bytes(path.read_bytes()[:128] + matlab_object(b"timetable"))
    with pytest.raises(bj.FileError, match=r"timetable.*export"):
        bj.read(path)


@pytest.mark.parametrize(
    ("variables", "rates"),
    [
        ({"p": {"x": X, "t": TIME}, "q": {"x": Y, "t": TIME / 2}}, [1000, 2000]),
        ({"p": {"t": TIME, "x": X}, "q": {"x": Y}}, [1000, None]),
        ({"p": {"fs": 5, "x": X}, "q": {"x": Y}}, [5, None]),
        ({"t1": TIME, "t2": TIME / 2, "x1": X, "x2": Y}, [1000, 2000]),
        (
            {"X": [{"Data": TIME[:99]}, {"Data": TIME / 8}], "Y": [{"Data": X[:99]}, {"Data": Y}]},
            [1000, 8000],
        ),
        ({"freq": 9 * TIME[:500], "amp": Y[:500], "t": TIME, "x": X}, [1000]),
    ],
)
def test_each_signal_has_its_own_clock(tmp_path, variables, rates):
    scipy.io.savemat(tmp_path / "a.mat", variables)
    assert [fs for _, fs, _ in summary(tmp_path / "a.mat")] == rates


def test_testlab_values_are_brought_to_their_unit(tmp_path):
    quantity = {"label": "g", "unit_transformation": {"factor": 1 / 9.80665, "offset": 0.0}}
    signal = {
        "x_values": {"increment": 1 / 25_600, "quantity": {"label": "s"}},
        "y_values": {"values": 9.80665 * X, "quantity": quantity},
    }
    scipy.io.savemat(tmp_path / "a.mat", {"Signal": signal})
    found = bj.read(tmp_path / "a.mat")
    assert (found.fs, found.units) == (25_600, ["g"])
    np.testing.assert_allclose(found.samples, X)


def test_tdms_groups(tmp_path):
    channels = [
        ("fft", "x", Y, {"wf_increment": 2.0, "wf_xunit_string": "Hz"}),
        ("ms", "x", X, {"wf_increment": 1000 / 25_600, "wf_xunit_string": "ms"}),
        ("p", "x", X, {}),
        ("p", "time", TIME, {}),
        ("q", "x", Y, {}),
        ("q", "time", TIME / 2, {}),
        ("slow", "rpm", np.full(5, 1480.0), {}),
    ]
    with nptdms.TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment([nptdms.ChannelObject(*channel) for channel in channels])
    found = bj.read(tmp_path / "a.tdms")
    rates = [(one.name, one.fs) for one in found.channels[:3]]
    assert (rates, found.rpm) == ([("ms.x", 25_600), ("p.x", 1000), ("q.x", 2000)], 1480)


def test_uff_names_quantities_units_and_truncation(tmp_path):
    def block(point, direction, quantity, unit):
        return pyuff.prepare_58(
            binary=0, func_type=1, rsp_ent_name=point, rsp_node=1, rsp_dir=direction, ref_node=1,
            ref_dir=1, data=X, x=TIME, id1="Time record", abscissa_spacing=1,
            abscissa_spec_data_type=17, ordinate_spec_data_type=quantity,
            orddenom_spec_data_type=0, ordinate_axis_units_lab=unit,
        )  # fmt: skip

    system = pyuff.prepare_164(
        units_code=5, temp_mode=1, length=1000.0, force=1000.0, temp=1.0, temp_offset=273.15
    )
    blocks = [block("tip", 1, 13, "NONE"), block("DE", -3, 12, "NONE"), block("DE", 2, 12, "m/s#")]
    pyuff.UFF(str(path := tmp_path / "a.ufb")).write_sets([system, *blocks], "overwrite")
    path.write_bytes(path.read_bytes().replace(b"m/s#", b"m/s\xb2"))
    expected = [("tip +X", 1000, None), ("DE -Z", 1000, "mm/s^2"), ("DE +Y", 1000, "m/s²")]
    assert (summary(path), bj.read(path).selected) == (expected, 1)
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(bj.FileError, match="truncated"):
        bj.read(path)


quiet_pytables = pytest.mark.filterwarnings(
    "ignore:serializing objects", r"ignore:\s*your performance"
)


@pytest.mark.parametrize("layout", ["fixed", "table"])
@pytest.mark.parametrize(
    "frame",
    [TABLE, TABLE.set_index("time"), DATED.assign(ok=True, note="x"), DATED.set_index("time")],
)
@quiet_pytables
def test_a_pandas_store(tmp_path, frame, layout):
    frame.to_hdf(tmp_path / "a.h5", key="run", format=layout, complevel=int(layout == "table"))
    found = bj.read(tmp_path / "a.h5")
    assert (found.names, found.fs, found.units) == (["a", "b"], 1000, ["g", "g"])
    np.testing.assert_array_equal([one.samples for one in found.channels], [X, Y])


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (TABLE, {"complib": "blosc", "complevel": 5}, "compressed with blosc"),
        (TABLE.assign(run=1).set_index(["run", "time"]), {}, "MultiIndex"),
        (TABLE.assign(sensor=["left", "right"] * 600), {}, "pickled its column `sensor`"),
    ],
)
@quiet_pytables
def test_a_pandas_store_is_refused_with_the_cause(tmp_path, frame, options, cause):
    frame.to_hdf(tmp_path / "a.h5", key="run", **options)
    with pytest.raises(bj.FileError, match=cause):
        bj.read(tmp_path / "a.h5")


MANY = pd.DataFrame(X.reshape(4, 300)).add_prefix("s")
LISTED = pd.DataFrame({"wave": MANY.to_numpy().tolist()})


@pytest.mark.parametrize(
    ("name", "frame", "limit"),
    [
        ("a.parquet", TABLE, "CHANNELS"),
        ("a.parquet", MANY, "RECORDINGS"),
        ("a.parquet", LISTED, "RECORDINGS"),
        ("a.csv", MANY, "RECORDINGS"),
        ("a.csv", LISTED, "RECORDINGS"),
    ],
)
def test_columns_and_recordings_are_counted_before_loading(
    tmp_path, monkeypatch, name, frame, limit
):
    (frame.to_csv if name == "a.csv" else frame.to_parquet)(tmp_path / name, index=False)
    monkeypatch.setattr(f"bearing_jax.io.limits.MAX_{limit}", 2)
    loaders = ["pyarrow.parquet.ParquetFile.read", "bearing_jax.io.text.source.Source.lines"]
    for loader in [*loaders, "pandas.read_csv"]:
        monkeypatch.setattr(loader, lambda *_, **__: pytest.fail("loaded"))
    with pytest.raises(bj.FileError, match=r"the limit is 2$"):
        bj.read_all(tmp_path / name)


def test_a_unit_of_time_since_a_date(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["a"], file["time"] = X, TIME * 500
        file["time"].attrs["units"] = "milliseconds since 2024-01-01"
    assert bj.read(tmp_path / "a.h5").fs == 2000
