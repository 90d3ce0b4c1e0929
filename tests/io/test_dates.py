from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearing_jax.core.errors import InputError
from bearing_jax.io.dates import date_text, find_date, parse_dates, settle_dates, unambiguous_date


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("p_2025-01-10.wav", "2025-01-10"),
        ("P101_28.01.2025.csv", "2025-01-28"),
        ("P101_20250615.wav", "2025-06-15"),
        ("pump2_15062025.wav", "2025-06-15"),
        ("P101_Jan2025.wav", "2025-01-01"),
        ("P101_2025-03.wav", "2025-03-01"),
        ("P101_03-2025.wav", "2025-03-01"),
        ("P1_Jan_2025.wav", "2025-01-01"),
        ("fan_2_Mar2025.wav", "2025-03-01"),
        ("2004.02.12.11.42.39", "2004-02-12T11:42:39"),
        ("2026-01-01_12-00-00.mat", "2026-01-01T12:00"),
        ("vib_20250615T083000Z.npz", "2025-06-15T08:30Z"),
        ("20250615083000", "2025-06-15T08:30"),
        ("2025-06-15_1480rpm.wav", "2025-06-15"),
        ("2025-06-15_1200rpm.wav", "2025-06-15"),
        ("2025-06-15T08:30:00.25+02:00", "2025-06-15T08:30:00.25+02:00"),
        ("Date: 6/15/2025 2:30 PM", "2025-06-15T14:30"),
        ("Date;15.06.2025\nTime;08:30:05", "2025-06-15T08:30:05"),
        ("15-Jun-25 08:30:00", "2025-06-15T08:30"),
        ("June 5th, 2025 at 12:05 am", "2025-06-05T00:05"),
        ("3. März 2025", "2025-03-03"),
        ("Sun Jun 15 08:30:00 2025", "2025-06-15T08:30"),
        ("2025年6月15日", "2025-06-15"),
        ("log_1750000000.csv", "2025-06-15T15:06:40Z"),
        ("01/02/2025", None),
        ("0600_GoB_GS_BaLo_WA_00lb.npz", None),
        ("acc_00001.csv", None),
        ("margin 2025", None),
        ("firmware v1.2.13", None),
        ("2025-13-45", None),
    ],
)
def test_dates_as_people_write_them(text, meant):
    assert unambiguous_date(text) == (meant and datetime.fromisoformat(meant))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d.%m.%Y", "%m/%d/%Y", "%d%b%Y", "%B %d, %Y"]),
    st.sampled_from([" %H:%M:%S", "_%H-%M-%S", "_%H%M%S", " %I:%M:%S %p"]),
)
def test_what_strftime_writes_is_among_the_readings(moment, day, clock):
    written = moment.strftime(day + clock)
    assert date_text(f"P101_{written}.csv") == written
    assert moment.replace(microsecond=0) in find_date(written).readings.values()


def settled(*texts, order=None):
    return [str(one.date()) for one in settle_dates([find_date(t) for t in texts], order)[0]]


def test_one_date_settles_the_rest():
    assert settled("03.02.2025", "28.01.2025") == ["2025-02-03", "2025-01-28"]
    assert settled("03/02/2025", "01/28/2025") == ["2025-03-02", "2025-01-28"]


def test_an_ambiguous_sequence_is_refused():
    with pytest.raises(InputError, match=r"ambiguous.*--date-order"):
        settled("01.02.2025", "02.01.2025")
    assert settled("01.02.2025", "02.01.2025", order="mdy") == ["2025-01-02", "2025-02-01"]
    with pytest.raises(InputError, match="one order"):
        settled("28.01.2025", "01.28.2025", "01.02.2025")


def test_a_users_dates():
    moment = datetime(2025, 2, 1, tzinfo=UTC)
    given = [date(2025, 2, 1), np.datetime64("2025-02-01"), "01.02.2025", "28.02.2025", moment]
    assert [one.month for one in parse_dates(given)] == [2] * 5
    assert parse_dates(["01.02.2025"], "mdy") == [datetime(2025, 1, 2)]
    for bad in ("01.02.2025", "soon", np.datetime64("NaT"), None):
        with pytest.raises(InputError, match="YYYY-MM-DD"):
            parse_dates([bad])
