"""From one channel's families of lines to a verdict, and its reason in words."""

from typing import NamedTuple

from bearing_jax.diagnosis.bursts import find_bursts
from bearing_jax.diagnosis.detector import calibration
from bearing_jax.diagnosis.detector.scoring import SLOWEST_ELEMENT
from bearing_jax.diagnosis.doubts import doubt
from bearing_jax.diagnosis.families import Family
from bearing_jax.diagnosis.lookalikes import keeps_time_off_rate, turns_with_a_gear
from bearing_jax.diagnosis.results import Verdict
from bearing_jax.diagnosis.weighing import (
    CLEAR,
    SUSPECT,
    WIDEST_NAMING_ERROR,
    Weighing,
    at_most_suspect,
    has_rate_of,
    is_marked,
)
from bearing_jax.diagnosis.wrong_speed import lacks_sidebands, true_speed
from bearing_jax.machine.signatures import FAULTS, SLIP, Fault, rate_in_words

BURST_RATES = 0.955, 1.025  # a ball slips behind its rate more than it runs ahead
STEADY_FULLNESS = 1.2  # steady impacts this deep explain bursts; under it, bursts explain them
DEEPER = 2.0  # how much deeper a stray family must be to cast doubt on a measured speed
SIDEBAND_MISS = 0.004
SECOND_CAGE_DEPTH = 0.44
OUTER_SHARE = 0.4  # BPFO is about this many times the count of elements, and BPFI the rest


class Decision(NamedTuple):
    """One channel's verdict, and the families behind it.

    Attributes:
        verdict: As in `Diagnosis`.
        reason: Why, in words.
        second: A second fault.
        scores: By fault. 1 or more names it.
        p_value: The share of sound machines that show lines as strong as the strongest here.
        by_fault: The best family at each fault's rate, however faint.
        others: Clear families that are at no fault's rate and are not the shaft's.
        in_bursts: Whether the ball's score comes from the spacing of its impacts.
    """

    verdict: Verdict
    reason: str
    second: Fault | None
    scores: dict[str, float]
    p_value: float
    by_fault: dict[Fault, Family]
    others: list[Family]
    in_bursts: bool


