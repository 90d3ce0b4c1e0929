"""Which sensor only hears a defect that is another bearing's."""

from collections.abc import Mapping

from bearing_jax.monitoring.alarms import PERSISTENCE
from bearing_jax.monitoring.baseline import IS_VELOCITY
from bearing_jax.monitoring.indicators import COLUMNS, LINES
from bearing_jax.monitoring.monitor import Monitor

NEARER = 1.25  # how many times louder a defect must be elsewhere to be blamed on that bearing


def source_of(name: str, monitors: Mapping[str, Monitor]) -> str | None:
    """Name the channel whose worsening defect accounts for all that this one shows, if any does.

    A source must have a named defect. Levels alone cannot tell two bearings from two sensors on
    one, so each channel then keeps its own alarm.
    """
    own = monitors[name]
    louder = {
        other: monitor.alarm
        for other, monitor in monitors.items()
        if monitor.alarm and monitor is not own and _is_nearer(monitor, own)
    }
    if not louder:
        return None
    heard = {alarm.defect for alarm in louder.values()}
    if own.alarm:
        own.alarm.heard = heard
    shown = _defects_shown(own)
    if shown - heard - {"bearing"} or not (shown or own.alarm):
        return None
    source = max(louder, key=lambda other: _added(monitors[other]))
    shakes = own.alarm and (own.alarm.indicators & IS_VELOCITY & ~louder[source].indicators).any()
    return None if shakes else source


def _is_nearer(source: Monitor, own: Monitor) -> bool:
    """Whether a named defect is louder at one sensor than at another, and began no later there."""
    if not (source.alarm and source.alarm.defect):
        return False
    if own.alarm:
        # The two are sampled together, so their onsets are counted back from now.
        lead = (len(own.history) - own.alarm.onset) - (len(source.history) - source.alarm.onset)
        if lead >= PERSISTENCE:
            return False
    return _added(source) > NEARER * _added(own)


def _defects_shown(monitor: Monitor) -> set[str]:
    """The defect of its alarm, or else those whose lines have lately been raised or named."""
    if monitor.alarm:
        return set(monitor.alarm.defects)
    indices = monitor.diagnosed[-PERSISTENCE:]
    recent = [(monitor.history[index], monitor.comparisons[index]) for index in indices]
    shown = [seen.named | compared.raised if compared else seen.named for seen, compared in recent]
    return {name for name in LINES if any(row[COLUMNS[name]] for row in shown)}


def _added(monitor: Monitor) -> float:
    """What has lately been added to the high frequencies, where a defect rings, as an RMS."""
    column = COLUMNS["high_frequency"]
    recent = zip(monitor.history[-PERSISTENCE:], monitor.comparisons[-PERSISTENCE:], strict=True)
    powers = [
        10 ** (seen.levels_db[column] / 10) - 10 ** (compared.baseline_db[column] / 10)
        for seen, compared in recent
        if compared
    ]
    return float(sum(power for power in powers if power > 0) ** 0.5)
