"""The plant table, as people fill it in."""

from datetime import datetime

import pytest

import bearing_jax as bj
from bearing_jax.monitoring.plant.table import read_plant


@pytest.fixture
def read(tmp_path):
    for name in ("de/1.mat", "de/2.mat", "nde_10.mat", "nde_9.mat", "run [1].mat"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def read(*lines, encoding="utf-8", **options):
        (tmp_path / "plant.csv").write_text("\n".join(lines), encoding=encoding)
        return read_plant(tmp_path / "plant.csv", **options)

    return read


@pytest.mark.parametrize(
    ("column", "cell", "keywords"),
    [
        ("rpm", "1480 rpm", {"rpm": 1480.0}),
        ("Speed (rpm)", "1479,5", {"rpm": 1479.5}),
        ("rpm", "600:1500", {"rpm_range": (600, 1500)}),
        ("rpm", "600 - 1500", {"rpm_range": (600, 1500)}),
        ("bearing", "SKF 6309-2RS/C3", {"bearing": "SKF 6309-2RS/C3"}),
        ("bearing", "6309/6207", {"bearing": ["6309", "6207"]}),
        ("bearing", "6309 + NU 210 ECP", {"bearing": ["6309", "NU 210 ECP"]}),
        ("bearing", "6309, NU 210 ECP", {"bearing": ["6309", "NU 210 ECP"]}),
        ("bearing", "n/a", {}),
        ("Power (kW)", "7,5 kW", {"power_kw": 7.5}),
        ("foundation", "Flexible", {"foundation": "flexible"}),
        ("teeth", "23/61", {"teeth": [23, 61]}),
        ("vanes", "5.0", {"vanes": 5}),
        ("mains", "60 Hz", {"mains": 60}),
        ("sensitivity", "10,2 mV/g", {"sensitivity": "10.2mV/g"}),
        ("velocity_limits", "2,3 / 4,5 / 7,1", {"velocity_limits": (2.3, 4.5, 7.1)}),
        ("peak_limits", "2.5,10", {"peak_limits": (2.5, 10)}),
        ("Notes", "leaks oil", {}),
    ],
)
def test_a_cell_means_what_its_option_does(read, column, cell, keywords):
    [row] = read(f"Machine;Point;Files;{column}", f"Süd;DE;de;{cell}", encoding="cp1252")
    assert (row.machine_name, repr(row.machine)) == ("Süd", repr(bj.Machine(**keywords)))


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("de", ["1.mat", "2.mat"]),
        (".\\de\\", ["1.mat", "2.mat"]),
        ("nde_*", ["nde_9.mat", "nde_10.mat"]),
        ("run [1].mat", ["run [1].mat"]),
        (".", ["nde_9.mat", "nde_10.mat", "run [1].mat"]),
    ],
)
def test_files_are_found_from_the_table(read, cell, names):
    [row] = read("machine,point,files", f"P1,DE,{cell}")
    assert [file.name for file in row.files] == names


def test_every_problem_is_reported_by_its_line(read):
    with pytest.raises(bj.InputError) as raised:
        read(
            "Monthly route",
            "machine,point,files,rpm,bearing,foundation,replaced",
            "P1,DE,de,fast,9999,soft,",
            "p1,de,de,1480,,,",
            ",NDE,de,625:00:00,,,last May",
            "P2,DE,lost,1480,,,01/02/2025",
            "P3,DE,de,1480,6309,rigid,,extra",
            "P4,DE,de,1480,6309,rigid,",
        )
    expected = [
        (3, "`rpm`"),
        (3, "unknown bearing '9999'"),
        (3, "foundation"),
        (4, "on line 3 too"),
        (5, "`machine` is empty"),
        (5, "600-1500"),
        (5, "'last May' is not a date"),
        (6, "two ways"),
        (6, "'lost'"),
        (7, "more cells"),
    ]
    for message, (line, words) in zip(str(raised.value).splitlines()[1:], expected, strict=True):
        assert message.startswith(f"line {line}: ")
        assert words in message


def test_a_point_without_recordings_stops_nothing(read, caplog):
    rows = read("machine,point,files", "Boiler house,,", "P1,DE,de", "P1,NDE,lost", "P2,DE,")
    assert [bool(row.no_files) for row in rows] == [False, True, True]
    assert "line 4: no recording found in 'lost'" in caplog.text


def test_a_table_that_finds_no_recording_at_all_is_refused(read):
    with pytest.raises(bj.InputError, match="line 2: no recording"):
        read("machine,point,files", "P1,DE,lost")


def test_one_date_settles_the_order_of_the_column(read):
    first, second = read(
        "machine;point;files;replaced",
        "P1;DE;de;01/02/2025",
        'P2;DE;de;"28/03/2024, 2025-06-15; Jul 4, 2025"',
    )
    assert first.replaced == [datetime(2025, 2, 1)]
    assert second.replaced == [datetime(2024, 3, 28), datetime(2025, 6, 15), datetime(2025, 7, 4)]


def test_defaults_fill_only_empty_cells(read):
    rows = read(
        "machine,point,files,unit", "P1,DE,de,", "P1,NDE,de,mm/s", defaults=bj.Machine(unit="g")
    )
    assert [row.machine.unit for row in rows] == ["g", "mm/s"]


def test_a_misspelt_column_is_pointed_out(read, caplog):
    read("machine,point,files,fundation", "P1,DE,de,flexible")
    assert "is it `foundation`?" in caplog.text
