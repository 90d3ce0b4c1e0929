"""Whatever a folder holds is read, or named as left out."""

import pytest

import bearing_jax as bj
from bearing_jax.io.folders import expand


def test_every_entry_is_read_or_named(tmp_path, caplog):
    read = ["model-2.mat", "notes-1.mat", "x.mat", "y_denoised-2.mat"]
    left_out = ["README.txt", "model-2.npz", "x.docx", "x_denoised.mat"]
    for name in (*read, *left_out, ".hidden.mat"):
        (tmp_path / name).touch()
    (tmp_path / "more").mkdir()
    (tmp_path / "broken.mat").symlink_to("absent")
    (tmp_path / "loop.mat").symlink_to("loop.mat")
    assert [path.name for path in expand([tmp_path])] == read
    for name in (*left_out, "more", "broken.mat", "loop.mat"):
        assert name in caplog.text
    assert "hidden" not in caplog.text


def test_a_data_set_names_what_it_leaves_out(tmp_path, caplog, rng):
    for name in ("good/model-2.mat", "bad/day/notes-1.mat"):
        bj.write_signal(tmp_path / name, rng.standard_normal(99))
    (tmp_path / "bad/day/x.docx").touch()
    (tmp_path / "bad/back").symlink_to(tmp_path)
    (tmp_path / "gone").symlink_to("absent")
    (tmp_path / "vacant").mkdir()
    assert [example.label for example in bj.load_dataset(tmp_path)] == ["bad", "good"]
    for name in ("x.docx", "back", "gone", "vacant"):
        assert name in caplog.text
    (tmp_path / "manifest.csv").write_text("file,label\ngood/model-2.mat,good\n")
    bj.load_dataset(tmp_path)
    assert "notes-1.mat (not in the manifest)" in caplog.text


def test_a_trend_names_what_it_leaves_out_and_resumes(tmp_path, caplog, monkeypatch):
    bj.write_history(tmp_path, days=2, seconds=1)
    (tmp_path / "2025").mkdir()
    first = bj.trend(tmp_path, bearing="6205")
    assert "2025 (a subfolder)" in caplog.text
    monkeypatch.setattr(
        "bearing_jax.runtime.outcomes.attempt", lambda *_: pytest.fail("done again")
    )
    assert bj.trend(tmp_path, bearing="6205").snapshots == first.snapshots
