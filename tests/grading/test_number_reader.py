from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.grading.offline.numbers import read_quantities

seeded = settings(derandomize=True, max_examples=200, deadline=None)
SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
TENS = "_ _ twenty thirty forty fifty sixty seventy eighty ninety"
# Thousands separator and decimal mark.
STYLES = [(",", "."), ("", "."), (" ", "."), ("'", "."), (".", ","), (" ", ","), ("", ",")]


def read(text):
    return [(quantity.value, quantity.unit) for quantity in read_quantities(text)]


def spelled(number, hundred):
    for size, word in ((10**6, "million"), (1000, "thousand"), (100, hundred)):
        if number >= size:
            count, rest = divmod(number, size)
            return f"{spelled(count, hundred)} " + (f"{word} {spelled(rest, hundred)}" if rest else word.split()[0])
    if number < 20:
        return SMALL.split()[number]
    return TENS.split()[number // 10] + (f"-{SMALL.split()[number % 10]}" if number % 10 else "")


@seeded
@given(
    st.integers(0, 10**14),
    st.sampled_from(STYLES),
    st.sampled_from(["${}", "US${}", "USD {}", "{} USD", "{} dollars", "{} $"]),
    st.sampled_from(["", "-", "+"]),
)
def test_money_reads_back_under_any_separators(cents, style, shape, sign):
    digits = f"{Decimal(cents) / 100:,.2f}".translate(str.maketrans({",": style[0], ".": style[1]}))
    expected = float(Decimal(sign + str(cents)) / 100)
    assert read(f"It was {sign}{shape.format(digits)}, we think.") == [(expected, "usd")]


@seeded
@given(
    st.decimals("0.001", "999.999", places=3),
    st.sampled_from([("k", 3), ("K", 3), (" thousand", 3), ("M", 6), ("MM", 6), (" million", 6), ("bn", 9)]),
)
def test_a_scale_multiplies_the_value_and_its_precision(number, scale):
    (quantity,) = read_quantities(f"${number}{scale[0]}")
    assert (quantity.value, quantity.step) == (float(number.scaleb(scale[1])), 10.0 ** (scale[1] - 3))


@seeded
@given(st.integers(0, 999_999_999), st.sampled_from(["hundred", "hundred and"]))
def test_number_words_read_back(number, hundred):
    assert read(f"{spelled(number, hundred).capitalize()} orders") == [(number, None)]


@seeded
@given(
    st.dates().filter(lambda day: day.day < 29).map(lambda day: day.replace(year=2015 + day.year % 22)),
    st.sampled_from(["%Y-%m-%d", "%Y-%m", "%B %d, %Y", "%d %B %Y", "%b %Y", "%m/%d/%Y", "%d.%m.%Y", "%Y", "%b %d"]),
    st.sampled_from(["#{}", "ch_{}", "SKU-{}", "order {}", "{}th", "A{}", "{}:30"]),
    st.integers(1, 99_999),
)
def test_dates_and_ids_are_not_quantities(day, form, identifier, number):
    assert read(f"In {day:{form}}, for {identifier.format(number)}, it was 7.5%.") == [(7.5, "percent")]


@seeded
@given(st.text("0123456789.,'$%-+ eEkMh:/()x", max_size=40))
def test_quantities_are_in_order_and_never_overlap(text):
    ends = [end for quantity in read_quantities(text) for end in (quantity.start, quantity.end)]
    assert ends == sorted(ends)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,234", [(1234, None)]),
        ("1.234", [(1.234, None)]),
        ("0,125", [(0.125, None)]),
        ("12,34,567", [(1234567, None)]),
        ("5, 6 and 7", [(5, None), (6, None), (7, None)]),
        ("10-12%", [(10, None), (12, "percent")]),
        ("$-5", [(-5, "usd")]),
        ("CA$5 or €5 or $5 CAD", [(5, "other")] * 3),
        ("250 cents", [(2.5, "usd")]),
        ("35 bps", [(0.35, "points")]),
        ("2 weeks", [(14, "days")]),
        ("2 days 6 hours", [(2.25, "days")]),
        ("6h 15m", [(6.25, "hours")]),
        ("3.5x", [(3.5, "ratio")]),
        ("1.5e3", [(1500, None)]),
        ("seven point four two percent", [(7.42, "percent")]),
        ("version 1.2.3", []),
        ("someone often", []),
    ],
)
def test_particular_forms(text, expected):
    assert read(text) == expected
