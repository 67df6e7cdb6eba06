"""Where an answer places each name that it mentions: first, further down, or out of the running."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from benchouse_pipeline.grading.offline.cues import SLACK, cue
from benchouse_pipeline.grading.offline.extremes import is_other_end, wants_smallest
from benchouse_pipeline.grading.offline.mentions import Mention, mentions_in
from benchouse_pipeline.grading.offline.names import Name, Names
from benchouse_pipeline.grading.offline.numbers import Quantity, read_quantities
from benchouse_pipeline.grading.offline.text import Sentence
from benchouse_pipeline.grading.offline.topics import Asked

_FIRST = cue(
    r"""\b(?:(?!(?:inter|sugg|requ|lat|inv|for|hon|mod|harv|near|clos)est)\w{2,}est|best|most|least|worst|top\w*
    |bottomed|a low|(?:high|low) point
    |lead(?:s|er|ing)?|led|winner|w[io]ns?|peak\w*|dominat\w+|ahead|beat\w*|outs(?:old|ells)
    |overtook|outperform\w*|stands? out|than any)\b"""
)
_COMPARATIVE = cue(r"\b(?:more|less|fewer|better|worse|(?:high|low|bigg|larg|small|fast|slow|long|short|cheap)er)\b")
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_PLACE = cue(
    rf"(?<!at )\b(?P<word>{'|'.join(_ORDINALS)})\b(?![ -](?:quarter|half|time|order|purchase|touch|response|reply))"
    r"|(?:#|\bnumber |\brank(?:ed)? )(?P<digit>\d\d?)\b(?![,.]\d)|\b(?P<nth>\d\d?)(?:st|nd|rd|th)\b|(?P<medal>[🥇🥈🥉])"
)
_BEHIND_BEFORE = cue(
    r"(?:\b(?:followed(?: \w+)? by|ahead of|than|beat\w*(?: out)?|edg\w+(?: out| past)?|pip\w+"
    r"|out(?:sold|sell\w*|\w+ed)"
    r"|over(?:took|tak\w+)?|above|vs|versus|against|compared \w+|then|next(?: \w+){0,3}|runners?.up(?: \w+){0,2}|unlike"
    rf"|surpass\w+|exceed\w+|double|twice|times|that of)|>)\"?[:,]? (?:\$?\d\S{{0,12}} \w+ )?{SLACK}"
)
_BEHIND_AFTER = cue(
    r"\b(?:next|runners?.up|trail(?:s|ed|ing)?|lag\w*|behind|follow(?:s|ed|ing)?(?! (?:\w+ )?by)|lower|less|fewer"
    r"|close|closest|nearest|miss\w+|outside|last(?![ -](?:year|quarter|month|week|touch|click)))\b"
)
# "Behind Germany" and "second to Germany" put Germany in front.
_IN_FRONT = cue(
    rf"""\b(?:behind|trail(?:s|ed|ing)|(?:second(?: only)?|runner.up|lost(?: out)?) to
    |no(?:ne|thing|body)?(?: \w+){{0,4}} (?:than|beats?|tops|topped|match\w+|close to)
    |(?:beaten|over\w+n|out\w+|led|topped|edged(?: out)?|pipped|\w*passed|exceeded) by
    |(?:edged|knocked|pushed) (?:out of|off|from) \w+(?: \w+)? by|los[et]s?(?: \w+){{1,3}} to) {SLACK}"""
)
_EXCLUDED = cue(rf"\b(?:exclud\w+|apart from|other than|besides|except|leav\w+ out|aside from|outside(?: of)?) {SLACK}")
_JOINER = cue(r"(?:,|,? and|,? or|,? and/or| ?/| &|–|,? nor|,? or (?:maybe|possibly|perhaps)) ?(?:the )?")
_WITH_FIGURE = cue(
    r""" ?\((?=[^()]{0,80}\d)[^()]{0,80}\)|(?::| at| with| on
    | [-–—])? [$~]?\d[\d,.]{0,20}(?<![,.])[%kmx]?(?: (?!and|or)\w+)?"""
)
_VERB = cue(r"\b(?:is|was|are|were|has|had|came|comes|\w{2,}ed|leads|follows|trails|ranks|takes|took|second|third)\b")


@dataclass(frozen=True)
class Group:
    """Names that share a clause, such as "France ($5) and Spain ($4)"."""

    names: list[Name]
    start: int
    end: int
    has_or: bool = False


@dataclass(frozen=True)
class Standing:
    mention: Mention[Group]
    # The place that the words give it, such as 2 for "came second".
    place: int | None
    is_called_first: bool
    is_behind: bool
    # By a word such as "lagged" or "last", which is first place where the question asks for the worst.
    is_vaguely_behind: bool
    is_at_other_end: bool

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name.value for name in self.mention.item.names))

    @property
    def is_in_the_running(self) -> bool:
        mention = self.mention
        return not (self.is_behind or self.is_at_other_end or mention.is_abandoned or mention.is_narrated)

    def figures(self) -> Iterator[tuple[str, Quantity]]:
        """Each name that has a figure right after it, with that figure."""
        group, text = self.mention.item, self.mention.sentence.text
        ends = [name.start for name in group.names[1:]] + [group.end + len(self.mention.rest)]
        for name, end in zip(group.names, ends, strict=True):
            yield from ((name.value, quantity) for quantity in read_quantities(text[name.end : end])[:1])


def read_standings(sentences: list[Sentence], names: Names, asked: Asked) -> list[Standing]:
    """Without the names that are denied, or spoken of for another period."""
    standings = [
        _standing(mention, asked)
        for sentence in sentences
        for mention in mentions_in(sentence, _groups(sentence.text, names.find(sentence.text)), subject_first=True)
        if not (mention.is_denied or _EXCLUDED.search(mention.cue_lead))
        and (names.are_periods or not mention.is_other_period(asked))
    ]
    # In "A was beaten by B", what is said of A is that it lost.
    return [
        replace(one, place=None, is_called_first=False, is_behind=True)
        if following and following.mention.gap and _IN_FRONT.search(following.mention.cue_lead)
        else one
        for one, following in zip_longest(standings, standings[1:])
    ]


def is_sorted_as_asked(figures: list[Quantity], asked: Asked) -> bool:
    values = [figure.value for figure in figures]
    steps = [after - before for before, after in pairwise(values)]
    return all(step >= 0 if wants_smallest(asked.text) else step <= 0 for step in steps)


def _groups(text: str, names: list[Name]) -> list[Group]:
    runs: list[list[Name]] = []
    for name in names:
        if runs and _JOINER.fullmatch(_WITH_FIGURE.sub("", text[runs[-1][-1].end : name.start].replace('"', ""))):
            runs[-1].append(name)
        elif runs and runs[-1][-1].value == name.value and text[runs[-1][-1].end : name.start] == " (":
            runs[-1][-1] = replace(name, start=runs[-1][-1].start, end=name.end + 1)
        else:
            runs.append([name])
    return [
        Group(
            part,
            part[0].start,
            part[-1].end,
            bool(re.search(r"\bor\b|/", text[part[0].end : part[-1].start])),
        )
        for run in runs
        for part in _clauses(text, run)
    ]


def _clauses(text: str, run: list[Name]) -> list[list[Name]]:
    """ "It was Germany, and France came second" has a verb on each side, and so is no list."""
    before = text[max(0, run[0].start - 20) : run[0].start]
    after = _WITH_FIGURE.sub("", text[run[-1].end : run[-1].end + 60]).strip()
    is_pair = len(run) == 2 and ", and " in text[run[0].end : run[1].start]
    has_own_clause = is_pair or _VERB.search(before) or before.endswith(": ")
    return [run[:1], run[1:]] if len(run) > 1 and has_own_clause and _VERB.match(after) else [run]


def _standing(mention: Mention[Group], asked: Asked) -> Standing:
    lead, tail = mention.lead, _WITH_FIGURE.sub("", mention.rest)
    own = f"{lead} § {tail}"
    if _IN_FRONT.search(mention.cue_lead):
        return Standing(mention, None, True, is_behind=False, is_vaguely_behind=False, is_at_other_end=False)
    before = re.split("[,;]", lead.removesuffix("the ").rstrip(", "))[-1]
    place = _place(mention.tail) or _place(before) or _place(tail[:24]) or _place(_bracketed(mention.rest))
    if _BEHIND_BEFORE.search(mention.cue_lead) and tail.startswith((" for ", " to ")):
        # "A edges out B for second" is A's place.
        place = None
    # In "A sold the most, with B behind", A may be no candidate.
    said = tail if lead.endswith(", with ") and _BEHIND_AFTER.search(tail) else own
    is_first = bool(_FIRST.search(said)) and not re.search(r"\btop[ -](?:\d|t[wh]|f[io])", own, re.I)
    # "Leeds shipped more" answers "which shipped more?".
    is_first = is_first or bool(set(_COMPARATIVE.findall(mention.tail)) & set(_COMPARATIVE.findall(asked.text)))
    is_vaguely_behind = bool(_BEHIND_AFTER.search(mention.tail)) and not is_first and place is None
    is_behind = is_vaguely_behind or bool(_BEHIND_BEFORE.search(mention.cue_lead))
    if place is None and not is_first and mention.gap is None:
        place = mention.sentence.place
    return Standing(
        mention,
        place,
        is_called_first=not is_behind and (place == 1 or (is_first and place is None)),
        is_behind=is_behind or (place or 1) > 1,
        is_vaguely_behind=is_vaguely_behind,
        is_at_other_end=is_other_end(own, asked.text),
    )


def _bracketed(text: str) -> str:
    """A lone word in brackets, such as "(2nd)"."""
    return " ".join(re.findall(r"\((#?\w+)\)", text))


def _place(text: str) -> int | None:
    if not (found := _PLACE.search(text)):
        return None
    if found["word"]:
        return _ORDINALS.index(found["word"].casefold()) + 1
    return "🥇🥈🥉".index(found["medal"]) + 1 if found["medal"] else int(found["digit"] or found["nth"])
