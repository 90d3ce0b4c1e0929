"""The one check for what spoils a measurement, whichever command then judges it."""

from bearing_jax.signal.quality.check import Quality, check_quality, with_losses_filled
from bearing_jax.signal.quality.problem import Problem

__all__ = ["Problem", "Quality", "check_quality", "with_losses_filled"]
