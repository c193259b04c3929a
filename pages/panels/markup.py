"""Small pieces of HTML. People's words reach the page only through `text`.

Markdown would turn `__init__` bold and `$HOME/$USER` into maths, and would fetch an
image that a message named.
"""

import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from memory.text.words import phrase_pattern


def text(words: str, highlight: str = "") -> str:
    parts, at = [], 0
    for match in phrase_pattern(highlight).finditer(words) if highlight else ():
        parts += [escape(words[at : match.start()]), f"<mark>{escape(match[0])}</mark>"]
        at = match.end()
    return "".join([*parts, escape(words[at:])])


def tag(classes: str, *inner: str, name: str = "div", **attributes: object) -> str:
    """An element around markup that is already safe. `data_key` stands for data-key."""
    more = ""
    for key, value in attributes.items():
        more += f' {key.replace("_", "-")}="{escape(str(value))}"'
    end = "" if name == "input" else f"</{name}>"
    return f'<{name} class="{classes}"{more}>{"".join(inner)}{end}'


def button(
    words: str,
    action: str,
    value: object = "",
    *,
    kind: str = "",
    disabled: bool = False,
    **more: object,
) -> str:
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
) -> str:
    """For a region: a row of choices, of which one is on."""
    buttons = []
    for value, name in names.items():
        is_on = str(value == chosen).lower()
        more = {"role": "radio", "aria_checked": is_on}
        buttons.append(button(name, action, value, kind="", disabled=disabled, **more))
    return tag("segments", *buttons, role="radiogroup", aria_label=about)


def menu(about: str, action: str, names: Mapping[str, str], chosen: str) -> str:
    """For a region: a list that drops down."""
    options = []
    for value, name in names.items():
        more = {"value": value} | ({"selected": ""} if value == chosen else {})
        options.append(tag("", text(name), name="option", **more))
    return tag("menu", *options, name="select", aria_label=about, data_do=action)


def checkbox(words: str, action: str, is_on: bool) -> str:
    """For a region. Its action gets "on" or ""."""
    more = {"data_value": "", "checked": ""} if is_on else {"data_value": "on"}
    box = tag("", name="input", type="checkbox", data_do=action, **more)
    return tag("", box, text(words), name="label")


def chip(words: str, kind: str = "plain") -> str:
    return tag(f"chip {kind}", text(words), name="span")


def good_or_bad(is_good: object, good: str, bad: str) -> str:
    return chip(good, "good") if is_good else chip(bad, "bad")


def hint(words: str) -> str:
    return tag("hint", text(words)) if words else ""


def said(words: str, highlight: str = "") -> str:
    return tag("said", text(words, highlight))


def bold(words: str) -> str:
    return f"<b>{text(words)}</b>"


def raw(words: str) -> str:
    return tag("raw", text(words), name="pre")


def remark(lead: str, words: str = "") -> str:
    """A chip, and a few words on it."""
    return tag("remark", lead, text(f" {words}") if words else "")


def reveal(lead: str, words: str) -> str:
    """How a prediction or a challenge came out."""
    return tag("verdict reveal", lead, text(f" {words}"))


def turn_box(source: str, number: int, *body: str) -> str:
    return tag(f"turn {source}", tag("number", str(number)), tag("body", *body))


def bullets(lines: Iterable[str]) -> str:
    return tag("", *(f"<li>{text(line)}</li>" for line in lines), name="ul")


def heading(title: str, *aside: str) -> str:
    name = "h2" if title else "span"
    return tag("heading", tag("", text(title), name=name), tag("aside", *aside))


def message(words: str, kind: str = "notice") -> str:
    if not words:
        return ""
    role = "alert" if kind == "error" else "status"
    return f'<div class="message {kind}" role="{role}">{text(words)}</div>'


def caution(words: str) -> str:
    return message(words, "warning")


def alert(problem: Exception | str | None) -> str:
    return message(str(problem or ""), "error")


def difference(changes: Iterable[tuple[str, str]]) -> str:
    signs = {"added": "+", "removed": "−", "changed": "~", "kept": " "}
    return "".join(
        tag(f"change {kind}", text(f"{signs[kind]} {line}")) for kind, line in changes
    )


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """The header is plain text; the cells are markup."""
    top = "".join(f'<th scope="col">{text(name)}</th>' for name in header)
    lines = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    whole = f"<table><thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="table" tabindex="0">{whole}</div>'


def show(*pieces: str) -> DeltaGenerator:
    return st.html(tag("lab", *pieces))


def label(words: str) -> str:
    """For a widget's label, which is always Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", words)
