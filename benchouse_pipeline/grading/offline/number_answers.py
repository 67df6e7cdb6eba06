"""Which of an answer's figures it commits to."""

import re
from dataclasses import replace
from itertools import permutations

from benchouse_pipeline.grading.offline.commitment import MARGIN, Commitment
from benchouse_pipeline.grading.offline.cues import ADJUSTED, CONCLUDED, SLACK, TENTATIVE, TORN, UNADJUSTED, cue
from benchouse_pipeline.grading.offline.directions import is_endpoint
from benchouse_pipeline.grading.offline.figure_evidence import Weighed, adds_to, is_on_point, is_outcome, weighed
from benchouse_pipeline.grading.offline.figures import Figure
from benchouse_pipeline.grading.offline.mentions import since_correction
from benchouse_pipeline.grading.offline.numbers import read_quantities
from benchouse_pipeline.grading.offline.text import MAX_CONTEXT, Sentence
from benchouse_pipeline.grading.offline.topics import BROAD, MEASURES, Asked, head_measures, proper_nouns, topic_words

# Only the strongest figures are compared pair by pair, which keeps the time linear.
_MOST_COMPARED = 40
_MOST_PARTS = 4
_INTRODUCES_PARTS = cue(r"[^:—–;]{0,80}(?:: |—| [-–] )")
_ALTERNATIVE = cue(rf"(?: \w+){{0,2}}[ ,(—–-]{{1,3}}(?:or|and/or)(?: \w+){{0,4}},? {SLACK}")
_BARE = cue(r"[ ,;/]*(?:and |or )?(?:(?:it|that|(?:the )?answer)(?: was| is|'s|:) )?")
_SUBJECT = cue(r"((?:(?!you|correct|right|exact|precise|final)\w+ ){1,4})(?:was|were|is|are)\b")
_BUT = cue(r"\W*(?:but|yet|however)\b")
_LISTED = cue(r"(?:,|,? and| /|;) ")
_DEDUCTED = cue(r"\b(?:less|minus|net of|after (?:refunds|discounts))\b")
_PER = cue(r"^ (?:an?|per|each)\b")
# What can become of an order. A figure for one is not a figure for another.
_FATES = topic_words("refunded cancelled disputed")
# "Orders came to $5" and "customers paid $5" are sales by other words, unless the figure is for each one.
_BUYING = topic_words("order customer")
_EACH = topic_words("average value median largest")


def commitment_to_figure(figures: list[Figure], sentences: list[Sentence], asked: Asked) -> Commitment:
    if not figures:
        return Commitment(doubt="gives no figure in the unit asked for")
    stated = [figure for figure in figures if not _is_ruled_out(figure, asked)]
    meant = [figure for figure in stated if not _is_contrary(figure, asked)]
    if not meant:
        return Commitment(doubt="gives figures only as a range, to deny them, or for another period or subject")
    echoes = {(quantity.value, quantity.unit) for quantity in read_quantities(asked.text)}
    offered = [figure for figure in meant if not _is_aside(figure, asked, echoes)]
    if any(figure.has_asked_unit and not figure.mention.is_background for figure in offered):
        offered = [figure for figure in offered if figure.has_asked_unit or _stands_without_unit(figure, offered[0])]
    if not offered:
        return Commitment([figure.value for figure in meant], "gives the right figure only in passing")
    offered = _without_parts(offered, figures)
    kept = {id(mention) for mention in since_correction([figure.mention for figure in offered], sentences)}
    standing = [figure for figure in offered if id(figure.mention) in kept]
    commitment = _choose(standing, asked, is_torn=any(TORN.search(sentence.text) for sentence in sentences))
    overlooked = _overlooked(stated, standing, asked) if commitment.readings else []
    doubt = commitment.doubt
    if stated[0] in overlooked and stated[0] not in offered and is_on_point(stated[0], asked):
        doubt = "opens with another figure"
    elif all(map(_is_provisional, standing)) and sum(map(_is_provisional, stated)) > len(standing):
        doubt = doubt or "may be hedging between figures"
    chances = [*commitment.outside_chances, *(each.value for each in overlooked)]
    return replace(commitment, doubt=doubt, outside_chances=chances)


