from dataclasses import replace

import numpy as np
import pytest

import bearing_jax as bj
from bearing_jax.learning import transfer
from bearing_jax.learning.choices import choose
from bearing_jax.learning.features.comb_columns import signs_of
from bearing_jax.learning.places import named_place, places_of
from bearing_jax.learning.trust import doubts_from_signs, is_white_noise


def simulated(place, count):
    features, places, _ = transfer.simulated_machines()
    return features[places == place][:count]


@pytest.mark.parametrize(
    ("labels", "place"),
    [
        (["healthy", "Normal", "no_fault", "N", "baseline 2"], "healthy"),
        (["IR007", "inner_014", "Inner race", "BPFI"], "inner"),
        (["OR021@6", "outer", "OuterRaceFault"], "outer"),
        (["B007", "roller", "ball fault"], "ball"),
        ([3, "unbalance", "outer+inner", "not ok", "class b"], None),
    ],
)
def test_a_label_names_its_place(labels, place):
    assert [named_place(label) for label in labels] == [place] * len(labels)


def test_numbers_get_their_places_from_what_they_show():
    places = "outer", "healthy", "inner"
    features = np.concatenate([simulated(place, 20) for place in places])
    assert places_of([0, 1, 2], signs_of(features), np.repeat([0, 1, 2], 20)) == places


def test_rigs_count_alike_and_a_fault_that_does_not_show_is_left_out():
    quiet = simulated("healthy", 99)
    quiet = quiet[~signs_of(quiet).has_lines.any(axis=1)]
    features = np.concatenate([quiet[:10], simulated("outer", 10), quiet[10:12]])
    features[:, 0, 0] = np.arange(22)  # which tells the blocks apart
    targets, rigs = np.repeat([0, 1], [10, 12]), ["small"] + ["large"] * 21
    drawn, _ = transfer.balanced(features, targets, rigs, ["healthy", "outer"], simulate=False)
    counts = np.bincount(drawn[:, 0, 0].astype(int), minlength=22)
    assert counts[0] == pytest.approx(counts[1:10].sum(), abs=2)
    assert counts[10:20].all() and not counts[20:].any()


def test_no_clear_fault_is_sound_without_a_doubt():
    for place in ("outer", "inner", "ball"):
        blocks = simulated(place, 100)
        for block in blocks[signs_of(blocks).is_clear[:, :3].any(axis=1)]:
            assert any(doubts_from_signs(signs_of(block[None]), "healthy"))


def test_white_noise_is_told_from_a_faint_machine(rng):
    noise = rng.standard_normal((50, 10_240))
    assert all(map(is_white_noise, noise))
    assert not is_white_noise(noise[0] + 0.2 * np.sin(np.arange(10_240)))
    assert not is_white_noise(bj.simulate("healthy").signal[:10_240])


def test_naming_the_bearing_switches_features_only_where_they_do_better(rig):
    def features(examples):
        known = [replace(one, orders=one.orders or bj.BEARINGS["6205"]) for one in examples]
        return choose(known, bj.GAT, "default", {}).recipe.pipeline.features

    assert features(rig) == features([rig[0], *rig[4:]]) == "orders"
    nameless = [replace(one, bearing_id=None) for one in rig]
    sizes = [replace(one, label=f"{one.label}_{n % 2}") for n, one in enumerate(rig)]
    assert features(nameless) == features(sizes) == "spectrum+envelope"
    assert features([*nameless[1:], replace(rig[0], orders=bj.BEARINGS["6203"])]) == "orders"


def test_adapting_takes_out_a_sensors_colour_even_from_one_class(rig, trained):
    coloured = np.diff([one.samples for one in rig], n=2)
    truth = [one.label for one in rig]

    def likelihood(model):
        answers = bj.predict(model, coloured, fs=12_000)
        return np.mean([one.probabilities[truth[n]] for n, one in enumerate(answers)])

    before = likelihood(trained.model)
    assert likelihood(bj.adapt(trained.model, coloured, fs=12_000)) > before
    on_sound = bj.adapt(trained.model, coloured[:4], fs=12_000)
    assert "healthy" not in bj.predict(on_sound, coloured[4:], fs=12_000).label
