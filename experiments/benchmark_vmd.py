"""499 sweeps with K = 6 on a CPU, against modewise. Needs the `benchmarks` extra and CWRU 105."""

from functools import partial

import modewise
import numpy as np
from timing import first_and_warm, row, table

import bearing_jax as bj

record = bj.load_cwru([105])[0].samples
tone = 1000 * record.std() * np.sqrt(2) * np.sin(0.7 * np.arange(record.size))
signals = {f"{n:,}": record[:n] for n in (1024, 32_768, 120_000, 100_003, record.size)}
signals["120,000, with a tone 60 dB over the rest"] = (record + tone)[:120_000]

table("Samples", "modewise (ms)", "bearing-jax (ms)", "Ratio", "First call (s)", "Worst mode's gap")
for name, signal in signals.items():
    peer = partial(
        modewise.vmd,
        *(signal[None], 1.0, 6, 2000.0),
        init="uniform",
        tolerance=1e-300,
        tau=0.0,
        max_iterations=499,
    )
    ours = partial(bj.vmd, signal, modes=6, alpha=2000.0, tol=0, max_iter=499)
    _, peer_s = first_and_warm(peer, 3)
    first_s, warm_s = first_and_warm(ours, 31)
    theirs = peer()
    expected = np.reshape(theirs.modes, (6, -1))[np.argsort(np.ravel(theirs.centre_frequencies_hz))]
    gap = np.linalg.norm(ours().modes - expected, axis=1) / np.linalg.norm(expected, axis=1)
    times = f"{1e3 * peer_s:.1f}", f"{1e3 * warm_s:.2f}", f"{peer_s / warm_s:.1f}"
    row(name, *times, f"{first_s:.2f}", f"{gap.max():.0e}")
