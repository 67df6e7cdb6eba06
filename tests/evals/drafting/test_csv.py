"""CSV as people really save it."""

from dataclasses import replace
from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting import csv_export, text_numbers
from benchouse_pipeline.evals.drafting.draft import draft
from benchouse_pipeline.evals.drafting.text_dates import period_in_title
from tests.support.drafting import OPTIONS, evals_in, values_of

DATED = replace(OPTIONS, is_as_of_given=True)
CLEAN = "Month,Revenue\n2026-01-01,1234.50\n2026-02-01,-980.00\n2026-03-01,2000.25\n"
EXPECTED = {"January 2026": 1234.5, "February 2026": -980, "March 2026": 2000.25}


def read(tmp_path, content, name="Revenue.csv", options=DATED, **changes):
    (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    [dashboard] = csv_export.read(path, options := replace(options, **changes))
    return values_of(dashboard, options=options)


SAVED = {
    "clean": CLEAN,
    "old Mac": CLEAN.replace("\n", "\r"),
    "Excel": '\ufeffSales report,,\r\n,,\r\nMonth,Revenue,\r\nJan-26,"$1,234.50 ",\r\nFeb-26,($980.00),\r\n'
    'Mar-26,"$2,000.25 ",\r\nTotal,"$2,254.75 ",\r\n,,\r\nSource: finance,,\r\n',
    "German Excel": "sep=;\nMonat;Umsatz\n01.01.2026;1.234,50 €\n"
    "01.02.2026;-980,00 €\n01.03.2026;2.000,25 €\nGesamt;2.254,75 €",
    "French": "Mois;CA\njanv. 2026;1\u202f234,50\nfévrier 2026;−980\nmars 2026;2\u00a0000,25\n",
    "Swiss": "Monat;Umsatz\nJanuar 2026;CHF 1’234.50\nFebruar 2026;CHF-980.00\nMärz 2026;CHF 2’000.25\n",
    "Tableau data": "Month of Day,Measure Names,Measure Values\nJanuary 2026,Revenue,1234.5\n"
    "February 2026,Revenue,-980\nMarch 2026,Revenue,2000.25\n",
    "Tableau crosstab": "\tJanuary 2026\tFebruary 2026\tMarch 2026\tGrand Total\n"
    "\t1,234.50\t-980\t2,000.25\t2,254.75\n".encode("utf-16"),
    "Tableau parts": "Year of Day,Quarter of Day,Month of Day,Revenue\n2026,Q1,January,1234.5\n2026,Q1,February,-980\n"
    "2026,Q1,March,2000.25\n2026,Q1,Total,2254.75\n",
    "Looker": ',Orders Created Month,Orders Revenue\n1,2026-03,"$2,000.25"\n2,2026-02,-$980.00\n3,2026-01,"$1,234.50"\n'
    '4,2025-12,∅\n,,"$2,254.75"\n',
    "month ends": "Month,Revenue\n1/31/2026 12:00:00 AM,1234.5\n"
    "2/28/2026 12:00:00 AM,-980\n3/31/2026 12:00:00 AM,2000.25",
}


@pytest.mark.parametrize("how", SAVED)
def test_it_reads_like_a_clean_file(tmp_path, how):
    assert {period: value for (_, period), value in read(tmp_path, SAVED[how]).items()} == EXPECTED


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("Month,Revenue\n01/01/2026,5\n01/02/2026,6\n", "line 3: '01/02/2026' can be read in two ways; give --locale"),
        ("Day,Revenue\n13/01/2026,5\n01/14/2026,6\n", "line 3: '01/14/2026' does not have the order"),
        ("Month;Revenue\n2026-01;980\n2026-02;1.234\n", "line 3: '1.234' can be read in two ways"),
        ("Month;Revenue\n2026-01;9,5\n2026-02;1.5\n", "line 3: '1.5' does not have the decimal mark"),
        ("Month,Revenue\n2026-01,5\n2026-02,1,234\n", "line 3: has more cells"),
        ("Month,Revenue\n2026-01,$5\n2026-02,€6\n", "line 3: '€6' is not in the unit"),
        ("Month,Rate\n2026-01,5%\n2026-02,0.06\n", "line 3: '0.06' has no percent sign"),
        ("Month,Margin %\n2026-01,0.25\n", "line 2: 'Margin %' may hold fractions"),
        ("Month,Revenue (thousands)\n2026-01,25\n", "line 1: 'Revenue (thousands)' is scaled"),
        ("Date,Revenue\n46023,5\n", "line 2: '46023' in 'Date' is not a whole date"),
        ("Date,Revenue\n2026-02-28,5\n2026-02-30,5\n", "line 3: '2026-02-30' in 'Date' is not a whole date"),
        ('Month,Revenue\n2026-01,"5\n2026-02,6\n', "line 2: not CSV"),
        ("Month,Revenue\n2026-01,5 €\n".encode("cp1252"), "line 2: not utf-8 text"),
        ("2026-01,5\n2026-02,6\n", "line 1: expected a row of column names"),
        ("", "line 1: expected a row of column names"),
        (("a," * 999 + "a\n") * 201, "line 201: more than the limit of 200,000 cells"),
        ("a," * 1001 + "\n1\n", "line 1: more than the limit of 1,000 columns"),
        ("x" * (5 * 2**20 + 1), "larger than the limit of 5 MB"),
    ],
    ids=lambda value: ascii(value[-20:]),
)
def test_what_is_ambiguous_is_an_error_with_file_line_and_cause(tmp_path, content, fault):
    with pytest.raises(BadInput) as error:
        read(tmp_path, content)
    assert str(error.value).startswith(f"{tmp_path / 'Revenue.csv'}: {fault}")


