"""Error rates of `diagnose`, from bare arrays. Needs CWRU, MFPT, HIT-SM and IMS in the data folder.

With --gat, a GAT that is trained on simulated machines alone is scored beside it.
"""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import diagnosis_gat
from diagnosis_cases import CASES
from timing import row, table

import bearing_jax as bj

OUTCOMES = ("right", "wrong", "unclear", "no_fault")


def by_rule(case):
    found = bj.diagnose(case.signal, fs=case.fs, rpm=case.rpm, orders=case.orders, tach=case.tach)
    return {found.verdict, found.second} - {None}


def outcome(judge, case):
    """Naming any fault that is not there is wrong, even as the second."""
    named = judge(case)
    if named <= {"unclear", "no_fault"}:
        return named.pop()
    return "right" if named <= set(case.faults) else "wrong"


judges = {"rule": by_rule}
if "--gat" in sys.argv:
    judges["GAT"] = diagnosis_gat.trained_judge()

table("Data", "Judge", "Records", *OUTCOMES)
with ThreadPoolExecutor(2) as pool:
    for name, cases in CASES.items():
        records = list(cases())
        for judge_name, judge in judges.items():
            counts = Counter(pool.map(outcome, [judge] * len(records), records))
            row(name, judge_name, len(records), *(counts[key] for key in OUTCOMES))
