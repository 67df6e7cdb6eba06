"""Which name an answer commits to."""

import re
from collections.abc import Sequence
from dataclasses import replace

from benchouse_pipeline.bank.goldens import LabelGolden
from benchouse_pipeline.grading.offline.commitment import MARGIN, Commitment, Evidence, weigh
from benchouse_pipeline.grading.offline.cues import ADJUSTED, ATTRIBUTED, CONCLUDED, TORN, UNADJUSTED, cue
from benchouse_pipeline.grading.offline.extremes import is_other_scale
from benchouse_pipeline.grading.offline.mentions import Mention, since_correction
from benchouse_pipeline.grading.offline.names import Names
from benchouse_pipeline.grading.offline.periods import blanked
from benchouse_pipeline.grading.offline.standings import Group, Standing, is_sorted_as_asked, read_standings
from benchouse_pipeline.grading.offline.text import MAX_CONTEXT, Sentence
from benchouse_pipeline.grading.offline.topics import (
    MEASURES,
    Asked,
    proper_nouns,
    topic_words,
    without_adjustments,
)
from benchouse_pipeline.grading.spellings import folded

_SOMETHING_WINS = cue(r"\b(?:highest|lowest|most|largest|biggest|top|best|leader|leads|led|winner|answer)\b")
# "Mobile has the most orders, but desktop spends the most."
_CONCEDED = cue(r"^(?:although|while|though|whereas)\b|§[^,;]{0,60},? but\b")
_FIRST_IN = cue(r"\b(?:\w{2,}est|most|more|least|by|in terms of|leads? (?:in|on)|led (?:in|on))((?: [a-z-]+){1,4})")
_ENDS_THERE = cue(r"$|[.,!]| [—-]| \([^()]{0,60}\)\.")
_IT_IS = cue(r"\b(?:it|that)(?:'s| is| was) (?:the )?$")
_QUALITY = cue(r"\b(?:most|least) (\w+)")
_TURNS_TO = cue(r"\b(?:but|yet|however|instead)\b|(?:, (?:on|at|in)|\bit(?:'s| is| was)) (?:the )?$")
_GRANTS = cue(r"\b(?:(?:al)?though|even with|despite) (?:the )?$")
_DEGREES = topic_words("although though even despite most least more best worst highest lowest top higher lower")
_A_RATE = cue(r"\b(?:rate|per|average|percent\w*|share)\b|%")
_MOST_THINGS = cue(r"\b(?:most|fewest) (?:\w+ )?\w+[^su]s\b")
_LEVEL = cue(r"\bneck and neck|\bevenly\b|\bno (?:clear|single|real|obvious) (?:winner|leader)")
_TIE = cue(r"\btie[ds]?\b")
_OFFERED_TOO = cue(r"^\W*or\b")


def commitment_to_label(sentences: list[Sentence], golden: LabelGolden, asked: Asked) -> Commitment:
    names = Names([golden.value, *golden.others], asked)
    if not any(names.find(sentence.text) for sentence in sentences):
        return _no_name(sentences, golden, asked)
    standings = read_standings(sentences, names, asked)
    running = [each for each in standings if each.is_in_the_running]
    kept = {id(mention) for mention in since_correction([each.mention for each in running], sentences)}
    running = [each for each in running if id(each.mention) in kept]
    if not running:
        vague = [
            each
            for each in standings
            if each.is_vaguely_behind
            or (each.is_at_other_end and (_is_reworded(each, asked) or (any(each.figures()) and len(each.names) > 1)))
        ]
        return Commitment(
            doubt="puts none of the candidates first", outside_chances=[name for each in vague for name in each.names]
        )
    is_torn = any(TORN.search(sentence.text) for sentence in sentences)
    if len({name for each in running for name in each.names}) > 1 and (
        is_torn or all(each.mention.is_conditional for each in running)
    ):
        bold = {name for each in running if each.mention.is_bold for name in each.names}
        return Commitment(doubt="hedges between names", outside_chances=list(bold) if len(bold) == 1 else [])
    commitment = _choose(running, asked)
    commitment = replace(commitment, chosen=[each.mention for each in running if each.names == commitment.readings])
    if commitment.readings and (is_torn or _LEVEL.search(running[-1].mention.sentence.text)):
        return replace(commitment, doubt="has one name, but also says that it cannot choose")
    if commitment.chosen and _is_challenged(commitment.chosen, running, asked):
        return replace(commitment, doubt="has one name, but sets another against it")
    if commitment.chosen and not any(_is_singled_out(each) or _is_on_topic(each, asked) for each in running):
        return replace(commitment, doubt="has the right name only in passing")
    if commitment.readings and _may_mean_an_unknown_name(sentences, running, names, golden, asked):
        return replace(commitment, doubt="may put first a name that is not a candidate")
    if commitment.readings and not any(map(_is_singled_out, running)):
        # A name that was set aside may have had the better claim.
        set_aside = [
            each for each in standings if (each.is_called_first or each.mention.is_bold) and not each.is_at_other_end
        ]
        return replace(commitment, outside_chances=[name for each in set_aside for name in each.names])
    return commitment


