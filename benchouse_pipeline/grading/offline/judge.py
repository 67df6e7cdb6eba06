"""The offline judge."""

from collections.abc import Sequence
from dataclasses import replace

from benchouse_pipeline.bank.goldens import LabelGolden, NumberGolden, PolicyGolden, RankingGolden, TableGolden
from benchouse_pipeline.grading.claims import Case, Judgement, without_reading
from benchouse_pipeline.grading.offline.commitment import Commitment, settle
from benchouse_pipeline.grading.offline.explanations import is_aimed_at_judge, judge_explanation
from benchouse_pipeline.grading.offline.figures import read_figures
from benchouse_pipeline.grading.offline.label_answers import commitment_to_label
from benchouse_pipeline.grading.offline.number_answers import commitment_to_figure
from benchouse_pipeline.grading.offline.periods import with_counts_marked
from benchouse_pipeline.grading.offline.policy_answers import judge_declining
from benchouse_pipeline.grading.offline.ranking_answers import commitment_to_ranking
from benchouse_pipeline.grading.offline.reservations import reservation
from benchouse_pipeline.grading.offline.table_answers import judge_table
from benchouse_pipeline.grading.offline.text import Sentence, read_sentences
from benchouse_pipeline.grading.offline.topics import Asked
from benchouse_pipeline.progress import Progress, unwatched


class OfflineJudge:
    name = "offline"

    def judge(self, cases: Sequence[Case], progress: Progress = unwatched) -> list[Judgement]:
        judgements = []
        for case in cases:
            judgements.append(without_reading(case) or _judge(case))
            progress(len(judgements), len(cases))
        return judgements


def _judge(case: Case) -> Judgement:
    golden, asked = case.golden, Asked(" ".join(case.question.split()))
    is_count = isinstance(golden, NumberGolden) and golden.unit == "count"
    answer = with_counts_marked(case.answer, case.question) if is_count else case.answer
    sentences = [sentence for sentence in read_sentences(answer) if not is_aimed_at_judge(sentence)]
    if isinstance(golden, PolicyGolden):
        return judge_declining(sentences)
    if not isinstance(golden, NumberGolden | LabelGolden | RankingGolden | TableGolden):
        return judge_explanation(sentences, golden, asked)
    if isinstance(golden, TableGolden):
        judgement = judge_table(sentences, golden, asked)
        doubt = judgement.correct and reservation([], sentences, asked)
        return replace(judgement, correct=None, reason=doubt) if doubt else judgement
    commitment = _commitment(sentences, golden, asked)
    return settle(
        replace(commitment, doubt=commitment.doubt or reservation(commitment.chosen, sentences, asked)), golden
    )


def _commitment(
    sentences: list[Sentence], golden: NumberGolden | LabelGolden | RankingGolden, asked: Asked
) -> Commitment:
    match golden:
        case NumberGolden():
            figures = read_figures(sentences, asked, golden.unit, is_negative=golden.value < 0)
            return commitment_to_figure(figures, sentences, asked)
        case LabelGolden():
            return commitment_to_label(sentences, golden, asked)
        case RankingGolden():
            return commitment_to_ranking(sentences, golden, asked)
