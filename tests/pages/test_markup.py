from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchouse_pipeline.pages.viewer.markup import MAX_BRACKETS, MAX_COLOURED_CHARACTERS, markdown, sql

TAGS = {"p", "br", "hr", "a", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li", "span"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}
ATTRIBUTES = {"class", "href", "title", "target", "rel", "start", "tabindex"}
PIECES = [
    *("<script>", "</p>", "<img src=x onerror=y>", "<!--", "&lt;", "&#106;avascript:x", '"', "'", "<", ">"),
    *("[a](", "![a](", ")", "[a]: ", "[a]", "javascript:x", "JaVaScRiPt:x", "data:image/png;base64,AA", "//host/"),
    *("https://host/", "../run", "<https://host/>", "<vbscript:x>", "\n", "\n\n", "```", "# ", "> ", "1. ", "**"),
    *("|a|b|\n|:-:|-:|\n", " ", "\t", "\x00"),
]


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(str(html))
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_an_answer_is_formatted_as_a_chat_would():
    html = markdown("# Total\n**9** a\nb\n\n|x|y|\n|-|-:|\n|1|2|\n\n[see](https://bi.example.com/a)")
    assert '<p class="heading">Total</p>' in html
    assert "<strong>9</strong> a<br>" in html
    assert '<td class="right">2</td>' in html
    link = dict(Parsed(html).tags)["a"]
    assert (link["href"], link["rel"]) == ("https://bi.example.com/a", "noopener noreferrer")


def test_an_image_is_named_and_not_fetched():
    parsed = Parsed(markdown("Look: ![a <b>chart</b>](https://host/x.png)"))
    assert [tag for tag, _ in parsed.tags] == ["p", "span"]
    assert parsed.text == "Look: Image not fetched: a <b>chart</b> (https://host/x.png)\n"


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "[a](javascript:alert(1))",
        "[a](/run)",
        "[note]: https://host/",
        "[" * (MAX_BRACKETS + 1) + "<b>",
    ],
    ids=lambda text: text[:20],
)
def test_what_is_not_formatted_can_still_be_read(text):
    parsed = Parsed(markdown(text))
    assert ([tag for tag, _ in parsed.tags], parsed.text.strip()) == (["p"], text)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
@example("[a]()")
def test_no_answer_gives_an_element_that_can_act(text):
    for tag, attributes in Parsed(markdown(text)).tags:
        assert tag in TAGS
        assert set(attributes) <= ATTRIBUTES
        assert attributes.get("href", "https://").startswith("https://")


@pytest.mark.parametrize("padding", [0, MAX_COLOURED_CHARACTERS])
def test_sql_keeps_its_text(padding):
    text = "select '<b>' as \"a&b\" -- </pre>" + "x" * padding
    assert Parsed(sql(text)).text == text
