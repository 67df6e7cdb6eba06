"""Which figure an answer commits to for each name of a table."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from benchouse_pipeline.bank.goldens import NumberGolden, TableGolden
from benchouse_pipeline.grading.claims import Judgement
from benchouse_pipeline.grading.offline.commitment import settle
from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.offline.figures import Figure, read_figures
from benchouse_pipeline.grading.offline.names import Name, Names
from benchouse_pipeline.grading.offline.number_answers import commitment_to_figure
from benchouse_pipeline.grading.offline.periods import blanked
from benchouse_pipeline.grading.offline.text import Sentence
from benchouse_pipeline.grading.offline.topics import Asked

_TOTAL = cue(r"\b(?:total\w*|overall|altogether|combined)\b")


def judge_table(sentences: list[Sentence], golden: TableGolden, asked: Asked) -> Judgement:
    """Each name's figure is judged as a number would be, among the figures that stand with that name."""
    names = Names(list(golden.value), asked)
    found = [names.find(sentence.text) for sentence in sentences]
    # Blanked, so that a name is not taken for a figure, a date or another subject.
    unnamed = [_without(sentence, each, names) for sentence, each in zip(sentences, found, strict=True)]
    by_name: dict[str, list[Figure]] = defaultdict(list)
    is_negative = min(golden.value.values(), default=0) < 0
    for sentence, blank, in_sentence in zip(sentences, unnamed, found, strict=True):
        figures = read_figures([blank], asked, golden.unit, is_negative=is_negative)
        for name, figure in _paired(sentence, in_sentence, figures, names):
            by_name[name].append(figure)
    cells = {
        name: settle(
            commitment_to_figure(by_name[name], unnamed, asked),
            NumberGolden(value=value, unit=golden.unit, tolerance=golden.tolerance),
        )
        for name, value in golden.value.items()
    }
    claim = {name: cell.claim for name, cell in cells.items() if isinstance(cell.claim, float)}
    for verdict in (False, None):
        if faults := [f"{name}: {cell.reason}" for name, cell in cells.items() if cell.correct is verdict]:
            return Judgement(verdict, "; ".join(faults), claim if len(claim) == len(cells) else None)
    return Judgement(True, "every figure is right", claim)


def _without(sentence: Sentence, found: list[Name], names: Names) -> Sentence:
    def blank(text: str, in_text: list[Name]) -> str:
        return blanked(text, [(name.start, name.end) for name in in_text])

    row_name = blank(sentence.row_name, names.find(sentence.row_name))
    return replace(sentence, text=blank(sentence.text, found), row_name=row_name)


def _paired(sentence: Sentence, found: list[Name], figures: list[Figure], names: Names) -> Iterator[tuple[str, Figure]]:
    if not found and len(above := names.find(sentence.lead_in)) == 1:
        yield from ((above[0].value, figure) for figure in figures)
    elif len(found) > 1 and len(figures) == len(found) and _come_apart(found, figures):
        # "A and B had $5 and $6", with or without "respectively".
        yield from ((name.value, figure) for name, figure in zip(found, figures, strict=True))
    elif found:
        yield from _by_clause(found, figures)


def _come_apart(found: list[Name], figures: list[Figure]) -> bool:
    return found[-1].end <= figures[0].mention.item.start or figures[-1].mention.item.end <= found[0].start


def _by_clause(found: list[Name], figures: list[Figure]) -> Iterator[tuple[str, Figure]]:
    """A figure goes with the name in its own clause, or else with the last name before it."""
    for figure in figures:
        mention = figure.mention
        index = bisect_left(found, mention.item.start, key=lambda name: name.start)
        if (
            _TOTAL.search(mention.clause)
            and index > 0
            and found[index - 1].start < mention.item.start - len(mention.lead)
        ):
            continue
        is_led_by_name = index > 0 and found[index - 1].start >= mention.item.start - len(mention.lead)
        is_followed_by_name = index < len(found) and found[index].end <= mention.item.end + len(mention.tail)
        if is_followed_by_name and not is_led_by_name:
            yield found[index].value, figure
        elif index > 0:
            yield found[index - 1].value, figure
