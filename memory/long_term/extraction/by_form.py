"""Reading a sentence with no model: only the exact forms of forms.py are understood."""

from memory.long_term.extraction import forms, policy
from memory.long_term.extraction.proposals import Findings, Proposal
from memory.long_term.facts import Facts
from memory.text.words import is_question

NO_MODEL = "With no model, only exact forms such as “My name is Ana” are read."


def read(sentence: str, facts: Facts, found: Findings, why_not: str = NO_MODEL) -> None:
    note = forms.note_in(sentence)
    for clause in [note] if note else forms.clauses(sentence):
        if proposal := forms.fact_in(clause):
            found.proposals.append(proposal)
        elif policy.is_secret(clause):
            found.decline(clause, policy.SECRET)
        elif note:
            found.proposals.append(Proposal("note", note, note))
        elif forms.name_to_forget(clause):
            found.nothing_to_forget(clause, facts)
        elif not is_question(sentence):
            found.decline(clause, why_not)
