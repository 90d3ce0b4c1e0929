import numpy as np
import pytest

import bearing_jax as bj
from bearing_jax.studies import protocols, unseen_bearings


def test_noise_has_its_power_and_spares_the_last_third(rig):
    [(noisy, split)] = protocols.in_noise(rig[:2], -6, 3, seed=0)
    assert bj.snr_db(rig[1].samples, noisy[5].samples) == pytest.approx(-6, abs=0.2)
    assert (len(split.train), len(split.test)) == (6, 2)
    assert (
        max(span.stop for span in split.train) == min(span.start for span in split.test) == 16_000
    )


def test_few_windows_come_from_the_first_half(rig):
    [(_, split)] = protocols.few_windows(rig[:8], 4, 2048, seed=0)
    assert len(set(split.train)) == 8
    assert max(span.stop for span in split.train) <= min(span.start for span in split.test)
    with pytest.raises(bj.InputError, match="at most 5"):
        next(protocols.few_windows(rig[::4], 6, 2048, seed=0))


def test_a_condition_is_never_tested_on_itself(rig):
    folds = list(protocols.across_conditions([rig[::4], rig[1::4], rig[2::4]]))
    assert [sorted(span.example for span in split.train + split.test) for _, split in folds] == [
        list(range(9))
    ] * 3
    with pytest.raises(bj.InputError, match="share no recording"):
        next(protocols.across_conditions([rig, rig[:3]]))


@pytest.mark.parametrize("seed", range(5))
def test_no_unseen_bearing_is_on_both_sides(seed):
    signals = [(record, end) for end in ("DE", "FE") for record in unseen_bearings.records()]
    assert len(signals) == 144
    # The far sensor hears that end's healthy bearing.
    bearings = np.array([r.bearing_id if r.end == end else f"healthy {end}" for r, end in signals])
    numbers = np.array([record.record for record, _ in signals])
    for train, test in unseen_bearings.sides(seed, signals):
        assert (len(set(bearings[train])), len(set(bearings[test]))) == (13, 7)
        assert not set(bearings[train]) & set(bearings[test])
        assert not set(numbers[train]) & set(numbers[test])


def test_the_forest_beats_chance_on_unseen_bearings(data):
    areas = unseen_bearings.UnseenBearings(model="forest").run([0], [])["measures"]["auroc"]
    assert len(areas) == 2
    assert min(areas) > 0.65
