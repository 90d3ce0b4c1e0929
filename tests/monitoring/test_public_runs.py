from itertools import pairwise

import numpy as np
import pytest

import bearing_jax as bj
from bearing_jax.core.priorities import urgency_of

IMS = {"fs": 20_000, "rpm": 2000, "bearing": "ZA-2115", "unit": "g"}


@pytest.mark.parametrize(
    ("run", "lead"),
    [("1_1", 3600), ("1_2", 150), ("2_1", 3600), ("2_2", 3600), ("3_1", 150), ("3_2", 150)],
)
def test_femtos_bearings_are_warned_of(data, run, lead):
    stored = np.load(data / "femto" / f"Bearing{run}.npz")
    seconds = stored["seconds"]
    found = bj.trend(stored["milli_g"], times=seconds, fs=25_600, rpm=float(stored["rpm"]))
    assert {(one.status, one.priority) for one in found.channels} == {("worsening", "act")}
    assert {step.status for step in found.steps if step.time >= seconds[-1] - lead} == {"worsening"}
    assert sum(a.status == "worsening" != b.status for a, b in pairwise(found.steps)) <= 1


def test_ims_bearing_1_fails_and_its_neighbours_hear_it(data):
    failing, *others = bj.trend(data / "ims", **IMS).channels
    assert (failing.status, failing.fault, failing.priority) == ("worsening", "outer", "act")
    assert "2004.02.16" < failing.onset <= "2004.02.16.06.22.39"
    urgencies = [urgency_of(step.priority) for step in failing.steps if step.name >= failing.onset]
    assert urgencies == sorted(urgencies)
    assert [(one.status, one.heard_from) for one in others] == [("steady", failing.name)] * 3


def test_the_first_days_of_ims_test_1_raise_no_alarm(data):
    for channel in bj.trend(data / "ims1", **IMS).channels[:6]:
        assert "worsening" not in {step.status for step in channel.steps}
