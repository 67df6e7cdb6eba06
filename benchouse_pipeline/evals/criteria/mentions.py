"""Criteria such as "The answer contains a reference to the revenue dashboard"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from benchouse_pipeline.evals.criteria.figures import currency_in
from benchouse_pipeline.evals.criteria.rulings import Attempt, Ruling, either, together
from benchouse_pipeline.evals.criteria.wording import NEGATION, QUOTED, SUBJECT, plain
from benchouse_pipeline.evals.lints import is_compound
from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.offline.names import Names
from benchouse_pipeline.grading.offline.numbers import read_quantities
from benchouse_pipeline.grading.offline.topics import MEASURES, Asked, topic_words
from benchouse_pipeline.grading.spellings import folded

_MENTION = cue(
    rf"""{SUBJECT}(?P<negation>(?:(?:does |do )?not|doesn't|never) )?(?:
    (?P<link>(?:(?:contain|include|provide|give|share)s?|has|have) (?:an? |the )?(?:hyper)?(?:link|url)s? (?:to|of|for)
        |links?(?: back)? to)
    |(?:(?:contain|include|provide|give|make)s?|has|have) (?:an? |(?P<none>no ))?
        (?:reference|mention|citation|pointer)s? (?:to|of)
    |(?:mention|reference|cite|name)s?|(?:refer|point)s?(?: the (?:user|reader))? to
    |(?:contain|include|use)s? the (?P<literal>word|phrase|text|term|string|name|link|url)
    |(?:contain|include|say)s?(?= ["'`]| https?://)
    ) (?P<thing>.+)"""
)
_PASSIVE = cue(r"(?P<thing>.+) (?:is|are) (?P<verb>mention|referenc|cit|nam|link)ed(?: in the (?:answer|response))?")
_URL = re.compile(r"https?://[^\s<>\"'`|\])]+", re.IGNORECASE)
_PLACES = ("dashboard", "report", "workbook", "chart", "page", "doc", "documentation", "wiki", "board")
_CLAUSE = cue(r"\b(?:that|which|whether|why|how|when|as|is|are|was|were|because|only|all|each|every|before|after)\b")
_CLAUSE_END = re.compile(r"[.!?;\n](?=\s|$)|\n| but |, | \(")
_DISOWNED = cue(rf"{NEGATION.pattern}|\b(?:unable|ignor\w+|instead of|rather than|unavailable)\b")
# Says what a figure leaves out, as "excluding" does.
_LEFT_OUT = cue(r"\bnot (?:including|counting)\b")


@dataclass(frozen=True)
class Thing:
    text: str
    # A name, a quotation or the like, which cannot be mentioned in other words.
    is_literal: bool

    @property
    def place(self) -> str | None:
        """The word that makes it something with an address."""
        return next((word for word in folded(self.text) if word in _PLACES), None)


@dataclass(frozen=True)
class Mentions:
    things: tuple[Thing, ...]
    any_will_do: bool
    forbidden: bool
    needs_link: bool


@lru_cache(maxsize=65_536)
def read_mentions(criterion: str) -> Mentions | None:
    text = plain(criterion)
    if passive := _PASSIVE.fullmatch(text):
        text = f"{'links to' if passive['verb'] == 'link' else 'mentions'} {passive['thing']}"
    found = _MENTION.fullmatch(text)
    if not found or is_compound(text):
        return None
    # What is quoted may hold any word.
    masked = QUOTED.sub(lambda quoted: "x" * len(quoted[0]), _URL.sub(lambda url: "x" * len(url[0]), found["thing"]))
    joints = list(re.finditer(r",? (?:and|or) |, ", masked))
    has_or, has_and = " or " in masked, " and " in masked
    if _CLAUSE.search(masked) or NEGATION.search(masked) or read_quantities(masked) or (has_or and has_and):
        return None
    edges = zip([0, *(joint.end() for joint in joints)], [*(joint.start() for joint in joints), None], strict=True)
    things = tuple(_thing(found["thing"][start:end], bool(found["literal"])) for start, end in edges)
    if not all(folded(thing.text) for thing in things):
        return None
    return Mentions(things, has_or, bool(found["negation"] or found["none"]), bool(found["link"]))


def _thing(typed: str, is_literal: bool) -> Thing:
    bare = re.sub(r"(?i)^(?:both |either )?(?:the |an? |our )?", "", typed)
    if table := re.fullmatch(r"(?:table )?[`\"]?(\w+[_.][\w.]+)[`\"]?(?: table)?", bare):
        return Thing(table[1], is_literal=True)
    text = QUOTED.sub(lambda quoted: quoted[0][1:-1], bare)
    is_name = all(not word[0].islower() for word in text.split())
    return Thing(text, bool(is_literal or is_name or QUOTED.fullmatch(bare) or _URL.fullmatch(text)))


def judge_mentions(wanted: Mentions, attempt: Attempt) -> Ruling:
    rulings = [_judge_thing(thing, wanted, attempt) for thing in wanted.things]
    return either(rulings) if wanted.any_will_do and not wanted.forbidden else together(rulings)


def _judge_thing(thing: Thing, wanted: Mentions, attempt: Attempt) -> Ruling:
    is_url, answer = bool(_URL.fullmatch(thing.text)), attempt.episode.answer
    links = [thing.text] if is_url else _links_for(thing, attempt)
    clauses = _CLAUSE_END.split(answer)
    saying = [clause for clause in clauses if _has_link(clause, links)]
    if not (wanted.needs_link or is_url):
        saying += [clause for clause in clauses if _has_words(_URL.sub(" ", clause), thing)]
        saying = saying or ([answer] if _CLAUSE_END.search(thing.text) and _has_words(answer, thing) else [])
    if saying and wanted.forbidden:
        return Ruling(False, f"the answer mentions {thing.text}")
    if any(_DISOWNED.search(thing.text) or not _is_denial(clause) for clause in saying):
        return Ruling(True, f"the answer mentions {thing.text}")
    if saying:
        return Ruling(None, f"the answer mentions {thing.text} only where it denies something")
    if _may_be_reworded(thing, wanted, attempt, links):
        return Ruling(None, f"the answer may mention {thing.text} in other words")
    return Ruling(wanted.forbidden, f"the answer does not {'link to' if wanted.needs_link else 'mention'} {thing.text}")


def _is_denial(clause: str) -> bool:
    return bool(_DISOWNED.search(_LEFT_OUT.sub(" ", _URL.sub(" ", clause))))


def _links_for(thing: Thing, attempt: Attempt) -> list[str]:
    """The eval's references that are this thing's address."""
    references, own = attempt.eval.references, set(folded(thing.text)) - set(_PLACES)
    if not thing.place:
        return []
    named = [link for link in references if own <= set(folded(link))]
    forms = filter(None, map(read_mentions, attempt.eval.rubric))
    places = {each for form in forms if not form.forbidden for each in form.things if each.place}
    return named or (list(references) if len(references) == 1 and places == {thing} else [])


def _has_link(text: str, links: Sequence[str]) -> bool:
    """With a query or fragment it is the same page, and with a longer path it is another."""
    addresses = (re.sub(r"(?i)^https?://", "", link).rstrip("/") for link in links)
    endings = r"/?(?![\w/%-]|\.\w)"
    return any(re.search(rf"(?<![\w.-]){re.escape(address)}{endings}", text, re.IGNORECASE) for address in addresses)


def _has_words(text: str, thing: Thing) -> bool:
    words, said = folded(thing.text), f" {' '.join(folded(text))} "
    if len(thing.text) <= 3 and thing.text.isupper():
        return bool(re.search(rf"\b{re.escape(thing.text)}\b", text))
    if "_" in thing.text:
        return bool(re.search(rf"(?<!\w){re.escape(thing.text)}(?!\w)", text.replace("\\_", "_"), re.IGNORECASE))
    spellings = [" ".join(words)]
    if words[-1] == thing.place and len(words) > 1:
        spellings += [f"{words[-1]} {joint}{' '.join(words[:-1])}" for joint in ("for ", "of ", "on ", "called ")]
    return any(f" {spelling} " in said for spelling in spellings)


def _may_be_reworded(thing: Thing, wanted: Mentions, attempt: Attempt, links: Sequence[str]) -> bool:
    has_unknown_link = bool(_URL.search(attempt.episode.answer)) and not links
    if wanted.needs_link or _URL.fullmatch(thing.text):
        return has_unknown_link
    if thing.place:
        own = topic_words(thing.text) - topic_words(thing.place)
        unnamed = cue(rf"\b(?:the|this|our|your) {thing.place}\b")
        texts = [each.text for each in attempt.sentences if thing.place in folded(each.text)]
        return has_unknown_link or any(own & topic_words(text) or unnamed.search(text) for text in texts)
    if thing.is_literal:
        return _has_other_spelling(thing, attempt)
    # "Mentions the currency" is met by "$5", but an answer of figures alone names no such thing as "refunds".
    return not _is_concrete(thing) or any(topic_words(thing.text) & topic_words(s.text) for s in attempt.sentences)


def _has_other_spelling(thing: Thing, attempt: Attempt) -> bool:
    if "_" in thing.text:
        return False
    if currency := currency_in(thing.text):
        return currency == currency_in(attempt.episode.answer)
    names = Names([thing.text], Asked(""))
    return any(name.value == thing.text for each in attempt.sentences for name in names.find(each.text))


def _is_concrete(thing: Thing) -> bool:
    return bool(topic_words(thing.text)) and topic_words(thing.text) <= MEASURES - topic_words("table row record")
