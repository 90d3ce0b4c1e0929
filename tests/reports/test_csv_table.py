"""The CSV table of results."""

import csv
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bearing_jax as bj
from bearing_jax.reports.csv_table import write_rows


def read(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


def test_values_become_plain_cells(tmp_path):
    rows = [
        {"name": "Pompe à eau, 泵", "level": np.float32(-1.25), "date": datetime(2026, 3, 1, 14)},
        {"level": float("nan"), "kinds": ["gear", "looseness"], "seconds": 1_772_373_601.2},
    ]
    write_rows(tmp_path / "out.csv", rows, columns=["date"])
    assert read(tmp_path / "out.csv") == [
        ["date", "name", "level", "kinds", "seconds"],
        ["2026-03-01 14:00:00", "Pompe à eau, 泵", "-1.25", "", ""],
        ["", "", "", "gear, looseness", "1772373601"],
    ]


@given(st.text(alphabet='=+-@;,"\t\r\n a1', max_size=8))
def test_no_text_starts_a_formula_or_a_row(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("csv") / "out.csv"
    write_rows(path, [{"machine": text, "point": text}])
    for delimiter in ",;":
        _, row = read(path, delimiter=delimiter)
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


def test_it_replaces_only_its_own_unchanged_table(tmp_path):
    path = tmp_path / "out.csv"
    write_rows(path, [{"a": 1}])
    write_rows(path, [{"a": 2}])
    assert read(path) == [["a"], ["2"]]
    path.write_text("machine,point,files\n")
    with pytest.raises(bj.FileError, match="will not write"):
        write_rows(path, [{"a": 3}])
    assert path.read_text() == "machine,point,files\n"
