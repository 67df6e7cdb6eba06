"""Which name an answer commits to."""

from benchouse_pipeline.bank.goldens import LabelGolden
from benchouse_pipeline.grading.offline.commitment import MARGIN, Commitment
from benchouse_pipeline.grading.offline.mentions import ADJUSTED, UNADJUSTED, cue, since_correction
from benchouse_pipeline.grading.offline.names import Names
from benchouse_pipeline.grading.offline.standings import Standing, is_sorted_as_asked, read_standings
from benchouse_pipeline.grading.offline.text import Sentence
from benchouse_pipeline.grading.offline.topics import (
    MEASURES,
    Asked,
    proper_nouns,
    topic_words,
    without_adjustments,
)
from benchouse_pipeline.grading.spellings import folded

_ANOTHER_WINS = cue(r"\b(?:highest|most|largest|biggest|top|best|leader|leads|led|winner|answer)\b")
_TIE = cue(r"\b(?:tie[ds]?|toss.up|too close to call|can(?:not|'t) (?:say|tell) which)\b")


def commitment_to_label(sentences: list[Sentence], golden: LabelGolden, asked: Asked) -> Commitment:
    names = Names([golden.value, *golden.others], asked)
    if not any(names.find(sentence.text) for sentence in sentences):
        return _no_name(sentences, golden, asked)
    standings = read_standings(sentences, names, asked)
    running = [
        each
        for each in standings
        if not (each.is_behind or each.is_at_other_end or each.mention.is_abandoned)
    ]
    standing = {id(mention) for mention in since_correction([each.mention for each in running], sentences)}
    running = [each for each in running if id(each.mention) in standing]
    if not running:
        return Commitment(doubt="puts none of the candidates first")
    commitment = _choose(running, asked)
    if _may_mean_an_unknown_name(sentences, running, names, asked):
        return Commitment(
            commitment.readings, commitment.doubt or "may put first a name that is not a candidate"
        )
    return commitment


def _no_name(sentences: list[Sentence], golden: LabelGolden, asked: Asked) -> Commitment:
    """A part of the right name, which no rival shares, may be a loose way to say it."""
    telling = set(folded(golden.value)).difference(folded(asked.text), *map(folded, golden.others), ["and"])
    if any(telling & set(folded(sentence.text)) for sentence in sentences):
        return Commitment([golden.value], "has only a part of the right name")
    return Commitment(doubt="names none of the candidates")


def _choose(running: list[Standing], asked: Asked) -> Commitment:
    scored = sorted(
        ((_score(each, asked, each is running[0]), each) for each in running), key=lambda pair: -pair[0]
    )
    best_score, best = scored[0]
    rivals = [(score, each) for score, each in scored if each.names != best.names]
    if not _is_singled_out(best) and (rivals or len(best.names) > 1):
        return _from_listing(running, asked)
    if (
        len(best.names) > 1
        or _TIE.search(best.mention.clause)
        or any(_hedges(best, each) for _, each in rivals)
    ):
        return Commitment(doubt="hedges between names")
    close = [name for score, each in rivals if best_score - score < MARGIN for name in each.names]
    subject = without_adjustments(best.mention.clause)
    return Commitment(
        list(dict.fromkeys([*best.names, *close])),
        "puts the right name first, but by another measure" if _is_other_measure(subject, asked) else None,
    )


def _is_singled_out(standing: Standing) -> bool:
    mention = standing.mention
    is_whole_sentence = mention.sentence.block is None and not topic_words(mention.lead + mention.rest)
    is_alone = is_whole_sentence and mention.gap is None and mention.rest in ("", ".")
    return standing.is_called_first or mention.is_declared or mention.is_bold or is_alone


def _score(standing: Standing, asked: Asked, opens: bool) -> float:
    mention = standing.mention
    subject = without_adjustments(f"{mention.lead} {mention.rest}")
    evidence = [
        (4, mention.is_declared),
        (2, mention.is_bold),
        (4, _is_singled_out(standing)),
        (1.5, opens),
        (-1, mention.sentence.block is not None),
        (-2, len(standing.names) > 1),
        (1.5, ADJUSTED.search(mention.lead + mention.tail)),
        (-3, mention.is_conditional),
        (-3, UNADJUSTED.search(mention.clause) and not UNADJUSTED.search(asked.text)),
        (-4, _is_other_measure(without_adjustments(mention.clause), asked)),
    ]
    return 3 * asked.relevance(topic_words(subject)) + sum(weight for weight, holds in evidence if holds)


def _is_other_measure(subject: str, asked: Asked) -> bool:
    words = topic_words(subject.partition(" with ")[0])
    is_other = bool(words & MEASURES and asked.words & MEASURES and not words & asked.words & MEASURES)
    return (is_other and bool(_ANOTHER_WINS.search(subject))) or asked.is_contradicted_by(subject)


def _hedges(best: Standing, rival: Standing) -> bool:
    chosen, other = best.mention, rival.mention
    if chosen.is_declared and not chosen.is_tentative and other.sentence is not chosen.sentence:
        return False
    offers_too = other.lead.strip(" ,(—–-").casefold().startswith("or ")
    return other.is_tentative or offers_too or (other.is_conditional and chosen.is_conditional)


def _from_listing(running: list[Standing], asked: Asked) -> Commitment:
    """With none singled out, only figures in the order asked for say which name comes first."""
    names = list(dict.fromkeys(name for each in running for name in each.names))
    figures = dict(reversed([pair for each in running for pair in each.figures()]))
    if any(each.mention.item.has_or or each.mention.is_tentative for each in running):
        return Commitment(doubt="hedges between names")
    if not figures and (
        len(running) == 1 or all(each.mention.sentence.block is not None for each in running)
    ):
        return Commitment(doubt="lists candidates without choosing one")
    if len(figures) == len(names) and is_sorted_as_asked([figures[name] for name in names], asked):
        return Commitment(names[:1])
    return Commitment(names)


def _may_mean_an_unknown_name(
    sentences: list[Sentence], running: list[Standing], names: Names, asked: Asked
) -> bool:
    """Whether a capitalised word that is no candidate extends one, is offered beside one, or is said to win."""
    for each in running:
        before, after = each.mention.lead.split()[-2:], each.mention.rest.split()[:2]
        if before[-1:] == ["or"] or (after[:1] == ["or"] and after[-1].istitle()):
            return True
    if any(_is_singled_out(each) for each in running):
        return False
    asked_words = set(folded(asked.text))
    return any(
        _ANOTHER_WINS.search(sentence.text)
        and not names.are_periods
        and proper_nouns(f"a {sentence.text}")
        - asked_words
        - {"the", "it", "that", "thi"}
        - _words(names, sentence)
        for sentence in sentences
    )


def _words(names: Names, sentence: Sentence) -> set[str]:
    return {
        word for name in names.find(sentence.text) for word in folded(sentence.text[name.start : name.end])
    }
