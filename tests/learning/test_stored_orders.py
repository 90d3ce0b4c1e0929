"""Order features of the second version must stay as they were when users stored their models.

Once they are released, a failure here means that those models may have changed their labels. Keep
the old measurements for them then, as `bands_v1/` does. Until then, running this file records the
values again, and `experiments/simulated_machines.py` must be run again too.
"""

import runpy
from pathlib import Path

import numpy as np
import pytest

import bearing_jax as bj
from bearing_jax.speed.speed import OperatingPoint, Speed

STORED = Path(__file__).parents[1] / "models" / "orders_2_features.npz"
SIGNALS = runpy.run_path(str(Path(__file__).with_name("test_stored_models.py")))
NAMES = ("healthy", "outer", "inner", "ball", "ball_in_bursts", "cage")


def features_of(name):
    pipeline = bj.Pipeline(features="orders")
    point = OperatingPoint(SIGNALS["FS"], Speed(30.0), bj.BEARINGS["6205"])
    samples, point = pipeline.condition(SIGNALS[name](SIGNALS["STEADY_TURNS"]), point)
    return np.asarray(pipeline.graphs(pipeline.cut(samples, point=point), points=[point]).nodes)


@pytest.mark.parametrize("name", NAMES)
def test_the_features_are_those_that_were_recorded(name):
    with np.load(STORED) as stored:
        np.testing.assert_allclose(features_of(name), stored[name], atol=0.02)


if __name__ == "__main__":
    np.savez_compressed(STORED, **{name: features_of(name).astype(np.float16) for name in NAMES})