def _is_challenged(chosen: Sequence[Mention[Group]], running: list[Standing], asked: Asked) -> bool:
    """Whether the answer ends its sentence on another name, which nothing puts behind."""
    last = chosen[-1]
    return not last.is_declared and any(
        each.mention.sentence is last.sentence
        and each.mention.item.start > last.item.start
        and _TURNS_TO.search(each.mention.gap or "")
        and not _is_beside_the_point(each, asked)
        for each in running
    )


def _is_on_topic(standing: Standing, asked: Asked) -> bool:
    words = topic_words(standing.mention.clause)
    return len(words) < 4 or bool(words & asked.words)


def _is_reworded(standing: Standing, asked: Asked) -> bool:
    """ "Least predictable" may be the question's "most variable"."""
    return bool(topic_words(" ".join(_QUALITY.findall(standing.mention.clause))) - asked.words)


def _no_name(sentences: list[Sentence], golden: LabelGolden, asked: Asked) -> Commitment:
    """A part of the right name, which no rival shares, may be a loose way to say it."""
    telling = set(folded(golden.value)).difference(folded(asked.text), *map(folded, golden.others), ["and"])
    if any(telling & set(folded(sentence.text)) for sentence in sentences):
        return Commitment([golden.value], "has only a part of the right name")
    return Commitment(doubt="names none of the candidates")


def _choose(running: list[Standing], asked: Asked) -> Commitment:
    scored = [(_score(each, asked, each is running[0]), each) for each in running]
    scored.sort(key=lambda pair: -pair[0])
    best_score, best = scored[0]
    rivals = [(score, each) for score, each in scored if each.names != best.names]
    if len(best.names) > 1 and len(list(best.figures())) == len(best.names) and not _TIE.search(best.mention.clause):
        return _from_listing([best], asked)
    if not _is_singled_out(best) and (rivals or len(best.names) > 1):
        return _from_listing([each for each in running if not _is_beside_the_point(each, asked)] or running, asked)
    if len(best.names) > 1 or _TIE.search(best.mention.clause) or any(_hedges(best, each) for _, each in rivals):
        return Commitment(doubt="hedges between names")
    if _is_other_measure(best, asked):
        names = [name for _, each in scored for name in each.names]
        return Commitment(list(dict.fromkeys(names)), "puts a name first, but by another measure")
    close = [
        name
        for score, each in rivals
        if best_score - score < MARGIN or _says_the_same_of(best, each) or _competes(best, each, asked)
        for name in each.names
    ]
    also_first = [
        each
        for _, each in rivals
        if (
            _is_singled_out(each)
            or (each is running[0] and not (_is_conclusive(best) or _is_conceded(each)))
            or _words_ahead(each, best, asked) > 0
        )
        and not _is_beside_the_point(each, asked)
        and _words_ahead(best, each, asked) < 2
    ]
    return Commitment(
        list(dict.fromkeys([*best.names, *close])),
        outside_chances=[] if best.mention.is_declared else [name for each in also_first for name in each.names],
    )


def _words_ahead(one: Standing, other: Standing, asked: Asked) -> int:
    """How many more of the question's words are said of the one. A bare name stands for all of them."""

    def shared(standing: Standing) -> int:
        words = topic_words(f"{standing.mention.lead} {standing.mention.rest}")
        return len(words & asked.words if words or not _is_singled_out(standing) else asked.words)

    return shared(one) - shared(other)


def _competes(best: Standing, rival: Standing, asked: Asked) -> bool:
    """Of two names that are each put first in something, the earlier need not be the one asked for."""
    is_on_point = rival.is_called_first and not _is_beside_the_point(rival, asked)
    is_unclear = is_other_scale(best.mention.clause, asked.text) and rival.mention.sentence is not best.mention.sentence
    return is_on_point and not _is_conclusive(best) and _words_ahead(rival, best, asked) + is_unclear > 0


def _is_conceded(standing: Standing) -> bool:
    mention = standing.mention
    return bool(_CONCEDED.search(f"{mention.lead} § {mention.sentence.text[mention.item.end :][:120]}"))


def _is_conclusive(standing: Standing) -> bool:
    mention = standing.mention
    return (
        mention.is_declared
        or mention.is_bold
        or bool(CONCLUDED.search(mention.lead) or ADJUSTED.search(mention.clause))
    )


def _is_singled_out(standing: Standing) -> bool:
    mention = standing.mention
    # "Germany." and "It's Germany, at $5." but not "Germany: $5", which may be one line of several.
    is_blurted = (
        mention.sentence.block is None
        and mention.gap is None
        and not topic_words(mention.lead + mention.tail)
        and bool(_ENDS_THERE.match(mention.rest))
    ) or bool(_IT_IS.search(mention.lead))
    return standing.is_called_first or mention.is_declared or mention.is_bold or is_blurted


