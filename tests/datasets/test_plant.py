"""The simulated plant."""

import csv

import numpy as np
import pytest

import bearing_jax as bj


def test_the_table_names_a_folder_of_monthly_recordings_in_g(tmp_path):
    table = bj.write_plant(tmp_path, machines=7, points=1, months=2, seconds=0.1)
    rows = list(csv.DictReader(table.read_text().splitlines()))
    names = [sorted(file.name for file in (tmp_path / row["files"]).iterdir()) for row in rows]
    assert names == [["2026-01-12.mat", "2026-02-12.mat"]] * 6 + [["2026-01-12.mat"]]
    assert [row["replaced"] for row in rows] == [""] * 5 + ["2026-02-01", ""]
    recording = bj.read(tmp_path / rows[0]["files"] / "2026-02-12.mat")
    assert (recording.fs, recording.channel.unit) == (25_600, "g")
    assert np.std(recording.samples) == pytest.approx(3.0, rel=0.02)


def test_only_an_earlier_simulation_is_replaced(tmp_path):
    settings = {"machines": 1, "points": 1, "months": 2, "seconds": 0.1}
    bj.write_plant(tmp_path, **settings)
    table = bj.write_plant(tmp_path, seed=1, **settings)
    with pytest.raises(bj.FileError, match="only part of the simulation"):
        bj.write_plant(tmp_path, **settings | {"months": 1})
    table.write_text("my own table")
    with pytest.raises(bj.FileError, match="will not replace"):
        bj.write_plant(tmp_path, **settings)
    assert table.read_text() == "my own table"
