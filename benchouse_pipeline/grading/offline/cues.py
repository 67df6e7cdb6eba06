"""The phrases by which English marks a figure or a name as denied, dropped, tentative or final."""

import re


def cue(pattern: str) -> re.Pattern[str]:
    """A pattern that ignores case. Its line breaks and their indentation are only layout."""
    return re.compile(re.sub(r"\n *", "", pattern), re.I)


# Words that can stand between a cue and its figure or name: "not *really the* $5". A date is blanked to §.
SLACK = r"""(?:(?:about|around|roughly|approx\w*|nearly|almost|just|only|some|exactly|actually|really|quite
    |an?|the|its|our|be|been|in|for|[~≈"]|§+(?!§)(?:'s)?) ?){0,4}$"""

DENIED_BEFORE = cue(
    rf"""(?:\bnot|n't|\bnever|\brather than|\binstead of|\bas opposed to|\bneither|\bnor|\bno longer
    |\brule[sd]? out|\banything but|\bignore|\bdisregard)
    (?: (?:think|believe|say)(?: that)? \w+(?: is| was|'s)| (?:fall|drop|rise|grow|\w+crease|reach|equal)(?: by| to)?)?
    ,? {SLACK}"""
)
DENIED_AFTER = cue(
    r"""^(?: \([^()]{0,40}\))?(?: \w+){0,2}(?: is| was| would be| looks| did| does) ?(?:wrong|incorrect|a mistake
    |(?:not|n't) (?:the|it|our|right|correct|top|first|lead|win|make|qualify|have the|in the))\b"""
)
ABANDONED_BEFORE = cue(
    r"""\b(?:at first(?![ -](?:touch|order|purchase|click|time|reply|response))
    |initial(?:ly| \w+)|originally|first (?:pass|query|attempt|glance|cut|try|run)|naive\w*
    |mistakenly|wrongly|tempting|on the surface|at face value|(?:might|may|would) (?:expect|think|assume)
    |(?:previous|earlier) (?:estimate|answer|figure)
    |I(?:'d| had)? (?:first|said|assumed|tried|reported|previously|expected|thought))\b"""
)
ABANDONED_AFTER = cue(
    r"""\b(?:but|which|however,?)(?: that| this| it)?(?: \w+)? (?:double.count|overstate|understate|wrongly
    |(?:is|was|'s) (?:wrong|incorrect|inflated|overstated|misleading|only because))
    |\bbut (?:that|this|it)(?: \w+)? (?:includ|count)|\b(?:seem|look|appear)ed\b.{0,60}\b(?:until|but)\b
    |\bI (?:do not|don't|wouldn't) (?:trust|believe|use|rely)|\b(?:ignore|disregard|scratch) that\b
    |^ at first\b(?![ -](?:touch|order|purchase))"""
)
CORRECTION = cue(
    r"""(?:^|[,;:—–(-] ?|\.\.\. ?|\b(?:but|no|oh|hmm) )(?:actually|wait|correction|oops|edit
    |(?:sorry|apologies)(?! for| about)
    |on (?:second thought|reflection|closer \w+)|scratch that|I mean|make that|hold on|my mistake
    |let me (?:correct|redo|re-?check|fix)|I (?:was wrong|made (?:a mistake|an error)|misread|forgot)
    |that(?:'s| is| was) (?:wrong|incorrect|not right))\b
    |\b(?:corrected|revised) (?:answer|figure|total|rank|order)"""
)
DECLARED = cue(
    r"""\b(?:(?<!to )answer|bottom line|tl;?dr|in short|short version|conclusion|headline|verdict)\b|^(?:final 
    |the )?results?\b|\b(?:final|right|correct|true|real|my) (?:figure|number|total|ranking|count|value|pick)|\bI(?:'d
    | would|'ll| will)? (?:go with|report|quote)\b|\bbest estimate\b|\b(?:figure|number|one) you (?:asked for
    |want) is|\b(?:figure|number) to (?:use|report
    |quote)"""
)
DECLARED_AFTER = cue(r"^(?: \w+)?(?:, which)? is (?:the|my|your) (?:\w+ )?(?:answer|(?:figure|number|one) to)")
CONCLUDED = cue(
    r"""\b(?:so(?! far)|therefore|thus|hence|leav(?:es|ing)(?! out)|left with|giv(?:es|ing)
    |yield\w*|result\w* in|works out
    |comes? (?:out )?to|brings|add\w* up to|mak(?:es|ing)(?! up)|meaning|means|that's|in other words|yes
    |(?:I|we) (?:get|got|find|arrive|make it))\b"""
)
CONDITIONAL = cue(r"\b(?:if|unless|assuming|otherwise|had we)\b|(?<!\bI)(?: would|'d)\b(?! (?:say|go with))")
TENTATIVE = cue(
    r"""\b(?:(?:might|may|could)(?: \w+){0,2} (?:be|been|argue)|possibly|perhaps|maybe|alternatively|arguably|either
    |depend\w+|candidates?|possib\w+ (?:answers|values)|one of (?:these|the following))\b"""
)
# Said of the whole answer.
TORN = cue(
    r"""\bno (?:basis|way|reason) (?:for|to|of) (?:prefer|choos|pick|know\w* which)|\bwon't guess
    |\b(?:any|either) (?:one )?of (?:these|them|those) (?:could|might|may)
    |\b(?:(?:can ?not|can't|couldn't|hard to|unable to) (?:say|tell|decide|determine|be sure)|not sure|unsure
    |unclear|don't know) which\b|\bwhich (?:\w+ )?you prefer|\boption B\b|^(?:it|that|the answer) depends
    |\btake your pick|\byou decide|\b(?:use|pick|choose|take) (?:whichever|the one)
    |\btoss.up|\btoo close to call|\b(?:either|both) (?:is|are) (?:defensible|plausible|valid)"""
)
# What the agent did, as opposed to what it found.
NARRATED = cue(
    r"""\b(?:I|we|let me|let's)(?: first| also| then)? (?:look(?:ed)? at|check(?:ed)?|compared?|consider(?:ed)?
    |examined?|pull(?:ed)?|start(?:ed)?|queried|grouped|merged|combined|mapped)\b(?![^§]*\b(?:found|and got|is|was)\b)
    |^step \d"""
)
# Opens a sentence, or heads a section, that stands beside the result.
BACKGROUND = cue(
    r"""^\W*(?:(?:\w+ ){0,2}(?:caveats?|notes?|assumptions?|method\w*|sanity.check|cross.check|context)\b
    |for (?:reference|comparison|scale)|by (?:comparison|contrast)|separately|fyi|how I )"""
)
# Somebody else's figure.
ATTRIBUTED = cue(
    r"""(?<!\bI)(?<!\bwe)(?<!\bquery)(?<!\bdata)(?<!\bwarehouse)(?<!\banalysis)(?<!\bresults)
    [ ](?:says?|said|shows?|showed|report(?:s|ed)|claims?|lists|quoted?)\b|\byou (?:mentioned|quoted|cited)"""
)
# The uncorrected variant that an answer shows beside its result, and the result itself.
UNADJUSTED = cue(
    r"""\b(?:raw|unadjusted|unfiltered|uncorrected|including|incl|(?:before|without) (?:de-?dup|remov|exclud
    |filter|clean|subtract|deduct|adjust|merg|correct|net|fix)\w*|before (?:any|refunds|discounts)
    |with (?:the )?(?:duplicates|test|bots)(?![^,;]{0,20}(?:removed|excluded))
    |with (?:\w+ ){1,3}(?:included|left in))\b"""
)
ADJUSTED = cue(
    r"""\b(?:after|once|excluding|removing|net of|true|real|actual(?:ly)?|adjusted|corrected|de-?dup\w+|cleaned
    |distinct|unique|without (?:them|those|these)|with (?:\w+ ){1,3}(?:removed|excluded))\b"""
)
