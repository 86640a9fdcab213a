"""Telling a column of dates from one of ids, prices, scores or versions, which could be read as dates too."""

import re
from collections.abc import Collection, Sequence
from datetime import date

import numpy as np

from rubricator.core.values.dates.layouts import DateKind
from rubricator.core.values.dates.month_names import WORD
from rubricator.core.values.dates.periods import Period
from rubricator.core.values.dates.reading import YEARS_AHEAD, Dates, read_dates
from rubricator.core.values.dates.shapes import LONGEST

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Words of headings.
_DATE = re.compile(
    r"\w*(?<!up)(?<!candi)(?<!man)date|\w*datum|dates|datetime|dato|data|fecha|day|dt|tarih|tanggal|päivä\w*|pvm|дата"
    r"|created|updated|modified|submitted|received|published|posted|opened|closed|born|dob|month|monat|mois|mes|mese"
    r"|maand|period|periode|quarter|yyyymm\w*|\w*(?:日付|日期|日時|年月|날짜|일자|일시)\w*"
)
_TIME = re.compile(
    r"\w*time|\w*timestamp|ts|utc|epoch|unix\w*|at|on|when|zeit\w*|tid\w*|время|\w*(?:时间|時間|시간|타임)\w*"
)
_YEAR = re.compile(
    r"\w*year|yr|py|fy|\w*jahr|année|annee|año|ano|anno|jaar|år|rok|vuosi|yıl|год|рік|\w*年[度份]?|\w*[연년]도"
)
_MEASURE = re.compile(
    r"ids?|by|per|no|nr|num|number|code|count|version|build|price|amount|cost|total|income|salary|revenue|sales|score"
    r"|rating|duration|spent|elapsed|taken|size|usage|phone|zip"
)
_FILLER_WORDS = 8  # around a date, in a phrase such as 'Reviewed in the United Kingdom on'


def looks_like_dates(values: Collection[str], heading: str) -> bool:
    """From a sample of the column. Bare numbers count only under a heading that speaks of time."""
    sample = telling_values(values)
    return is_meant_as_dates(sample, read_dates(sample, heading), heading)


def telling_values(values: Collection[str]) -> list[str]:
    """Each once. A text that is too long for a date is left empty, which spares the search for one."""
    distinct = dict.fromkeys(filter(None, map(str.strip, values)))
    return [each if len(each) <= LONGEST and each.count(" ") <= _FILLER_WORDS + 4 else "" for each in distinct]


def is_meant_as_dates(sample: Sequence[str], dates: Dates, heading: str) -> bool:
    words = WORD.findall(_WORD_START.sub(" ", heading).casefold())
    says_date, says_time, says_year, says_measure = (
        any(map(each.fullmatch, words)) for each in (_DATE, _TIME, _YEAR, _MEASURE)
    )
    hinted = {
        DateKind.DOUBTFUL: says_date or says_time,
        DateKind.SHORT_MONTH: says_date or says_time,
        DateKind.YEAR: says_date or says_year,
        DateKind.COMPACT: says_date or says_time,
        DateKind.EXCEL: says_date,
        DateKind.UNIX: says_date or says_time,
    }
    is_named = np.array([each[:1].isalpha() for each in sample], bool)
    written = dates.are(DateKind.WRITTEN) | (dates.are(DateKind.SHORT_MONTH) & is_named)
    if says_measure and not says_date:  # the code 2026-03 is no month, and the version 10.11.12 no day
        written &= (dates.precisions == Period.DAY.rank) & ("version" not in words)
    if 2 * written.sum() > len(sample):
        return True
    if says_measure or not (says_date or says_time or says_year):
        return False
    is_near = dates.moments < np.datetime64(str(date.today().year + YEARS_AHEAD + 1))
    read = written | (dates.are(*(kind for kind, is_hinted in hinted.items() if is_hinted)) & is_near)
    # Words such as 'unknown' are no evidence against dates, but other numbers are.
    with_digits = sum(not each or any(map(str.isdigit, each)) for each in sample)
    return bool(4 * read.sum() >= 3 * with_digits and 4 * read.sum() > len(sample))
