"""mvmd, svmd, gradients and the analysis tools on a CPU, each beside its yardstick.

Needs the `benchmarks` extra, and CWRU 105 and 130.
"""

from functools import partial

import jax
import jax.numpy as jnp
import modewise
import numpy as np
from pysdkit import SVMD
from timing import first_and_warm, plain_envelope_spectrum, row, table

import bearing_jax as bj

FS = 12_000
inner, outer = bj.load_cwru([105, 130])


def warm_ms(function, repeats=15):
    return 1e3 * first_and_warm(function, repeats)[1]


def gaps(found, expected):
    return np.linalg.norm(found - expected, axis=-1) / np.linalg.norm(expected, axis=-1)


def compare(task, peer, ours, gap):
    peer_ms, our_ms = warm_ms(peer, 1), warm_ms(ours)
    row(task, f"{peer_ms:,.0f}", f"{our_ms:.2f}", f"{peer_ms / our_ms:,.0f}", f"{gap:.0e}")


def against_peers():
    table("Task", "Peer (ms)", "bearing-jax (ms)", "Ratio", "Gap")
    axes = np.stack([inner.samples[:32_768], inner.samples[-32_768:], outer.samples[:32_768]])
    settings = {"init": "uniform", "tolerance": 1e-300, "tau": 0.0, "max_iterations": 499}
    peer = partial(modewise.mvmd, axes, 1.0, 6, 2000.0, **settings)
    ours = partial(bj.mvmd, axes, modes=6, alpha=2000.0, tol=0, max_iter=499)
    theirs = peer()
    expected = np.asarray(theirs.modes)[np.argsort(theirs.centre_frequencies_hz)]
    compare("`mvmd`, 3 x 32,768", peer, ours, gaps(ours().modes, expected).max())

    tones = np.cos(2 * np.pi * np.outer([0.05, 0.12, 0.3], np.arange(1024))).T @ [1, 0.7, 0.5]
    tones += 0.3 * np.random.default_rng(0).standard_normal(1024)
    signals = {"three tones in noise, 1,024": tones}
    signals |= {f"CWRU 130, {n:,}": outer.samples[:n] for n in (1024, 16_384)}
    for name, signal in signals.items():
        peer, ours = partial(SVMD().fit_transform, signal), partial(bj.svmd, signal)
        theirs, found = peer(), np.asarray(ours().modes)
        gap = gaps(theirs, found[found.var(axis=1).argmax()]).min()
        compare(f"`svmd`, {name}; K = {len(theirs)} and {len(found)}", peer, ours, gap)


def gradients():
    table("Signal", "Sweeps", "Forward (ms)", "Gradient (ms)", "Ratio", "Gap to finite differences")
    rng = np.random.default_rng(0)
    for shape in ((1024,), (32_768,), (3, 32_768)):
        signal = jnp.asarray(inner.samples[: np.prod(shape)].reshape(shape))
        weights, step = rng.standard_normal((6, *shape)), 1e-7 * rng.standard_normal(shape)
        decompose = bj.vmd if len(shape) == 1 else bj.mvmd

        def loss(signal, alpha, sweeps, decompose=decompose, weights=weights):
            return jnp.sum(decompose(signal, alpha=alpha, tol=0, max_iter=sweeps).modes * weights)

        forward, backward = jax.jit(loss), jax.jit(jax.grad(loss, (0, 1)))
        for sweeps in (100, 499):
            to_signal, to_alpha = backward(signal, 2000.0, sweeps)
            along_signal = [forward(signal + way * step, 2000.0, sweeps) for way in (1, -1)]
            along_alpha = [forward(signal, 2000.0 + way * 1e-2, sweeps) for way in (1, -1)]
            gap = max(
                abs(2 * jnp.sum(to_signal * step) / np.subtract(*along_signal) - 1),
                abs(2e-2 * to_alpha / np.subtract(*along_alpha) - 1),
            )
            times = [warm_ms(partial(one, signal, 2000.0, sweeps)) for one in (forward, backward)]
            name = " x ".join(f"{size:,}" for size in shape)
            row(
                name,
                sweeps,
                *(f"{ms:.2f}" for ms in times),
                f"{times[1] / times[0]:.1f}",
                f"{gap:.0e}",
            )


def analysis_tools():
    tools = {
        "SciPy's plain envelope spectrum": plain_envelope_spectrum,
        "`envelope_spectrum`": partial(bj.envelope_spectrum, fs=FS, band_hz=(2000, 4000)),
        "`kurtogram`": partial(bj.kurtogram, fs=FS),
        "`spectral_coherence`": partial(
            bj.spectral_coherence, fs=FS, window=256, max_cyclic_hz=750
        ),
        "`order_track` with a profile": partial(bj.order_track, fs=FS, rpm=[1700, 1800]),
        "`order_track` from the signal": partial(bj.order_track, fs=FS, rpm=1797),
        "`svmd`": bj.svmd,
    }
    long = bj.simulate("outer", seconds=100, fs=FS).signal
    signals = [inner.samples[:4099], inner.samples[:120_000], long]
    table("Tool (ms)", *(f"{len(signal):,} samples" for signal in signals))
    for name, tool in tools.items():
        repeats = (15, 9, 1)
        times = map(warm_ms, (partial(tool, signal) for signal in signals), repeats)
        row(name, *(f"{ms:.3g}" if ms < 100 else f"{ms:,.0f}" for ms in times))


against_peers()
with jax.enable_x64(True):
    gradients()
analysis_tools()
