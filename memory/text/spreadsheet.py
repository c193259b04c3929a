"""CSV in which people's words stay words."""

import csv
import io
from collections.abc import Iterable


def not_a_formula(cell: object) -> object:
    """A spreadsheet runs a cell that starts so. An apostrophe keeps it text.

    >>> not_a_formula("=1+1"), not_a_formula(-2)
    ("'=1+1", -2)
    """
    if isinstance(cell, str) and (
        cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or cell.startswith(("\t", "\r"))
    ):
        return f"'{cell}"
    return cell


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """The byte order mark makes Excel read it as UTF-8."""
    file = io.StringIO()
    csv.writer(file).writerows(map(not_a_formula, row) for row in rows)
    return file.getvalue().encode("utf-8-sig")
