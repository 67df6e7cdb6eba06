"""An agent's words, SQL and rows as HTML in which nothing that the agent wrote can act."""

import json
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.sql import SqlLexer

# Longer SQL is shown uncoloured, and text with more brackets unformatted: neither parser is quick on the worst.
MAX_COLOURED_CHARACTERS = 10_000
MAX_BRACKETS = 2000
LINK_SCHEMES = ("http://", "https://", "mailto:")


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """Fetching it would tell its host that the answer was read, and whatever its address spells out."""
        token = tokens[idx]
        note = Markup('<span class="unfetched">Image not fetched: {} ({})</span>')
        # As plain `str`: adding Markup to the HTML so far would escape that.
        return str(note.format(token.content, token.attrs["src"]))

    def renderToken(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        if token.type.startswith("heading_"):
            # So that an answer adds nothing to the page's own outline.
            token.tag, token.attrs = "p", {"class": "heading"} if token.nesting > 0 else {}
        elif token.type == "link_open" and not token.attrs["href"]:
            # An empty address is never validated, and would lead to the viewer's own page.
            token.attrs = {}
        elif token.type == "link_open":
            token.attrs |= {"title": token.attrs["href"], "target": "_blank", "rel": "noopener noreferrer"}
        elif token.type == "table_open":
            token.attrs["tabindex"] = 0
        elif alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).removeprefix("text-align:")
        return super().renderToken(tokens, idx, options, env)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(LINK_SCHEMES)


# Link definitions stay text: they would vanish from the answer, and one could be repeated without limit.
_MARKDOWN = _Markdown("js-default", {"html": False, "breaks": True}, renderer_cls=_Renderer).disable("reference")


def markdown(text: str) -> Markup:
    if text.count("[") > MAX_BRACKETS:
        return Markup('<p class="verbatim">{}</p>').format(text)
    return Markup(_MARKDOWN.render(text))


def sql(text: str) -> Markup:
    if len(text) > MAX_COLOURED_CHARACTERS:
        return escape(text)
    return Markup(highlight(text, SqlLexer(), HtmlFormatter(nowrap=True, classprefix="sql-")).rstrip("\n"))


def cell(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
