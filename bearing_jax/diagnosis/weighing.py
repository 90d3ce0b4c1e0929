"""How much each of one channel's families counts, at the false alarm rate that was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bearing_jax.diagnosis.analysis import Analysis
from bearing_jax.diagnosis.detector import calibration
from bearing_jax.diagnosis.detector.scoring import SLOWEST_ELEMENT
from bearing_jax.diagnosis.detector.settings import SETTINGS
from bearing_jax.diagnosis.families import Families, Family, tolerance_of
from bearing_jax.machine.machine import Machine
from bearing_jax.machine.signatures import Fault, Signature
from bearing_jax.signal.envelope_spectra import EnvelopeSpectra

SUSPECT = 0.75  # the score from which a verdict is no longer `no_fault`
CLEAR = 20.0  # nats: two lines 20 dB over the floor, or three at 13 dB
UNMISTAKABLE, SHALLOWEST = 40.0, 0.4  # lines this clear are suspect from this fullness
LONE_LINE, LONE_DEPTH = 11.0, 0.33  # the score of one line 22 dB high, and how deep it must be
STRAY_LINE, STRAY_DEPTH = 17.0, 0.2  # the same for a line 28 dB high at no bearing's rate
MARKED_DEPTH = 0.25
MASKED_DEPTH = 0.45  # clear lines are suspect if they would be this deep without the noise
IMPULSIVE = 10.0  # kurtosis
WIDEST_NAMING_ERROR = 0.035  # of the speed


@dataclass(frozen=True)
class Weighing:
    """One channel's families, with all that is needed to weigh them.

    Attributes:
        families: What the detector saw.
        spectra: The channel's spectra.
        analysis: Those of all the channels, with the speed.
        machine: What the user knows.
        false_alarm_rate: The share of sound machines on which a fault may be named.
    """

    families: Families
    spectra: EnvelopeSpectra
    analysis: Analysis
    machine: Machine
    false_alarm_rate: float

    @cached_property
    def signatures(self) -> Sequence[Signature]:
        """The rates of the machine's bearings."""
        return self.machine.signatures

    @cached_property
    def can_name(self) -> bool:
        """Whether the bearing and the speed are known well enough to name a part."""
        return bool(self.signatures) and self.analysis.speed.error < WIDEST_NAMING_ERROR

    @cached_property
    def width(self) -> float:
        """The range of frequencies searched, every one of them a chance of a false match."""
        if not self.can_name:
            return calibration.UNKNOWN_WIDTH
        width = sum(2 * tolerance_of(one, self.analysis.speed) for one in self.signatures)
        return min(width, calibration.UNKNOWN_WIDTH)

    @cached_property
    def critical(self) -> float:
        """The strength that sound machines reach no more often than the false alarm rate."""
        return calibration.critical_strength(self.false_alarm_rate, self.width)

    @cached_property
    def usual_critical(self) -> float:
        """The least depths and the least ripple hold as they stand at the default rate."""
        return calibration.critical_strength(calibration.DEFAULT_FALSE_ALARM_RATE, self.width)

    @cached_property
    def others(self) -> list[Family]:
        """Clear families that are at no fault's rate and are not the shaft's."""
        return [
            family
            for family in self.families.found
            if (family.score >= CLEAR or _is_lone_line(family))
            and family.source != "shaft"
            and (family.signature is None or not self.can_name)
        ]

    @cached_property
    def unnamed_defects(self) -> list[Family]:
        """The families that could be some bearing's, best first."""
        found = [f for f in self.families.found if f.order > SLOWEST_ELEMENT and not f.source]
        return sorted(found, key=lambda family: (self.score(family) < 1, -family.score))

    @cached_property
    def is_impulsive(self) -> bool:
        """Whether some band holds sharp impacts throughout the recording."""
        return bool(self.spectra.lasting_kurtosis.max() >= IMPULSIVE)

    def score(self, family: Family) -> float:
        """A family's strength over what the false alarm rate asks. Shallow lines count for less."""
        score = min(family.strength, family.fullness * self.usual_critical) / self.critical
        return min(score, SUSPECT) if family.source else score

    def is_suspect(self, family: Family, least_score: float = SUSPECT) -> bool:
        """Say whether a family that names no fault still rules out `no_fault`."""
        is_unmistakable = family.score >= UNMISTAKABLE and family.fullness >= SHALLOWEST
        is_under_noise = (
            family.score >= CLEAR
            and family.order > SLOWEST_ELEMENT
            and family.unmasked_depth >= MASKED_DEPTH
            and family.prominence >= SETTINGS.least_prominence
        )
        if is_unmistakable or is_under_noise or _is_lone_line(family):
            return True
        return self.score(family) >= least_score


def at_most_suspect(scores: dict[str, float]) -> dict[str, float]:
    """Cap scores so that none of them names a fault."""
    return {fault: min(score, SUSPECT) for fault, score in scores.items()}


def is_marked(family: Family) -> bool:
    """Say whether a comb is clear and deep, whoever's it is."""
    return family.score >= 1.5 * CLEAR and family.depth >= MARKED_DEPTH


def has_rate_of(fault: Fault, family: Family) -> bool:
    """Say whether a family lies at this fault's rate."""
    return family.signature is not None and family.signature.name == fault


def _is_lone_line(family: Family) -> bool:
    """Without harmonics a family scores little, however high its one line."""
    # A sound bearing's own lines lie at its rates, so elsewhere less depth is suspect.
    is_stray = family.signature is None and family.score >= STRAY_LINE
    is_deep = family.depth >= (STRAY_DEPTH if is_stray else LONE_DEPTH)
    return (
        is_deep
        and family.score >= LONE_LINE
        and family.order > SLOWEST_ELEMENT
        and not family.source
    )
