"""An answer's Markdown as plain sentences that remember where they stood."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

# A heading or a header cell is repeated for everything under it, so its length is bounded.
MAX_CONTEXT = 200
_BOLD = "\x02"

_CODE = re.compile(r"```[^\n`]{0,20}\n([^`]*)```|`([^`]*)`")
_SQL = re.compile(r"^ *(?:select\b|with \w+ as\b|where |\w+ ?(?:>=|<=|<>|!=| between | in \())", re.I | re.M)
_TYPOGRAPHY = str.maketrans(
    {"−": "-", "‑": "-", "‐": "-", "’": "'", "‘": "'", "“": '"', "”": '"', "│": "|", "…": "..."}
    | {"¼": ".25", "½": ".5", "¾": ".75"}
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"[\x00-\x08\x0e-\x1f\u200b-\u200d\ufeff\ufe0f]", ""),
        (r"(?m)^SELECT .*", ""),
        (r"(?i)\ban? (hour|day|week) and a half\b", r"1.5 \1s"),
        (r"~~[^~\n]{1,200}~~", ""),
        (r"https?://\S+|\[\^?\d{1,2}\]|\\(?=[$%*_#.])|\\(?:text|mathbf|boxed)|\\[()\[\]]|\$\$|[{}]", ""),
        (r"\*\*|__|</?(?:b|strong)>", _BOLD),
        (r"</?(?:p|br|li|ul|ol|div) ?/?>", "\n"),
        (r"(?<![\w*])[*_](?=\S)|(?<=\S)[*_](?![\w*])", ""),
        (r"(?i)\b(vs|approx|incl|excl|avg|est|ca|st)\.(?= )", r"\1"),
        (r"\b(Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.(?= \d)", r"\1"),
        (r"\b([UD])\.([SKC])(?:\.(A))?\b(?:\.(?! [A-Z]))?", r"\1\2\3"),
        (r"\b(i)\.(e)\.|\b(e)\.(g)\.", r"\1\2\3\4"),
        (r"\b([Dd]e)-(?=dup)", r"\1"),
        (r"\b[Nn]o\. ?(?=\d\b)", "#"),
    ]
]
_ITEM = re.compile(rf"(?:[-*+•] |(?:#+ )?{_BOLD}?#?(?P<place>\d{{1,2}})[.)]{_BOLD}? )")
_INLINE_PLACE = re.compile(rf"(?<!\S)\(?([1-9])[.)] (?=[A-Z{_BOLD}])")
_SENTENCE_END = re.compile(rf"(?<=[.!?]) |(?<=[.!?][{_BOLD})\"]) ")
_RULE = re.compile(r"[-|:+= ─-╿]+")
_PLACE_HEADER = re.compile(r"#|rank|ranking|place|position|no\.?", re.I)
_FIGURE_CELL = re.compile(r"[-+~≈(]?(?:[$€£]|USD )?-?[\d.]")
_DATE_CELL = re.compile(r"20\d\d(?:-\d\d|-?Q\d|$)")
# A first cell such as "90 days" names its row.
_WORDY = re.compile(r"[ \d][A-Za-z]{3}")
_HEADER_SCALE = re.compile(r"\(\$? ?(?:in )?(k|m|thousand|million)s?\)", re.I)


@dataclass(frozen=True)
class Sentence:
    text: str
    bold: tuple[tuple[int, int], ...] = ()
    # The heading, introducing line or parent item that it stands under.
    lead_in: str = ""
    # For a table row, its cells that are not figures.
    row_name: str = ""
    # Shared by the top-level items of one list, or the rows of one table.
    block: int | None = None
    # Its number in a numbered list or a rank column.
    place: int | None = None
    line: int = 0
    is_heading: bool = False


def read_sentences(answer: str) -> list[Sentence]:
    """Without SQL, links and struck-out text. A table row reads "name; header: figure; header: figure"."""
    sentences: list[Sentence] = []
    lead_in, parent, block, in_list = "", "", 0, False
    header: list[str] = []
    places: set[int] = set()
    lines = list(_lines(answer))
    for number, (indented, line) in enumerate(lines):
        if _RULE.fullmatch(line):
            continue
        where = Sentence("", lead_in=lead_in, line=number)
        following = lines[number + 1][1] if number + 1 < len(lines) else ""
        if "|" in line and "|" in following and _is_header(line, following, bool(header)):
            header, block = [cell.replace(_BOLD, "")[:MAX_CONTEXT] for cell in _cells(line)], block + 1
        elif "|" in line and header:
            sentences.append(_row(header, _cells(line), replace(where, block=block)))
        elif (item := _ITEM.match(line)) and indented and in_list:
            sentences += _split(line[item.end() :], replace(where, lead_in=parent))
        elif item:
            place = int(item["place"]) if item["place"] else None
            if place in places or (not in_list and place in (None, 1)):
                block, places = block + 1, set()
            places |= {place} if place else set()
            text = _BOLD * (item[0].count(_BOLD) % 2) + line[item.end() :]
            sentences += _split(text, replace(where, block=block, place=place))
            header, in_list, parent = [], True, text.replace(_BOLD, "")[:MAX_CONTEXT]
        else:
            is_heading = bool(re.match(r"#+ ", line))
            sentences += _split(re.sub(r"^#+ ", "", line), replace(where, is_heading=is_heading))
            last = sentences[-1].text if sentences else ""
            introduces = is_heading or last.endswith(":") or (line[0] == line[-1] == _BOLD and last[-1:] != ".")
            header, in_list, lead_in = [], False, last[-MAX_CONTEXT:] if introduces else ""
    return sentences


def _lines(answer: str) -> Iterator[tuple[bool, str]]:
    """Each line with whether it is indented. Wrapped lines are joined, and run-on numbered lists parted."""
    text = _CODE.sub(_code_as_prose, "\n".join(answer.splitlines()))
    text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    for raw in re.sub(r"(?<=[a-z,])\n(?=[a-z]+ [a-z$\d]+ [a-z])", " ", text).split("\n"):
        line = " ".join(raw.split()).removeprefix("> ")
        if _INLINE_PLACE.findall(line)[:2] == ["1", "2"]:
            line = _INLINE_PLACE.sub(r"\n\1. ", line)
        yield from ((raw.startswith(("  ", "\t")), part.strip()) for part in line.split("\n") if part.strip())


def _code_as_prose(code: re.Match[str]) -> str:
    content = code[1] or code[2] or ""
    return "" if _SQL.search(content) else content


def _split(line: str, where: Sentence) -> list[Sentence]:
    sentences, bold_is_open = [], False
    for part in _SENTENCE_END.split(line):
        marked = _BOLD * bold_is_open + part
        bold_is_open = marked.count(_BOLD) % 2 == 1
        sentences.append(_unmarked(marked, where))
    return sentences


def _unmarked(marked: str, where: Sentence) -> Sentence:
    pieces, spans, offset = marked.split(_BOLD), [], 0
    for index, piece in enumerate(pieces):
        if index % 2:
            spans.append((offset, offset + len(piece)))
        offset += len(piece)
    return replace(where, text="".join(pieces), bold=tuple(spans))


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip("|").split("|")]


def _is_figure(cell: str) -> bool:
    plain = cell.replace(_BOLD, "")
    return bool(_FIGURE_CELL.match(plain)) and not _DATE_CELL.match(plain)


def _is_header(line: str, following: str, in_table: bool) -> bool:
    if _RULE.fullmatch(following) and not (in_table and any(map(_is_figure, _cells(line)))):
        return True
    return not in_table and not any(map(_is_figure, _cells(line)))


def _row(header: list[str], cells: list[str], where: Sentence) -> Sentence:
    names: list[str] = []
    figures: list[str] = []
    place = None
    for title, cell in zip(header, cells, strict=False):
        if _PLACE_HEADER.fullmatch(title) and (digits := re.search(r"\d{1,3}", cell)):
            place = int(digits[0])
        elif _is_figure(cell) and (names or figures or len(cells) == 1 or not _WORDY.search(cell)):
            scale = _HEADER_SCALE.search(title)
            figures.append(f"{title}: {cell}{scale[1] if scale else ''}")
        else:
            names.append(cell)
    row_name = " ".join(names).replace(_BOLD, "")[:MAX_CONTEXT]
    return _unmarked("; ".join(names + figures), replace(where, row_name=row_name, place=place))