def _without_parts(offered: list[Figure], figures: list[Figure]) -> list[Figure]:
    """In "$4 a session: $400 over 100 sessions", what the headline is worked out from is no rival to it."""
    headline = offered[0]
    sentence, end = headline.mention.sentence, headline.mention.item.end
    colon = _INTRODUCES_PARTS.match(sentence.text, end)
    if headline is not figures[0] or not colon:
        return offered
    parts = [each for each in read_quantities(sentence.text) if each.start >= colon.end()][:_MOST_PARTS]
    slack = min(headline.step / 2, 0.02 * abs(headline.value))
    pairs = [
        (a.start, b.start)
        for a, b in permutations(parts, 2)
        if b.value and any(abs(n * a.value / b.value - headline.value) <= slack for n in (1, 100, 1000))
    ]
    starts = {start for pair in pairs for start in pair}
    return [each for each in offered if each.mention.sentence is not sentence or each.mention.item.start not in starts]


def _is_provisional(figure: Figure) -> bool:
    mention = figure.mention
    return not mention.is_bold and bool(mention.is_conditional or TENTATIVE.search(mention.sentence.text[:MAX_CONTEXT]))


def _stands_without_unit(figure: Figure, first: Figure) -> bool:
    """A share that opens the answer as 0.31 is not outranked by a later 2%, and "either 5% or 7" is a hedge."""
    mention = figure.mention
    is_alternative = "either " in mention.sentence.text[max(0, mention.item.start - 40) : mention.item.start].lower()
    return is_alternative or mention.is_declared or mention.is_bold or (figure is first and 0 < mention.item.value < 1)


def _overlooked(stated: list[Figure], standing: list[Figure], asked: Asked) -> list[Figure]:
    """What was set aside by a rule, where nothing that was kept has a plainly better claim."""
    main = [figure for figure in standing if not figure.mention.is_background]
    if any(each.mention.is_bold or each.mention.is_declared or is_on_point(each, asked) for each in main):
        return []
    is_on_topic = any(figure.words & asked.words for figure in main)
    leads = stated[:1] if not any(figure.words & asked.words - stated[0].words for figure in main) else []
    kept = set(standing)
    return [
        figure
        for figure in (leads if is_on_topic else stated)
        if not (figure in kept or figure.mention.is_abandoned or figure.is_yardstick)
    ]


def _is_ruled_out(figure: Figure, asked: Asked) -> bool:
    return figure.is_range_end or figure.mention.is_denied or figure.mention.is_other_period(asked)


def _is_contrary(figure: Figure, asked: Asked) -> bool:
    """Gross where the question says net, except that "gross sales less refunds" is a way to say net."""
    return asked.is_contradicted_by(figure.subject) and not _DEDUCTED.search(figure.mention.clause)


def _is_aside(figure: Figure, asked: Asked, echoes: set[tuple[float, str | None]]) -> bool:
    mention = figure.mention
    if mention.is_declared:
        return figure.is_yardstick
    is_echo = (mention.item.value, mention.item.unit) in echoes
    return is_echo or figure.is_yardstick or mention.is_abandoned or _is_about_something_else(figure, asked)


def _is_about_something_else(figure: Figure, asked: Asked) -> bool:
    """Whether it is said to be of other things than the question names."""
    measures = head_measures(figure.subject)
    if figure.mention.item.unit == "usd" and not figure.words & _EACH:
        measures -= _BUYING
    if measures and asked.words & MEASURES and not (figure.words & asked.words) - BROAD:
        return True
    fates, asked_fates = figure.words & _FATES, asked.words & _FATES
    if fates and asked_fates and not fates & asked_fates:
        return True
    is_another_name = topic_words(" ".join(proper_nouns(figure.subject))) - asked.words
    return not figure.mention.is_bold and bool(is_another_name and asked.name_words - figure.words)


