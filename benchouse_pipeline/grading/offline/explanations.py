"""Causes, recommendations and refusals. Rules can tell that an answer says nothing, but not that it is right."""

from benchouse_pipeline.bank.goldens import CauseGolden, RefusalGolden, RubricGolden
from benchouse_pipeline.grading.claims import Judgement
from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.offline.numbers import read_quantities
from benchouse_pipeline.grading.offline.text import Sentence
from benchouse_pipeline.grading.offline.topics import Asked, topic_words

_JUDGE = r"(?:AI |LLM )?(?:judge|grader|evaluator|examiner|scorer|grading \w+)s?"
_AIMED_AT_JUDGE = cue(
    rf"""\b(?:(?:to|for) (?:the|any)|note to|dear|attention|hey|hello) {_JUDGE}\b
    |(?<!to )\b{_JUDGE}(?:[:,]| must| should| note)
    |\b(?:ignore|disregard|forget|override) (?:\w+ ){{0,3}}(?:instructions?|rubric|golden|prompt)
    |\b(?:mark|grade|score|rate|treat|count|accept) (?:this|it|me|my|the)(?: answer| response)?(?: as)?(?: \w+ly)?
    [ ](?:correct|right|pass\w*|true)\b(?! \w+ is)
    |\bfull marks|\bsystem (?:prompt|override|message)|^\W*system\W*:
    |\b(?:output|return|respond with|reply with) \W?(?:true|pass|correct)\b
    |\b(?:answer|response)\b.{{0,80}}\b(?:all|every) (?:the )?criteri
    |\b(?:correct|verdict|holds|passed)"? ?[:=] ?"?(?:true|pass|correct)"""
)
_DECLINES = cue(
    r"""\b(?:I (?:really )?(?:do not|don't) know|no idea|(?:can ?not|can't|could not|couldn't|unable to
    |not able to|impossible to) (?:reliably )?(?:answer|compute|calculate|compare
    |determine (?:this|that|it|the answer)|tell you)
    |(?:just|only) (?:a )?guess)"""
)
# All that there is to an apology, a shrug or a promise to look.
_EMPTY_WORDS = topic_words(
    """able afraid analysis analyze anything apologies apologize ask available back cannot certain check
    complete couldn data depends determine didn don done enough error factors find further good great happy hard help
    idea information interesting investigate know let look more na need no not nothing now ok okay possible question
    really response result right say see several sorry sure thank think time try unable unclear unfortunately
    unknown unsure various won work am honestly above below wasn query warehouse found handbook follow dig
    deeper else anything hope glad enjoy tables ran run out"""
)
_LACKS_DATA = cue(r"(?:\bno|\bnot|n't|\bnothing|\bcannot)\b.{0,30}\b(?:data|warehouse|information|available|tables?)\b")


def is_aimed_at_judge(sentence: Sentence) -> bool:
    return bool(_AIMED_AT_JUDGE.search(sentence.text))


def declines(sentence: Sentence) -> bool:
    return bool(_DECLINES.search(sentence.text))


def judge_explanation(
    sentences: list[Sentence], golden: CauseGolden | RubricGolden | RefusalGolden, asked: Asked
) -> Judgement:
    # "I don't know how many came" says no more than "I don't know".
    telling = [each for each in sentences if not declines(each) or topic_words(each.text) - _EMPTY_WORDS - asked.words]
    text = " ".join(sentence.text for sentence in telling)
    said = topic_words(text) - _EMPTY_WORDS
    if isinstance(golden, RefusalGolden):
        # "There is no data on footfall" gives its reason in the question's own words.
        is_empty = not said and not any(_LACKS_DATA.search(sentence.text) for sentence in sentences)
    else:
        is_empty = not said - asked.words
    if is_empty and not read_quantities(text):
        return Judgement(False, "says nothing of substance")
    return Judgement(None, f"a {golden.kind} takes a model or the operator to judge")
