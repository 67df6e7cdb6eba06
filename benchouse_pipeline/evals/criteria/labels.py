"""Criteria such as "The answer names Tents as the top category"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from benchouse_pipeline.bank.goldens import LabelGolden
from benchouse_pipeline.evals.criteria.figures import judge_case
from benchouse_pipeline.evals.criteria.rulings import Attempt, Ruling, from_judgement
from benchouse_pipeline.evals.criteria.wording import NEGATION, SUBJECT, plain
from benchouse_pipeline.evals.lints import is_compound
from benchouse_pipeline.grading.claims import Case
from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.offline.numbers import read_quantities
from benchouse_pipeline.grading.spellings import name_key
from benchouse_pipeline.runs.records import Episode

MAX_RIVALS = 200
_LABEL = cue(
    rf"""{SUBJECT}(?:name|identifie|identify|report|give|say|state|pick|list|rank|show)s?(?: that)?
    [ ](?:["'`](?P<quoted>[^"`]{{1,80}})["'`]|(?P<name>(?!the )[^"`,]{{1,80}}?))
    [ ](?P<link>as|is|was|had|has) (?P<role>the .+)"""
)
_TOP = cue(r"\b(?:top|best|highest|largest|biggest|most|leading|greatest)\b")
_BOTTOM = cue(r"\b(?:bottom|worst|lowest|smallest|least|fewest)\b")
_MORE = cue(
    r"""\b(?:second|third|fourth|fifth|\d+(?:nd|rd|th)|and|or|because|with(?! the \w+st\b)|ahead
    |followed)\b|,"""
)

_JOINT = r",? (?:and|or) |, "
_CAPITALS = r"[A-Z]\w{0,40}(?: [A-Z]\w{0,40}){0,3}"
_LIST = re.compile(rf"\b{_CAPITALS}(?:(?:{_JOINT}){_CAPITALS}){{1,20}}")


@dataclass(frozen=True)
class Label:
    name: str
    question: str


@lru_cache(maxsize=65_536)
def read_label(criterion: str) -> Label | None:
    text = plain(criterion)
    found = _LABEL.fullmatch(text)
    if not found or is_compound(text) or read_quantities(role := found["role"]):
        return None
    # A name in quotes may hold any word.
    words = f"{found['name'] or ''} {role}"
    if NEGATION.search(words) or _MORE.search(words) or bool(_TOP.search(role)) == bool(_BOTTOM.search(role)):
        return None
    return Label(
        found["quoted"] or found["name"], f"Which {'had' if found['link'].lower() in ('had', 'has') else 'was'} {role}?"
    )


def judge_label(wanted: Label, attempt: Attempt) -> Ruling:
    golden = LabelGolden(value=wanted.name, others=rivals([wanted.name], attempt.episode))
    case = Case(question=f"{wanted.question} {attempt.eval.query}", golden=golden, answer=attempt.episode.answer)
    return from_judgement(judge_case(case), "this name")


def rivals(names: list[str], episode: Episode) -> list[str]:
    """The names that the agent saw in a column beside these, or lists with them, and so may have chosen instead."""
    keys = set(map(name_key, names))
    listed = (re.split(_JOINT, found[0]) for found in _LIST.finditer(episode.answer))
    columns = (each for each in chain(_text_columns(episode), listed) if not keys.isdisjoint(map(name_key, each)))
    return list(dict.fromkeys(name for column in columns for name in column if name_key(name) not in keys))[:MAX_RIVALS]


def _text_columns(episode: Episode) -> Iterator[list[str]]:
    for call in episode.trace:
        for column in zip(*call.result.rows, strict=False) if call.result and call.tool == "run_sql" else ():
            yield [cell for cell in column if isinstance(cell, str) and 0 < len(cell) <= 80]
