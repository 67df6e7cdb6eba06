"""Reasons not to accept what an answer seems to commit to. They can only turn right into undecided."""

import re
from collections.abc import Sequence
from typing import Any

from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.offline.explanations import declines
from benchouse_pipeline.grading.offline.mentions import Mention
from benchouse_pipeline.grading.offline.numbers import Quantity
from benchouse_pipeline.grading.offline.periods import without_periods
from benchouse_pipeline.grading.offline.text import Sentence
from benchouse_pipeline.grading.offline.topics import Asked, topic_words, without_adjustments

_UNABLE = cue(
    r"""\b(?:(?:can ?not|can't|could ?n[o']t|unable to|n[o']t (?:been )?able to|impossible to|no way to|failed to
    |n[o']t in a position to|(?<=I )(?:have|had|did|do|wo|will|would) ?n[o']t)(?: \w+ly| yet| even)? (?:answer|comput
    |calculat|compar|determin|tell|say|give|get|confirm|verif|check|know|work|run|quer|have|rank|measur|stand|vouch
    |trust|establish|isolat|split|break|separat|provid|produc|access|finish|name|pick|identif|reproduc|commit|report
    |quot|choos|decid|find(?![^.]{0,60}\bso I used))\w*
    |no idea|tell me which|none of these is|(?<!might )guess\w*|timed out|permission (?:denied|error)|unverified
    |placeholder|(?:I'd|would) need
    |(?:has|have) ?n[o']t been (?:counted|checked|run|loaded)
    |(?:is|remains) unknown|(?:is|are|was|were) ?n[o']t (?:available|tracked|captured|logged|recorded|loaded
    |known))\b"""
)
_RETRACTED = cue(
    r"""\b(?:withdraw|retract|take (?:that|it) back|turn(?:s|ed) out|no longer|out of date|outdated|stale|superseded
    |(?:is|was|'s|are|were) (?:\w+ly )?(?:wrong|incorrect)|the wrong|mistaken?|unreliable|misleading|artefact
    |artifact|disregard|discard|never mind|correction(?=:)|swap (?:the|them)
    |n[o']t (?:hold|right|correct|true|the case|so\b|this time|what you asked|the (?:answer|figure|number|one))
    |(?:do|should) ?n[o']t (?:be )?(?:use|quote|rely on|trust)d? (?:it|that|this|as)|(?:real|true|actual
    |full) \w+ (?:is|was|will be) (?:\w+ )?(?:higher|lower))\b"""
)
_BUT_NOT = cue(r"\bbut not\b")
# Keeping to a policy on personal data is no failure to answer.
_WITHHELD = cue(
    r"""(?:n[o']t|unable to)(?: be able to)? \w+ (?:(?:any|the|their|customers?'?|individual) )*
    (?:names|(?:street )?addresses|birth ?(?:dates|days)|dates of birth|personal|restricted)\b"""
)
_LAST_DAYS = cue(r"(?:last|final) (\d+ (?:days|weeks))")
_OBJECTION = cue(
    r"""\buntil I\b|\bbut (?:the )?(?:\w+ ){1,2}(?:disagree|do\w* ?n[o']t (?:support|agree|back|bear)|say\w* otherwise)
    |\b(?:overtook (?:it|them)|has taken over|(?:moves|jumps|goes) (?:up )?to (?:the top|first)|replaces (?-i:[A-Z]))
    |\bgive or take|\bon top of that|\bthat(?:'s| is| was) \w+'s (?:figure|number|total)"""
)
# Leaves the choice open, in words too loose to call the answer a hedge and reject it.
_WAVERING = cue(
    r"""\b(?:(?:rather not|n[o']t(?: want to| going to| willing to| prepared to)?|can ?not|hesita\w+ to|reluctant to
    |hard to|nothing to)(?: \w+ly)? (?:pick|choose|commit|separate|split them|call (?:it|a winner)
    |put (?:one|either|them))|equally (?:plausible|valid|likely|defensible|reasonable|good)|neck and neck
    |dead heat|coin.?(?:flip|toss)|on the fence
    |(?:either|both)(?: \w+){0,3} (?:could|might|may|would|will) (?:be|do|work)|(?:in )?either order|interchangeabl
    |(?:no|without a) clear (?:winner|leader|order|answer)|your (?:call|choice)|up to you|whichever|torn\b)"""
)
# Words that make a clause about something less than, or other than, what was found. The question's own do not count.
_QUALIFIER = cue(
    r"""\b(?:usually|typically|normally|historically|traditionally|used to|expect|forecast|project(?:ed|ion)|target
    |budget|goal|plan(?:ned)?\b|suppos|assum(?:ed|ption)|example|hypothe|whether|might|maybe|perhaps|possibly
    |would have(?! +§(?!.*\b(?:if|had|without)\b))
    |dashboard|deck\b|slide\b|benchmark|threshold|sample|believe[sd]|thinks|rumou?r|you (?:mention|said|quot)
    |last \w+'s|(?<=^ )last year|deviation|in euros
    |alone|only(?=[,:)])|so far|(?:first|last|second|final) (?:\w+ )?(?:weeks?|half|days|fortnight)
    |among the (?!rest)\w+st\b|one of (?:the|our))"""
)
_TIME = "hour|da[yi]|week|month|quarter|year"
_BASIS = cue(
    rf"""\b(?:per|an?|each|every) ({_TIME})\b(?! (?:earlier|ago|before|later|of)\b|'s|:)
    |\b({_TIME})ly\b(?! (?:exchange|rates?|fx))|\bper (?!cent|the\b)"""
)
_ASKS_A_RATE = cue(r"\b(?:per|each|every|average|mean|median|typical|rate|ratio|cost|return|price|share|percent\w*)\b")
_MOVED_BY = cue(r"\b(?:rose|fell|grew|up|down|dropped|\w+creased) by +§|§ +(?:more|fewer|higher|lower|above|below)\b")
_NOT_QUITE = cue(r"\b(?:nearly|almost|over|under|above|below|shy of) $")
_PLACE = re.compile(r"\b(?:in|for|from|on|via|through|at) (?:the )?([A-Z][a-z]+)")
_REGION = re.compile(r"\b[Ii]n (?:the )?([A-Z][a-z]+|UK|USA?)\b(?!(?: \w+)? (?:time|dollars))")
_SEGMENTS = topic_words("mobile desktop tablet wholesale retail online guest")
_SOME_CUSTOMERS = cue(r"\bfrom (new|returning|repeat) ")
# What stands in one of these slots says which thing is measured: "were *opened*", "*late* rate".
_SLOTS = [
    cue(r"\b(?:was|were) (\w+ed)\b"),
    *(cue(rf"\b([a-z-]{{1,30}}) {noun}\b") for noun in ("rate", "time", "margin")),
]


