"""Reading tests/grading/answers.txt, whose first lines describe its format."""

import json
import re
from pathlib import Path

from benchouse_pipeline.grading.cases.labelled import LabelledCase

ANSWERS = Path(__file__).parents[1] / "grading" / "answers.txt"


def labelled_answers(path=ANSWERS):
    """Each case, with whether the offline judge may leave it undecided."""
    for section in re.split(r"^Q ", path.read_text("utf-8"), flags=re.M)[1:]:
        question, golden, answers = section.split("\n", 2)
        for mark, optional, text in re.findall(r"^([-+])(\??) (.*(?:\n  .*)*)", answers, re.M):
            answer = text.replace("\n  ", "\n")
            case = LabelledCase(question=question, golden=json.loads(golden), answer=answer, correct=mark == "+")
            yield case, bool(optional)
