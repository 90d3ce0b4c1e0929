"""Each sensor's own verdict, with the evidence for it."""

from collections.abc import Sequence

import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.core.recording import Channel
from bearing_jax.core.samples import as_signal
from bearing_jax.diagnosis.analysis import analyse
from bearing_jax.diagnosis.condition.readings import measure
from bearing_jax.diagnosis.decision import Decision, Judge
from bearing_jax.diagnosis.evidence import envelope_spectrum_of, evidence_for
from bearing_jax.diagnosis.families import find_families
from bearing_jax.diagnosis.lookalikes import lookalikes_of
from bearing_jax.diagnosis.results import ALARMS, ChannelDiagnosis
from bearing_jax.diagnosis.weighing import SUSPECT, at_most_suspect, is_marked
from bearing_jax.machine.machine import Machine
from bearing_jax.machine.signatures import FAULTS
from bearing_jax.signal.quality.check import Quality, check_quality
from bearing_jax.speed.speed import Speed

FEWEST_SAMPLES = 256
LOWEST_RACE = 2.2  # in orders; slower swells are the shaft's or the cage's
USUAL_HIGHEST_ORDER = 6.0  # of a bearing that is not known


def diagnose_channels(
    channels: Sequence[Channel], speed: Speed, machine: Machine, false_alarm_rate: float
) -> tuple[list[ChannelDiagnosis], Speed]:
    """Judge sensors that were recorded together. One that cannot be used stops no other.

    Returns:
        A diagnosis for each channel, and the speed as their signals refine it.
    """
    if not channels:
        raise InputError("no channel holds vibration")
    signatures = machine.signatures
    highest_order = max((one.order for one in signatures), default=USUAL_HIGHEST_ORDER)
    usable: list[tuple[int, Quality, float]] = []
    results: dict[int, ChannelDiagnosis] = {}
    for index, channel in enumerate(channels):
        try:
            usable.append((index, *_checked(channel, speed, highest_order)))
        except InputError as error:
            results[index] = _unjudged(channel, str(error), machine)
    if not usable:
        raise InputError(results[0].reason)

    analyses = analyse([(quality.samples, fs) for _, quality, fs in usable], speed, highest_order)
    problems = [problem for _, quality, _ in usable for problem in quality.problems]
    artefacts_hz = list({problem.repeats_hz for problem in problems if problem.repeats_hz})
    for analysis in analyses:
        lookalikes = lookalikes_of(analysis, machine, artefacts_hz)
        found = find_families(analysis, signatures, lookalikes)
        for member, spectra, tracked, families in zip(
            analysis.members, analysis.spectra, analysis.rows, found, strict=True
        ):
            index, quality, _ = usable[member]
            judge = Judge(families, spectra, analysis, machine, false_alarm_rate)
            results[index] = _judged(channels[index], quality, tracked, judge)
    return [results[index] for index in sorted(results)], analyses[0].speed


def _checked(channel: Channel, speed: Speed, highest_order: float) -> tuple[Quality, float]:
    if channel.fs is None or len(channel.samples) < FEWEST_SAMPLES:
        raise InputError(f"a diagnosis needs a sample rate and {FEWEST_SAMPLES} samples")
    quality = check_quality(channel, speed.hz, highest_order)
    if quality.samples.min() == quality.samples.max():
        causes = [one.message for one in quality.problems if one.fakes_faults]
        raise InputError(causes[-1])
    as_signal(quality.samples)  # gaps too long to bridge, or values too large to square
    return quality, channel.fs


def _unjudged(channel: Channel, reason: str, machine: Machine) -> ChannelDiagnosis:
    return ChannelDiagnosis(
        name=channel.name,
        verdict="unclear",
        reason=reason,
        second=None,
        scores=dict.fromkeys(FAULTS, 0.0) if machine.orders else {},
        evidence=[],
        families=[],
        unit=channel.unit,
        rms=None,
        noise=None,
        velocity_mm_s=None,
        envelope=None,
        p_value=1.0,
        problems=[],
    )


def _judged(
    channel: Channel, quality: Quality, tracked: np.ndarray, judge: Judge
) -> ChannelDiagnosis:
    decision = _as_far_as_quality_allows(judge.decide(), quality)
    verdict_first = sorted(
        decision.by_fault, key=lambda fault: (fault != decision.verdict, -decision.scores[fault])
    )
    at_faults = [decision.by_fault[fault] for fault in verdict_first]
    is_suspected = max(decision.scores.values(), default=0) >= SUSPECT
    shown = at_faults if is_suspected else decision.others + at_faults
    assert channel.fs
    speed, machine = judge.analysis.speed, judge.machine
    readings, spectrum = measure(quality.samples, channel.fs, channel.unit, speed, machine, tracked)
    readings = readings._replace(knocks_at_1x=bool(is_marked(judge.families.at_1x)))
    velocity_mm_s = readings.velocity if readings.calibrated else None
    grave = [one for one in quality.problems if one.hides_faults or one.fakes_faults]
    return ChannelDiagnosis(
        name=channel.name,
        verdict=decision.verdict,
        reason=decision.reason,
        second=decision.second,
        scores=decision.scores,
        evidence=[evidence_for(family, judge, decision) for family in at_faults],
        families=[
            evidence_for(f._replace(signature=None), judge, decision) for f in decision.others
        ],
        unit=channel.unit,
        rms=float(quality.samples.std(dtype=float)),
        noise=judge.spectra.noise,
        velocity_mm_s=velocity_mm_s,
        envelope=envelope_spectrum_of(shown[0].band if shown else 0, judge),
        p_value=decision.p_value,
        problems=[problem.message for problem in quality.problems],
        zone=machine.limits_at(60 * speed.hz).zone(velocity_mm_s),
        peak_g=readings.peak if readings.calibrated else None,
        high_frequency_g=readings.high_frequency if readings.calibrated else None,
        retake=grave[0].message if grave else None,
        is_suspect=not any(one.fakes_faults for one in grave) and _has_impacts(judge),
        readings=readings,
        spectrum=spectrum,
    )


def _has_impacts(judge: Judge) -> bool:
    """Whether there are impacts that may be a bearing's. A buzz of the mains is none."""
    return judge.is_impulsive or any(
        is_marked(family) and family.order > LOWEST_RACE and family.source in (None, "shaft")
        for family in judge.families.found + judge.families.synchronous
    )


def _as_far_as_quality_allows(decision: Decision, quality: Quality) -> Decision:
    """Name no fault that the measurement could fake, and clear no machine that it could hide."""
    for problem in quality.problems:
        if problem.fakes_faults:
            scores = at_most_suspect(decision.scores)
            return decision._replace(
                verdict="unclear", reason=problem.message, second=None, scores=scores, p_value=1.0
            )
    for problem in quality.problems:
        if problem.hides_faults and decision.verdict not in ALARMS:
            return decision._replace(verdict="unclear", reason=problem.message)
    return decision
