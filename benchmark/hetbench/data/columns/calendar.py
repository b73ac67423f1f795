"""The ways of writing dates, months, quarters and weeks, and the moment at which each begins.

They are listed here because pandas guesses: it supplies a century, and swaps the day and the month cell by cell.
"""

import datetime
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hetbench.data.formats.cells import Numbers

TIME_OF_DAY = r"\d\d?:\d\d(:[\d.]+)? ?([ap]m|z|utc|[-+][\d:]+)?"

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:n]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for n in (3, 4, len(name))}
_PARTS = {
    "month": r"(?P<month>\d\d?)",
    "name": rf"(?P<name>{'|'.join(_MONTHS)})\.?",
    "day": r"(?P<day>\d\d?)(st|nd|rd|th)?",
    "quarter": r"(?P<quarter>[1-4])",
    "half": r"(?P<half>[12])",
    "week": r"(?P<week>\d\d?)",
    "mark": r"[-/.] ?",
    "sep": r"[-/._, ]{0,2}",
}
_SPELLINGS = [
    "{year}{mark}{month}{mark}{day}",  # 2024-01-31
    r"(?P<first>\d\d?){mark}(?P<second>\d\d?){mark}{year}",  # 31.01.2024 or 01/31/2024
    "{day}{sep}{name}{sep}{year}",  # 31 Jan 2024, or 31JAN2024 as in SAS
    "{name}{sep}{day}[-/, ]+{year}",  # January 31, 2024
    "{year}{sep}{name}({sep}{day})?",  # 2024 Jan
    "{name}{sep}{year}",  # Jan 2024
    "{year}([-/_]|{sep}m){month}",  # 2024/01, or 2024m1 as in Stata
    "{month}[-/]{year}",  # 01/2024
    "{year}年{month}月({day}日)?",
    "{year}{sep}q{quarter}",
    "q{quarter}{sep}{year}",
    "{quarter}q{sep}{year}",
    "{year}{sep}[hs]{half}",
    "[hs]{half}{sep}{year}",
    "{year}{sep}w{week}(-(?P<weekday>[1-7]))?",  # 2024-W05, as in ISO 8601
    "w{week}[-/, ]+{year}",
    r"{year}-{month}-{day}/\d\d\d\d-\d\d-\d\d",  # a week, as pandas writes it
]


def _patterns(year: str) -> list[re.Pattern[str]]:
    weekday, time = r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?", rf"([t,: ]+(?P<time>{TIME_OF_DAY}))?"
    dates = (spelling.format(year=f"(?P<year>{year})", **_PARTS) for spelling in _SPELLINGS)
    return [re.compile(f"{weekday}{date}{time}", re.IGNORECASE) for date in dates]


_DATES = _patterns(r"\d{4}")
_TIME_ALONE = re.compile(TIME_OF_DAY, re.IGNORECASE)


def is_date(text: str) -> bool:
    """Return whether the text is spelt like a date with a full year, or like a time of day."""
    return any(pattern.fullmatch(text) for pattern in [*_DATES, _TIME_ALONE])


def has_short_year(text: str) -> bool:
    """Return whether the text is spelt like a date whose year has two digits."""
    return any(pattern.fullmatch(text) for pattern in _patterns(r"'?\d\d"))


def possible_seconds(dates: Sequence[str]) -> list[Numbers]:
    """Return the readings, with the day first and with the month first, under which every date is valid."""
    are_ambiguous = any(map(_DATES[1].fullmatch, set(dates)))
    readings = [seconds(dates, day_first) for day_first in ((True, False) if are_ambiguous else (True,))]
    return [reading for reading in readings if not np.isnan(reading).any()]


def seconds(dates: Sequence[str], day_first: bool) -> Numbers:
    """Return the seconds from 1970 to the start of each date, and NaN for one that is not valid."""
    positions, distinct = pd.factorize(np.array(dates, object))
    if all(map(_TIME_ALONE.fullmatch, distinct)):
        texts = [f"1970-01-01 {time}" for time in distinct]
    else:
        texts = [_in_iso_form(date, day_first) for date in distinct]
    moments = pd.to_datetime(pd.Series(texts), format="mixed", utc=True, errors="coerce")
    return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()[positions]


def _in_iso_form(text: str, day_first: bool) -> str:
    """Return the date as 2024-01-31, followed by any time of day. The result is empty if there is no such date."""
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if not match:
        return ""
    parts = {key: part for key, part in match.groupdict().items() if part}
    number = {key: int(part) for key, part in parts.items() if part.isdigit()}
    month, day = number.get("month", 1), number.get("day", 1)
    if "first" in number:
        day, month = (number["first"], number["second"]) if day_first else (number["second"], number["first"])
    elif "name" in parts:
        month = _MONTHS[parts["name"].lower()]
    elif "quarter" in number:
        month = 3 * number["quarter"] - 2
    elif "half" in number:
        month = 6 * number["half"] - 5
    try:
        if "week" in number:
            date = datetime.date.fromisocalendar(number["year"], number["week"], number.get("weekday", 1))
        else:
            date = datetime.date(number["year"], month, day)
    except ValueError:
        return ""
    return f"{date} {parts.get('time', '')}".strip()