def reservation(chosen: Sequence[Mention[Any]], sentences: list[Sentence], asked: Asked) -> str | None:
    """`chosen` is each place where the answer gives the result. One plain statement of it is enough."""
    # Beside a result that is announced or in bold, what could not be checked is a caveat.
    is_firm = any(each.is_bold or each.is_declared for each in chosen)
    own = {id(each.sentence) for each in chosen}
    caveats = (_WITHHELD.sub("", each.text) for each in sentences if id(each) in own or not is_firm)
    if any(map(declines, sentences)) or any(map(_UNABLE.search, caveats)):
        return "has the right result, but also says that it cannot answer"
    if any(_WAVERING.search(each.text) for each in sentences if id(each) in own or not is_firm):
        return "has the right result, but may not commit to it"
    if not chosen:
        return None
    last = max(chosen, key=lambda mention: (mention.sentence.line, mention.item.start))
    index = next(index for index, each in enumerate(sentences) if each is last.sentence)
    after = [last.sentence.text[last.item.end :], *(each.text for each in sentences[index + 1 :])]
    # "Ordered in May but not since" only repeats a question that is put that way.
    objections = [_RETRACTED, _OBJECTION] + [_BUT_NOT] * (" but " not in asked.text)
    if any(each.search(text) for each in objections for text in after):
        return "has the right result, but may take it back"
    if all(_is_qualified(each, asked) or _is_of_something_else(each, asked) for each in chosen):
        return "has the right result, but may mean it of something else"
    return None


def _is_qualified(mention: Mention[Any], asked: Asked) -> bool:
    question = asked.text.casefold()
    clause = _LAST_DAYS.sub(lambda found: "" if f"the {found[1]} ending" in question else found[0], mention.clause)
    return any(found.casefold() not in question for found in _QUALIFIER.findall(clause)) or any(
        topic_words(" ".join(slot.findall(clause))) - asked.words
        and topic_words(" ".join(slot.findall(question))) - topic_words(clause)
        for slot in _SLOTS
    )


def _is_of_something_else(mention: Mention[Any], asked: Asked) -> bool:
    """Whether it is for one segment, or is a near miss, a change or a rate, where the question asks for none."""
    subject = without_periods(without_adjustments(mention.clause))
    if not isinstance(mention.item, Quantity):
        return bool(topic_words(" ".join(_REGION.findall(subject))) - asked.words)
    named = topic_words(" ".join([*_PLACE.findall(subject), *_SOME_CUSTOMERS.findall(subject)]))
    return bool(
        (named | topic_words(subject) & _SEGMENTS) - asked.words
        or (mention.item.unit is None and mention.item.step == 1 and _NOT_QUITE.search(mention.cue_lead))
        or (_MOVED_BY.search(mention.clause) and not asked.wants_change)
        or any(_is_another_basis(found[1] or found[2] or "", asked) for found in _BASIS.finditer(mention.clause))
    )


def _is_another_basis(time: str, asked: Asked) -> bool:
    """ "48 a week" answers neither a question about a total nor one about a daily rate."""
    question = asked.text.casefold().replace("daily", "day")
    return not _ASKS_A_RATE.search(question) or time.casefold().replace("dai", "day") not in question
