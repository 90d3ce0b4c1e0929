"""One offline HTML file to hand over: the finding first, then what it rests on."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from bearing_jax.diagnosis.batch import DiagnosisBatch
from bearing_jax.diagnosis.results import ALARMS, Diagnosis
from bearing_jax.io.outputs import check_outputs, note_written
from bearing_jax.io.writing import REPORT_FORMATS, check_format
from bearing_jax.machine.signatures import signatures_of
from bearing_jax.monitoring.plant.results import Route
from bearing_jax.monitoring.results import Trend
from bearing_jax.reports.cursors import worst_channel
from bearing_jax.reports.diagnosis_plots import draw_envelope
from bearing_jax.reports.diagnosis_text import describe_p_value, describe_peaks
from bearing_jax.reports.display import METRIC, Display
from bearing_jax.reports.headlines import HEADLINES, harmonic_name, headline_of
from bearing_jax.reports.json_fields import diagnosis_fields, urgency
from bearing_jax.reports.pictures import SMALL, picture, pictures
from bearing_jax.reports.route_page import route_facts
from bearing_jax.reports.signal_plots import draw_peak, draw_spectrum, draw_whole
from bearing_jax.reports.trend_page import trend_facts
from bearing_jax.reports.velocity_plots import draw_velocity
from bearing_jax.runtime.writes import write_text
from bearing_jax.signal.quality import check_quality

MOST_DETAILED = 12  # recordings or channels that get plots; the table lists all
CLOSE_UP_TURNS = 4

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("bearing_jax.reports"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.globals.update(headlines=HEADLINES, faults=ALARMS, p_value=describe_p_value)
_TEMPLATES.globals.update(headline_of=headline_of, harmonic_name=harmonic_name)
_TEMPLATES.filters["sentence"] = lambda text: f"{text[:1].upper()}{text[1:]}."


def write_report(
    path: str | os.PathLike,
    found: Diagnosis | DiagnosisBatch | Iterable[Diagnosis] | Trend | Route,
    *,
    others: Sequence[dict[str, Any]] = (),
    failures: Sequence[str] = (),
    display: Display = METRIC,
) -> None:
    """Write a diagnosis, several, a trend or a route as one HTML file that needs no network.

    Several recordings or channels are ranked by urgency, and the first 12 get plots. A route's
    report starts with the list of machines, and has their plots behind it.

    Args:
        path: The .html file to write.
        found: What `diagnose`, `trend` or `route` returned, or several diagnoses. For the last
            two, some recordings are read again, to show the evidence.
        others: More diagnoses, as `--json` prints them, to rank without plots.
        failures: Messages about files that could not be diagnosed.
        display: The units of velocity and frequency.

    Example:
        >>> import pathlib, tempfile
        >>> import bearing_jax as bj
        >>> found = bj.diagnose(bj.simulate("inner").signal, fs=12_000, rpm=1797, bearing="6205")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "pump.html")
        ...     bj.write_report(path, found)
        ...     "<h1>Inner-race fault</h1>" in path.read_text(encoding="utf-8")
        True
    """
    check_format(Path(path), REPORT_FORMATS)
    if isinstance(found, Route):
        template, facts = "route.html", route_facts(found, display)
        inputs = [found.table]
    elif isinstance(found, Trend):
        template, facts = (
            "trend.html",
            trend_facts(found, display, partial(_detail, display=display)),
        )
        inputs = [snapshot.file for snapshot in found.snapshots if snapshot.file]
    else:
        template, facts = (
            "diagnosis.html",
            _diagnosis_facts(_each_diagnosis(found), others, display),
        )
        inputs = [entry["file"] for entry in facts["ranked"]]
    write_page(path, template, facts | {"failures": failures}, inputs)


def write_page(
    path: str | os.PathLike, template: str, facts: dict[str, Any], inputs: Iterable[Any] = ()
) -> None:
    """Fill a template and write it, but never over one of `inputs` or a file of the user's."""
    check_format(Path(path), REPORT_FORMATS)
    check_outputs([Path(path)], inputs, "report")
    made = f"{datetime.now():%Y-%m-%d %H:%M} by bearing-jax {version('bearing-jax')}"
    write_text(path, _TEMPLATES.get_template(template).render(facts, made=made))
    note_written(path, "report")


def _each_diagnosis(found: Diagnosis | Iterable[Diagnosis]) -> Iterator[Diagnosis]:
    if isinstance(found, Diagnosis):
        yield found
    elif isinstance(found, DiagnosisBatch):
        # A batch's signals have no names, so their indices tell them apart.
        for index, one in zip(np.ndindex(found.shape), found, strict=True):
            source = f"{one.recording.source} {list(index)}"
            yield one._replace(recording=replace(one.recording, source=source))
    else:
        yield from found


def _diagnosis_facts(
    diagnoses: Iterable[Diagnosis], others: Sequence[dict[str, Any]], display: Display
) -> dict[str, Any]:
    """Gather what diagnosis.html shows."""
    urgent_first = sorted(diagnoses, key=lambda one: urgency(diagnosis_fields(one)))
    details = [_detail(one, display) for one in urgent_first[:MOST_DETAILED]]
    rest = [diagnosis_fields(one) for one in urgent_first[MOST_DETAILED:]]
    ranked = sorted([*details, *rest, *others], key=urgency)
    names = {entry["file"]: Path(entry["file"]).name for entry in ranked}
    if len(set(names.values())) < len(names):  # then the folders tell them apart
        names = {file: file for file in names}
    return {"details": details, "ranked": ranked, "names": names, "display": display}


def _detail(found: Diagnosis, display: Display = METRIC) -> dict[str, Any]:
    """Add to a diagnosis's fields the plots and settings that parts.html shows."""
    nearest = found.nearest
    channel = next(one for one in found.recording.channels if one.name == nearest.name)
    samples, fs = check_quality(channel).samples, channel.fs  # with any gaps bridged
    assert fs
    close_up_seconds = CLOSE_UP_TURNS * 60 / found.rpm
    signatures = signatures_of(found.orders) if found.orders else ()
    return diagnosis_fields(found) | {
        "nearest": nearest,
        "fs": fs,
        "seconds": len(samples) / fs,
        "notices": found.recording.notices,
        "with_sidebands": [signature.name for signature in signatures if signature.sideband_order],
        "waveform": picture(partial(draw_whole, samples=samples, fs=fs), SMALL),
        "close_up": picture(
            partial(draw_peak, samples=samples, fs=fs, seconds=close_up_seconds), SMALL
        ),
        "spectrum": picture(partial(draw_spectrum, values=samples, fs=fs), SMALL),
        "envelope": pictures(partial(draw_envelope, channel=nearest, display=display)),
        "velocity": pictures(partial(draw_velocity, found=found, display=display)),
        "velocity_of": worst_channel(found).name,
        "finding_levels": [describe_peaks(one.peaks, display) for one in found.findings],
        "display": display,
    }
