"""How often findings and priorities are right. Needs the public rigs in the data folder."""

import csv
import logging
from collections import Counter, defaultdict

import numpy as np
import scipy.signal
from condition_cases import KINDS, machine
from diagnosis_cases import DATA, RIG_FAULTS, SOUND_RIGS, first_ims
from timing import row, table

import bearing_jax as bj

FIRST_SEED = 50_000  # the rules were worked out on seeds under 1,000
MACHINES = 500
PRIORITIES = ("ok", "retake", "watch", "plan", "act")


def kinds_in(found):
    return [finding.kind for finding in found.findings]


def by_tallest_peak(case):
    """The simplest rule, told the true speed: the tallest peak of velocity names the fault."""
    loudest = max(case.axes.values(), key=np.std)
    hz, power = scipy.signal.periodogram(loudest, case.known["fs"], "hann")
    in_band = (hz > 2) & (hz < 1000)
    tallest = hz[in_band][np.argmax(power[in_band] / hz[in_band] ** 2)]
    shaft_hz = case.rpm / 60
    named = {
        shaft_hz: "unbalance",
        2 * shaft_hz: "misalignment",
        100: "electrical",
        120: "electrical",
    }
    return named[min(named, key=lambda place: abs(place - tallest))]


def varied_machines():
    table("Fault", "Machines", "Named", "Named alone", "Above `ok`", "By the tallest peak")
    counts = defaultdict(Counter)
    cases = [(seed, KINDS[seed % len(KINDS)]) for seed in range(MACHINES)]
    for seed, kind in cases + [(MACHINES + seed, None) for seed in range(MACHINES)]:
        case = machine(FIRST_SEED + seed, kind)
        found = bj.diagnose(case.axes, **case.known)
        wanted = [kind] if kind else []
        counts[kind].update(
            machines=1,
            named=kind in kinds_in(found),
            alone=bool(kind) and kinds_in(found) == wanted,
            simplest=by_tallest_peak(case) == kind,
            raised=found.priority != "ok",
        )
    for kind, count in counts.items():
        row(
            kind or "none",
            *(count[key] for key in ("machines", "named", "alone", "raised", "simplest")),
        )


def adi_with_a_baseline():
    table("ADI, against the sound record of the same speed", "Records", *KINDS)
    counts = defaultdict(Counter)
    with (DATA / "adi" / "manifest.csv").open() as manifest:
        for record in csv.DictReader(manifest):
            sound = DATA / "adi" / f"{record['file'][:4]}_GoB_GS_BaLo_WA_00lb.npz"
            known = {"rpm": float(record["rpm"]), "orders": (3.052, 4.948, 1.992, 0.382)}
            found = bj.diagnose(DATA / "adi" / record["file"], baseline=sound, **known)
            group = record["rotor"] or (
                "sound" if record["label"] == "healthy" else "bearing fault"
            )
            counts[group].update(["records", *kinds_in(found)])
    for group, count in counts.items():
        row(group, count["records"], *(count[kind] for kind in KINDS))


def early_femto():
    """Each run's first fifth. Its snapshots hold three turns, so none can be `ok`."""
    for path in sorted((DATA / "femto").glob("*.npz")):
        run = np.load(path)
        for snapshot in run["milli_g"][run["seconds"] < run["seconds"][-1] / 5]:
            axes = dict(zip("hv", snapshot.astype(float), strict=True))
            yield bj.diagnose(axes, fs=float(run["fs"]), rpm=float(run["rpm"]), unit="mg")


def rigs_in_g():
    table("Rig, read as g", "Records", "With a finding", *PRIORITIES)
    rigs = {f"Sound: {name}": cases() for name, cases in SOUND_RIGS.items()}
    rigs["Sound: IMS test 1, bearing 4"] = first_ims((4,))
    rigs |= {f"Bearing faults: {name}": cases() for name, cases in RIG_FAULTS.items()}
    diagnoses = {
        name: (case.diagnose(unit="g") for case in cases)
        for name, cases in rigs.items()
        if "ADI" not in name  # its sensitivity is not published
    }
    for name, each in (diagnoses | {"Sound: early FEMTO": early_femto()}).items():
        count = Counter()
        for found in each:
            count.update({"records": 1, "findings": bool(found.findings), found.priority: 1})
        row(name, *(count[key] for key in ("records", "findings", *PRIORITIES)))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    adi_with_a_baseline()
    rigs_in_g()
    varied_machines()
