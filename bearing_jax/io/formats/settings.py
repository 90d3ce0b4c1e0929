"""The single values that lie beside named arrays: a rate, a unit, a speed, a date."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from bearing_jax.core.channels import SPEED_NAME
from bearing_jax.io.clocks import rate_from_step
from bearing_jax.io.contents import Fact
from bearing_jax.io.dates import unambiguous_date
from bearing_jax.io.names import RATE_NAME, read_name, seconds_in, split_heading

STEP_NAME = re.compile(
    r"(?i)(dt|delta_?t|t_?interval|time_?step|x_?inc(rement)?|wf_increment"
    r"|sampl(e|ing)[ _]?(interval|period))([ _]?(?P<unit>[mun]?s))?"
    r"|(interval|period)_?(?P<short_unit>[mun]s)"
)
RATE_UNIT_NAME = re.compile(rf"(?i)({RATE_NAME.pattern.removeprefix('(?i)')})_?units?")
LABEL_NAME = re.compile(r"(?i)(channel_?)?name|axis")
UNIT_NAME = re.compile(r"(?i)(y_?|engineering_?|acc(el)?_?)?units?(_string)?|eu")
SCALE_NAME = re.compile(r"(?i)scale|scal(e|ing)_?factor|lsb|g_?per_?(lsb|count)")
TIMESTAMP_NAME = re.compile(
    r"(?i)time_?stamp|ts|time|date_?(time)?|start(ed|_?time)?|(recorded|measured|created)(_?at)?"
)
SPEED_IN_HZ = re.compile(r"(?i)(shaft_?)?speed_?hz|shaft_?hz")
RATE_WITH_UNIT = re.compile(r"(?i)([\d.]+)\s*(k?)hz")
HERTZ_IN = {"hz": 1, "khz": 1000}


def struct_of(path: str) -> str:
    """Return the path of what holds this, with its final dot, or "" at the top."""
    return path[: path.rfind(".") + 1]


def key_of(path: str) -> str:
    """Return a path's last name."""
    return path.rpartition(".")[2]


