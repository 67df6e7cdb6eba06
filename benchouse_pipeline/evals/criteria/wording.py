"""The words with which people open a criterion."""

import re

from benchouse_pipeline.grading.offline.cues import cue

SUBJECT = (
    r"(?:(?:the )?(?:agent's )?(?:final )?(?:answer|response|reply|output|result|agent|assistant|it) )?"
    r"(?:(?:should|must|needs to|has to|also|correctly|clearly|explicitly) ){0,3}"
)
NEGATION = cue(r"\b(?:not|never|no|cannot|nor|neither|without|avoids?|fails?)\b|n't\b")
QUOTED = re.compile(r"\"([^\"]+)\"|`([^`]+)`|(?<!\w)'([^']+)'(?!\w)")
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "−": "-"})


def plain(criterion: str) -> str:
    return criterion.translate(_TYPOGRAPHY).replace("**", "").strip().removesuffix(".").strip()
