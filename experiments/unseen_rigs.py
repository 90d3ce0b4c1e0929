"""Train on four public rigs with the defaults, and class each recording of the fifth.

python experiments/unseen_rigs.py [SEED ...]
"""

import logging
import sys

import numpy as np
import pandas as pd
from rigs import RIGS

import bearing_jax as bj


def answers(rigs, seed):
    for name, own in rigs.items():
        others = [example for rig in rigs if rig != name for example in rigs[rig]]
        model = bj.train(others, held_out=0, seed=seed).model
        for one in own:
            found = bj.predict(model, one.samples, fs=one.fs, rpm=one.rpm, orders=one.orders)
            yield {
                "rig": name,
                "source": one.source,
                "label": one.label,
                "answer": found.label,
                "probability": found.probabilities[found.label],
                "flagged": found.unfamiliar,
                "doubts": found.doubts,
            }


def is_clear(example):
    """A race fault is clear if `diagnose` names it."""
    known = {"fs": example.fs, "rpm": example.rpm, "orders": example.orders}
    return bj.diagnose(example.samples, **known).verdict == example.label


def report(table, rigs):
    table["right"] = table.label == table.answer
    recall = table.pivot_table("right", "rig", "label")
    recall.loc["mean"] = recall.mean()
    print(recall.round(2))
    print("Flagged, of the wrong and the right answers:")
    print(table.groupby("right").flagged.agg(["sum", "count", "mean"]).round(2))
    print(table.pivot_table("flagged", "rig", "right").round(2))
    print(f"Mean probability {table.probability.mean():.2f}, accuracy {np.mean(table.right):.2f}")
    green = table[
        table.label.isin(["inner", "outer"]) & (table.answer == "healthy") & ~table.flagged
    ]
    missed = [one for own in rigs.values() for one in own if one.source in set(green.source)]
    print(f"Race faults called healthy with no flag: {[one.source for one in missed]}")
    print(f"Of those, clear ones: {sum(map(is_clear, missed))}")


if __name__ == "__main__":
    logging.disable(logging.INFO)
    loaded = {name: list(load()) for name, load in RIGS.items()}
    for seed in sys.argv[1:] or [0]:
        report(pd.DataFrame(answers(loaded, int(seed))), loaded)
