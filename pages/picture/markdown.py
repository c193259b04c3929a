"""A reply as Markdown. It loads nothing: an image, a link or a tag stays as it was typed."""

from collections.abc import Callable, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from memory.models.caches import cached
from memory.text.words import mentions, phrase_pattern, places_of_words
from pages.panels.markup import bare, joined, tag, text

_PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True})
_PARSER.enable(["table", "strikethrough"])
_PARSER.disable(["image", "link", "autolink", "reference"])


def rendered(reply: str, phrase: str = "") -> str:
    if phrase and mentions(reply, phrase):
        return _render(reply, lambda words: text(words, phrase))
    return _finished(reply)


def unfinished(reply: str) -> str:
    """For a reply that is still growing, which is not worth keeping in a cache."""
    return _render(reply, text)


def with_words(reply: str, phrase: str, chosen: range | None) -> str:
    """Each word knows its place in the reply, so that a click can ask about it."""
    at = 0

    def each_word(words: str) -> str:
        nonlocal at
        pieces, end = [], 0
        for place in places_of_words(words):
            word = words[place.start : place.stop]
            pieces.append(words[end : place.start])
            end = place.stop
            if (start := reply.find(word, at)) < 0:  # It was written as an entity.
                pieces.append(word)
                continue
            at = start + len(word)
            kind = "word asked" if range(start, at) == chosen else "word"
            where = f"{start} {at}"
            pieces.append(tag(kind, word, name="span", data_place=where))
        return joined([*pieces, words[end:]])

    def marked(words: str) -> str:
        pieces, end = [], 0
        for match in phrase_pattern(phrase).finditer(words):
            pieces.append(each_word(words[end : match.start()]))
            pieces.append(bare("mark", each_word(match[0])))
            end = match.end()
        return joined([*pieces, each_word(words[end:])])

    return _render(reply, marked)


@cached
def plain(reply: str) -> str:
    """
    >>> plain("# Hello\\n\\n- **Bo**, use `pip`.")
    'Hello Bo, use pip.'
    """
    blocks = []
    for block in _PARSER.parse(reply):
        pieces = (
            " " if token.type.endswith("break") else token.content
            for token in block.children or [block]
        )
        blocks.append("".join(pieces))
    return " ".join(filter(None, blocks))


@cached
def _finished(reply: str) -> str:
    return _render(reply, text)


def _render(reply: str, draw_words: Callable[[str], str]) -> str:
    html = _PARSER.renderer.render(
        _PARSER.parse(reply), _PARSER.options, {"draw": draw_words}
    )
    return tag("markdown", Markup(html))


def _wrapped_in(before: str, after: str) -> Any:
    def rule(_: Any, tokens: Sequence[Token], i: int, __: Any, env: Any) -> str:
        return f"{before}{env['draw'](tokens[i].content)!s}{after}"

    return rule


_PARSER.add_render_rule("text", _wrapped_in("", ""))
_PARSER.add_render_rule("code_inline", _wrapped_in("<code>", "</code>"))
_PARSER.add_render_rule("code_block", _wrapped_in("<pre>", "</pre>"))
_PARSER.add_render_rule("fence", _wrapped_in("<pre>", "</pre>"))
