"""A large plant's route: the first run on a year of recordings, and then the next month's.

Give a number of machines for a smaller plant. The full one takes 1 GB of temporary space.
"""

import resource
import sys
import tempfile
from pathlib import Path

from timing import command, row, table

import bearing_jax as bj

MACHINES = int(sys.argv[1]) if sys.argv[1:] else 150
LINE = ["route", "plant/plant.csv", "--report", "plant.html", "--csv", "results.csv"]


def run(name, folder):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds, peak = command(LINE, folder / "cache", folder)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    files = len(list(folder.glob("plant/*/*/*.mat")))
    size = (folder / "plant.html").stat().st_size / 1e6
    row(name, files, f"{seconds:.1f}", f"{cpu:.1f}", f"{peak:.2f}", f"{size:.1f}")


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    bj.write_plant(folder / "plant", machines=MACHINES, points=4, months=13)
    next_month = {
        file: file.rename(folder / f"later{number}")
        for number, file in enumerate(list(folder.glob("plant/*/*/2027-01-*.mat")))
    }
    table("Run", "Files", "Seconds", "CPU seconds", "Peak (GiB)", "Report (MB)")
    run("First, with an empty cache", folder)
    for file, held in next_month.items():
        held.rename(file)
    run("Next month", folder)
    run("Again, with nothing new", folder)
