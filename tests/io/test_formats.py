"""The binary formats other than MAT, the limits, and every real file."""

import struct
import sys
import tracemalloc
import wave
import zipfile
import zlib

import h5py
import nptdms
import numpy as np
import pytest
import pyuff
import scipy.io
from numpy.lib import format as npy

import bearing_jax as bj

SIGNAL = np.random.default_rng(0).uniform(-0.9, 0.9, 500)


@pytest.mark.parametrize("width", [1, 2, 3, 4, "float"])
def test_wav_depths_are_scaled_alike(tmp_path, width):
    path, both = tmp_path / "made.wav", np.c_[SIGNAL, -SIGNAL]
    if width == "float":
        scipy.io.wavfile.write(path, 44_100, both.astype("f4"))
    else:
        counts = np.round(both * 2 ** (8 * width - 1)).astype("<i8") + 128 * (width == 1)
        with wave.open(str(path), "wb") as file:
            file.setparams((2, width, 44_100, 0, "NONE", ""))
            file.writeframes(counts.reshape(-1, 1).view("u1")[:, :width].tobytes())
    recording = bj.read(path, channel=1)
    assert recording.fs == 44_100
    np.testing.assert_allclose(recording.samples, -SIGNAL, atol=4e-3 if width == 1 else 2e-5)


def test_npz(tmp_path):
    np.savez_compressed(tmp_path / "made.npz", fs=1000, rpm=900, x=SIGNAL, notes=np.array([{}]))
    recording = bj.read(tmp_path / "made.npz")
    assert (recording.names, recording.fs, recording.rpm) == (["x"], 1000, 900)


def write_uff(path, function_type, axis):
    block = pyuff.prepare_58(
        binary=0,
        func_type=function_type,
        rsp_node=1,
        rsp_dir=1,
        ref_node=1,
        ref_dir=1,
        data=SIGNAL,
        x=np.arange(500) / 48_000,
        id1="drive end",
        abscissa_spacing=1,
        abscissa_spec_data_type=axis,
        ordinate_spec_data_type=12,
        orddenom_spec_data_type=0,
        ordinate_axis_units_lab="g",
    )
    pyuff.UFF(str(path)).write_sets(block, "overwrite")
    return path


def test_uff(tmp_path):
    path = write_uff(tmp_path / "made.uff", 1, 17)
    recording = bj.read(path)
    assert (recording.names, recording.units, recording.fs) == (["drive end"], ["g"], 48_000)
    np.testing.assert_allclose(recording.samples, SIGNAL, atol=1e-6)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(bj.FileError, match="truncated"):
        bj.read(path)
    with pytest.raises(bj.FileError, match="not a waveform"):
        bj.read(write_uff(path, 2, 18))


def test_tdms(tmp_path):
    path, properties = tmp_path / "made.tdms", {"wf_increment": 1 / 25_600, "unit_string": "g"}
    with nptdms.TdmsWriter(path) as writer:
        for half in np.split(SIGNAL, 2):
            writer.write_segment([nptdms.ChannelObject("rig", "x", half, properties)])
    recording = bj.read(path)
    assert (recording.names, recording.units, recording.fs) == (["x"], ["g"], 25_600)
    assert np.array_equal(recording.samples, SIGNAL)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(bj.FileError, match="truncated"):
        bj.read(path)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "nptdms", None)
    (tmp_path / "made.tdms").touch()
    with pytest.raises(bj.BearingError, match=r"\[formats\]"):
        bj.read(tmp_path / "made.tdms")


def huge_npz(path):
    header = {"descr": "|u1", "fortran_order": False, "shape": (10**9,)}
    with zipfile.ZipFile(path, "w") as archive, archive.open("x.npy", "w") as file:
        npy.write_array_header_1_0(file, header)


def huge_mat(path):
    """Compressed variables that each declare 4 GB."""
    scipy.io.savemat(path, {})
    stream = zlib.compress(struct.pack("<II", 14, 4 * 10**9) + bytes(1000))
    path.write_bytes(path.read_bytes() + 3 * (struct.pack("<II", 15, len(stream)) + stream))


def huge_hdf5(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("x", (1, 10**10), "f8", compression="gzip")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def huge_text(path):
    with path.open("w") as file:
        file.write("0.5\n-0.5\n" * 40_000)
        file.truncate(3 * 10**9)  # sparse, so it takes no disk


@pytest.mark.parametrize(
    ("name", "write"),
    [("a.npz", huge_npz), ("a.mat", huge_mat), ("b.mat", huge_hdf5), ("a.csv", huge_text)],
)
def test_a_file_past_the_limits_is_refused_before_memory_is_taken(tmp_path, name, write):
    write(tmp_path / name)
    tracemalloc.start()
    try:
        with pytest.raises(bj.FileError, match="the limit is"):
            bj.read(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 10**8
    finally:
        tracemalloc.stop()
        (tmp_path / name).unlink()


@pytest.mark.parametrize(
    ("name", "shape", "fs", "first"),
    [
        ("Sample_UFF58_ascii.uff", (1, 79_292), 65_536, -0.0147553),
        ("Sample_UFF58b_bin.uff", (1, 79_292), 65_536, -0.0147553),
        ("binary8byte.uff", (1, 250), 100, 0),
        ("femto_acc_00001.csv", (2, 2560), 25_600, 0.552),
        ("long_single_header_multi_ch.lvm", (3, 16_384), 1024, 0.05253),
        ("no_decimal_separator.lvm", (3, 4), 4000, -0.008807),
        ("short.lvm", (2, 10), 25_600, 0.914018),
        ("raw1.tdms", (7, 2000), 50_000, -0.18402661),
        ("raw_timestamps.tdms", (1, 128), 1000, 0),
    ],
)
def test_real_samples_of_each_format(data, name, shape, fs, first):
    recording = bj.read(data / "formats" / name, channel=0)
    assert np.shape([channel.samples for channel in recording.channels]) == shape
    assert (recording.fs, recording.samples[0]) == pytest.approx((fs, first), rel=1e-5)


def test_the_real_spectrum_and_the_ims_snapshots(data):
    with pytest.raises(bj.FileError, match="not a waveform"):
        bj.read(data / "formats/sample_dataset58_psd.uff")
    snapshots = list((data / "ims").iterdir())
    assert len(snapshots) >= 62
    for path in snapshots:
        recording = bj.read(path)
        assert np.array_equal([c.samples for c in recording.channels], np.loadtxt(path).T)
        assert recording.timestamp.strftime("%Y.%m.%d.%H.%M.%S") == path.name
