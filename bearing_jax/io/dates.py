"""Dates as people write them, in files' names, headers and options.

01/02/2025 may be in January or February, so a text may have several readings. `settle_dates` takes
the order of day, month and year from all the texts of a series together.
"""

import logging
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import check_choice

DateOrder = Literal["ymd", "dmy", "mdy"]
DateLike = str | date | np.datetime64
DATE_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
YEARS = range(1970, 2100)
LONGEST_SECONDS = 15 * 365 * 86_400  # that a series is taken to span, if it can be read as shorter
SIX_DIGITS = re.compile(r"(?<![^\W_])\d{6}(?!\d)")
# In English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTH_NAMES = (
    "january januar janvier janv enero ene gennaio gen janeiro januari jan",
    "february februar février fevrier févr fevr fév fev febrero febbraio fevereiro februari feb",
    "march märz maerz mär mrz mars marzo março maart mrt mar",
    "april avril avr abril abr aprile apr",
    "may mai mayo maggio mag maio mei",
    "june juni juin junio giugno giu junho jun",
    "july juli juillet juil julio luglio lug julho jul",
    "august août aout agosto ago augustus aug",
    "september septembre septiembre settembre setembro sept sep",
    "october oktober octobre octubre ottobre ott outubro okt oct",
    "november novembre noviembre novembro nov",
    "december dezember décembre decembre diciembre dicembre dic dezembro déc dez dec",
)
MONTHS = {name: number for number, row in enumerate(MONTH_NAMES, 1) for name in row.split()}

_YEAR = r"(?:19|20)\d\d"
_NOT_IN_A_WORD = r"(?<![^\W\d_])"
_MONTH = rf"{_NOT_IN_A_WORD}(?P<name>{'|'.join(sorted(MONTHS, key=len, reverse=True))})(?![^\W\d_])"
# In fan_2_Mar2025 the 2 is the fan's: a date is punctuated alike throughout.
_DAY = r"(?P<d>\d\d?)(?!_[^\W\d_]+\d)(?:st|nd|rd|th)?"
_GAP = r"[-./_, ]{0,2}"
_FULL_OR_SHORT_YEAR = rf"(?P<y>{_YEAR}|\d\d)(?![\d:])"
_WEEK_OR_QUARTER = r"(?:(?:week|wk|[ck]?w)[-_ ]?(?P<week>\d\d?)|q(?P<quarter>[1-4]))"
_COMPACT_END = r"(?=\D|$|\d{4}(?:\d\d)?(?:\d{3})?(?!\d))"  # a time may follow at once
# The first form that gives a real date counts. Groups a, b and c are in an order still to settle.
FORMS = [
    re.compile(rf"(?i)(?<!\d){form}")
    for form in (
        rf"(?P<y>{_YEAR})(?P<s>[-./_ ])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?){_COMPACT_END}",
        rf"(?P<y>{_YEAR})[年년] ?(?P<m>\d\d?)[月월] ?(?P<d>\d\d?)[日일]?",
        rf"(?P<a>\d\d?)(?P<s>[-./_ ])(?P<b>\d\d?)(?P=s)(?P<c>{_YEAR})(?!\d)",
        rf"{_NOT_IN_A_WORD}{_DAY}{_GAP}{_MONTH}{_GAP}(?P<y>{_YEAR})(?!\d)",
        rf"{_MONTH}{_GAP}{_DAY}[-./_, ]{{1,2}}(?P<y>{_YEAR})(?!\d)",
        rf"{_MONTH} +{_DAY} (?P<clock>\d\d:\d\d:\d\d) (?P<y>{_YEAR})",  # as C prints it
        rf"(?P<y>{_YEAR}){_GAP}{_MONTH}(?:{_GAP}{_DAY}(?!\d))?",
        rf"(?P<compact>\d{{8}}){_COMPACT_END}",
        r"(?P<epoch>1[2-9]\d{8})(?:\d{3})?(?!\d)",
        rf"{_NOT_IN_A_WORD}{_DAY}{_GAP}{_MONTH}{_GAP}{_FULL_OR_SHORT_YEAR}",
        rf"{_MONTH}{_GAP}(?P<y>{_YEAR})(?!\d)",
        rf"{_NOT_IN_A_WORD}(?P<a>\d\d?)(?P<s>[-./])(?P<b>\d\d?)(?P=s)(?P<c>\d\d)(?!\d|(?P=s)\d)",
        rf"(?P<y>{_YEAR})[-._](?P<m>\d\d)(?![-._]?\d)",
        rf"{_NOT_IN_A_WORD}(?P<m>\d\d)[-./](?P<y>{_YEAR})(?![-._]?\d)",
        rf"{_NOT_IN_A_WORD}(?P<y>{_YEAR}){_GAP}{_WEEK_OR_QUARTER}(?!\d)",
        rf"{_NOT_IN_A_WORD}{_WEEK_OR_QUARTER}{_GAP}(?P<y>{_YEAR})(?!\d)",
    )
]
CLOCK = re.compile(
    r"(?i)(?:[-._T, ]{0,3}|\s+at\s+|\W{1,9}time\W{1,9})"
    r"(?:(?P<h>\d\d?)(?P<s>[-.:_h])(?P<m>\d\d)"
    r"(?:(?:(?P=s)|m)(?P<sec>\d\d)(?:[.,](?P<part>\d+))?s?)?|(?P<compact>\d{4}|\d{6}|\d{9}))(?!\d)"
    r"(?:[ _]?(?P<half>[ap])\.?m(?![a-z])|(?![a-z]{2}))(?P<zone>Z(?![a-z])|[+-]\d\d:\d\d|\+\d{4})?"
)

