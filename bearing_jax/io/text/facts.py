"""What the lines above a table state: the rate, the speed, the time and the units."""

import contextlib
import re
import unicodedata
from collections.abc import Callable
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from bearing_jax.core.channels import SPEED_UNITS
from bearing_jax.io.clocks import rate_from_step, rate_from_written_step
from bearing_jax.io.contents import Fact
from bearing_jax.io.dates import date_text
from bearing_jax.io.names import RATE_WORDS, is_unit, seconds_in
from bearing_jax.io.stamps import timestamp_in

_START = r"(?i)(?<![a-z0-9])"
_THEN_VALUE = (
    r"(?:_(?P<ending>k?hz|[mun]?s)\b)?\"?\s*(?:[(\[](?P<before>[^)\]]+)[)\]])?[\s:=,;|\"]+"
    r"(?P<number>\d+(?:[.,' ]\d+)*(?:e[+-]?\d+)?)[\s,;\"]*(?P<after>[^\s,;|\")\]]*)"
)
_OTHER_RATE_WORDS = (
    r"采样(?:频)?率|サンプリング周波数|fr[ée]quence d'[ée]chantillonnage|frecuencia de muestreo"
    r"|(?<=^// )update rate"  # Xsens's. Elsewhere it may be a display's.
    r"|(?:sampled|acquired|actigraph\b.*) at(?= [\d.]+ ?k?hz)"
    r"|частота дискретизации|rate(?=[\s:=,;]+[\d.]+\s*(?:k?sa?/s|k?sps))"
)
RATE = re.compile(rf"{_START}(?:{RATE_WORDS}|{_OTHER_RATE_WORDS}){_THEN_VALUE}")
STEP = re.compile(
    rf"{_START}(?:dt|delta[ _]?[tx]|sampl(?:e|ing)[ _]?(?:interval|period)"
    r"|(?:time|x)[ _]?(?:step|interval)"
    rf"|(?:[xt][ _]?|time[ _]|horizontal[ _])?increment|[xt]_?inc|采样间隔){_THEN_VALUE}"
)
SPEED = re.compile(
    rf"{_START}(?:(?:speed[ _(\[]*)?(?P<named>[rc]pm)[)\]]?|speed|drehzahl|转速){_THEN_VALUE}"
)
BARE_SPEED = re.compile(
    r"(?i)(?:^|[,;\t|]|\bat\b)\s*(?P<number>\d+(?:\.\d+)?)\s?(?P<after>[rc]pm)\s*(?:$|[,;\t|])"
)
# Such a line gives a limit or a rating, and not what the machine did.
NOT_THE_SPEED = re.compile(r"(?i)max|min\b(?<!/min)|limit|range|rated|resolution|wind|pass|freq")
TIME_UNIT = re.compile(r"(?i)\b(?:time|x-axis|x|horizontal)[ _]?units?[\s:=,;]+(\w+)")
UNITS_LINE = re.compile(
    r"(?i)(?:^[#%;\s\"]*|[,;\t]\s*)"
    r"(?:(?:vertical|v|y|y-axis|engineering|amplitude|data|signal)[ _]?)?"
    r"(?:units?|eu|einheit|单位)\"?\s*[:=,;\t](.*)"
)
RATE_UNIT = re.compile(r"(?P<prefix>[kKMG]?)(?i:hz|sa?/s|sps|samples/s(ec)?)?")


class Facts(NamedTuple):
    """What a title block states.

    Attributes:
        fs: The sample rate in Hz.
        rpm: The shaft's speed.
        timestamp: When it was recorded.
        date_text: The date as it is written, for when its day and month could be swapped.
        time_unit: The unit of its time column.
        units: The cells that follow a word such as "Units".
    """

    fs: Fact[float] | None = None
    rpm: Fact[float] | None = None
    timestamp: Fact[datetime] | None = None
    date_text: str | None = None
    time_unit: str | None = None
    units: tuple[str, ...] = ()


