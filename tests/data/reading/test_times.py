"""The column of --time, in the spellings and types that people give it."""

import numpy as np
import pandas as pd
import pytest

from hetbench.data.layout.frames import as_pandas
from support import refused

# Neither their text nor their digits are in order, and each is in a quarter of its own.
DAYS = pd.to_datetime(["2020-01-20", "1960-10-03", "2015-07-15", "1999-04-28", "2015-01-14", "2021-10-01"])
ORDER = np.argsort(DAYS).tolist()


@pytest.fixture
def timed(read):
    def reading(when, **options):
        frame = pd.DataFrame({"when": when, "x": range(len(when)), "y": np.arange(len(when)) % 2})
        return read(frame, "y", time="when", **options)

    return reading


def order(reading):
    return np.argsort(reading.dataset.times, kind="stable").tolist()


FORMATS = "%m.%Y|%m%Y|%d%m%Y|%m%d%Y|%Y%m|%Y.%m|%m/%Y|%Y/%m|%Ym%m|%b %Y|%B-%Y|%b%Y|%Y %b|%G-W%V|%GW%V|%G-W%V-%u|%d%b%Y"
FORMATS += "|%d%b%Y:%H:%M:%S|%a, %d %B %Y|%b %d, %Y %I:%M %p|%Y-%b-%d|%d. %m. %Y"


@pytest.mark.parametrize("spelling", FORMATS.split("|"))
def test_a_spelling_of_dates_is_put_in_order(timed, spelling):
    cells = [f"{day:{spelling}}".upper() for day in DAYS]
    reading = timed(cells)
    assert order(reading) == ORDER
    assert f"The first time in 'when' is '{cells[1]}', and the last is '{cells[5]}'." in reading.summary


@pytest.mark.parametrize("spelling", ["{0}Q{1}", "{0}-q{1}", "Q{1} {0}", "{1}Q{0}"])
def test_quarters(timed, spelling):
    assert order(timed([spelling.format(day.year, day.quarter) for day in DAYS])) == ORDER


@pytest.mark.parametrize("spelling", ["%m.%Y", "%m%Y", "%d%m%Y"])
def test_dates_that_were_stored_as_numbers(timed, spelling):
    assert order(timed([float(f"{day:{spelling}}") for day in DAYS])) == ORDER


def test_months_in_a_file_with_decimal_commas(read, save):
    path = save("when;x;y\n" + "".join(f"{day:%m.%Y};{row},5;{row % 2}\n" for row, day in enumerate(DAYS)))
    assert order(read(path, "y", time="when", decimal=",")) == ORDER


@pytest.mark.parametrize("frequency", ["Q", "Q-MAR", "M", "W", "D", "h"])
def test_periods(timed, read, tmp_path, frequency):
    periods = DAYS.to_period(frequency)
    pd.DataFrame({"when": periods, "x": range(6), "y": [0, 1] * 3}).to_parquet(tmp_path / "data.parquet")
    assert order(timed(periods)) == order(read(tmp_path / "data.parquet", "y", time="when")) == ORDER


@pytest.mark.parametrize(
    "numbers",
    [[3.5, 1.25, 12.75, 2], [2015.25, 2015.5, 2015, 2014.75], [42005, 41990, 42010, 41950], ["003", "001", "010", "2"]],
)
def test_numbers_stay_numbers(timed, numbers):
    assert timed(numbers).dataset.times.tolist() == list(map(float, numbers))


def test_ordered_categories_have_their_own_order(timed, read, tmp_path):
    import polars

    visits, levels = ["week 10", "screening", "week 2", "baseline"], ["screening", "baseline", "week 2", "week 10"]
    frame = pd.DataFrame({"when": pd.Categorical(visits, levels, ordered=True), "x": range(4), "y": [0, 1] * 2})
    frame.to_parquet(tmp_path / "data.parquet")
    enum = as_pandas(polars.Series(visits, dtype=polars.Enum(levels)))
    for reading in timed(frame["when"]), timed(enum), read(tmp_path / "data.parquet", "y", time="when"):
        assert order(reading) == [1, 3, 2, 0]
    with refused("bad-time"):
        timed(pd.Categorical(visits))


def test_dates_outrank_an_order_that_is_only_alphabetical(timed):
    assert order(timed(pd.Categorical(DAYS.strftime("%b %Y"), ordered=True))) == ORDER
    with refused("ambiguous-time"):
        timed(pd.Categorical(DAYS.strftime("%b-%y"), ordered=True))


@pytest.mark.parametrize(
    "spelling", ["%d-%b-%y", "%d%b%y", "%b-%y", "%b %d, %y", "%d/%m/%y", "%m/%y", "%m.%y", "%d%m%y"]
)
def test_a_year_of_two_digits_is_refused(timed, spelling):
    with refused("ambiguous-time"):
        timed(DAYS.strftime(spelling))


@pytest.mark.parametrize(
    ("cells", "code", "message"),
    [
        ("2015.9 2015.10 2015.11 2016.1", "ambiguous-time", "may be a number or a date"),
        ("991230 991231 000101 000102", "ambiguous-time", "may be a number or a date"),
        ("01022015 02012015 01032015 01042016", "ambiguous-time", "day first or the month first"),
        ("2015/01 2015/13 2015/02 2015/03", "bad-time", "'2015/13' is not a valid date"),
        ("2015-01-05 10:30 2015-01-06 2015-01-07", "bad-time", "'10:30' is not a valid date"),
    ],
)
def test_what_has_no_sure_order_is_refused(timed, cells, code, message):
    with refused(code, message):
        timed(cells.split())
