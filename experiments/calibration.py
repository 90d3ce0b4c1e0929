"""Whether p-values mean what they say, and how the two main limits fare on a rig left out."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, product
from unittest import mock

import diagnosis_cases as cases
import numpy as np
from timing import row, table

from bearing_jax.diagnosis import families

RATES = (0.001, 0.01, 0.03, 0.05, 0.1)
SIMULATED = partial(cases.simulated, 1000, faulty=False)
SOUND = {
    "Simulated": SIMULATED,
    "Simulated, by name": partial(SIMULATED, by_name=True),
    # Without geometry, a faulty neighbour is rightly flagged.
    "Simulated, no geometry": partial(cases.without_geometry, partial(SIMULATED, neighbours=False)),
    "The rigs": lambda: chain(*(source() for source in cases.SOUND_RIGS.values())),
}
RIGS = {
    "CWRU": lambda: chain(cases.cwru("DE"), cases.cwru("FE")),
    "MFPT": cases.mfpt,
    "HIT-SM": lambda: chain(cases.hit_sm(healthy=False), cases.hit_sm(healthy=True)),
    "ADI": partial(cases.adi, "healthy", "outer", "inner", "ball"),
    "IMS": lambda: chain(cases.early_ims(), cases.first_ims((1, 2, 3))),
}
DEPTHS = (0.2, 0.24, 0.28, 0.32, 0.36)
STRICTNESS = (0.03, 0.01, 0.003)
WRONG_COST = 3  # in right answers

pool = ThreadPoolExecutor(2)

table("Sound machines", "Records", *(f"p under {100 * rate:g} %" for rate in RATES))
for name, source in SOUND.items():
    p_values = np.array([found.p_value for found in pool.map(cases.Case.diagnose, source())])
    row(name, len(p_values), *(f"{100 * np.mean(p_values <= rate):.1f}" for rate in RATES))


def outcomes(records, depth, rate):
    settings = replace(families.SETTINGS, least_depth=depth)
    with mock.patch.object(families, "SETTINGS", settings):
        return Counter(pool.map(partial(cases.Case.outcome, false_alarm_rate=rate), records))


limits = list(product(DEPTHS, STRICTNESS))
records = {rig: list(source()) for rig, source in RIGS.items()}
counts = {(rig, limit): outcomes(records[rig], *limit) for limit in limits for rig in RIGS}


def merit(limit, without):
    others = sum((counts[rig, limit] for rig in RIGS if rig != without), Counter())
    return others["right"] - WRONG_COST * others["wrong"]


table("Left out", "Least depth", "Rate", "Faulty", "Sound", "Right", "Wrong")
for rig in RIGS:
    chosen = max(limits, key=partial(merit, without=rig))
    faulty = sum(bool(case.faults) for case in records[rig])
    found = counts[rig, chosen]
    row(rig, *chosen, faulty, len(records[rig]) - faulty, found["right"], found["wrong"])
