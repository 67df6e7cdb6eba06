"""The words of questions and criteria."""

import re
from decimal import ROUND_CEILING, Decimal
from functools import lru_cache

from benchouse_pipeline.evals.drafting.chart import PERCENT, Chart, Figure
from benchouse_pipeline.evals.drafting.text_dates import without_dates
from benchouse_pipeline.evals.drafting.text_numbers import CURRENCIES
from benchouse_pipeline.text import printable

# In percent. A value that was shown more coarsely than the most is not asked about.
LEAST_TOLERANCE = Decimal("0.5")
MOST_TOLERANCE = Decimal(5)
_SAYS_NOTHING = re.compile(r"|values?|measure values|total|count|sum|amount|n|cnt|result|metric|y|count star|column")
_AFTER_THE_SUBJECT = re.compile(r"[,:|(]|\s[-–—]\s|\s(?:by|for|in|over|from|excl\w*|without|where|vs)\b", re.IGNORECASE)
_OF_THE_CHART = re.compile(
    r"\b(?:daily|weekly|monthly|quarterly|yearly|total|trend|chart|dashboard|overview|kpi|data|export"
    r"|(?:top|bottom)(?: \d+)?|(?:last|this|past|previous)(?: \d+)? \w+|sheet ?\d*)\b",
    re.IGNORECASE,
)
_FILTER_IN_BRACKETS = re.compile(r"\([^()]*(?:\b(?:excl|incl|only|without|no\b)|[=<>])[^()]*\)", re.IGNORECASE)
_SHORT = {"avg": "average", "num": "number of", "qty": "quantity", "pct": "", "percent": "", "sum": "total"}


@lru_cache(maxsize=1024)
def noun(name: str) -> str:
    """A column's name as words. Its unit, and a filter in brackets, are left out."""
    name = re.sub(r"^(\w+)\((.*)\)$", r"\1 \2", printable(name[:200]))
    name = _FILTER_IN_BRACKETS.sub(" ", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name))
    words = [word for word in re.findall(r"[^\W_]+(?:['&/-][^\W_]+)*", name) if word.upper() not in CURRENCIES]
    plain = (word if word.isupper() and len(word) <= 3 else word.lower() for word in words)
    return " ".join(filter(None, (_SHORT.get(word.lower(), word) for word in plain))).removesuffix(" in")


def measure_noun(chart: Chart, column: str, dashboard: str) -> str:
    """The column's name, or the title where that says more: "Web revenue" for a column called revenue."""
    own = noun(column)
    if sum(each.role == "measure" for each in chart.columns) > 1:
        return "" if _SAYS_NOTHING.fullmatch(own) else own
    title = re.sub(rf"(?i)^{re.escape(dashboard)}(?: dashboard)? ?[-–—:|] ", "", without_dates(chart.title))
    subject = noun(_OF_THE_CHART.sub(" ", _AFTER_THE_SUBJECT.split(title)[0]))
    if _SAYS_NOTHING.fullmatch(own):
        return subject
    names_dashboard = noun(dashboard) in subject and noun(dashboard) not in own
    return subject if subject.endswith(f" {own}") and len(subject.split()) <= 4 and not names_dashboard else own


def is_count(what: str, figure: Figure) -> bool:
    is_plural = re.fullmatch(r"(?!total |average |number )(?:\w+ )?\w+[^su]s", what) and not what.endswith("sales")
    return bool(is_plural) and not figure.unit and figure.value == figure.value.to_integral_value()


def tolerance(figure: Figure) -> Decimal:
    """In percent. Zero for a whole number of things, which has to be exact."""
    if not figure.unit and figure.step <= 1 and figure.value == figure.value.to_integral_value():
        return Decimal(0)
    rounding = 50 * figure.step / abs(figure.value)
    return max(Decimal(1), (rounding / LEAST_TOLERANCE).to_integral_value(ROUND_CEILING)) * LEAST_TOLERANCE


def amount(figure: Figure) -> str:
    """Such as "USD 1,234.50, with 0.5% tolerance"."""
    allowed = tolerance(figure)
    decimals = max(2, 3 - figure.value.adjusted()) if allowed else 0
    if figure.step:
        decimals = max(0, -figure.step.adjusted())
    sign, digits = "-" * (figure.value < 0), f"{abs(figure.value):,.{decimals}f}"
    if not figure.step:
        # "EUR 7.460" reads as thousands in much of Europe.
        digits = re.sub(r"(\.\d\d+?)0+$", r"\1", digits)
    forms = {"": f"{sign}{digits}", "$": f"{sign}${digits}", "JPY": f"{sign}¥{digits}", PERCENT: f"{sign}{digits}%"}
    shown = forms.get(figure.unit, f"{figure.unit} {sign}{digits}")
    return f"{shown}, with {allowed.normalize():f}% tolerance" if allowed else shown


def asked_in(figure: Figure) -> str:
    return {"": "", "$": "", PERCENT: ", as a percentage"}.get(figure.unit, f", in {figure.unit}")


def scope(labels: tuple[tuple[str, str], ...]) -> str:
    """Such as ' for the channel "web"'."""
    named = [f'the {noun(column)} "{text}"' if noun(column) else f'"{text}"' for column, text in labels]
    return f" for {' and '.join(named)}" if named else ""
