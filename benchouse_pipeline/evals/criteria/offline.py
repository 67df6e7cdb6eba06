"""The offline judge of criteria. It takes the common forms, and leaves the rest undecided."""

from benchouse_pipeline.evals.criteria.figures import judge_value
from benchouse_pipeline.evals.criteria.labels import Label, judge_label, read_label
from benchouse_pipeline.evals.criteria.mentions import Mentions, judge_mentions, read_mentions
from benchouse_pipeline.evals.criteria.rulings import Attempt, Ruling
from benchouse_pipeline.evals.criteria.tables import Tables, judge_tables, read_tables
from benchouse_pipeline.evals.criteria.values import Value, read_value

NEEDS_A_MODEL = Ruling(None, "the offline judge does not take this form; reword it, or name a model with --judge")


def read_form(criterion: str) -> Tables | Value | Label | Mentions | None:
    return read_tables(criterion) or read_label(criterion) or read_value(criterion) or read_mentions(criterion)


def judge_offline(criterion: str, attempt: Attempt) -> Ruling:
    match form := read_form(criterion):
        case Tables():
            return judge_tables(form, attempt.episode)
        case Value():
            siblings = [
                each for each in map(read_form, attempt.eval.rubric) if isinstance(each, Value) and each != form
            ]
            return judge_value(form, siblings, attempt.eval.query, attempt.episode.answer)
        case Label():
            return judge_label(form, attempt)
        case Mentions():
            return judge_mentions(form, attempt)
    return NEEDS_A_MODEL
