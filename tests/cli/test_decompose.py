import json
import subprocess
import sys

import numpy as np
import pytest
import scipy.io
from references import textbook_vmd, tones, worst_gap

import bearing_jax as bj

AXES = np.array([tones(1000, 0.05, 0.3), tones(1000, 0.3), 0.5 * tones(1000, 0.05)])


@pytest.fixture
def pump(tmp_path):
    table = np.column_stack([np.arange(1000) / 1000, *AXES, np.full(1000, 1480.0)])
    header = "time (s),acc x (g),acc y (g),acc z (g),rpm"
    np.savetxt(tmp_path / "pump.csv", table, delimiter=",", header=header, comments="")
    return tmp_path / "pump.csv"


def run(line, folder):
    command = [sys.executable, "-m", "bearing_jax", *line.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_command_writes_the_modes_of_all_axes_and_goes_on_past_a_bad_file(pump):
    (pump.parent / "broken.mat").write_text("broken")
    done = run("decompose . --method mvmd --modes 2 --tol 0 --max-iter 40 --json", pump.parent)
    assert done.returncode == 1
    assert "broken.mat" in done.stderr
    fields = json.loads(done.stdout)
    assert fields["channels"] == ["acc x", "acc y", "acc z"]
    np.testing.assert_allclose(fields["centers"], [50, 300], atol=0.5)
    np.testing.assert_allclose(fields["shares"], [1.25 / 3.25, 2 / 3.25], atol=0.02)
    stored = scipy.io.loadmat(pump.parent / "pump_modes.mat")
    assert worst_gap(stored["modes"], textbook_vmd(AXES, 2, 2000, 40)[0]) < 1e-3


@pytest.mark.parametrize("ending", [".mat", ".npz", ".npy", ".csv", ".wav"])
def test_every_format_reads_back(pump, ending):
    output = pump.with_name("out" + ending)
    found = bj.decompose_file(pump, output, method="svmd")
    expected = [*found.modes] + [found.residual] * (ending != ".npy")
    written = bj.read(output)
    np.testing.assert_allclose(
        [c.samples for c in written.channels[: len(expected)]], expected, atol=1e-6
    )
    assert ending == ".npy" or written.fs == pytest.approx(1000)


def test_a_users_file_and_a_wrong_setting_are_refused(pump):
    before = pump.read_bytes()
    with pytest.raises(bj.FileError, match="it is an input"):
        bj.decompose_file(pump, pump)
    assert pump.read_bytes() == before
    with pytest.raises(bj.InputError, match="not tau"):
        bj.decompose_file(pump, pump.with_name("out.mat"), method="svmd", tau=0.1)
