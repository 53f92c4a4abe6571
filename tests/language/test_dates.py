import random
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from intent_gate.language.dates import read_date, read_datetime, read_time
from intent_gate.language.durations import iso_duration, read_duration
from intent_gate.language.unclear import Unclear

LONDON = ZoneInfo("Europe/London")
NOW = datetime(2026, 12, 29, 10, 0, tzinfo=LONDON)  # a Tuesday
BEFORE_SPRING = datetime(2027, 3, 27, 9, 0, tzinfo=LONDON)
BEFORE_AUTUMN = datetime(2027, 10, 30, 9, 0, tzinfo=LONDON)


def table(text):
    return [tuple(cell.strip() for cell in row.split("|")) for row in text.strip().splitlines()]


@pytest.mark.parametrize(
    ("words", "day"),
    table("""
    today | 2026-12-29
    tonight | 2026-12-29
    this evening | 2026-12-29
    for Tomorrow. | 2026-12-30
    tomorrow morning | 2026-12-30
    the day after tomorrow | 2026-12-31
    Friday | 2027-01-01
    next Friday | 2027-01-01
    Tuesday | 2027-01-05
    this Tuesday | 2026-12-29
    last Tuesday | 2026-12-22
    since Monday | 2026-12-28
    Friday next week | 2027-01-08
    a week on Friday | 2027-01-08
    a week from tomorrow | 2027-01-06
    the 3rd | 2027-01-03
    the thirty-first | 2026-12-31
    on March 5th | 2027-03-05
    the twenty second of May | 2027-05-22
    May twenty two | 2027-05-22
    Jan. 5, 2028 | 2028-01-05
    june first twenty twenty eight | 2028-06-01
    1 May 2019 | 2019-05-01
    last March 5th | 2026-03-05
    Saturday the 16th | 2027-01-16
    Friday, 5 March | 2027-03-05
    2027-01-04 | 2027-01-04
    25/12/2027 | 2027-12-25
    12/25/85 | 1985-12-25
    4/4 | 2027-04-04
    in three days | 2027-01-01
    in two weeks' time | 2027-01-12
    in a month | 2027-01-29
    a couple of days ago | 2026-12-27
    the first of next month | 2027-01-01
    the end of February | 2027-02-28
    the last Friday of January | 2027-01-29
    two days before Christmas | 2027-12-23
    New Year's Eve | 2026-12-31
    """),
)
def test_days_are_resolved(words, day):
    assert read_date(words, NOW).isoformat() == day


def test_a_question_about_the_past_means_the_last_such_day():
    assert read_date("Monday", NOW, "what did I spend on Monday").isoformat() == "2026-12-28"


@pytest.mark.parametrize(
    ("words", "context", "clock"),
    table("""
    noon | | 12:00
    12 noon | | 12:00
    midnight | | 00:00
    12 am | | 00:00
    at 7 P.M. | | 19:00
    7.30pm | | 19:30
    14:30 | | 14:30
    07:00 | | 07:00
    eighteen thirty | | 18:30
    0630 | | 06:30
    seven oh five am | | 07:05
    six forty-five in the morning | | 06:45
    half past six in the evening | | 18:30
    quarter to twelve pm | | 11:45
    ten to midnight | | 23:50
    twenty five past four in the afternoon | | 16:25
    eleven at night | | 23:00
    8 o'clock tonight | | 20:00
    7 tomorrow morning | | 07:00
    in twenty minutes | | 10:20
    seven | wake me at seven | 07:00
    7:30 | dinner for two at 7:30 | 19:30
    half ten | lock up tonight at half ten | 22:30
    3 | book a meeting at 3 | 15:00
    six | wake me at six this evening | 18:00
    """),
)
def test_times_are_resolved(words, context, clock):
    assert read_time(words, NOW, context).isoformat("minutes") == clock


@pytest.mark.parametrize(
    ("words", "moment"),
    table("""
    on March 5th at half past six in the evening | 2027-03-05T18:30
    Friday 7 pm | 2027-01-01T19:00
    7pm on Friday | 2027-01-01T19:00
    March 5 7 pm | 2027-03-05T19:00
    March 5 10 am | 2027-03-05T10:00
    9am 5 March 2028 | 2028-03-05T09:00
    tomorrow morning at nine | 2026-12-30T09:00
    Friday evening 7 | 2027-01-01T19:00
    in an hour and a half | 2026-12-29T11:30
    ten minutes ago | 2026-12-29T09:50
    half an hour from now | 2026-12-29T10:30
    in two days at noon | 2026-12-31T12:00
    9 am | 2026-12-30T09:00
    5 pm | 2026-12-29T17:00
    tonight at one | 2026-12-30T01:00
    last night at eleven | 2026-12-28T23:00
    Friday at midnight | 2027-01-02T00:00
    this time tomorrow | 2026-12-30T10:00
    2027-01-04 14:30 | 2027-01-04T14:30
    2027-01-04T14:30+02:00 | 2027-01-04T12:30
    """),
)
def test_moments_are_resolved(words, moment):
    assert read_datetime(words, NOW).isoformat("T", "minutes") == f"{moment}+00:00"


