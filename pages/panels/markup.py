"""Small pieces of HTML. Any plain string in them is escaped, and only `Markup` is not.

Put pieces together with `+` or `joined`. An f-string or `str.join` would turn them back
into a plain string, whose tags would then show on the page.

We do not use Markdown for people's words. It would turn `__init__` bold and `$HOME/$USER`
into maths, and would fetch an image that a message named.
"""

import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from memory.text.words import phrase_pattern

_WITH_NO_END = ("input", "img")


def joined(pieces: Iterable[str], between: str = "") -> Markup:
    """
    >>> joined([bold("1 < 2"), "<b>"])
    Markup('<b>1 &lt; 2</b>&lt;b&gt;')
    """
    safe = (piece if isinstance(piece, Markup) else escape(piece) for piece in pieces)
    return Markup(escape(between).join(safe))


def tag(classes: str, *inner: str, name: str = "div", **attributes: object) -> Markup:
    """An element. `data_key` stands for the attribute data-key."""
    start = f'{name} class="{escape(classes)}"'
    for key, value in attributes.items():
        start += f' {key.replace("_", "-")}="{escape(str(value))}"'
    end = "" if name in _WITH_NO_END else f"</{name}>"
    return Markup(f"<{start}>{joined(inner)!s}{end}")


def bare(name: str, *inner: str) -> Markup:
    """An element with no class, such as `b` or `s`."""
    return Markup(f"<{name}>{joined(inner)!s}</{name}>")


def text(words: str, highlight: str = "") -> Markup:
    parts, at = [], 0
    for match in phrase_pattern(highlight).finditer(words) if highlight else ():
        parts += [words[at : match.start()], bare("mark", match[0])]
        at = match.end()
    return joined([*parts, words[at:]])


def button(
    words: str,
    action: str,
    value: object = "",
    *,
    kind: str = "",
    disabled: bool = False,
    **more: object,
) -> Markup:
    """For a region. Its page says with `on` what the action does."""
    more |= {"data_do": action, "data_value": value}
    more |= {"disabled": ""} if disabled else {}
    return tag(f"button {kind}", text(words), name="button", **more)


def segments(
    about: str,
    action: str,
    names: Mapping[Any, str],
    chosen: object,
    *,
    disabled: bool = False,
) -> Markup:
    """For a region: a row of choices, of which one is on."""
    buttons = []
    for value, name in names.items():
        is_on = str(value == chosen).lower()
        more = {"role": "radio", "aria_checked": is_on}
        buttons.append(button(name, action, value, kind="", disabled=disabled, **more))
    return tag("segments", *buttons, role="radiogroup", aria_label=about)


def menu(about: str, action: str, names: Mapping[str, str], chosen: str) -> Markup:
    """For a region: a list that drops down."""
    options = []
    for value, name in names.items():
        more = {"value": value} | ({"selected": ""} if value == chosen else {})
        options.append(tag("", text(name), name="option", **more))
    return tag("menu", *options, name="select", aria_label=about, data_do=action)


def checkbox(words: str, action: str, is_on: bool) -> Markup:
    """For a region. Its action gets "on" or ""."""
    more = {"data_value": "", "checked": ""} if is_on else {"data_value": "on"}
    box = tag("", name="input", type="checkbox", data_do=action, **more)
    return tag("", box, text(words), name="label")


def chip(words: str, kind: str = "plain") -> Markup:
    return tag(f"chip {kind}", text(words), name="span")


def good_or_bad(is_good: object, good: str, bad: str) -> Markup:
    return chip(good, "good") if is_good else chip(bad, "bad")


def hint(words: str) -> Markup:
    return tag("hint", text(words)) if words else Markup()


def said(words: str, highlight: str = "") -> Markup:
    return tag("said", text(words, highlight))


def bold(words: str) -> Markup:
    return bare("b", words)


def raw(words: str) -> Markup:
    return tag("raw", text(words), name="pre")


def remark(lead: str, words: str = "") -> Markup:
    """A chip, and a few words on it."""
    return tag("remark", lead, text(f" {words}") if words else "")


def reveal(lead: str, words: str) -> Markup:
    """How a prediction or a challenge came out."""
    return tag("verdict reveal", lead, text(f" {words}"))


def turn_box(source: str, number: int, *body: str) -> Markup:
    return tag(f"turn {source}", tag("number", str(number)), tag("body", *body))


def bullets(lines: Iterable[str]) -> Markup:
    return tag("", *(bare("li", line) for line in lines), name="ul")


def heading(title: str, *aside: str) -> Markup:
    name = "h2" if title else "span"
    return tag("heading", tag("", text(title), name=name), tag("aside", *aside))


def message(words: str, kind: str = "notice") -> Markup:
    if not words:
        return Markup()
    role = "alert" if kind == "error" else "status"
    return tag(f"message {kind}", words, role=role)


def caution(words: str) -> Markup:
    return message(words, "warning")


def alert(problem: Exception | str | None) -> Markup:
    return message(str(problem or ""), "error")


def difference(changes: Iterable[tuple[str, str]]) -> Markup:
    signs = {"added": "+", "removed": "−", "changed": "~", "kept": " "}
    return joined(
        tag(f"change {kind}", text(f"{signs[kind]} {line}")) for kind, line in changes
    )


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> Markup:
    top = bare("tr", *(tag("", name, name="th", scope="col") for name in header))
    lines = (bare("tr", *(bare("td", cell) for cell in row)) for row in rows)
    return tag(
        "table", bare("table", bare("thead", top), bare("tbody", *lines)), tabindex=0
    )


def show(*pieces: str) -> DeltaGenerator:
    return st.html(tag("lab", *pieces))


def label(words: str) -> str:
    """For a widget's label, which is always Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", words)
