"""What a column's or a variable's name says: that it is time or a count, and its unit."""

import re
from functools import lru_cache

from bearing_jax.core.units import motion_of, volts_in

SECONDS_IN = {
    "day": 86_400.0,
    **dict.fromkeys(("h", "hr", "hour"), 3600.0),
    **dict.fromkeys(("min", "minute"), 60.0),
    **dict.fromkeys(
        ("s", "sec", "second", "sek", "seg", "秒", "\N{CYRILLIC SMALL LETTER ES}"), 1.0
    ),
    **dict.fromkeys(("ms", "msec", "millisecond", "millisec", "milli", "毫秒"), 1e-3),
    **dict.fromkeys(("us", "μs", "usec", "microsecond", "microsec", "micro", "微秒"), 1e-6),
    **dict.fromkeys(("ns", "nsec", "nanosecond", "nano"), 1e-9),
}
TIME_NAME = re.compile(
    r"((elapsed|rel|relative|abs|absolute|sample|unix|epoch|date|utc|local|system|device|sensor"
    r"|host|chip|log|logging|run|up) ?)*"
    r"(t|ts|time|times|dur[eé]e|time ?stamps?|zeit|zeitstempel|temps|tiempo|tempo|tijd|tid|czas"
    r"|время|时间|时间戳|時間|時刻|시간|x value|elapsed|epoch)"
    r"( (t|elapsed|utc|axis|vector|since (start|boot|reboot)))?( ?\d)?"
)
COUNTER_NAME = re.compile(
    r"(?i)((sample|row|point|packet|frame|scan|record|seq(uence)?|msg)s?)?[ _]?"
    r"(index|idx|no\.?|nr\.?|num(ber)?|#|n|id|count(er)?|cnt|ticks?)?|序号"
)
RATE_WORDS = (
    r"sampl(?:e|ing)[ _-]?(?:rate|freq(?:uency)?)|samples[ _]?per[ _]?sec(?:ond)?|f_?s|odr"
    r"|(?:output[ _]?)?data[ _]?rate|scan[ _]?rate|acquisition[ _]?rate|abtast(?:rate|frequenz)"
)
RATE_NAME = re.compile(rf"(?i)({RATE_WORDS}|sr|s_?rate|sfreq|sps|f_?samp(le)?)([ _]?k?hz)?")
FREQUENCY_NAME = re.compile(r"(?i)freq|f$|k?hz$|cpm$|orders?$|频率|частота")
NAME_AND_UNIT = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]")
NAME_THEN_UNIT = re.compile(r"(.+?)(?:\s+/\s+|/|\s+in\s+|,\s*)(\S+)")
UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|-|m?g(-?s|'s)?|[mµμ]?m/s(ec)?(\^?2|²)?|in/s(ec)?|ips|[mµμun]?s|sec(ond)?s?"
    r"|[mµμ]m|m?v|volts?|pa|k?n|nm|lbf|db[mva]?|rpm|cpm|k?hz|°c|counts?|%"
)
AXIS_OR_SENSOR = re.compile(r"(?i)acc|vib|vel|(?<![a-z])a?[xyz](?![a-z])|(?<![a-z])(n?de|ch\d)")
# As programmers spell them at the end of a name.
UNIT_ENDINGS = {
    "g": "g",
    "mg": "mg",
    **dict.fromkeys(("ms2", "m_s2", "mps2", "m_s_2", "mss", "m/s2", "m/s^2"), "m/s^2"),
    **dict.fromkeys(("mms", "mm_s", "mmps", "mm/s"), "mm/s"),
    **dict.fromkeys(("ips", "in_s", "in/s"), "in/s"),
    "mv": "mV",
}
UNIT_ENDING = re.compile(rf"(?i)(.+?)[_ ]({'|'.join(map(re.escape, UNIT_ENDINGS))})")
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3010: "[", 0x3011: "]"}


def seconds_in(unit: str | None) -> float | None:
    """Return the length of a unit of time in seconds, or None for any other unit."""
    unit = (unit or "").casefold().partition(" since ")[0]  # as netCDF adds its start
    if unit not in SECONDS_IN and len(unit) > 2:
        unit = unit.removesuffix("s")  # a plural
    return SECONDS_IN.get(unit)


def last_part(name: str) -> str:
    """Return a name without the structs or groups that hold it."""
    return re.split(r"\.(?=\S)", name)[-1]


def words_of(name: str) -> list[str]:
    """Split a name at spaces, marks and capitals, into words in lower case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_/,.-]", " ", name).casefold().split()


@lru_cache(maxsize=4096)
def read_name(name: str) -> tuple[bool, str | None]:
    """Return whether a name says that it is time, and the unit that it ends in, as `time_ms`."""
    words = words_of(last_part(name))
    if words[1:] in (["elapsed"], ["since", "start"]):  # as in `seconds_elapsed`
        words = [*words[1:], words[0]] if seconds_in(words[0]) else words
    unit = words.pop() if words and seconds_in(words[-1]) else None
    phrase = " ".join(words).removesuffix(" in").removesuffix(" en")
    if phrase:
        return bool(TIME_NAME.fullmatch(phrase)) or phrase == "since start", unit
    # Alone, `seconds` is a time, but `s` or `h` may be anything.
    return unit is not None and len(unit) > 2, unit


def split_heading(heading: str) -> tuple[str, str | None]:
    """Split `Front (g)`, `a / m/s^2` or `Zeit in s` into a name and a unit."""
    if match := NAME_AND_UNIT.fullmatch(heading):
        return (heading, None) if match[2].isdecimal() else (match[1], match[2].strip() or None)
    match = NAME_THEN_UNIT.fullmatch(heading)
    if match and not UNIT.fullmatch(heading) and is_unit(match[2]) and not unit_ending(heading):
        return match[1], match[2]
    return heading, None


def is_unit(text: str) -> bool:
    """Say whether this is a unit that instruments commonly write."""
    return bool(UNIT.fullmatch(text) or motion_of(text) or volts_in(text))


def bare_unit(label: str) -> str:
    """Take the unit out of a label such as `Acceleration (g)` or `[g]`."""
    match = NAME_AND_UNIT.fullmatch(label.strip())
    return match[2].strip() if match and (not match[1] or is_unit(match[2])) else label.strip()


@lru_cache(maxsize=4096)
def unit_ending(name: str) -> str | None:
    """Return the unit that a sensor's name ends in, as `accel_x_g` does."""
    match = UNIT_ENDING.fullmatch(name)
    return UNIT_ENDINGS[match[2].lower()] if match and AXIS_OR_SENSOR.search(match[1]) else None
