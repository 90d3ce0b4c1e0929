"""What a trend's HTML report shows."""

import logging
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bearing_jax.core.errors import BearingError
from bearing_jax.diagnosis.diagnose import diagnose
from bearing_jax.diagnosis.results import Diagnosis
from bearing_jax.monitoring.history import rank
from bearing_jax.monitoring.indicators import BANDS_HZ, LABELS, LINES, OVERALL
from bearing_jax.monitoring.results import ChannelTrend, Trend
from bearing_jax.reports.display import Display
from bearing_jax.reports.headlines import HEADLINES
from bearing_jax.reports.pictures import SMALL, picture, pictures
from bearing_jax.reports.trend_plots import draw_trend, draw_trend_with_legend, draw_waterfall
from bearing_jax.reports.trend_text import describe_moment, describe_outlook, describe_span

MOST_PLOTTED = 12  # channels
MOST_IN_FULL = 3  # the other channels get the overall levels alone

log = logging.getLogger(__name__)


def trend_facts(
    found: Trend, display: Display, detail: Callable[[Diagnosis], dict[str, Any]]
) -> dict[str, Any]:
    """Gather what trend.html shows. `detail` gathers the evidence of one diagnosis."""
    ranked = sorted(found.channels, key=rank, reverse=True)
    plotted = [channel for channel in ranked[:MOST_PLOTTED] if channel.files]
    sections = [
        _section(found, channel, display, in_full=place < MOST_IN_FULL)
        for place, channel in enumerate(plotted)
    ]
    evidence = _evidence(found, ranked[0])
    skipped = defaultdict(list)
    for name, reason in found.skipped.items():
        skipped[reason].append(name)
    return {
        "trend": found,
        "headline": _headline(found, ranked[0]),
        "span": describe_span(found),
        "ranked": ranked,
        "sections": sections,
        "evidence": evidence and detail(evidence),
        "skipped": skipped,
        "display": display,
        "outlook": describe_outlook,
        "moment": describe_moment,
    }


def _headline(found: Trend, worst: ChannelTrend) -> str:
    if worst.status == "worsening":
        what = HEADLINES[worst.fault] if worst.fault else "Vibration"
        return f"{what} worsening at {worst.name}"
    if found.priority == "retake" and found.retake:
        return "The newest snapshot cannot be judged"
    attention = "" if found.priority in ("ok", "retake") else f", but {worst.name} needs attention"
    if found.status == "too_few":
        return f"Too few snapshots for a trend{attention}"
    if attention:
        return f"No lasting rise{attention}"
    is_doubtful = any(channel.needs_a_look for channel in found.channels)
    return "No lasting rise, but not all clear" if is_doubtful else "Nothing is worsening"


def _section(
    found: Trend, channel: ChannelTrend, display: Display, in_full: bool
) -> dict[str, Any]:
    lead = channel.indicator if channel.indicator in channel.indicators else "velocity"
    assert lead
    others = [*OVERALL, "one_x", "impulsiveness", *_most_risen(channel)] if in_full else OVERALL
    what: dict[str, Any] = {"channel": channel, "limits": found.limits, "display": display}
    waterfall = partial(draw_waterfall, channel=channel, display=display)
    return {
        "channel": channel,
        "lead": LABELS[lead],
        "lead_plot": pictures(partial(draw_trend_with_legend, indicator=lead, **what)),
        "plots": {
            LABELS[name]: picture(partial(draw_trend, indicator=name, **what), SMALL)
            for name in others
            if name != lead and name in channel.indicators
        },
        "waterfall": pictures(waterfall) if in_full else None,
    }


def _most_risen(channel: ChannelTrend) -> list[str]:
    """Choose the band and the fault's line that lie highest over their baselines."""

    def rise(name: str) -> float:
        return float(np.nan_to_num(channel.indicators[name][-1] / channel.baselines[name][-1]))

    groups = ([name for name in names if name in channel.indicators] for names in (BANDS_HZ, LINES))
    return [max(names, key=rise) for names in groups if names]


def _evidence(found: Trend, channel: ChannelTrend) -> Diagnosis | None:
    """Diagnose the channel's last file that names its worsening fault, or else its last."""
    steps = [step for step in channel.steps if step.verdict]
    naming = [step for step in steps if step.verdict == channel.fault]
    files = {
        one.name: one.file
        for one in found.snapshots
        if one.file and one.name.endswith(one.file.name)
    }
    if not steps or (file := files.get((naming or steps)[-1].name)) is None:
        return None
    try:
        return diagnose(file, machine=found.machine)
    except BearingError as error:  # the file has gone or changed, and the trend still stands
        log.warning("The report shows no evidence: %s", error)
        return None
