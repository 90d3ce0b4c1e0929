import time
from pathlib import Path

import bearing_jax as bj


def files(folder, count):
    for number in range(count):
        (folder / f"{number}.csv").write_text(str(number))
    return [folder]


def test_results_keep_their_order_and_a_bad_file_stops_nothing(tmp_path):
    def work(file):
        time.sleep(0.02 * (int(file.stem) % 2))
        if file.stem == "3":
            raise bj.FileError("bad")
        return int(file.read_text())

    outcomes = list(bj.map_files(work, files(tmp_path, 12)))
    assert [one.error or one.result for one in outcomes] == [0, 1, 2, "bad", *range(4, 12)]


def test_a_rerun_does_only_what_is_unfinished_or_changed(tmp_path):
    def work(file):
        file.with_suffix(".out").write_text(file.read_text())
        return str(file.with_suffix(".out"))

    def redone(job="copy"):
        outcomes = bj.map_files(work, [tmp_path], job=job, wrote=lambda result: [result])
        return [int(Path(one.file).stem) for one in outcomes if not one.remembered]

    killed = bj.map_files(work, files(tmp_path, 4), job="copy", wrote=lambda result: [result])
    next(killed)
    assert redone() == [1, 2, 3]
    assert redone() == []
    (tmp_path / "1.csv").write_text("changed")
    (tmp_path / "2.out").unlink()
    assert redone() == [1, 2]
    assert redone("another job") == [0, 1, 2, 3]