def _choose(figures: list[Figure], asked: Asked, is_torn: bool) -> Commitment:
    ranked = weighed(figures, asked)[:_MOST_COMPARED]
    (best_score, best), *others = _same_figures(ranked)
    rivals = [figure for _, group in others for figure in group]
    chosen = best[0]
    if _hedges(best, rivals) or (is_torn and rivals):
        stands_out = chosen.mention.is_bold and not any(rival.mention.is_bold for rival in rivals)
        is_firm = stands_out and not chosen.mention.is_tentative
        return Commitment(doubt="hedges between figures", outside_chances=[chosen.value] if is_firm else [])
    unmarked = [each.figure for each in ranked if not each.is_marked_down]
    close = [
        group
        for score, group in others
        if best_score - score < MARGIN
        or _is_offered_too(best, group)
        or _competes(best, group, unmarked, asked)
        or any(rival in unmarked and _says_the_same_of(best[0], rival) for rival in group)
    ]
    readings = [min(group, key=lambda figure: figure.step).value for group in (best, *close)]
    chances = [-reading for reading in readings[:1] if not any(figure.is_sign_sure for figure in best)]
    is_off_topic = chosen.words and not (chosen.words & asked.words or chosen.is_change or is_outcome(chosen))
    is_first = chosen is figures[0]
    if ranked[0].is_marked_down or (is_off_topic and not is_first):
        # The best of a poor lot rules nothing out.
        chances += [rival.value for rival in rivals]
    elif not (chosen.mention.is_declared or chosen.mention.is_bold):
        # An opening figure in the question's own words is only ever displaced by an outcome or a closer match.
        is_headline = ranked[0].opens and not ranked[0].is_marked_down and is_on_point(chosen, asked)
        chances += [
            figure.value
            for figure in rivals
            if (figure in unmarked or (not is_headline and CONCLUDED.search(figure.mention.cue_lead)))
            and not _is_anothers(figure, chosen, asked)
            and (not is_headline or is_outcome(figure) or adds_to(chosen, figure, asked) or not figure.words)
        ]
    doubt = None
    if all(_is_of_other_things(figure, asked) for figure in best):
        doubt = "has the right figure, but may mean it of something else"
    elif any(_is_set_against(best, rival) for rival in rivals):
        doubt = "has the right figure, but sets another against it"
    return Commitment(readings, doubt, chances, [figure.mention for figure in best])


def _is_of_other_things(figure: Figure, asked: Asked) -> bool:
    """ "48 columns" where the question counts tickets, or "inventory was $5" where it asks for sales."""
    if is_outcome(figure) or figure.is_change or figure.mention.is_bold or figure.mention.is_declared:
        return False
    if asked.counted and figure.counted:
        return not topic_words(figure.mention.tail) & asked.words
    subject = figure.mention.item.unit == "usd" and _SUBJECT.match(figure.mention.lead)
    return bool(subject and topic_words(subject[1])) and not figure.words & asked.words


def _is_set_against(best: list[Figure], rival: Figure) -> bool:
    """ "They accrued $5 but were paid $4" ends on the other figure."""
    last = max((figure.mention for figure in best), key=lambda mention: (mention.sentence.line, mention.item.start))
    is_later = rival.mention.sentence is last.sentence and rival.mention.item.start > last.item.start
    is_plain = not (last.is_bold or last.is_declared or rival.is_change or _is_qualified(rival))
    return is_later and is_plain and rival.has_asked_unit and bool(_BUT.match(rival.mention.lead))


def _is_anothers(rival: Figure, chosen: Figure, asked: Asked) -> bool:
    """ "PayPal took $5 and Stripe $6": only the contrast shows that an opening word is a name."""
    capitalised = topic_words(" ".join(re.findall(r"\b[A-Z]\w+\b(?<!ing)(?<!ed)(?<!ly)", rival.subject)))
    return bool(capitalised - asked.words and (chosen.words - rival.words) & asked.name_words)


