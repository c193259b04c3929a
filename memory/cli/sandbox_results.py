"""What leaves the sandbox is checked by code first, as on the Compaction page."""

import re
from pathlib import Path

from memory.activities.case_review import prompts
from memory.activities.case_review.case import Case
from memory.activities.case_review.findings import checked
from memory.activities.case_review.tips import about_the_case
from memory.errors import LabError

MEMO = "outputs/memo.md"
TIPS = ("memories/MEMORY.md", "memories/memory_summary.md")
_CITATION = re.compile(r"\[([\w.-]{1,40}): *[\"“]([^\n]{1,700}?)[\"”]\]")


def keep(case: Case, files: dict[str, str], folder: Path) -> tuple[list[str], bool]:
    """Save them. Returns a report, and whether the memo's citations all hold."""
    report = []
    for path in TIPS:
        kept = []
        for line in files[path].split("\n"):
            if why := about_the_case(line, case, prompts.DO_NOT_STORE):
                report.append(f"Left out of {path}: “{line.strip()[:80]}” {why}")
            else:
                kept.append(line)
        _write(folder / path, "\n".join(kept))
    if not files[MEMO].strip():
        return [*report, f"The agent wrote no {MEMO}."], False
    _write(folder / MEMO, files[MEMO])
    citations = _CITATION.findall(files[MEMO])
    faults = []
    for id, quotation in citations:
        try:
            checked(case, case.questions[0], id, quotation)
        except LabError as fault:
            faults.append(f"✗ {id}: “{quotation[:80]}” {fault}")
    count = f"{len(citations) - len(faults)} of {len(citations)} citations hold"
    draft = f"{folder / MEMO}: {count}. It is a draft until a person approves it."
    return [*report, *faults, draft], bool(citations) and not faults


def _write(path: Path, text: str) -> None:
    if text.strip():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
