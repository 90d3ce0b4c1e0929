"""The public rigs as labelled recordings, with each label naming the fault's place."""

import os
from dataclasses import replace
from pathlib import Path

import bearing_jax as bj

DATA = Path(os.environ["BEARING_JAX_DATA"])
IMS_SOUND_UNTIL = "2004.02.13.22.22.39"  # the first 35 hours of test 2
IMS_FAULTY_FROM = "2004.02.16.03.12.39"  # when the line of bearing 1's outer race steps up


def cwru():
    """Every record, by the sensor at its faulty bearing, and both sensors of the healthy one."""
    for record in bj.cwru_records():
        if not (DATA / "cwru" / f"{record.record}.mat").exists():
            continue
        for end in ("DE", "FE") if record.fault == "healthy" else (record.end,):
            [example] = bj.load_cwru([record.record], channel=end)
            orders = bj.BEARINGS["6203" if end == "FE" else "6205"]
            yield replace(example, label=record.fault, orders=orders, channel=None)


def hit_sm():
    return bj.load_dataset(DATA / "hit_sm", orders=bj.BEARINGS["6205"])


def mfpt():
    for path in sorted((DATA / "mfpt").glob("*.mat")):
        found, label = bj.read(path), path.name[:5].lower()
        facts = {"fs": found.fs, "rpm": 1500, "orders": bj.BEARINGS["MFPT"], "source": path.name}
        yield bj.Example(found.samples, label, bearing_id=f"mfpt_{label}", **facts)


def adi():
    return bj.load_dataset(DATA / "adi")


def ims():
    """Test 2's four bearings while young, and the first once its outer race has a fault."""
    facts = {"fs": 20_000, "rpm": 2000, "orders": bj.BEARINGS["ZA-2115"]}
    *running, _standstill = sorted((DATA / "ims").iterdir())
    for path in running:
        for index, channel in enumerate(bj.read(path).channels):
            names = {"bearing_id": f"ims_{index + 1}", "source": f"{path.name} {index + 1}"}
            if path.name <= IMS_SOUND_UNTIL:
                yield bj.Example(channel.samples, "healthy", **names, **facts)
            elif index == 0 and path.name >= IMS_FAULTY_FROM:
                yield bj.Example(channel.samples, "outer", **names, **facts)


RIGS = {"CWRU": cwru, "HIT-SM": hit_sm, "MFPT": mfpt, "ADI": adi, "IMS": ims}