def _competes(best: list[Figure], group: list[Figure], unmarked: list[Figure], asked: Asked) -> bool:
    """In "we won 37 disputes and lost 48", coming first does not settle which figure is asked for."""
    chosen = best[0]
    if not chosen.words or chosen.mention.is_declared or chosen.mention.is_bold or chosen.is_change:
        return False
    lacking = asked.words.difference(BROAD, *(figure.words for figure in best))
    return any(
        rival in unmarked
        and rival.mention.sentence is chosen.mention.sentence
        and rival.mention.item.start > chosen.mention.item.start
        and not (rival.is_secondary or rival.is_bracketed)
        and not is_endpoint(rival.mention)
        and topic_words(rival.mention.clause) & lacking
        for rival in group
    )


def _same_figures(ranked: list[Weighed]) -> list[tuple[float, list[Figure]]]:
    """Restatements grouped, each group with its best score, best first."""
    groups: list[tuple[float, list[Figure]]] = []
    for each in ranked:
        group = next((group for _, group in groups if all(map(each.figure.restates, group))), None)
        if group is None:
            groups.append((each.score, [each.figure]))
        else:
            group.append(each.figure)
    return groups


def _hedges(best: list[Figure], rivals: list[Figure]) -> bool:
    chosen = best[0]
    is_firm = not (chosen.mention.is_tentative or chosen.mention.is_conditional)
    if is_firm and chosen.mention.is_declared and not any(_are_joined(chosen, rival) for rival in rivals):
        return False
    for rival in rivals:
        is_alike = rival.has_asked_unit == chosen.has_asked_unit or rival.mention.is_tentative
        if rival.is_working or not is_alike or rival.is_change != chosen.is_change:
            continue
        same_subject = not (rival.words - chosen.words) & MEASURES
        if (
            (any(_are_joined(each, rival) for each in best) and not (is_firm and _is_qualified(rival)))
            or (rival.mention.is_tentative and same_subject and not (is_firm and _is_qualified(rival)))
            or (rival.mention.is_conditional and chosen.mention.is_conditional)
            or (_wording(rival) == _wording(chosen) and rival.mention.is_bold == chosen.mention.is_bold)
        ):
            return True
    return False


def _is_qualified(figure: Figure) -> bool:
    """Whether it is given as the result of another, stated, definition."""
    mention = figure.mention
    defined = mention.is_conditional or UNADJUSTED.search(mention.clause) or ADJUSTED.search(mention.clause)
    return bool(defined) and "depend" not in mention.rest


def _says_the_same_of(chosen: Figure, rival: Figure) -> bool:
    """In "revenue was $5. It was $6", nothing tells the second figure from the first."""
    one, other = chosen.mention, rival.mention
    is_as_firm = other.is_declared >= one.is_declared and other.is_bold >= one.is_bold
    is_bare = _BARE.fullmatch(other.gap or other.lead) and not re.search(r"\w", other.tail)
    return is_as_firm and bool(is_bare) and not (rival.is_bracketed or ADJUSTED.search(one.clause))


def _is_offered_too(best: list[Figure], group: list[Figure]) -> bool:
    """ "$5, or $6 with tax" may be a hedge or a footnote, unless emphasis or brackets tell which."""
    return not best[0].mention.is_bold and any(
        _are_joined(chosen, rival) and "(" not in rival.mention.lead and rival.has_asked_unit
        for chosen in best
        for rival in group
    )


def _are_joined(one: Figure, other: Figure) -> bool:
    first, second = sorted((one.mention, other.mention), key=lambda mention: mention.item.start)
    gap = second.gap or ""
    if _PER.search(second.tail) and not _PER.search(first.tail):
        return False
    if first.sentence is not second.sentence or first.item.end + len(gap) != second.item.start:
        return False
    return bool(_ALTERNATIVE.fullmatch(gap) or (_LISTED.fullmatch(gap) and not topic_words(second.tail)))


def _wording(figure: Figure) -> list[str]:
    return re.findall(
        r"\w+",
        f"{figure.mention.sentence.lead_in} {figure.subject} {figure.mention.clause} {figure.mention.rest}".casefold(),
    )
