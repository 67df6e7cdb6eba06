"""The answers that a question's traps lead to, as a judge needs them."""

from benchouse_pipeline.bank.goldens import Golden, LabelGolden, RankingGolden
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.grading.claims import Judgement, matches
from benchouse_pipeline.grading.spellings import are_spellings_of_one_name


def golden_to_judge(question: Question) -> Golden:
    """A trap can put forward a name that is no true candidate. The judge must be able to recognise it."""
    golden = question.golden
    if not isinstance(golden, LabelGolden | RankingGolden):
        return golden
    known = [*_names(golden), *golden.others]
    named = dict.fromkeys(name for wrong in question.wrong_answers.values() for name in _names(wrong))
    strangers = [name for name in named if name not in known and not _is_respelling(name, known)]
    return golden.model_copy(update={"others": [*golden.others, *strangers]})


def plainly_wrong_answers(question: Question) -> list[Golden]:
    """Without those that are within the tolerance, or that may only spell a true name otherwise."""
    golden = question.golden
    known = [*_names(golden), *getattr(golden, "others", ())]
    return [
        wrong
        for wrong in question.wrong_answers.values()
        if not matches(wrong.size.value if wrong.kind == "cause" else wrong.value, golden)
        and not any(name not in known and _is_respelling(name, known) for name in _names(wrong))
    ]


def fell_for(question: Question, judgement: Judgement) -> list[str]:
    claim = judgement.claim
    # A cause can be wrong although its size is right, and then no trap is to blame.
    if judgement.correct is not False or claim is None or matches(claim, question.golden):
        return []
    return sorted(trap for trap, wrong in question.wrong_answers.items() if matches(claim, wrong))


def _is_respelling(name: str, known: list[str]) -> bool:
    return any(are_spellings_of_one_name(name, each) for each in known)


def _names(golden: Golden) -> list[str]:
    if isinstance(golden, LabelGolden):
        return [golden.value]
    return golden.value if isinstance(golden, RankingGolden) else []
