"""The velocity spectrum, with cursors at the machine's forcing frequencies."""

from matplotlib.axes import Axes

from bearing_jax.diagnosis.results import Diagnosis
from bearing_jax.reports.canvas import INK
from bearing_jax.reports.cursors import MARGIN, order_cursors, velocity_spectrum, worst_channel
from bearing_jax.reports.display import METRIC, Display

ORDER_COLOUR, OTHER_COLOUR = "0.45", "#D55E00"
LABEL_INCHES = 0.3  # the room that a cursor's label needs


def draw_velocity(axes: Axes, found: Diagnosis, display: Display = METRIC) -> None:
    """Draw the velocity spectrum of the sensor that shakes most, with 1X to 10X marked."""
    channel, cursors = worst_channel(found), order_cursors(found)
    hz, levels = velocity_spectrum(channel)
    evidence_hz = [peak.hz or 0.0 for finding in found.findings for peak in finding.peaks]
    if MARGIN * max(evidence_hz, default=0.0) > hz.max(initial=0):
        hz, levels = velocity_spectrum(channel, MARGIN * max(evidence_hz))
    end_hz = hz.max(initial=1)
    label = f"Velocity ({display.velocity_unit} RMS)"
    scale = display.per_mm_s
    if found.zone is None:
        label, scale = "Velocity (relative)", 1 / levels.max(initial=1e-300)
    axes.plot(hz * display.per_hz, levels * scale, color=INK, linewidth=0.9)

    room_hz = end_hz * LABEL_INCHES / axes.figure.get_figwidth()  # type: ignore[union-attr]
    labelled_hz = -room_hz
    for cursor in (cursor for cursor in cursors if cursor.hz < end_hz):
        is_order = cursor.label.endswith("X")
        colour, place = ORDER_COLOUR if is_order else OTHER_COLOUR, cursor.hz * display.per_hz
        axes.axvline(place, color=colour, linestyle=":", linewidth=0.8, zorder=1)
        if is_order and cursor.hz - labelled_hz < room_hz:
            continue
        labelled_hz = cursor.hz
        axes.annotate(
            cursor.label,
            (place, 1),
            xycoords=axes.get_xaxis_transform(),
            xytext=(0, 2 if is_order else 12),
            textcoords="offset points",
            ha="center",
            fontsize=8.5,
            color=colour,
        )
    axes.set(xlim=(0, end_hz * display.per_hz), ylim=(0, None))
    axes.set(xlabel=f"Frequency ({display.frequency_unit})", ylabel=label)
