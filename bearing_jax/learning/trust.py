"""How far a model's answer can be trusted: calibrated probabilities, and reasons for doubt."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy.special

from bearing_jax.learning.features.comb_columns import Signs
from bearing_jax.learning.features.combs import FAULTS
from bearing_jax.learning.places import SOUND
from bearing_jax.machine.signatures import DISPLAY_NAMES
from bearing_jax.signal.spectra import power_of

TEMPERATURES = 2.0 ** np.arange(-2, 4.1, 0.125)
MOST_SMOOTHING = 0.02
LEAST_PROBABILITY = 0.55
# Beside lines this strong, in nats, no bearing is called sound without a flag.
SUSPECT_SCORE, SUSPECT_UNEXPLAINED = 35.0, 35.0
SUSPECT_DEPTH = 0.18  # fainter lines than those are still suspect if they are this deep
NOISE_CELLS = 16
FEWEST_NOISE_SAMPLES = 4096  # in fewer, any faint machine passes for noise
CHANCE_ERRORS = 4.5
KNOWN_NOISE_SHARE = 0.02


class Trust(NamedTuple):
    """What a model needs to say how sure it is. The defaults are those of older model files.

    Attributes:
        temperature: What its scores are divided by, to make their probabilities honest.
        places: With order features, the part that each class stands for, "healthy" or None.
        knows_noise: Whether some training data could not be told from white noise.
    """

    temperature: float = 1.0
    places: Sequence[str | None] = ()
    knows_noise: bool = False


def fit_temperature(logits: np.ndarray, targets: np.ndarray, *, held_out: bool) -> float:
    """Find the temperature under which the classes are likeliest (Guo et al., 2017).

    The targets are smoothed as by Platt (1999), so that a few right answers prove no certainty.

    Args:
        logits: (graphs, nodes, classes).
        targets: Each graph's class.
        held_out: Whether training left these graphs alone. If not, they can only lower confidence.
    """
    classes = logits.shape[-1]
    doubt = min(1 / (len(targets) + 2), MOST_SMOOTHING)
    wanted = np.where(np.eye(classes)[targets], 1 - doubt, doubt / (classes - 1))

    def loss(temperature: float) -> float:
        probabilities = scipy.special.softmax(logits / temperature, axis=-1).mean(axis=1)
        return -np.sum(wanted * np.log(probabilities + 1e-300))

    return float(min(TEMPERATURES if held_out else TEMPERATURES[TEMPERATURES >= 1], key=loss))


def knows_noise(blocks: Sequence[np.ndarray]) -> bool:
    """Say whether white noise is nothing new to a model that trains on these blocks."""
    some = blocks[:: max(len(blocks) // 200, 1)]
    return bool(np.mean([is_white_noise(block) for block in some]) > KNOWN_NOISE_SHARE)


def is_white_noise(block: np.ndarray) -> bool:
    """Say whether a block has no resonance, no tone and no impacts, beyond what chance gives."""
    samples = block.reshape(len(block), -1)[:, 0].astype(float)
    samples -= samples.mean()
    if len(samples) < FEWEST_NOISE_SAMPLES or not samples.any():
        return False
    power = power_of(np.fft.rfft(samples))
    width = int(0.8 * len(power)) // NOISE_CELLS  # below any filter against aliasing
    power = power[1 : 1 + width * NOISE_CELLS]
    power /= power.mean()
    levels = power.reshape(NOISE_CELLS, width).mean(axis=1)
    kurtosis = np.mean(samples**4) / np.mean(samples**2) ** 2 - 3
    is_flat = np.abs(levels - 1).max() < CHANCE_ERRORS / np.sqrt(width)
    has_tone = power.max() > np.log(len(power)) + 2 * CHANCE_ERRORS
    has_impacts = kurtosis > CHANCE_ERRORS * np.sqrt(24 / len(samples))
    return bool(is_flat and not has_tone and not has_impacts)


def doubts_from_signs(signs: Signs, place: str | None) -> Iterator[str]:
    """Give the reasons why a recording's blocks speak against a class with this place."""
    scores = signs.scores.mean(axis=0)
    is_deep = signs.is_clear | (signs.has_lines & (signs.depths >= SUSPECT_DEPTH))
    for index, fault in enumerate(FAULTS):
        name = DISPLAY_NAMES[fault]
        # Sound bearings can swell deeply at the cage's rate, and any defect can jolt the cage.
        is_telling = fault != "cage"
        if fault == place:
            if not signs.shows(fault).any():
                yield f"it shows no lines at the {name} rate"
        elif place == SOUND:
            if scores[index] >= SUSPECT_SCORE or (is_telling and is_deep[:, index].any()):
                yield f"it shows lines at the {name} rate"
        elif place and is_telling and signs.is_clear[:, index].any() and scores.argmax() == index:
            yield f"its strongest lines are at the {name} rate"
    if place == SOUND and signs.unexplained.mean() >= SUSPECT_UNEXPLAINED:
        yield "it shows a family of lines that this bearing does not explain"
    if place == SOUND and signs.is_impulsive.any():
        yield "it holds impacts, which a sound bearing does not make"