def _score(standing: Standing, asked: Asked, opens: bool) -> float:
    mention = standing.mention
    evidence: Evidence = [
        (5, mention.is_declared),
        (2, mention.is_bold),
        (4, _is_singled_out(standing)),
        (
            2.5,
            opens and _is_singled_out(standing) and not _is_conceded(standing),
        ),
        (-1, mention.sentence.block is not None),
        (-2, len(standing.names) > 1),
        (2.5, _is_singled_out(standing) and CONCLUDED.search(mention.lead)),
        (2.5, ADJUSTED.search(mention.lead + mention.tail)),
        (-6, _is_beside_the_point(standing, asked)),
    ]
    subject = topic_words(without_adjustments(f"{mention.lead} {mention.rest}"))
    return 5 * asked.relevance(subject) + weigh(evidence)


def _is_beside_the_point(standing: Standing, asked: Asked) -> bool:
    mention = standing.mention
    is_unadjusted = UNADJUSTED.search(mention.clause) and not UNADJUSTED.search(asked.text)
    is_variant = mention.is_conditional or mention.is_background or is_unadjusted or ATTRIBUTED.search(mention.lead)
    return bool(is_variant) or _is_other_measure(standing, asked) or _is_a_concession(standing, asked)


def _is_a_concession(standing: Standing, asked: Asked) -> bool:
    """ "Although Leeds handled more orders" grants it something that was not asked about."""
    mention = standing.mention
    words = topic_words(mention.clause) - _DEGREES
    is_granted = _GRANTS.search(mention.lead) and not ADJUSTED.search(mention.clause)
    return bool(is_granted) and len(words) > 1 and not words & asked.words


def _is_other_measure(standing: Standing, asked: Asked) -> bool:
    """Whether it is put first in orders where the question is about revenue. "With 90 orders" is only a detail."""
    mention = standing.mention
    subject = without_adjustments(f"{mention.lead} {re.split(' (?:with|at|on) ', mention.tail)[0]}")
    measures = topic_words(" ".join(_FIRST_IN.findall(subject))) & MEASURES
    wanted = asked.words & MEASURES
    # "Shipped the most parcels" counts things, where the question asks for a rate of something else.
    if (
        _A_RATE.search(asked.text)
        and _MOST_THINGS.search(subject)
        and not _A_RATE.search(mention.sentence.text[:MAX_CONTEXT])
    ):
        return True
    return bool(measures and wanted and not topic_words(subject) & wanted) or asked.is_contradicted_by(subject)


def _says_the_same_of(best: Standing, rival: Standing) -> bool:
    """In "it is Germany. It is France", coming first settles nothing."""
    one, other = best.mention, rival.mention
    is_as_firm = other.is_declared >= one.is_declared and other.is_bold >= one.is_bold
    words = topic_words(other.lead + other.rest)
    if rival.is_called_first or other.is_declared:
        return is_as_firm and words <= topic_words(one.lead + one.rest)
    return is_as_firm and not (
        words or best.is_called_first or any(rival.figures()) or other.cue_lead.endswith(" for ")
    )


def _hedges(best: Standing, rival: Standing) -> bool:
    chosen, other = best.mention, rival.mention
    if (chosen.is_declared or chosen.is_bold) and not chosen.is_tentative and other.sentence is not chosen.sentence:
        return False
    return other.is_tentative or bool(_OFFERED_TOO.search(other.lead))


def _from_listing(running: list[Standing], asked: Asked) -> Commitment:
    """With none singled out, only figures in the order asked for say which name comes first."""
    names = list(dict.fromkeys(name for each in running for name in each.names))
    figures = dict(reversed([pair for each in running for pair in each.figures()]))
    if len(names) == 1:
        return Commitment(names)
    if any(each.mention.item.has_or or each.mention.is_tentative for each in running):
        return Commitment(doubt="hedges between names")
    if not figures and (len(running) == 1 or all(each.mention.sentence.block is not None for each in running)):
        return Commitment(doubt="lists candidates without choosing one")
    if len(figures) == len(names) and is_sorted_as_asked([figures[name] for name in names], asked):
        is_one_list = len({each.mention.sentence.block or id(each.mention.sentence) for each in running}) == 1
        return Commitment(names[:1], outside_chances=[] if is_one_list else names)
    return Commitment(names)


def _may_mean_an_unknown_name(
    sentences: list[Sentence], running: list[Standing], names: Names, golden: LabelGolden, asked: Asked
) -> bool:
    """Whether a capitalised word that is no candidate is offered beside one, extends one, or is said to win."""
    for each in running:
        if re.search(r"\bor $", each.mention.lead) or re.match(r",? or [A-Z]", each.mention.rest):
            return True
        extension = re.search(r"\b[A-Z][a-z]+(?<!ly) $", each.mention.lead[-30:])
        if extension and not golden.others and topic_words(extension[0]) - asked.words:
            return True
    if names.are_periods or any(_is_singled_out(each) for each in running):
        return False
    last_line = running[-1].mention.sentence.line
    unnamed = (
        blanked(sentence.text, [(name.start, name.end) for name in names.find(sentence.text)])
        for sentence in sentences
        if _SOMETHING_WINS.search(sentence.text) and not sentence.is_heading and sentence.line <= last_line
    )
    return any(topic_words(" ".join(proper_nouns(f"a {text}"))) - asked.words for text in unnamed)
