import json
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import bearing_jax as bj
from bearing_jax.runtime import cache
from bearing_jax.studies import baselines
from bearing_jax.studies.classification import Classification
from bearing_jax.studies.plan import read_plan
from bearing_jax.studies.runner import jobs_of

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
SHIPPED = sorted(EXPERIMENTS.glob("*.toml"))
SMALL = """
seeds = 2

[[tables]]
name = "models"
kind = "classification"
figures = ["curves", "confusion", "tsne", "trend"]
cases = [{ model = "gat", published = "100 %" }, { model = "forest" }]

[tables.settings]
data = { faults = ["healthy", "outer", "inner"], bearings = 4, seconds = 2, snr_db = 6 }
denoiser = "none"
epochs = 10

[[tables]]
name = "tones"
kind = "denoising"
figures = ["modes", "convergence"]
settings = { snr_db = 0 }
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "small.toml").write_text(SMALL)
    return tmp_path / "small.toml"


def test_a_killed_run_resumes_and_writes_everything(file, tmp_path, monkeypatch):
    def kill(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bj.run_experiment(file, tmp_path / "out", progress=kill)
    ran, run = [], Classification.run
    monkeypatch.setattr(
        Classification, "run", lambda job, *a: ran.append(job.model) or run(job, *a)
    )
    results = bj.run_experiment(file, tmp_path / "out")
    assert ran == ["forest"]
    assert results == json.loads((tmp_path / "out/results.json").read_text())
    gat, forest = results["tables"][0]["cells"]
    assert min(gat["measures"]["accuracy"] + forest["measures"]["accuracy"]) > 80
    assert (len(gat["data_sha256"]), gat["seeds"]) == (12, [0, 1])
    assert min(results["tables"][1]["cells"][0]["measures"]["snr_db"]) > 15
    for suffix in ("png", "pdf"):
        assert len(list((tmp_path / "out").glob(f"*.{suffix}"))) == 6
    assert r"100 \%" in (tmp_path / "out/models.tex").read_text()
    assert " ± " in (tmp_path / "out/results.md").read_text()

    file.write_text(file.read_text().replace("snr_db = 6", "snr_db = 7"))
    bj.run_experiment(file, tmp_path / "out", only=["models"], quick=True)
    assert ran == ["forest", "gat"]


def test_changed_labels_are_not_answered_from_the_cache(rig, tmp_path):
    manifest = bj.write_rig(tmp_path, rig)
    settings = f"{{ model = 'nearest-neighbour', data = '{manifest}' }}"
    file = tmp_path / "plan.toml"
    file.write_text(f"kind = 'classification'\n[[tables]]\nname = 'a'\nsettings = {settings}")

    def labels():
        return bj.run_experiment(file, tmp_path / "out")["tables"][0]["cells"][0]["details"][
            "labels"
        ]

    assert "inner" in labels()
    manifest.write_text(manifest.read_text().replace(",inner,", ",race,"))
    assert "race" in labels()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("snr_db = 0", "snr = 0", "table tones.*'snr'"),
        ('"forest"', '"jungle"', "jungle"),
        ('name = "tones"', 'name = "../tones"', "letters"),
        ('"trend"', '"pie"', "pie"),
        ("epochs = 10", 'window = "1024"', "wrong type"),
        ("seeds = 2", "seeds = ", "TOML"),
    ],
)
def test_a_mistake_is_found_before_anything_runs(file, tmp_path, old, new, message):
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(bj.BearingError, match=message):
        bj.run_experiment(file, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_shipped_experiments_are_found():
    assert {"denoising", "paper1", "paper2", "protocols"} <= {path.stem for path in SHIPPED}


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
@pytest.mark.parametrize("quick", [False, True])
def test_every_shipped_cell_is_valid(path, quick):
    tables = read_plan(path, quick).tables
    assert tables
    assert all(jobs_of(table) for table in tables)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("paper1", "width"),
        ("paper2", "samples"),
        ("protocols", "noise-shallow"),
        ("protocols", "loads"),
        ("protocols", "few-windows"),
        ("denoising", "fault-lines"),
    ],
)
def test_quick_mode_on_real_data(data, tmp_path, name, table):
    results = bj.run_experiment(EXPERIMENTS / f"{name}.toml", tmp_path, quick=True, only=[table])
    [cell] = results["tables"][0]["cells"]
    assert cell["data_sha256"]
    assert all(np.isfinite(values).all() for values in cell["measures"].values())


def test_a_manifests_own_bearing_gives_the_features_of_train(rig, tmp_path):
    manifest = bj.write_rig(tmp_path, rig)
    header, *rows = manifest.read_text().splitlines()
    manifest.write_text("\n".join([f"{header},bearing_type", *(f"{row},6203" for row in rows)]))
    for model in ("gat", "logistic"):
        assert Classification(data=str(manifest), model=model).recipe.pipeline.features == "orders"
    with mock.patch.object(baselines, "features", side_effect=baselines.features) as spy:
        Classification(data=str(manifest), model="forest").run([0], [])
    assert set(spy.call_args.args[-1]) == {bj.BEARINGS["6203"]}


def test_a_pivot_with_the_best_in_bold_is_redone_when_the_package_changes(tmp_path, monkeypatch):
    file = tmp_path / "plan.toml"
    file.write_text(
        """
        [[tables]]
        name = "noise"
        kind = "classification"
        show = ["accuracy"]
        pivot = "snr_db"
        grid = { model = ["logistic"], snr_db = [20, -40] }
        [tables.settings]
        protocol = "noise"
        denoiser = "none"
        data = { faults = ["healthy", "outer"], bearings = 2, seconds = 1, snr_db = 6 }
        """
    )
    bj.run_experiment(file, tmp_path / "out")
    text = (tmp_path / "out/results.md").read_text()
    assert "| model | measure | 20 | -40 |" in text and "| accuracy | **100.00** |" in text
    assert r"\textbf{100.00}" in (tmp_path / "out/noise.tex").read_text()
    assert pd.read_csv(tmp_path / "out/noise.csv").accuracy[0] == 100
    monkeypatch.setattr(cache, "_installation", lambda: ("other sources",))
    bj.run_experiment(file, tmp_path / "out")
    assert len(list((tmp_path / "out/cells").iterdir())) == 4
