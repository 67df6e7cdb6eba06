"""What a question or a clause is about, as a set of words."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.offline.periods import Period, with_ranges, without_periods
from benchouse_pipeline.grading.spellings import FAMILIES, WORD
from benchouse_pipeline.grading.units import asks_for_change

_FILLER = """a about across after all also an and answer any approximately are around as at be been being but by
came can come could d did do does during each exactly figure for from get give got had has have here how i if
in into is it its just ll m many me much my nearly number of on only or our out over overall per please re
roughly s so some t tell than that the their them then there these they this those to total up us usd ve was
we were leaves leaving giving therefore thus actually correction wait sorry scratch oops
why found find count result value amount works what when where which while who whose will with would you your"""
# The first word stands for the rest.
_SYNONYMS = """revenue sales turnover income; average avg mean; order purchase; customer buyer shopper client people;
session visit traffic; unit item; spend spent cost; share percentage percent proportion fraction pct rate;
cancel cancelled cancellation; convert conversion; deliver delivery; ship shipment; returning repeat existing;
dispute chargeback; sell sold; buy bought; discount promo promotion coupon; ticket case;
fall fell; rise rose; lose lost; win won; send sent; meta facebook instagram; duplicate duplicated;
america american; australia australian; canada canadian; europe european; france french; germany german;
italy italian; netherlands dutch; spain spanish"""
_ABBREVIATIONS = {
    "aov": "average order value",
    "british": "united kingdom",
    "cac": "customer acquisition cost",
    "cogs": "cost goods sold",
    "cpa": "cost acquisition",
    "cpc": "cost click",
    "csat": "customer satisfaction",
    "ctr": "click through rate",
    "cvr": "conversion rate",
    "ltv": "lifetime value",
    "mom": "month",
    "roas": "return ad spend",
    "uk": "united kingdom",
}
# The things that an analyst has figures for. One that the question does not name marks another figure.
_MEASURES = """revenue refund discount tax shipping fee spend profit margin order customer session unit ticket
click impression email return payment payout dispute duplicate test cancel product row gift budget target
forecast record table median subscriber user"""
# "Within 90 days" counts as one word.
_WINDOW = re.compile(r"\b(\d{1,3})[- ]days?\b")
_CONTRASTS = "gross net; new returning; average median; mobile desktop tablet; domestic international"
# A measure's usual name can hold the opposite of a word in the question that spells it out: the *repeat* rate of
# *new* customers, or *gross* profit as *net* sales less cost. Each is the name, and the words that spell it out.
_NAMES_OF_MEASURES = [
    (cue(name), cue(spelt_out))
    for name, spelt_out in [
        (
            r"\b(?:repeat\w*|returning)\b",
            r"""\b(?:again|(?:second|another|further) (?:order|purchase|time)|re-?(?:order|purchas)\w*|c[ao]me back
            |more than once)\b""",
        ),
        (r"\bgross(?= (?:profit|margin))", r"^(?!.*\bnet (?:profit|margin)).*\b(?:profit|margin|cogs|costs?)\b"),
        (r"\bnet(?= (?:sales|revenue))", r"\bgross (?:sales|revenue),? (?:less|minus|after)\b"),
    ]
]
# "Revenue after refunds" is about revenue, and not about refunds.
_ADJUSTMENT = re.compile(
    r"\b(?:it|query|which) returned\b|"
    r"\b(?:after|before|net of|excl\w*|incl\w*|without|less|minus|once|removing|ignoring|using|based on)\b"
    r"(?:(?!\b(?:was|were|is|are|came|comes|total\w*|gives|leaves|we|there)\b)[^,:;()=]){0,80}",
    re.I,
)


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    if word == "returning":
        return word
    stem = re.sub(r"(?<=...)(?:ing|ed|(?<=.{7})ment|(?<!s)s)$", "", re.sub("ie[sd]$", "y", word))
    return re.sub(r"(.)\1$", r"\1", stem.removesuffix("e"))


_FILLER_WORDS = frozenset(_FILLER.split())
_USUAL = {_stem(word): _stem(group.split()[0]) for group in _SYNONYMS.split(";") for word in group.split()}


@lru_cache(maxsize=4096)
def topic_words(text: str) -> frozenset[str]:
    """Stems of the words that carry meaning, dates and figures aside."""
    written = WORD.findall(_WINDOW.sub(r"window\1x", without_periods(text).casefold()))
    words = (word for each in written for word in _ABBREVIATIONS.get(each, each).split())
    stems = (_stem(word) for word in words if word not in _FILLER_WORDS and word[0].isalpha())
    return frozenset(_USUAL.get(stem, stem) for stem in stems)


MEASURES = topic_words(_MEASURES)
# Too general to show that a figure is the one asked for.
BROAD = topic_words("share average")
_CONTRAST_SETS = [topic_words(group) for group in _CONTRASTS.split(";")]
_CLOSED_NAMES = {
    spelling: (index, name)
    for index, family in enumerate(FAMILIES)
    for name, spellings in family.items()
    for spelling in (name, *spellings)
    if len(spelling) > 3 or spelling in ("US", "USA", "UK")
}
_CLOSED_NAME = re.compile(rf"\b(?:{'|'.join(sorted(_CLOSED_NAMES, key=len, reverse=True))})\b(?!\$| dollar)")
_PROPER_NOUN = re.compile(r"(?<=[a-z\d,] )[A-Z][a-z]\w*")
# A date after one of these is a yardstick or a time stamp, not the period of the figure.
_YARDSTICK = cue(
    r"""\b(?:than|vs|versus|against|compared \w+|unlike|since|as of|today is|over|before|after|until
    |up to|through|as at|by(?: the end of)?) (?:in )?$"""
)
_OTHER_TIME = re.compile(
    r"(?<!than )(?<!than the )(?<!over the )\b(?:(?:previous|prior|preceding|following) (?:year|quarter|month|week"
    r"|period)|(?:year|quarter|month|week) (?:before|earlier|ago)|all[- ]time|year[- ]to[- ]date|ytd)\b",
    re.I,
)
_COUNTED = re.compile(r"\b(?:how many|(?:number|count) of)((?: [\w-]+){1,5})", re.I)
_PLURAL = re.compile(
    r"(?: (?!(?:in|on|of|for|w[ae][sr]e?|ha[dsv]e?|and|to|the|with|from|by|at|is|are)\b)[\w-]+){0,3}?"
    r" (?!(?:was|has|is|its|this|as|less|plus|minus|times|vs|versus|across)\b)([a-z]+s|people)\b",
    re.I,
)
_PREPOSITIONAL = cue(r"\b(?:on|by|from|per|to|with|across|for|via|since)(?: [\w-]+){1,2}")
_RELATIVE = re.compile(r"\b(?:last|previous|prior|before|earlier|ago|ever|all[- ]time|so far|to date|since)\b", re.I)


def without_adjustments(text: str) -> str:
    return _ADJUSTMENT.sub(" ", text)


def measures_in(text: str) -> str:
    """Each measure that the text names, once."""
    by_measure = {topic_words(word): word.casefold() for word in WORD.findall(text)}
    return " ".join(word for measure, word in by_measure.items() if measure & MEASURES)


def head_measures(text: str) -> frozenset[str]:
    """The measures that a clause is about, as opposed to those that it only mentions: "matched *on email*"."""
    return topic_words(_PREPOSITIONAL.sub(" ", text)) & MEASURES


def counted_thing(text: str) -> frozenset[str]:
    """The plural noun that a count is followed by, if there is one within a few words."""
    found = _PLURAL.match(text)
    return topic_words(found[1]) if found else frozenset()


def proper_nouns(text: str) -> set[str]:
    return {word for noun in _PROPER_NOUN.findall(without_periods(text)) for word in WORD.findall(noun.casefold())}


@dataclass(frozen=True)
class Asked:
    """The question, as something to hold a clause against."""

    text: str

    @cached_property
    def words(self) -> frozenset[str]:
        return topic_words(self.text)

    @cached_property
    def periods(self) -> list[Period]:
        return with_ranges(self.text)

    @cached_property
    def names(self) -> set[str]:
        """The words of the places, products and the like that it names."""
        return proper_nouns(self.text)

    @cached_property
    def name_words(self) -> frozenset[str]:
        return topic_words(" ".join(self.names))

    @cached_property
    def counted(self) -> frozenset[str]:
        """For "how many new customers", customers."""
        found = _COUNTED.search(self.text)
        return counted_thing(found[1]) if found else frozenset()

    @cached_property
    def wants_change(self) -> bool:
        return asks_for_change(self.text)

    @cached_property
    def is_hypothetical(self) -> bool:
        """Whether it asks what would happen, so that "would" in the answer is no reservation."""
        return bool(re.search(r"\bwould\b(?! you| like)", self.text, re.I))

    @cached_property
    def _closed_names(self) -> set[tuple[int, str]]:
        return _closed_names(self.text)

    def relevance(self, words: frozenset[str]) -> float:
        """The share of the question's words that are among these."""
        return len(words & self.words) / (len(self.words) or 1)

    def is_other_period(self, clause: str) -> bool | None:
        """None where the clause or the question does not say."""
        named = _periods_spoken_of(clause)
        if named and self.periods:
            return not any(_answers(period, asked) for period in named for asked in self.periods)
        return True if _OTHER_TIME.search(clause) and not _RELATIVE.search(self.text) else None

    def is_other_window(self, words: frozenset[str]) -> bool:
        own, wanted = ({word for word in each if word.startswith("window")} for each in (words, self.words))
        return bool(own and wanted and not own & wanted)

    def is_contradicted_by(self, clause: str) -> bool:
        """Whether the clause says gross where the question says net, or France where it says Germany."""
        for name, spelt_out in _NAMES_OF_MEASURES:
            if spelt_out.search(self.text) and not name.search(self.text):
                clause = name.sub("", clause)
        words, names = topic_words(clause), _closed_names(clause)
        asked_families = {family for family, _ in self._closed_names}
        if not names & self._closed_names and any(family in asked_families for family, _ in names):
            return True
        return any(each & words and each & self.words and not each & words & self.words for each in _CONTRAST_SETS)


def _closed_names(text: str) -> set[tuple[int, str]]:
    return {_CLOSED_NAMES[spelling] for spelling in _CLOSED_NAME.findall(text)}


def _answers(period: Period, asked: Period) -> bool:
    """A day inside the period asked about only says when something happened."""
    only_the_year = (period.first, period.last) == (1, 12)
    is_inside = period.has_day and asked.first <= period.first and period.last <= asked.last
    same_year = asked.year == period.year or None in (asked.year, period.year)
    return period.same_as(asked) or (same_year and (only_the_year or is_inside))


def _periods_spoken_of(clause: str) -> list[Period]:
    """Without those that it only measures by. A stretch, such as "July to September", counts or not as a whole."""
    periods, yardsticks = with_ranges(clause), []
    for period in periods:
        if before := _YARDSTICK.search(clause[max(0, period.start - 20) : period.start]):
            end = max(other.end for other in periods if other.start == period.start)
            is_stretch = sum(other.start == period.start for other in periods) > 1
            # "Up over July" compares, but "over July to September" says when.
            if not (is_stretch and before[0].lower().startswith("over")):
                yardsticks.append(range(period.start, end))
    return [period for period in periods if not any(period.start in span for span in yardsticks)]
