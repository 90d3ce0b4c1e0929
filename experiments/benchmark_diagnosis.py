"""A whole diagnosis, against one SciPy band-pass envelope spectrum of the same samples."""

from functools import partial

import numpy as np
from timing import first_and_warm, plain_envelope_spectrum, row, table

import bearing_jax as bj

FS = 12_000

records = [example.samples[: 10 * FS] for example in bj.load_cwru([105, 118, 130, 197])]
sound = bj.simulate("healthy", seconds=10).signal
inputs = {
    "CWRU 105, 10 s": records[0],
    "CWRU 118, 10 s": records[1],
    "A simulated sound machine, 10 s": sound,
    "A batch of 50 records of 1 s": np.reshape([*records, sound], (-1, FS)),
}
table("Input", "SciPy (ms)", "bearing-jax (ms)", "Ratio", "First call (s)")
for name, samples in inputs.items():
    first_s, warm_s = first_and_warm(
        partial(bj.diagnose, samples, fs=FS, rpm=1797, bearing="6205"), 9
    )
    _, peer_s = first_and_warm(partial(plain_envelope_spectrum, samples), 25)
    row(
        name,
        f"{1e3 * peer_s:.1f}",
        f"{1e3 * warm_s:.0f}",
        f"{warm_s / peer_s:.1f}",
        f"{first_s:.1f}",
    )
