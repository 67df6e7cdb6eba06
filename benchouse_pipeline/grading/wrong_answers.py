"""The answers that a question's traps lead to, as a judge needs them."""

from benchouse_pipeline.bank.goldens import Golden, LabelGolden, RankingGolden
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.grading.claims import Judgement, matches


def golden_to_judge(question: Question) -> Golden:
    """A trap can put forward a name that is no true candidate. The judge must be able to recognise it."""
    golden = question.golden
    if not isinstance(golden, LabelGolden | RankingGolden):
        return golden
    own = _names(golden)
    named = [*golden.others, *(name for wrong in question.wrong_answers.values() for name in _names(wrong))]
    return golden.model_copy(update={"others": [name for name in dict.fromkeys(named) if name not in own]})


def fell_for(question: Question, judgement: Judgement) -> list[str]:
    claim = judgement.claim
    # A cause can be wrong although its size is right, and then no trap is to blame.
    if judgement.correct is not False or claim is None or matches(claim, question.golden):
        return []
    return sorted(trap for trap, wrong in question.wrong_answers.items() if matches(claim, wrong))


def _names(golden: Golden) -> list[str]:
    if isinstance(golden, LabelGolden):
        return [golden.value]
    return golden.value if isinstance(golden, RankingGolden) else []
