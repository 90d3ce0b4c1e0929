import shutil

import numpy as np
import pytest
import scipy.io

import bearing_jax as bj
from bearing_jax.runtime import outcomes


def write(folder, sizes):
    """A snapshot for each size of the fault, or at standstill for None."""
    for number, size in enumerate(sizes, start=1):
        made = bj.simulate("outer", seed=number)
        signal = made.signal + ((size or 0) - 1) * made.impacts
        if size is None:
            signal = 0.01 * (made.signal - made.clean)
        bj.write_signal(folder / f"{number}.mat", signal, fs=made.fs, rpm=made.rpm)
    return folder


def trend(folder, **settings):
    return bj.trend(folder, bearing="6205", **settings)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    bj.write_history(folder, "inner", days=12)
    return folder


def test_a_growing_fault_is_blamed_on_its_own_bearing(history):
    near, far = trend(history).channels
    assert (near.status, near.fault) == ("worsening", "inner")
    assert "2026-01-07" < near.onset < "2026-01-09"
    assert (far.status, far.heard_from) == ("steady", "drive_end")


@pytest.mark.parametrize(
    ("sizes", "status", "onset"),
    [
        ([0, 3], "too_few", None),
        ([0, 0, 0, 0, 2, 0, 0, 2, 2], "steady", None),
        ([0, 0, 0, 2, 2, 2, 0, 0], "steady", None),
        ([2] * 7, "steady", None),
        ([1, 1, 1, 1, 3, 4, 5], "worsening", "5.mat"),
        ([None, None, None, None, 0, 0, 0, None, 0, 0, 2, None, 2, 2], "worsening", "11.mat"),
        ([None] * 3 + [1] * 6, "steady", None),
        ([0, 0, 0, 0, 100, 100, 100], "worsening", "5.mat"),
    ],
    ids=["two", "blips", "repaired", "standing", "growing", "standstill", "started", "sudden"],
)
def test_an_alarm_needs_a_lasting_rise(tmp_path, sizes, status, onset):
    found = trend(write(tmp_path, sizes))
    assert (found.channels[0].status, found.channels[0].onset) == (status, onset)
    assert len(found.skipped) == sizes.count(None)


def test_time_orders_the_snapshots_before_names_do(history, tmp_path):
    for number, path in enumerate(sorted(history.iterdir(), reverse=True)):
        shutil.copy(path, tmp_path / f"{'abcdefghijkl'[number]} {path.name}")
    assert trend(tmp_path).channels[0].status == "worsening"


def test_a_rerun_reads_only_what_is_new(history, tmp_path, monkeypatch):
    folder = shutil.copytree(history, tmp_path / "copy")
    before = trend(folder)
    (folder / "2026-01-13_12-00-00.mat").write_text("still being written")
    scipy.io.savemat(folder / "2026-01-14_12-00-00.mat", {"drive_end": np.zeros(999), "fs": 1e4})
    read, attempt = [], outcomes.attempt

    def spy(work, file):
        read.append(file.name)
        return attempt(work, file)

    # A spy inside the work itself would make it another job, which the cache does not know.
    monkeypatch.setattr(outcomes, "attempt", spy)
    after = trend(folder)
    assert sorted(read) == list(after.skipped) == [f"2026-01-{d}_12-00-00.mat" for d in (13, 14)]
    assert after.channels[0][:5] == before.channels[0][:5]
    trend(folder, rpm=1800)
    assert len(read) == 2 + 14


def test_a_trend_needs_a_rate(tmp_path):
    np.save(tmp_path / "1.npy", np.random.default_rng(0).standard_normal(9999))
    with pytest.raises(bj.BearingError, match="--fs"):
        trend(tmp_path, rpm=1800)


def test_a_machine_stands_for_the_keywords(history):
    found = bj.trend(history, machine=bj.Machine(bearing="6205", unit="mm/s"), unit="g")
    assert found.snapshots == trend(history, unit="g").snapshots
    assert found.settings == {"unit": "g", "orders": tuple(bj.BEARINGS["6205"])}
    with pytest.raises(bj.InputError, match="one rpm"):
        trend(history, machine=bj.Machine(rpm=[900, 1800]))
    with pytest.raises(TypeError, match="rmp"):
        trend(history, rmp=1797)


def test_a_wrong_bearing_does_not_hide_a_rise(history):
    near, _ = bj.trend(history, bearing="ZA-2115").channels
    assert (near.status, near.fault) == ("worsening", None)


def test_a_neighbours_fault_does_not_hide_a_channels_own(tmp_path):
    for day, size in enumerate([0, 0, 0, 1, 1, 1]):
        outer, inner, sound = (
            bj.simulate(kind, seed=day) for kind in ("outer", "inner", "healthy")
        )
        sensors = {
            "a": sound.signal + size * (1.5 * outer.impacts + 2 * inner.impacts),
            "b": sound.signal + size * 6 * inner.impacts,
        }
        scipy.io.savemat(tmp_path / f"{day}.mat", sensors | {"fs": 12_000, "rpm": 1797})
    assert [channel.fault for channel in trend(tmp_path).channels] == ["outer", "inner"]
