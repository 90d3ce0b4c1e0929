"""Why a channel in which no fault can be named may still not be called sound."""

from bearing_jax.diagnosis.bare_lines import race_with_tones, towering_whole_order
from bearing_jax.diagnosis.detector.scoring import SLOWEST_ELEMENT
from bearing_jax.diagnosis.families import Family, tolerance_of
from bearing_jax.diagnosis.lookalikes import USUAL_BUZZ, possible_mains
from bearing_jax.diagnosis.weighing import (
    CLEAR,
    SHALLOWEST,
    SUSPECT,
    WIDEST_NAMING_ERROR,
    Weighing,
    has_rate_of,
    is_marked,
)
from bearing_jax.machine.signatures import FAULTS, SLIP, Fault, rate_in_words

DEEP_SWELL = 0.38
SURE_SPEED = 10.0  # the strength of the shaft's harmonics
PRECISE_SPEED = 0.002
EXACT_ERRORS = 1.75  # of the speed; a comb at a whole order is sought within two


def doubt(seen: Weighing, by_fault: dict[Fault, Family], scores: dict[str, float]) -> str | None:
    """Return the foremost reason for the verdict `unclear`, or None if there is none.

    Args:
        seen: The channel's families.
        by_fault: The best family at each fault's rate.
        scores: Their scores, all under 1.
    """
    return (
        _faint_lines(seen, by_fault, scores)
        or _smeared_lines(seen)
        or _hidden_by_shaft(seen)
        or _hidden_by_vanes(seen)
        or _unexplained_lines(seen)
        or _hidden_by_speed(seen)
        or _tones(seen)
        or _swell(seen)
        or _random_impacts(seen)
    )


def _faint_lines(
    seen: Weighing, by_fault: dict[Fault, Family], scores: dict[str, float]
) -> str | None:
    if not seen.can_name:
        return None
    for fault in sorted(by_fault, key=lambda fault: -scores[fault]):
        family, lines = by_fault[fault], f"lines at {rate_in_words(fault)}"
        # An estimate's wide tolerance takes in many lines by chance.
        is_estimate = family.signature is not None and family.signature.estimated
        is_declared = family.source in ("vanes", "gear", "recorder")
        if is_declared or (is_estimate and _is_accounted_for(seen, family)):
            continue
        if scores[fault] < SUSPECT and not seen.is_suspect(family):
            continue
        if family.source:
            return f"{lines} {_could_be(seen, family)}"
        if fault == "cage" and seen.score(family) >= 1:
            return f"{lines} keep perfect time, as a damaged gear tooth's would"
        return f"{lines} are too faint to tell from a sound bearing's; follow their trend"
    return None


def _smeared_lines(seen: Weighing) -> str | None:
    """Heavy slip breaks a family up into several faint ones around its rate."""
    for fault in FAULTS if seen.can_name else ():
        pieces = {
            family.order: family.score
            for family in seen.families.found
            if has_rate_of(fault, family) and not family.source and family.fullness >= SUSPECT
        }
        if len(pieces) > 1 and sum(pieces.values()) >= 1.5 * CLEAR:
            rate = rate_in_words(fault)
            return f"lines are smeared around {rate}; record at a steady speed and load"
    return None


def _hidden_by_shaft(seen: Weighing) -> str | None:
    """A whole order at a race's rate that stands out, as that race's fault would make it."""
    speed = seen.analysis.speed
    for family in seen.families.synchronous if speed.error < WIDEST_NAMING_ERROR else ():
        signature, whole = family.signature, round(family.order)
        stands_out = is_marked(family) and family.prominence > 1.2
        is_exact = abs(family.order / whole - 1) < EXACT_ERRORS * speed.error
        is_vague = signature is None or signature.estimated
        is_doubtful = is_vague and family.source == "mains" and not _is_accounted_for(seen, family)
        if not stands_out or whole <= 2 or (family.source and not is_doubtful):
            continue
        if is_vague and is_exact and speed.error < PRECISE_SPEED and not seen.is_impulsive:
            continue  # so narrow a coincidence is far less likely than vanes
        if signature and abs(whole / signature.order - 1) >= tolerance_of(signature, speed):
            continue
        rate = f"{rate_in_words(signature.name)} is" if signature else "a race's may be"
        return (
            f"impacts repeat {whole} times a turn, as vanes would make them, but {rate} as "
            f"near; give --vanes {whole} if there are that many, or record for longer with "
            "a tachometer"
        )
    return None


