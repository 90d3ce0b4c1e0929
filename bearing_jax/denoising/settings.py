"""What a denoiser does, and the two presets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import changed, check_choice, check_count, check_positive
from bearing_jax.search.population import Optimizer

SEARCHED_METHODS = ("woa-vmd", "pso-vmd", "gwo-vmd", "ga-vmd", "random-vmd", "grid-vmd")
EMD_METHODS = ("emd", "eemd", "ceemd")
BASELINE_METHODS = (*EMD_METHODS, "wavelet", "wiener")
NOISES = ("white", "coloured")
# The coloured floor without its upper bound, which the labels of version-1 model files rest on.
VERSION_1_NOISE = "coloured-unbounded"
SPELLINGS = {"colored": "coloured"}
OBJECTIVES = ("risk", "envelope-entropy", "kurtosis")
SELECTIONS = ("shrink", "pearson")
MAX_SEARCHED_MODES = 32

Objective = Callable[[Any, Any], Any]  # (modes, signal) -> the number to minimise, in jax.numpy


@dataclass(frozen=True)
class Denoiser:
    """A denoiser's settings. The defaults are those of the "default" preset.

    Attributes:
        method: "woa-vmd"; the same with another search, as "pso-vmd", "gwo-vmd", "ga-vmd",
            "random-vmd", "grid-vmd" or your own `Optimizer`; or a baseline: "wiener", "wavelet",
            "emd", "eemd" or "ceemd".
        objective: What the search minimises: "risk", "envelope-entropy", "kurtosis", or a function
            of the (K, N) modes and the (N,) signal that is written with `jax.numpy`.
        selection: "shrink" removes the noise inside each mode. "pearson" keeps whole modes.
        min_correlation: The correlation with the input from which "pearson" keeps a mode.
        k_range: The lowest and highest number of modes to try.
        alpha_range: The lowest and highest bandwidth penalty to try.
        alpha_steps: The steps that this range is cut into. With finer steps than the objective
            can tell apart, rounding would pick the winner.
        population: The number of whales.
        iterations: How often they move.
        tol: VMD's stopping tolerance.
        max_iter: VMD's most sweeps.
        ensemble: The noisy copies that EEMD and CEEMD average.
        noise: "white" removes only evident white noise. "coloured" takes any smooth slope of the
            spectrum for noise.
    """

    method: str | Optimizer = "woa-vmd"
    objective: str | Objective = "risk"
    selection: str = "shrink"
    min_correlation: float = 0.6
    k_range: tuple[int, int] = (3, 8)
    alpha_range: tuple[float, float] = (200.0, 5000.0)
    alpha_steps: int = 24
    population: int = 10
    iterations: int = 8
    tol: float = 1e-5
    max_iter: int = 64
    ensemble: int = 100
    noise: str = "white"

    @property
    def needs_floor(self) -> bool:
        """Whether the method estimates the noise."""
        if self.method in BASELINE_METHODS:
            return self.method == "wiener"
        return self.selection == "shrink" or self.objective == "risk"

    @property
    def selects_by_correlation(self) -> bool:
        """Whether the method keeps or drops whole modes."""
        if self.method in BASELINE_METHODS:
            return self.method in EMD_METHODS
        return self.selection == "pearson"

    def __post_init__(self) -> None:
        if not isinstance(self.method, Optimizer):
            check_choice("method", self.method, SEARCHED_METHODS + BASELINE_METHODS)
        if not callable(self.objective):
            check_choice("objective", self.objective, OBJECTIVES)
        object.__setattr__(self, "noise", SPELLINGS.get(str(self.noise), self.noise))
        if self.noise != VERSION_1_NOISE:
            check_choice("noise", self.noise, NOISES)
        check_choice("selection", self.selection, SELECTIONS)
        check_positive("min_correlation", self.min_correlation, or_zero=True)
        if self.min_correlation > 1:
            raise InputError(f"min_correlation cannot exceed 1, got {self.min_correlation}")
        for name in ("k_range", "alpha_range"):
            bounds = getattr(self, name)
            if not isinstance(bounds, tuple | list) or len(bounds) != 2:
                raise InputError(f"{name} must be (lowest, highest), got {bounds!r}")
            object.__setattr__(self, name, tuple(bounds))  # hashable, as jit needs
        check_count("the lowest K", self.k_range[0], 1, MAX_SEARCHED_MODES)
        check_count("the highest K", self.k_range[1], self.k_range[0], MAX_SEARCHED_MODES)
        for alpha in self.alpha_range:
            check_positive("alpha", alpha)
        if self.alpha_range[0] > self.alpha_range[1]:
            raise InputError(f"alpha_range must be (lowest, highest), got {self.alpha_range}")
        check_count("alpha_steps", self.alpha_steps, 1)
        check_count("population", self.population, 1, 1000)
        check_count("iterations", self.iterations, 0, 1000)
        check_positive("tol", self.tol, or_zero=True)
        check_count("max_iter", self.max_iter, 1)
        check_count("ensemble", self.ensemble, 2)


PRESETS = {
    "default": Denoiser(),
    "paper": Denoiser(
        objective="envelope-entropy",
        selection="pearson",
        k_range=(3, 7),
        alpha_range=(100.0, 2000.0),
        alpha_steps=190,
        iterations=20,
        tol=1e-7,
        max_iter=500,
    ),
}


def denoiser(preset: "str | Denoiser" = "default", **changes: Any) -> Denoiser:
    """A preset with some settings changed. A change of None is no change."""
    if not isinstance(preset, Denoiser):
        check_choice("preset", preset, PRESETS)
        preset = PRESETS[preset]
    return changed(preset, changes)
