"""Small pieces of HTML.

People's words reach the page only through `text`, never through Markdown.

Markdown would turn `__init__` bold and `$HOME/$USER` into maths, and would fetch an
image that a message named.
"""

import re
from collections.abc import Iterable
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory.text.words import phrase_pattern


def text(words: str, highlight: str = "") -> str:
    parts, at = [], 0
    for match in phrase_pattern(highlight).finditer(words) if highlight else ():
        parts += [escape(words[at : match.start()]), f"<mark>{escape(match[0])}</mark>"]
        at = match.end()
    return "".join([*parts, escape(words[at:])])


def tag(classes: str, *inner: str, name: str = "div", title: str = "") -> str:
    """An element around markup that is already safe."""
    tip = f' title="{escape(title)}"' if title else ""
    return f'<{name} class="{classes}"{tip}>{"".join(inner)}</{name}>'


def chip(words: str, kind: str = "plain") -> str:
    return tag(f"chip {kind}", text(words), name="span")


def heading(title: str, *aside: str) -> str:
    return tag(
        "heading",
        tag("", text(title), name="h2" if title else "span"),
        tag("aside", *aside),
    )


def message(words: str, kind: str = "notice") -> str:
    """`kind` is notice, warning or error."""
    role = "alert" if kind == "error" else "status"
    return (
        f'<div class="message {kind}" role="{role}">{text(words)}</div>'
        if words
        else ""
    )


def difference(changes: Iterable[tuple[str, str]]) -> str:
    signs = {"added": "+", "removed": "−", "changed": "~", "kept": " "}
    return "".join(
        tag(f"change {kind}", text(f"{signs[kind]} {line}")) for kind, line in changes
    )


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """The header is plain text; the cells are markup."""
    top = "".join(f'<th scope="col">{text(name)}</th>' for name in header)
    body = "".join(
        "<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows
    )
    return (
        '<div class="table" '
        f'tabindex="0"><table><thead><tr>{top}</tr></thead><tbody>{body}</tbody>'
        "</table></div>"
    )


def show(*pieces: str) -> DeltaGenerator:
    return st.html(tag("lab", *pieces))


def label(words: str) -> str:
    """For a widget's label, which is always Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", words)