def _hidden_by_vanes(seen: Weighing) -> str | None:
    """Vanes keep time with the shaft, so sharp impacts just off their rate may be a race's."""
    for family in seen.families.found if seen.is_impulsive else ():
        if family.signature and family.source == "vanes" and family.fullness >= 2 * SUSPECT:
            rate = rate_in_words(family.signature.name)
            return (
                f"sharp impacts repeat {family.order:.3f} times a turn, which fits both the vanes "
                f"and {rate}; record for longer with a tachometer"
            )
    return None


def _unexplained_lines(seen: Weighing) -> str | None:
    for family in seen.others:
        if not family.source and seen.is_suspect(family, least_score=1):
            advice = "give the bearing's name, orders or geometry to judge them"
            if seen.signatures:
                advice = "no part of this bearing does; check the bearing, speed and neighbours"
            return f"impacts repeat {family.order:.3f} times a turn; {advice}"
    for family in () if seen.can_name else seen.families.found:
        if is_marked(family) and family.source and not _is_accounted_for(seen, family):
            hz = family.order * seen.analysis.speed.hz
            return f"impacts repeat at {hz:.1f} Hz, and {_could_be(seen, family)}"
    return None


def _hidden_by_speed(seen: Weighing) -> str | None:
    """A wrong speed can put a race's lines on a whole order, and those lines then vouch for it."""
    if seen.analysis.speed.strength >= SURE_SPEED and seen.machine.rpm_range is None:
        return None
    whole = towering_whole_order(seen)
    declared = [*seen.machine.vanes, *seen.machine.teeth]
    if whole is None or any(whole % count == 0 for count in declared):
        return None
    harmonics = [whole / one.order for one in seen.families.found if one.source == "mains"]
    if any(abs(harmonic - round(harmonic)) < SLIP * harmonic for harmonic in harmonics):
        return None
    return (
        f"impacts repeat {whole} times a turn, as vanes would make them, or a race at another "
        f"speed; check --rpm, or give --vanes {whole} if there are that many"
    )


def _tones(seen: Weighing) -> str | None:
    if seen.can_name and (race := race_with_tones(seen)):
        return (
            f"the spectrum has strong harmonics of {rate_in_words(race.name)}, but no impacts; "
            "a worn defect can show so; inspect the bearing"
        )
    return None


def _swell(seen: Weighing) -> str | None:
    """A damaged ball often shows only so, but so do some sound bearings."""
    for family in seen.families.found:
        is_slow = family.order < SLOWEST_ELEMENT and not family.source
        if is_slow and family.score >= CLEAR and family.depth >= DEEP_SWELL:
            rate = (
                "once a cage turn"
                if has_rate_of("cage", family)
                else f"at order {family.order:.3f}"
            )
            return f"the level swells {rate}, which alone is no defect; follow its trend"
    return None


def _random_impacts(seen: Weighing) -> str | None:
    families = seen.families
    explained = [family for family in families.found if family.source]
    explained += [family for family in families.synchronous if family.order > SLOWEST_ELEMENT]
    if families.at_1x.fullness >= SHALLOWEST:  # a smooth swell at 1X is a load zone, no knock
        explained.append(families.at_1x)
    if seen.is_impulsive and not any(map(is_marked, explained)):
        return "there are sharp impacts, but they repeat at no bearing's rate"
    return None


def _is_accounted_for(seen: Weighing, family: Family) -> bool:
    """Whether its source is known to be on this machine, and not merely possible."""
    if family.source == "mains":
        mains, *others = possible_mains(seen.analysis, seen.machine)
        return not others and round(family.order * seen.analysis.speed.hz / mains) in USUAL_BUZZ
    if family.source == "shaft":
        return seen.analysis.speed.confirmed
    return family.source is not None


def _could_be(seen: Weighing, family: Family) -> str:
    if family.source == "mains" and not seen.machine.mains:
        return "could come from the mains; give --mains, or record at another speed"
    if family.source == "shaft" and not seen.analysis.speed.confirmed:
        return "could come from the shaft, whose speed does not show; add a tachometer"
    return f"could come from the {family.source}; record at another speed"