log = logging.getLogger(__name__)


class WrittenDate(NamedTuple):
    """A date in a text.

    Attributes:
        text: The date as it is written, with its time of day.
        readings: What it means in each order of day, month and year in which it is a real date.
    """

    text: str
    readings: dict[DateOrder, datetime]


@lru_cache(maxsize=4096)
def find_date(text: str) -> WrittenDate | None:
    """Find a date in a name or a header, with the time of day if one follows it."""
    for form in FORMS:
        start = 0
        while match := form.search(text, start):
            if readings := _readings(match):
                clock = CLOCK.match(text, match.end())
                with suppress(ValueError):  # then the digits are no time of day
                    if clock:
                        timed = {order: _at(day, clock) for order, day in readings.items()}
                        return WrittenDate(text[match.start() : clock.end()], timed)
                return WrittenDate(match.group(), readings)
            start = match.start() + 1
    return None


def find_dates(names: Sequence[str]) -> list[WrittenDate | None]:
    """Find the date in each name of a series.

    Six digits, as in 280125, are a date only if every name's are, in one order, and they do not
    count up as a running number does.
    """
    found = [find_date(name) for name in names]
    digits = [match.group() for name in names if (match := SIX_DIGITS.search(name))]
    if any(found) or len(digits) < len(names):
        return found
    numbers = set(map(int, digits))
    if not numbers or max(numbers) - min(numbers) < 2 * len(numbers):
        return found
    short = [find_date(f"{one[:2]}-{one[2:4]}-{one[4:]}") for one in digits]
    is_dated = any(all(one and order in one.readings for one in short) for order in DATE_ORDERS)
    return short if is_dated else found


def date_text(text: str) -> str | None:
    """Return the first date in a text as it is written, even an ambiguous one."""
    found = find_date(text)
    return found.text if found else None


def unambiguous_date(text: str) -> datetime | None:
    """Return the date in a text, unless there is none or it can be read in several ways."""
    found = find_date(text)
    meanings = set(found.readings.values()) if found else set()
    return meanings.pop() if len(meanings) == 1 else None


