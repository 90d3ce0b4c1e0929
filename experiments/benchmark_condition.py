"""The CPU time that levels, findings and the priority add to a diagnosis."""

import time
from functools import partial

from timing import row, table

import bearing_jax as bj
from bearing_jax.diagnosis.condition.assessment import assess
from bearing_jax.diagnosis.condition.readings import measure
from bearing_jax.speed.speed import Speed

MACHINE = bj.Machine(rpm=1797, bearing="6205", unit="g")
SPEED = Speed(hz=1797 / 60, strength=20, error=1e-3)


def judge(samples, fs):
    readings, _ = measure(samples, fs, "g", SPEED, MACHINE)
    return assess({"signal": readings}, MACHINE)


def median_ms(function, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return 1e3 * sorted(times)[repeats // 2]


table("Machine", "Length (s)", "Rate (Hz)", "Condition (ms)", "Whole diagnosis (ms)")
for fault in ("healthy", "looseness+gear"):
    for seconds, fs in ((1, 12_000), (10, 12_000), (1, 25_600), (10, 25_600)):
        samples = bj.simulate(fault, seconds=seconds, fs=fs, level_g=0.04).signal
        own = median_ms(partial(judge, samples, fs), 101)
        whole = median_ms(partial(bj.diagnose, samples, fs=fs, machine=MACHINE), 11)
        row(fault, seconds, fs, f"{own:.2f}", f"{whole:.1f}")
