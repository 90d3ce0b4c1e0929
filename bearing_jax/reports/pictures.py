"""Plots as images that an HTML report can hold."""

import base64
import io
from collections.abc import Callable

from matplotlib.axes import Axes

from bearing_jax.reports.canvas import new_figure, tidy

WIDE, NARROW, SMALL = (9, 2.9), (4.4, 3.1), (3.4, 2.2)  # inches


def pictures(draw: Callable[[Axes], None]) -> dict[str, str]:
    """Draw a plot at two widths, so that its lettering can be read on a phone too."""
    return {"wide": picture(draw, WIDE), "narrow": picture(draw, NARROW)}


def picture(draw: Callable[[Axes], None], size: tuple[float, float]) -> str:
    """Draw a plot, and return it as a data URL."""
    figure = new_figure(*size)
    draw(figure.subplots())
    image = io.BytesIO()
    tidy(figure).savefig(image, format="png", dpi=170, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
