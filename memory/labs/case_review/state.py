"""What the agent must not forget. Whatever leaves its context is gone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memory.labs.case_review.case import Question
from memory.labs.case_review.findings import Finding
from memory.short_term.task import Task
from memory.text.words import mentions

KINDS = ("Batch", "Cited facts", "Open questions", "Files", "Reviewer concerns")


@dataclass(frozen=True)
class Open:
    question: Question
    why: str = "No document on it has been read."


@dataclass(frozen=True)
class State:
    batch: int | None = None
    facts: tuple[Finding, ...] = ()
    open: tuple[Open, ...] = ()
    artifacts: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()

    def after(self, question: Question, finding: Finding | None, why: str) -> "State":
        """One more reading is done. `why` is for a question that it leaves open."""
        facts = self.facts
        if finding:
            read = (question, finding.document)
            facts = (*(f for f in facts if (f.question, f.document) != read), finding)
        still_open = tuple(each for each in self.open if each.question != question)
        if not standing(facts, question):
            still_open += (Open(question, why),)
        return replace(self, facts=facts, open=still_open)

    def as_task(self) -> Task:
        """As the structured state that any conversation can send."""
        lines = [
            f"{f.question.id} is {f.answer}, from {f.document}: “{f.quotation}”"
            for f in self.facts
        ]
        lines += [f"open: {each.question.ask}" for each in self.open]
        lines += [f"files: {', '.join(self.artifacts)}"] if self.artifacts else []
        lines += [f"concern: {concern}" for concern in self.concerns]
        phase = f"batch {self.batch}" if self.batch else ""
        return Task(phase=phase, parameters=tuple(lines))

    def found_in(self, text: str) -> "State":
        """The parts that `text` still holds. It matches words, and not paraphrase."""

        def holds(*phrases: str) -> bool:
            return all(mentions(text, phrase.rstrip(".?! ")) for phrase in phrases)

        return State(
            self.batch if holds(f"batch {self.batch}") else None,
            tuple(fact for fact in self.facts if holds(fact.document, fact.quotation)),
            tuple(each for each in self.open if holds(each.question.ask)),
            tuple(filter(holds, self.artifacts)),
            tuple(filter(holds, self.concerns)),
        )

    @property
    def counts(self) -> tuple[int, ...]:
        """How many there are of each of KINDS."""
        lists = (self.facts, self.open, self.artifacts, self.concerns)
        return (1 if self.batch else 0, *map(len, lists))


def standing(findings: Sequence[Finding], question: Question) -> Finding | None:
    """Later evidence overrules earlier."""
    judged = [f for f in findings if f.question == question and f.answer != "unknown"]
    return judged[-1] if judged else None


def is_superseded(finding: Finding, findings: Sequence[Finding]) -> bool:
    latest = standing(findings, finding.question)
    return latest is not None and finding.answer not in ("unknown", latest.answer)