class Judge(Weighing):
    """Turns what was weighed into a verdict."""

    def decide(self) -> Decision:
        """Name the fault, or say why none is."""
        by_fault, scores = self._faults()
        in_bursts = False
        if scores and scores["ball"] < 1 and (bursts := self._bursts(by_fault["ball"])):
            in_bursts = bursts[1] >= max(scores["ball"], SUSPECT)
            if in_bursts:
                if bursts[1] >= 1:
                    scores = at_most_suspect(scores)
                by_fault["ball"], scores["ball"] = bursts
        if scores and self._cage_is_explained(by_fault, scores):
            scores["cage"] = min(scores["cage"], SUSPECT)

        p_value = self._p_value(by_fault, scores)
        named = [fault for fault in by_fault if scores[fault] >= 1]
        named.sort(key=lambda fault: -by_fault[fault].score)
        if named:
            verdict, reason = self._naming(named, by_fault, in_bursts)
            if verdict not in FAULTS:
                scores = at_most_suspect(scores)
        else:
            verdict, reason = self._not_naming(by_fault, scores)
        return Decision(
            verdict=verdict,
            reason=reason,
            second=named[1] if verdict in FAULTS and len(named) > 1 else None,
            scores=scores,
            p_value=p_value,
            by_fault=by_fault,
            others=[family for family in self.others if not self._is_leftover(family)],
            in_bursts=in_bursts,
        )

    def _is_leftover(self, family: Family) -> bool:
        """Slip spreads a family's lines and sidebands past their mask, where they show again."""
        for stronger in self.families.found:
            if stronger.score <= family.score or stronger.order < SLOWEST_ELEMENT:
                continue
            gap = abs(family.order - stronger.order)
            is_piece = gap < SLIP * stronger.order
            is_sideband = gap < 2.5 and abs(gap - round(gap)) < SIDEBAND_MISS * stronger.order
            if is_piece or is_sideband:
                return True
        return False

    def _faults(self) -> tuple[dict[Fault, Family], dict[str, float]]:
        """The best family at each fault's rate, and its score."""
        if not self.signatures:
            return {}, {}
        by_fault = {}
        for fault in FAULTS:
            own = [
                family
                for family in self.families.found + self.families.left
                if family.signature and family.signature.name == fault
            ]
            by_fault[fault] = max(own, key=lambda one: (self.score(one) >= 1, one.score))
        scores: dict[str, float] = {
            fault: self.score(family) * self.can_name for fault, family in by_fault.items()
        }
        return by_fault, scores

    def _bursts(self, ball: Family) -> tuple[Family, float] | None:
        """A ball's bursts and their score, unless steadier impacts explain them."""
        shaft_hz = self.analysis.speed.hz
        steady = [f for f in self.families.found if f.order > 2 and f.fullness >= STEADY_FULLNESS]
        if not self.can_name or any(
            f.score >= CLEAR and not has_rate_of("ball", f) for f in steady
        ):
            return None
        for signature in (one for one in self.signatures if one.name == "ball"):
            estimate_error = signature.tolerance - SLIP
            limits = BURST_RATES[0] - estimate_error, BURST_RATES[1] + estimate_error
            peak = find_bursts(self.spectra, signature.order * shaft_hz, limits)
            if peak is None:
                continue
            order = peak.hz / shaft_hz
            nearest = min(self.signatures, key=lambda one: abs(order / one.order - 1))
            if nearest.name == "ball":
                family = ball._replace(
                    order=order,
                    band=peak.band,
                    depths=self.spectra.kurtosis.clip(min=0) ** 0.5 / 4,
                    signature=signature,
                    is_ambiguous=False,
                    source=None,
                )
                return family, peak.score * self.usual_critical / self.critical
        return None

    def _cage_is_explained(self, by_fault: dict[Fault, Family], scores: dict[str, float]) -> bool:
        """Damage elsewhere strikes harder once a cage turn: a ball's always, a race's often."""
        cage = by_fault["cage"]
        if scores["cage"] <= SUSPECT:
            return False
        by_race = max(scores["outer"], scores["inner"]) >= 1 and cage.depth < SECOND_CAGE_DEPTH
        speed = self.analysis.speed
        by_gear = turns_with_a_gear(cage.order * speed.hz, self.spectra, speed)
        by_gear = by_gear or keeps_time_off_rate(cage, self.spectra, speed)
        return scores["ball"] >= 1 or by_race or by_gear

    def _p_value(self, by_fault: dict[Fault, Family], scores: dict[str, float]) -> float:
        if self.can_name:
            own = [scores[fault] for fault, family in by_fault.items() if not family.source]
        else:
            own = [self.score(family) for family in self.unnamed_defects]
        return calibration.p_value(max(own, default=0) * self.critical, self.width)

    def _naming(
        self, named: list[Fault], by_fault: dict[Fault, Family], in_bursts: bool
    ) -> tuple[Verdict, str]:
        first, family = named[0], by_fault[named[0]]
        if other_hz := true_speed(self, family):
            rpm = 60 * other_hz
            return "unclear", (
                f"impacts repeat, but the shaft seems to turn at {rpm:.0f} rpm; check --rpm"
            )
        if first in ("ball", "cage") and (stray := self._stray_beside(family)):
            return "bearing", (
                f"impacts repeat at {rate_in_words(first)}, but also {stray.order:.3f} "
                "times a turn, as no part of this bearing does; check the bearing and --rpm"
            )
        if family.is_ambiguous:
            return "bearing", (
                f"impacts repeat {family.order:.3f} times a turn, which fits more than one part; "
                "give the bearing's exact orders or geometry"
            )
        if not (first == "ball" and in_bursts) and lacks_sidebands(self, family):
            return "bearing", (
                f"impacts repeat at {rate_in_words(first)}, but without its sidebands, and the "
                "speed barely shows; check --rpm, or add a tachometer"
            )
        reason = f"impacts repeat at {rate_in_words(first)}"
        if first == "ball" and in_bursts:
            reason = f"impacts come in bursts, spaced at {rate_in_words(first)}"
        if len(named) > 1:
            reason += f", and at {rate_in_words(named[1])}"
        return first, reason

    def _stray_beside(self, family: Family) -> Family | None:
        """A race's many sidebands can fall on the ball's or the cage's rate, at a wrong speed."""
        least_depth = DEEPER * family.depth if self.analysis.speed.confirmed else 0
        for stray in self.others:
            is_defect = not stray.source and stray.order > SLOWEST_ELEMENT and stray.fullness >= 1
            if is_defect and stray.depth > least_depth:
                return stray
        return None

    def _not_naming(
        self, by_fault: dict[Fault, Family], scores: dict[str, float]
    ) -> tuple[Verdict, str]:
        defects = self.unnamed_defects
        if not self.can_name and defects and self.score(defects[0]) >= 1:
            return "bearing", self._best_guess(defects[0])
        if reason := doubt(self, by_fault, scores):
            return "unclear", reason
        reason = "no bearing defect found: no impacts repeat at a bearing's rate"
        if is_marked(self.families.at_1x):
            reason += "; those at 1X are the shaft's, as from looseness, a rub or a chipped tooth"
        return "no_fault", reason

    def _best_guess(self, family: Family) -> str:
        speed = self.analysis.speed
        if speed.error >= WIDEST_NAMING_ERROR:
            return (
                f"impacts repeat at {family.order * speed.hz:.1f} Hz, but the speed does not show; "
                "give --rpm or a tachometer to name the part"
            )
        part, share = "outer race", OUTER_SHARE
        if family.shaft_sidebands > family.score / 8:
            part, share = "inner race", 1 - OUTER_SHARE
        return (
            f"impacts repeat {family.order:.3f} times a turn; the best guess is the {part}, "
            f"about {round(family.order / share)} elements; give the bearing to name the part"
        )