def test_numbers_that_look_like_dates_stay_numbers(tmp_path):
    found = read(tmp_path, "Month,Monthly orders,Ratio\n01.2026,3,7.2025\n")
    assert found == {("Monthly orders", "January 2026"): 3, ("Ratio", "January 2026"): 7.2025}


def test_labels_with_numbers_are_still_asked_about(tmp_path):
    (path := tmp_path / "Orders May 2026.csv").write_text("Store ID,Channel,Orders\n3,Web,12\n")
    draft([path], tmp_path / "evals", DATED, None)
    [found] = evals_in(tmp_path / "evals")
    assert 'for the store ID "3" and the channel "Web"' in found.query
    assert found.rubric == ("The answer reports orders for May 2026 as 12.",)


@pytest.mark.parametrize("days", ["01-01 02-01", "01-31 02-28 03-31", "01-05 01-12 01-19"])
def test_dates_that_may_stand_for_weeks_or_months_are_not_taken_for_days(tmp_path, days):
    rows = "".join(f"2026-{day},5\n" for day in days.split())
    assert "a day, a week or a month" in read(tmp_path, f"Date,Revenue\n{rows}")


def test_a_week_starts_or_ends_on_its_date(tmp_path):
    assert read(tmp_path, "Week,N\n2026-01-12,5\n") == {("N", "12 January 2026 to 18 January 2026"): 5}
    assert read(tmp_path, "Week ending,N\n2026-01-12,5\n") == {("N", "6 January 2026 to 12 January 2026"): 5}


def test_locale_and_encoding_settle_it(tmp_path):
    content = "Day;Größe\n01/02/2026;1.234\n".encode("cp1252")
    assert read(tmp_path, content, locale="de_DE", encoding="cp1252") == {("Größe", "1 February 2026"): 1234}
    assert read(tmp_path, content, locale="en_US", encoding="cp1252") == {("Größe", "2 January 2026"): 1.234}


def test_the_latest_period_is_left_out_unless_the_day_of_the_export_is_given(tmp_path):
    assert [period for _, period in read(tmp_path, CLEAN, options=OPTIONS)] == ["January 2026", "February 2026"]


def test_the_period_comes_from_a_title_but_never_from_an_exports_date(tmp_path):
    table = "Channel,Revenue\nWeb,5\n"
    assert read(tmp_path, table, "Revenue May 2026.csv") == {("Revenue", "May 2026", "Web"): 5}
    assert read(tmp_path, f"Revenue in Q1 2026\n{table}") == {("Revenue", "Q1 2026", "Web"): 5}
    assert "names no dates" in read(tmp_path, table, "Revenue 2026-05-03.csv")


@pytest.mark.parametrize(
    "title", ["Jan to May 2026", "1-15 May 2026", "FY 2025", "2025/26", "since May 2026", "2024 vs 2025", "Top 2000"]
)
def test_a_title_that_is_half_understood_gives_no_period(title):
    assert period_in_title(f"Revenue {title}") is None


def test_criteria_keep_units_and_allow_for_rounding(tmp_path):
    rows = "Month;Revenue;Refund rate;Visits;Orders;Cost\n2026-01;1,2 Mio. €;7,4 %;2K;1.204;-5,50 £\n"
    (path := tmp_path / "a.csv").write_text(rows)
    draft([path], tmp_path / "evals", DATED, None)
    assert [each.rubric for each in evals_in(tmp_path / "evals")] == [
        ("The answer reports revenue for January 2026 as EUR 1,200,000, with 4.5% tolerance.",),
        ("The answer reports refund rate for January 2026 as 7.4%, with 1% tolerance.",),
        ("The answer reports orders for January 2026 as 1,204.",),
        ("The answer reports cost for January 2026 as GBP -5.50, with 0.5% tolerance.",),
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.integers(-(10**11), 10**11),
    st.sampled_from(["en_US", "en_IN", "de_DE", "de_CH", "fr_FR", "nl_NL", "sv_SE", "es_ES"]),
    st.sampled_from(["standard", "accounting"]),
)
def test_any_amount_in_any_locale_has_one_reading(cents, locale, style):
    text = " ".join(format_currency(amount := Decimal(cents) / 100, "EUR", locale=locale, format_type=style).split())
    assert {(figure.value, figure.unit) for figure in text_numbers.readings(text).values()} == {(amount, "EUR")}
