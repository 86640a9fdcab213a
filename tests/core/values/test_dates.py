from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.util.errors import Cancelled
from rubricator.core.values.dates import AmbiguousDates, DateOrder, Period, looks_like_dates, read_dates

WRITINGS = [
    *("2026-03-14", "2026-03-14 09:30:00", "2026-03-14T23:59:59+02:00", "2026/3/14", "20260314", "2026年3月14日"),
    *("14/03/2026", "3/14/26 9:05 PM", "14.03.2026", "14. 3. 2026", "14/Mar/26 10:15 AM", "14-Mar-2026"),
    *("14 March 2026", "March 14th, 2026", "Mar 14, 2026, 10:15", "Sat, 14 Mar 2026 10:00:00 +0000"),
    "Sat Mar 14 10:00:00 +0000 2026",
    *("14 mars 2026 à 07:05", "14. März 2026", "sáb, 14 de marzo de 2026", "14 марта 2026 г.", "2026. március 14."),
    *("١٤ مارس ٢٠٢٦", "14 tháng 3, 2026", "2026. 3. 14 오후 2:05:12", "14.3.2026 klo 9.05", "14/03/2026 14.05.12"),
    *("2026/03/14/", "Sat 3/14/2026 9:05 AM", "Reviewed in Canada on March 14, 2026", "14MAR2026:10:00:00"),
    *("46095", "46095.75", "1773489600", "1773489600000", "1773489600.0", "20260314T101500Z"),
]


def days(values, stated=None):
    found = read_dates(values, "c", stated)
    assert not found.question
    return found.moments.astype("datetime64[D]").astype(str).tolist()


@pytest.mark.parametrize("written", WRITINGS)
def test_a_date_is_read_as_people_write_it(written):
    assert days([written]) == ["2026-03-14"]
    assert read_dates([written], "c").precision is Period.DAY


@pytest.mark.parametrize(
    ("period", "start", "values"),
    [
        (Period.MONTH, "2026-03-01", ["Mar-26", "03/2026", "2026-03", "März 2026", "2026年3月", "2026/03//", "202603"]),
        (Period.QUARTER, "2026-04-01", ["Q2 2026", "2026-Q2", "2Q26", "2e trimestre 2026", "2026年第2季度"]),
        (Period.YEAR, "2019-01-01", ["2019", "2019.0", "2019///", "Spring 2019"]),
    ],
)
def test_a_month_a_quarter_or_a_year_alone_keeps_its_precision(period, start, values):
    assert set(days(values)) == {start}
    assert set(read_dates(values, "c").precisions) == {period.rank}


def test_what_is_no_date_is_left_out():
    values = ["", "soon", "12", "1250.5", "14 March", "room 101", "31/02/2026", "10:30", "week 12 2026", "\0 12"]
    assert set(days([*values, "Mar 14 10:00"])) == set(days(["Mar 4", "Mar 26"])) == {"NaT"}


@pytest.mark.parametrize(
    ("values", "orders"),
    [
        (["03/04/2026", "05/05/2026"], "day month"),
        (["Wed 3/4/2026", "Mon 3/9/2026"], "day month"),
        (["13/04/2026", "04/13/2026"], "day month"),
        (["14-03-21"], "day year"),
        (["03/04/05"], "day month year"),
    ],
)
def test_an_unclear_order_is_asked_for(values, orders):
    question = read_dates(values, "c").question
    assert isinstance(question, AmbiguousDates) and question.orders == orders.split()
    assert looks_like_dates(values, "c")


def test_the_order_is_decided_once_for_the_column():
    assert [days(["03/04/05"], order)[0] for order in DateOrder] == ["2005-04-03", "2005-03-04", "2003-04-05"]
    assert days(["03/04/2026", "13/04/2026", "2026-03-04"]) == ["2026-04-03", "2026-04-13", "2026-03-04"]
    assert days(["Wed 3/4/2026", "Fri 3/20/2026"]) == ["2026-03-04", "2026-03-20"]
    assert days(["03/04/2026", "04/13/2026"], DateOrder.DAY) == ["2026-04-03", "NaT"]


@pytest.mark.parametrize("form", ["{:%y/%m/%d}", "{:%d/%m/%y}"])
def test_an_order_that_scatters_the_dates_over_decades_is_passed_over_and_that_is_said(form):
    meant = [date(date.today().year, 3, day) for day in (2, 14, 19, 28)]
    values = list(map(form.format, meant))
    assert days(values) == list(map(str, meant))
    assert "first, so" in read_dates(values, "c").note


def test_the_language_is_decided_once_for_the_column():
    assert days(["2 listopada 2026", "2 marca 2026"])[0] == "2026-11-02"
    assert days(["2. listopada 2026.", "2. ožujka 2026."])[0] == "2026-10-02"


def test_a_year_of_two_digits_is_never_far_in_the_future():
    soon = date.today().year + 2
    assert days([f"14-Mar-{soon % 100}"]) == [f"{soon}-03-14"]
    assert days(["14/03/65", f"14/03/{soon % 100}"]) == ["1965-03-14", f"{soon - 100}-03-14"]


@given(
    st.lists(st.datetimes(datetime(1850, 1, 1), datetime(2099, 1, 1)), min_size=1, max_size=8),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H.%M.%S", "%a, %d %b %Y %H:%M:%S +0100", "%B %d, %Y %I:%M:%S %p"]),
)
def test_a_written_moment_is_read_back(moments, form):
    found = read_dates([each.strftime(form) for each in moments], "c", DateOrder.DAY)
    assert found.moments.tolist() == [each.replace(microsecond=0) for each in moments]


@given(st.lists(st.text("0123456789 -/.:,marQt年月½\0", max_size=24) | st.text(), max_size=6))
def test_any_text_can_be_looked_at(values):
    assert looks_like_dates(values, "date") in (True, False)


@pytest.mark.parametrize(
    ("heading", "values", "are_dates"),
    [
        ("created_utc", ["1772625600", "1773921600"], True),
        ("Date", ["46085", "46100", "unknown"], True),
        ("publicationYear", ["2019", "2021"], True),
        ("Wave", ["Mar-26", "Apr-26"], True),
        ("user_id", ["1772625600", "1773921600"], False),
        ("created_by", ["1772625600", "1773921600"], False),
        ("Response time", ["46085", "46100"], False),
        ("Price", ["1999", "2019.10"], False),
        ("ticket", ["20260314", "20260315"], False),
        ("Rating", ["3/5", "10/10", "07/10"], False),
        ("app", ["1.2.10", "2.10.11", "2026.3.4"], False),
        ("App version", ["10.11.12", "10.11.13"], False),
        ("user", ["heron", "09.17.04", "otter"], False),
        ("date", [], False),
    ],
)
def test_ids_prices_ratings_and_versions_do_not_pass_for_dates(heading, values, are_dates):
    assert looks_like_dates(values, heading) is are_dates


def test_reading_can_be_cancelled():
    def cancel(_step):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_dates(["2026-03-14"], "c", progress=cancel)


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.sampled_from(Period))
def test_periods_follow_one_another_without_gaps(day, period):
    start = period.start_of(day)
    following = period.after(start)
    assert start <= day < following == period.start_of(following)
    assert period.name_of(start) == period.name_of(following - timedelta(1)) < period.name_of(following)