def stated_facts(lines: list[str], delimiter: str) -> Facts:
    """Read values that follow their names, or that stand under them."""
    lines = [*lines, *_values_under_names(lines, delimiter)]
    with_digits = [unicodedata.normalize("NFKC", one) for one in lines if re.search(r"\d", one)]
    commas = delimiter == ","
    fs = _stated(with_digits, RATE, _hertz_in, commas)
    if not fs and (step := _stated(with_digits, STEP, lambda u: seconds_in(u or "s"), commas)):
        written = re.search(r"\b0\.\d{6,}\b", step.source)
        is_rounded = written and float(written[0]) == step.value
        rate = rate_from_written_step(written[0])[0] if written and is_rounded else None
        fs = Fact(rate or rate_from_step(step.value), step.source)
    running = [line for line in with_digits if not NOT_THE_SPEED.match(line.lstrip("#%; "))]
    alone = [line for line in running if not NOT_THE_SPEED.search(line)]
    rpm = _stated(running, SPEED, _rpm_in, commas) or _stated(alone, BARE_SPEED, _rpm_in, commas)
    dated = "\n".join(one for one in with_digits if not re.search("(?i)build|calib|firmware", one))
    time_unit = TIME_UNIT.search("\n".join(lines))
    return Facts(
        fs=fs,
        rpm=rpm,
        timestamp=timestamp_in(dated, "the title block") if dated else None,
        date_text=date_text(dated) if dated else None,
        time_unit=time_unit[1] if time_unit else None,
        units=_units_in(lines),
    )


def states_a_value(text: str) -> bool:
    """Say whether this gives a rate, a step or a speed, and so is no column's name."""
    return bool(re.search(r"\d", text)) and any(one.search(text) for one in (RATE, STEP, SPEED))


def _values_under_names(lines: list[str], delimiter: str) -> list[str]:
    found = []
    for upper, lower in pairwise(lines if len(delimiter) == 1 else []):
        names, values = upper.split(delimiter), lower.split(delimiter)
        if len(names) > 1 and not any(re.fullmatch(r"[\d.eE+\s-]+", name) for name in names):
            pairs = zip(names, values, strict=False)
            found += [f"{name}: {value}" for name, value in pairs if re.match(r"\s*\d", value)]
    return found


def _units_in(lines: list[str]) -> tuple[str, ...]:
    for line in lines:
        if match := UNITS_LINE.search(line):
            cells = [cell.strip(' "') for cell in re.split(r"[,;\t|]", match[1].strip(" ,;\t"))]
            if is_unit(cells[0]):
                return tuple(cell if is_unit(cell) else "" for cell in cells)
    return ()


def _hertz_in(unit: str) -> float | None:
    match = RATE_UNIT.fullmatch(unit)
    return {"": 1, "M": 1e6, "G": 1e9}.get(match["prefix"], 1e3) if match else None


def _rpm_in(unit: str) -> float | None:
    return 1 if unit.casefold() in SPEED_UNITS else {"hz": 60}.get(unit.casefold())


def _stated(lines: list[str], pattern: re.Pattern, scale_of: Callable, commas: bool) -> Fact | None:
    """A value counts only if its number and its unit can each mean one thing."""
    for match in (match for line in lines for match in pattern.finditer(line)):
        line, parts = match.string, match.groupdict()
        number, after = re.sub("[' ]", "", match["number"]), match["after"].rstrip(".")
        if commas and len(set(number.split(","))) == 1:  # repeated for each channel
            number = number.split(",")[0]
        if re.fullmatch(r"\d{1,3}(,\d{3}){2,}", number):
            number = number.replace(",", "")
        is_next_setting = re.match(r"\s*[,;|]", line[match.end("number") :]) or after[-1:] in ":="
        if after == number or (is_next_setting and not scale_of(after) and not is_unit(after)):
            after = ""
        scale = scale_of(
            after or parts.get("before") or parts.get("ending") or parts.get("named") or ""
        )
        grouped = scale == 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number)
        if scale and not grouped and not (commas and "," in number):
            with contextlib.suppress(ValueError):
                if (value := float(number.replace(",", ".")) * scale) > 0:
                    return Fact(value, f"the title line {line.strip()[:60]!r}")
    return None
