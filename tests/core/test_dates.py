from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.dates import AmbiguousDates, Period, read_dates

WRITINGS = [
    *("2026-03-14", "2026-03-14 09:30:00", "2026-03-14T23:59:59+02:00", "2026/3/14", "20260314", "2026年3月14日"),
    *("14/03/2026", "3/14/26 9:05 PM", "14.03.2026", "14. 3. 2026", "14-03-26", "14/Mar/26 10:15 AM", "14-Mar-2026"),
    *("14 March 2026", "March 14th, 2026", "Mar 14, 2026, 10:15", "Sat, 14 Mar 2026 10:00:00 +0000"),
    "Sat Mar 14 10:00:00 +0000 2026",
]


@pytest.mark.parametrize("written", WRITINGS)
def test_a_date_is_read_as_people_write_it(written):
    assert read_dates([written], "c") == {written: date(2026, 3, 14)}
    assert list(read_dates([written.casefold()], "c").values()) == [date(2026, 3, 14)]


def test_what_is_no_date_is_left_out():
    assert not read_dates(["", "soon", "12", "2026", "1250.5", "14 March", "room 101", "31/02/2026", "10:30"], "c")


def test_an_unclear_order_is_asked_for_and_never_guessed():
    with pytest.raises(AmbiguousDates, match="03/04/2026"):
        read_dates(["03/04/2026", "05/05/2026"], "c")
    assert read_dates(["03/04/2026"], "c", day_first=False) == {"03/04/2026": date(2026, 3, 4)}
    assert read_dates(["03/04/2026", "13/04/2026"], "c")["03/04/2026"] == date(2026, 4, 3)


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.sampled_from(Period))
def test_periods_follow_one_another_without_gaps(day, period):
    start = period.start_of(day)
    following = period.after(start)
    assert start <= day < following == period.start_of(following)
    assert period.name_of(start) == period.name_of(following - timedelta(1)) < period.name_of(following)
