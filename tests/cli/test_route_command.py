"""`route` as a scheduled job runs it, and the files that it writes."""

import csv
import json
import re
import subprocess
import sys

import pytest

import bearing_jax as bj

HOSTILE = "=1+1 <script>\x1b[2J"


def run(line, folder):
    command = [sys.executable, "-m", "bearing_jax", *line.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    """A failing pump with a hostile name, and a sound fan whose newest file at one point is cut."""
    folder = tmp_path_factory.mktemp("plant")
    assert run("simulate -o . --plant --machines 2 --months 3", folder).returncode == 0
    table = folder / "plant.csv"
    table.write_text(table.read_text().replace("P-101 Feed pump", HOSTILE))
    cut = folder / "F-102/motor-NDE/2026-03-12.mat"
    cut.write_bytes(cut.read_bytes()[:1000])
    return folder


def test_json_csv_and_the_exit_status(plant):
    done = run("route plant.csv --json --csv out.csv --fail-on plan", plant)
    assert done.returncode == 3
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["error:", "Wrote"]
    pump, fan = map(json.loads, done.stdout.splitlines())
    assert (pump["machine"], pump["priority"], fan["priority"]) == (HOSTILE, "act", "retake")
    assert {"action", "zone", "findings", "change"} <= pump.keys()
    near = pump["points"][0]
    assert (near["point"], near["verdict"], near["findings"]) == ("motor DE", "outer", [])
    assert {"priority", "status"} <= near.keys()

    rows = list(csv.DictReader((plant / "out.csv").read_text("utf-8-sig").splitlines()))
    assert len({(row["machine"], row["point"], row["date"]) for row in rows}) == len(rows) == 12
    assert rows[0]["machine"].startswith("'=1+1")
    latest = [row for row in rows if row["latest"] == "True"]
    points = pump["points"] + fan["points"]
    assert [row["priority"] for row in latest] == [point["priority"] for point in points]
    assert float(latest[0]["velocity_mm_s"]) == pytest.approx(near["velocity_mm_s"], rel=1e-5)
    assert latest[-1]["error"]


def test_text_and_the_report(plant):
    done = run("route plant.csv --report out.html --velocity-unit in/s", plant)
    assert done.returncode == 1  # for the file that is cut
    assert done.stdout.splitlines()[1].startswith(r"act     =1+1 <script>\x1b[2J (worse")
    page = (plant / "out.html").read_text(encoding="utf-8")
    assert not re.search(r"<script|https?:|src=", page)
    first_page, behind = page.split('<div class="analyst">')
    assert re.findall("<th>(.*?)</th>", first_page) == [
        *("Machine", "Date", "Priority", "Action", "Change")
    ]
    assert "<svg" not in first_page
    for shown in (">1X<", ">2 BPFO<", "Trend of the overall velocity, in/s", "2026-03-12.mat"):
        assert shown in behind
    assert set(re.findall(r'href="#(\w+)"', page)) == set(re.findall(r' id="(\w+)"', page))


def test_the_table_is_never_written_over(plant):
    before = (plant / "plant.csv").read_text()
    done = run("route plant.csv --csv plant.csv", plant)
    assert (done.returncode, done.stdout) == (1, "")
    assert (plant / "plant.csv").read_text() == before


def test_a_report_outlives_its_recordings(tmp_path):
    found = bj.route(bj.write_plant(tmp_path, machines=1, points=1, months=2))
    (tmp_path / "P-101/motor-DE/2026-02-12.mat").unlink()
    bj.write_report(tmp_path / "out.html", found)
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "The spectra cannot be shown" in page
    assert page.count("<svg") == 2