def seconds_of(moment: datetime) -> float:
    """Count seconds from 1970. A time with no zone is taken as it is, whatever the computer's."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def settle_dates(
    written: Sequence[WrittenDate], date_order: str | None = None
) -> tuple[list[datetime], DateOrder | None]:
    """Read a series' dates in the one order of day, month and year that suits them all.

    Args:
        written: The dates.
        date_order: "dmy", "mdy" or "ymd", if the user knows.

    Returns:
        Each date, and the order in which they were read if that made any difference.

    Raises:
        InputError: No order suits them all, or two do and put the series in different sequences.
    """
    if date_order is not None:
        check_choice("date_order", date_order, DATE_ORDERS)
    doubtful = [one for one in written if len(set(one.readings.values())) > 1]
    if not doubtful:
        return [next(iter(one.readings.values())) for one in written], None
    suits = [order for order in DATE_ORDERS if all(order in one.readings for one in written)]
    if date_order:
        suits = [order for order in suits if order == date_order]
    if not suits:
        asked = f"the order {date_order}" if date_order else "one order of day and month"
        raise InputError(f"the dates do not all follow {asked}, so {doubtful[0].text} is unclear")

    seconds = {o: [seconds_of(one.readings[o]) for one in written] for o in suits}
    # A day that is taken for a year of two digits scatters the series over decades.
    suits = [order for order in suits if np.ptp(seconds[order]) < LONGEST_SECONDS] or suits
    seconds = {order: seconds[order] for order in suits}
    if len({tuple(np.argsort(times, kind="stable")) for times in seconds.values()}) > 1:
        raise InputError(
            f"the order of the dates is ambiguous: {doubtful[0].text} may have its day or its "
            f"month first; give --date-order {' or '.join(suits)} (`date_order=` in Python)"
        )
    # The sequence is the same, and only the pace differs. Rounds are made at even intervals.
    order = min(suits, key=lambda one: _unevenness(seconds[one]))
    if len(suits) > 1:
        meaning = doubtful[0].readings[order].date()
        log.warning("Reading %s as %s; --date-order changes that.", doubtful[0].text, meaning)
    return [one.readings[order] for one in written], order


def parse_dates(given: Iterable[DateLike], date_order: str | None = None) -> list[datetime]:
    """Turn a user's dates into datetimes, and refuse any that can be read in two ways.

    Args:
        given: Texts, dates or datetimes.
        date_order: "dmy", "mdy" or "ymd". Without it, the texts themselves must settle it.
    """
    written = [as_written(one) for one in given]
    suits = [order for order in DATE_ORDERS if all(order in one.readings for one in written)]
    dates = []
    for one in written:
        orders = [order for order in one.readings if order == date_order] or suits or one.readings
        meanings = {one.readings[order] for order in orders}
        if len(meanings) > 1:
            raise InputError(f"{one.text} can be read in two ways; write it as YYYY-MM-DD")
        dates.append(meanings.pop())
    return dates


def as_written(given: DateLike) -> WrittenDate:
    """Take a text, a date or a datetime as a `WrittenDate`."""
    moment = given.astype("datetime64[us]").item() if isinstance(given, np.datetime64) else given
    if isinstance(moment, date) and moment == moment:  # pandas's missing time is not itself
        if not isinstance(moment, datetime):
            moment = datetime(moment.year, moment.month, moment.day)
        return WrittenDate(moment.isoformat(), dict.fromkeys(DATE_ORDERS, moment))
    if found := isinstance(given, str) and find_date(given):
        return found
    raise InputError(f"{given!r} is not a date; write it as YYYY-MM-DD")


def _unevenness(seconds: Sequence[float]) -> float:
    steps = [later - earlier for earlier, later in pairwise(sorted(set(seconds)))]
    # Months differ in length by a tenth, which must not count against them.
    return max(max(steps) / min(steps), 1.2) if steps else 0.0


def _readings(match: re.Match) -> dict[DateOrder, datetime]:
    parts = match.groupdict()
    if parts.get("epoch"):
        moment = datetime.fromtimestamp(int(parts["epoch"]), UTC)
        return dict.fromkeys(DATE_ORDERS, moment)
    if parts.get("week"):
        with suppress(ValueError):
            monday = datetime.fromisocalendar(int(parts["y"]), int(parts["week"]), 1)
            return dict.fromkeys(DATE_ORDERS, monday)
        return {}
    if quarter := parts.get("quarter"):
        parts["m"] = 3 * int(quarter) - 2
    if digits := parts.get("compact"):
        if day := _day(digits[:4], digits[4:6], digits[6:]):
            return dict.fromkeys(DATE_ORDERS, day)
        parts |= {"a": digits[:2], "b": digits[2:4], "c": digits[4:]}
    if parts.get("a"):
        a, b, c = parts["a"], parts["b"], parts["c"]
        days = {"dmy": _day(c, b, a), "mdy": _day(c, a, b)}
        if len(a) == len(b) == len(c) and parts.get("s") == "-":
            days["ymd"] = _day(a, b, c)
        return {order: day for order in DATE_ORDERS if (day := days.get(order))}
    month = MONTHS.get(parts["name"].lower(), 0) if parts.get("name") else parts["m"]
    day = _day(parts["y"], month, parts.get("d") or 1)
    if day and (clock := CLOCK.match(parts.get("clock") or "")):
        with suppress(ValueError):
            day = _at(day, clock)
    return dict.fromkeys(DATE_ORDERS, day) if day else {}


def _day(year: str, month: str | int, day: str | int) -> datetime | None:
    with suppress(ValueError):
        full_year = int(year) if len(year) > 2 else datetime.strptime(year, "%y").year
        if full_year in YEARS:
            return datetime(full_year, int(month), int(day))
    return None


def _at(day: datetime, clock: re.Match) -> datetime:
    """Add a time of day. Raise ValueError if there is no such time."""
    hour, minute, second, part = clock.group("h", "m", "sec", "part")
    if digits := clock["compact"]:
        hour, minute, second, part = digits[:2], digits[2:4], digits[4:6], digits[6:]
    hours = int(hour)
    if half := clock["half"]:
        hours = hours % 12 + (12 if half in "pP" else 0)
    zone = None
    if offset := clock["zone"]:
        size = timedelta(hours=int(offset[1:3] or 0), minutes=int(offset[3:].lstrip(":") or 0))
        zone = timezone(-size if offset[0] == "-" else size)
    microsecond = int(f"{part or ''}000000"[:6])
    return day.replace(
        hour=hours,
        minute=int(minute),
        second=int(second or 0),
        microsecond=microsecond,
        tzinfo=zone,
    )