class Settings:
    """A file's single values by path. Each counts for the arrays beside and below it."""

    def __init__(self, values: Mapping[str, Any], vectors: Collection[str]) -> None:
        self.values = {name: _number_if_written(value) for name, value in values.items()}
        self._keys = {name: split_heading(key_of(name))[0].strip() for name in values}
        self._owners = {struct for path in vectors for struct in (struct_of(path), _own(path))}
        self._matches: dict[re.Pattern, list[str]] = {}

    def rate(self, path: str) -> Fact[float] | None:
        """Return an array's sample rate in Hz."""
        own = self._named_after(path, "fs_?{0}|{0}_?fs", _is_positive)
        if rate := own or self.nearest(path, RATE_NAME, _is_positive):
            unit = self.nearest(path, RATE_UNIT_NAME, is_text)
            scale = HERTZ_IN.get(unit.value.casefold()) if unit else 1
            if "khz" in rate.source.casefold():
                scale = 1000
            return Fact(float(rate.value * scale), rate.source) if scale else None
        if step := self.nearest(path, STEP_NAME, _is_positive):
            name, written = split_heading(key_of(step.source.split("`")[1]))
            named: Any = STEP_NAME.fullmatch(name.strip())
            if seconds := seconds_in(written or named["unit"] or named["short_unit"] or "s"):
                return Fact(rate_from_step(step.value * seconds), step.source)
        return None

    def unit(self, path: str, shared: bool) -> str | None:
        """Return an array's own unit, or if it may be `shared`, one that is stated beside it."""
        found = self._named_after(path, "{0}_?units?", is_text)
        found = found or self.nearest(path, UNIT_NAME, is_text, within=_own(path))
        if not found and shared and not read_name(path)[0]:
            found = self.nearest(path, UNIT_NAME, _is_signal_unit)
        return found.value if found else None

    def scale(self, path: str) -> Fact[float] | None:
        """Return a factor that is stated for an array, unless it is 1."""
        return self.nearest(path, SCALE_NAME, lambda value: _is_positive(value) and value != 1)

    def rpm(self, path: str) -> Fact[float] | None:
        """Return the shaft's speed, wherever the file states it."""
        # MFPT's files call the signal `gs`, and their `rate` is the shaft's, in Hz.
        in_hz = re.compile("rate") if key_of(path) == "gs" else SPEED_IN_HZ
        if shaft_hz := self.nearest(path, in_hz, _is_positive):
            return Fact(float(60 * shaft_hz.value), shaft_hz.source)
        rpm = self.nearest(path, SPEED_NAME, _is_positive, private=False)
        return Fact(float(rpm.value), rpm.source) if rpm else None

    def timestamp(self, path: str) -> Fact[datetime] | None:
        """Return when an array was recorded."""
        stated = self.nearest(path, TIMESTAMP_NAME, lambda value: bool(_moment_of(value)))
        moment = _moment_of(stated.value) if stated else None
        return Fact(moment, stated.source) if stated and moment else None

    def nearest(
        self,
        path: str,
        pattern: re.Pattern,
        valid: Callable[[Any], bool],
        within: str | None = None,
        private: bool = True,
    ) -> Fact | None:
        """Return the closest setting of a kind, or None if there is none or the closest differ.

        Args:
            path: The array's.
            pattern: The setting's name.
            valid: Whether a value is one that the setting can have.
            within: The only struct to look in.
            private: Whether a struct with arrays of its own keeps its settings from others.
        """
        if pattern not in self._matches:
            self._matches[pattern] = [n for n, key in self._keys.items() if pattern.fullmatch(key)]
        own = _own(path)

        def applies(struct: str) -> bool:
            if within is not None:
                return struct == within
            return own.startswith(struct) or not (private and struct in self._owners)

        def closeness(name: str) -> int:
            return sum(own.startswith(name[: i + 1]) for i, c in enumerate(name) if c == ".")

        found = [
            n for n in self._matches[pattern] if applies(struct_of(n)) and valid(self.values[n])
        ]
        best = max(map(closeness, found), default=0)
        found = [name for name in found if closeness(name) == best]
        if len({self.values[name] for name in found}) != 1:
            return None
        return Fact(self.values[found[0]], f"the variable `{found[0]}`")

    def _named_after(self, path: str, form: str, valid: Callable[[Any], bool]) -> Fact | None:
        """As `signal_unit` is after `signal`."""
        key = key_of(path)
        if not any(key.casefold() in other.casefold() for other in self._keys.values()):
            return None
        return self.nearest(path, re.compile("(?i)" + form.format(re.escape(key))), valid)


def is_text(value: Any) -> bool:
    """Say whether a setting is words."""
    return isinstance(value, str) and bool(value.strip())


def _is_signal_unit(value: Any) -> bool:
    return is_text(value) and not seconds_in(value) and value.casefold() not in HERTZ_IN


def _own(path: str) -> str:
    """Where an array's attributes lie. A matrix's columns share them."""
    return re.sub(r"\[\d+\]$", "", path) + "."


def _is_positive(value: Any) -> bool:
    return not isinstance(value, str | bool) and 0 < value < math.inf


def _number_if_written(value: Any) -> Any:
    """Gateways and metadata often give numbers as text."""
    if not isinstance(value, str) or re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value):  # or thousands
        return value
    with suppress(ValueError):
        if match := RATE_WITH_UNIT.fullmatch(value.strip()):
            return float(match[1]) * (1000 if match[2] else 1)
        return float(value)
    return value


def _moment_of(value: Any) -> datetime | None:
    if isinstance(value, str):
        with suppress(ValueError):
            return datetime.fromisoformat(value)
        return unambiguous_date(value)
    since_1970 = (value / size for size in (1, 1e3, 1e6, 1e9) if 1e9 < value / size < 4e9)
    return next((datetime.fromtimestamp(seconds, UTC) for seconds in since_1970), None)
