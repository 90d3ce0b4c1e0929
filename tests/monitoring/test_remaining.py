import numpy as np
import pytest
from monitoring.histories import DAY, follow, readings

import bearing_jax as bj


def failing(count, last_g=3.0):
    """Noise that doubles every three readings."""
    return readings(friction=[0] * 5 + list(last_g * 2 ** (np.arange(1 - count, 1) / 3)))


def test_an_exponential_gives_its_doubling_time_and_its_forecast():
    found = follow(
        failing(14, last_g=1.5), days=10, peak_limits=(100, 200), velocity_limits=(100, 200, 300)
    )
    assert found.doubling_time == pytest.approx(30 * DAY, rel=0.25)
    # The high band holds 5/6 of the power, and fails at twice its danger level of 3 g.
    doublings = np.log2(6 / (1.5 * (5 / 6) ** 0.5))
    assert found.steps[-1].forecast == pytest.approx(doublings * 30 * DAY, rel=0.25)
    low, median, high = found.channels[0].remaining
    assert 0 < low < median < found.steps[-1].forecast < high


@pytest.mark.parametrize("friction", [[0] * 20, [0] * 5 + [1] * 15], ids=["sound", "level"])
def test_no_time_is_given_without_growth(friction):
    found = follow(readings(friction=friction))
    assert (found.doubling_time, found.remaining) == (None, None)


def test_no_time_is_given_without_times():
    found = follow(failing(14), times=None)
    assert (found.status, found.remaining) == ("worsening", None)


def test_finished_runs_calibrate_the_interval():
    ended = [follow(failing(count, last_g=6), days=10) for count in (19, 20, 21)]
    half_way = failing(20, last_g=6)[:-6]
    usual, own = (follow(half_way, days=10, finished=runs).remaining for runs in ((), ended))
    assert own.low <= 60 * DAY <= own.high
    assert own.high / own.low < usual.high / usual.low / 5
    with pytest.raises(bj.InputError, match="needs 3"):
        follow(half_way, finished=ended[:2])
