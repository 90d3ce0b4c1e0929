"""VMD and the search on a GPU, transforms included. Needs `torch` and CWRU 105.

Run it again with BEARING_JAX_KERNEL=xla to see what the fused kernel brings.
"""

import os
from functools import partial

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # PyTorch shares the card

import jax
import numpy as np
import torch
from timing import first_and_warm, row, table

import bearing_jax as bj

MODES, ALPHA, SWEEPS = 7, 2000.0, 499


def torch_vmd(signals):
    """The textbook iteration on the mirrored signals' one-sided complex spectra."""
    length = signals.shape[1]
    spectra = torch.fft.rfft(torch.cat([signals, signals.flip(1)], 1))[:, :-1]
    freq = torch.arange(length, device="cuda") / (2 * length)
    modes, total = [torch.zeros_like(spectra) for _ in range(MODES)], torch.zeros_like(spectra)
    centers = [torch.full((len(signals), 1), 0.5 * k / MODES, device="cuda") for k in range(MODES)]
    for _ in range(SWEEPS):
        for k in range(MODES):
            others = total - modes[k]
            modes[k] = (spectra - others) / (1 + ALPHA * (freq - centers[k]) ** 2)
            total, power = others + modes[k], modes[k].abs() ** 2
            centers[k] = (power * freq).sum(1, keepdim=True) / power.sum(1, keepdim=True)
    waveforms = torch.fft.irfft(torch.stack(modes, 1), 2 * length)[..., :length]
    torch.cuda.synchronize()
    return waveforms


def report(task, function, amount, unit, repeats=5):
    first_s, warm_s = first_and_warm(function, repeats)
    row(task, f"{amount(warm_s):,.2f} {unit}", f"{first_s:.1f}")
    return warm_s


record = bj.load_cwru([105])[0].samples
windows = np.lib.stride_tricks.sliding_window_view(record, 1024)[::6][:20_000].astype(np.float32)
vmd = partial(bj.vmd, modes=MODES, alpha=ALPHA, tol=0, max_iter=SWEEPS)


def each_us(seconds):
    return 1e6 * seconds / len(windows)


table("Task", "Warm", "First call (s)")
ours_s = report("VMD of 20,000 windows", partial(vmd, jax.device_put(windows)), each_us, "µs each")
in_torch = partial(torch_vmd, torch.tensor(windows, device="cuda"))
peer_s = report("The same in PyTorch", in_torch, each_us, "µs each", repeats=1)
row("Ratio", f"{peer_s / ours_s:.0f}", "")
report("VMD of the whole record", partial(vmd, record), lambda s: 1e3 * s, "ms")
axes = jax.device_put(windows[:19_998].reshape(-1, 3, 1024))
mvmd = partial(bj.mvmd, axes, modes=MODES, alpha=ALPHA, tol=0, max_iter=SWEEPS)
report("MVMD of the same windows, in threes", mvmd, each_us, "µs a window")
gradient = jax.jit(jax.grad(lambda rows: vmd(rows).modes[:, 0].var()))
some = jax.device_put(windows[:2000])
report("Gradient of 2,000 windows", partial(gradient, some), lambda s: 500 * s, "µs each")
seconds = np.lib.stride_tricks.sliding_window_view(record, 12_000)[::50][:2000]
diagnose = partial(bj.diagnose, seconds, fs=12_000, rpm=1797, bearing="6205")
report("Diagnosis of 2,000 seconds", diagnose, lambda s: 2000 / s, "a second", repeats=1)
for preset in ("paper", "default"):
    denoise = partial(bj.denoise, preset=preset)
    report(f"Search, {preset}: the record", partial(denoise, record), lambda s: 1e3 * s, "ms")
    many = partial(denoise, windows[:2048])
    report(f"Search, {preset}: 2,048 windows", many, lambda s: 2048 / s, "a second", repeats=2)

for name, signals in (("windows", windows[::400]), ("record", record)):
    on_gpu = np.asarray(vmd(signals).modes)
    with jax.default_device("cpu"), jax.enable_x64(True):
        exact = np.asarray(vmd(signals.astype(np.float64)).modes)
    gap = np.linalg.norm(on_gpu - exact, axis=-1) / np.linalg.norm(exact, axis=-1)
    row(f"Worst mode's gap to float64 on the CPU: {name}", f"{gap.max():.0e}", "")