def test_hours_are_elapsed_and_days_are_on_the_wall_across_a_clock_change():
    assert str(read_datetime("in 24 hours", BEFORE_SPRING)) == "2027-03-28 10:00:00+01:00"
    assert str(read_datetime("tomorrow at 9 am", BEFORE_SPRING)) == "2027-03-28 09:00:00+01:00"
    fixed = BEFORE_SPRING.replace(tzinfo=timezone(timedelta(hours=-5)))
    assert str(read_datetime("tomorrow at 1:30 am", fixed)) == "2027-03-28 01:30:00-05:00"


@pytest.mark.parametrize(("now", "cause"), [(BEFORE_SPRING, "skip"), (BEFORE_AUTUMN, "twice")])
def test_a_time_that_a_clock_change_skips_or_repeats_is_a_question(now, cause):
    with pytest.raises(Unclear, match=cause):
        read_datetime("tomorrow at 1:30 am", now)


@pytest.mark.parametrize(
    ("kind", "words", "question"),
    table("""
    date | February 30 | February has no 30th. Which day do you mean?
    date | 29 Feb | February 2027 has no 29th
    date | in two months | February 2027 has no 29th
    date | the 32nd | No month has a 32nd
    date | 03/04 | Do you mean 3 April or 4 March?
    date | Sunday the 16th | 16 January is a Saturday
    date | next week | more than one day
    date | my birthday | how to read my birthday
    date | Friday or Saturday | how to read
    date | every Friday | how to read
    date | not tomorrow | how to read
    date | Friday at 7 pm | not a time
    time | seven | Do you mean 7 am or 7 pm?
    time | 7:30 | Do you mean 7:30 am or 7:30 pm?
    time | 25:00 | no such time
    time | 7:75 pm | no such time
    time | 7 pm in the morning | not in the morning
    time | 3 pm Tokyo time | how to read
    time | 2 to 4 pm | two times
    time | Friday at 7 pm | not a day
    datetime | tomorrow | At what time
    datetime | in three days | At what time
    datetime | tomorrow evening | What time in the evening?
    datetime | before Friday at noon | how to read
    """),
)
def test_what_is_impossible_or_unsure_is_a_question(kind, words, question):
    read = {"date": read_date, "time": read_time, "datetime": read_datetime}[kind]
    with pytest.raises(Unclear) as raised:
        read(words, NOW)
    assert question in raised.value.question


@pytest.mark.parametrize(
    "context", ["good morning, remind me at 7", "move dinner to 7", "breakfast or dinner at 7"]
)
def test_a_misleading_utterance_does_not_settle_the_hour(context):
    with pytest.raises(Unclear, match="7 am or 7 pm"):
        read_time("7", NOW, context)


@pytest.mark.parametrize(
    ("words", "iso"),
    table("""
    for ten minutes | PT10M
    an hour and a half | PT1H30M
    two and a half hours | PT2H30M
    one and a quarter hours | PT1H15M
    half an hour | PT30M
    a half hour | PT30M
    three quarters of an hour | PT45M
    an hour twenty | PT1H20M
    1 hour, 5 minutes and 3 seconds | PT1H5M3S
    3h15m | PT3H15M
    1.5 hrs | PT1H30M
    thirty-second | PT30S
    ten-minute | PT10M
    a couple of days | P2D
    a fortnight | P14D
    1:00:05 | PT1H0M5S
    PT90M | PT1H30M
    250 ms | PT0.25S
    0 seconds | PT0S
    """),
)
def test_durations_are_read_and_written(words, iso):
    assert iso_duration(read_duration(words)) == iso
    assert iso_duration(read_duration(iso)) == iso


@pytest.mark.parametrize(
    "words",
    ["ten", "a month", "a few minutes", "5 or 10 minutes", "1:30", "5 miles", "", "9e99 weeks"],
)
def test_a_duration_is_never_guessed(words):
    with pytest.raises(Unclear):
        read_duration(words)


def test_any_words_give_a_value_or_a_question():
    rng = random.Random(1)
    pieces = (
        "in at the of a half past to ago from last next this month week years hours may friday "
        "tonight pm noon first end 0 5 31st 99 0000 9999 9999-12-31 0001-01-01 0/0 1:30 oh and ٣ İ"
    )
    for _ in range(1500):
        words = " ".join(rng.choices(pieces.split(), k=rng.randint(1, 5)))
        with suppress(Unclear):
            read_date(words, NOW)
        with suppress(Unclear):
            read_duration(words)
        with suppress(Unclear):
            assert read_datetime(words, NOW).tzinfo is LONDON
