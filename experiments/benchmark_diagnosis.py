"""A 10-second record, against openconmo's tone removal, kurtogram and envelope spectrum.

Its pins clash with ours, so install it with `pip install --no-deps openconmo==0.0.6 tqdm`.
"""

import contextlib
import io
from functools import partial

from openconmo.benchmark_methods import benchmark_method
from timing import first_and_warm, row, table

import bearing_jax as bj


def peer(example):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return benchmark_method(example.samples, example.fs)


table("Record", "openconmo (ms)", "bearing-jax (ms)", "Ratio", "First call (s)")
for record, example in zip((105, 118), bj.load_cwru([105, 118]), strict=True):
    ours = partial(bj.diagnose, example.samples, fs=example.fs, rpm=example.rpm, bearing="6205")
    (_, peer_s), (first_s, warm_s) = (
        first_and_warm(partial(peer, example), 3),
        first_and_warm(ours, 9),
    )
    row(
        record,
        f"{1e3 * peer_s:.0f}",
        f"{1e3 * warm_s:.0f}",
        f"{peer_s / warm_s:.1f}",
        f"{first_s:.1f}",
    )
