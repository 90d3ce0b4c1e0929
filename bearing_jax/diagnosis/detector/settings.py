"""The detector's limits. docs/results.md says how they were chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DetectorSettings:
    """What turns a family's measures into its strength.

    Attributes:
        least_depth: The modulation that a defect needs. Sound races show real lines, but shallowly.
        least_depths: The same for the faults whose lines a sound bearing does not show.
        overlap_hz: Over this rate each impact rings into the next, and less depth is asked.
        full_depth: A family counts in full from this many times its least depth.
        deep_bonus: The share that its strength gains at twice that depth.
        least_unmasked_depth: What a resonance needs once the broadband noise is taken from it.
        unmasked_score: The score from which that depth counts in full.
        least_sharpness: What a family slower than 1X needs. A swell at the cage rate has less.
        least_kurtosis: What such a family needs if it has only half that sharpness.
        least_prominence: What a faint family needs over the lines whole orders away from it.
        sure_score: The score from which a family needs no prominence.
        beside_stronger: What is left of a family's strength beside a stronger one, whose
            leftovers can line up by chance.
        motor_slip: How far over an even order a motor's field may pull.
        motor_score: The most that its few harmonics score.
    """

    least_depth: float = 0.28
    least_depths: tuple[tuple[str, float], ...] = (("ball", 0.11), ("cage", 0.125))
    overlap_hz: float = 250.0
    full_depth: float = 1.4
    deep_bonus: float = 0.25
    least_unmasked_depth: float = 0.37
    unmasked_score: float = 45.0
    least_sharpness: float = 0.52
    least_kurtosis: float = 6.0
    least_prominence: float = 1.25
    sure_score: float = 55.0
    beside_stronger: float = 0.6
    motor_slip: float = 0.045
    motor_score: float = 35.0


SETTINGS = DetectorSettings()
