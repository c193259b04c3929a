"""The default extractor. A model judges each sentence, and the user's words are stored.

With no model, only the exact forms of forms.py are read.
"""

import re
import unicodedata
from dataclasses import dataclass, field, replace

from memory.long_term.extraction import forms, policy
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.judge import Judge, Part, Verdict
from memory.long_term.extraction.one_call import OneCallJudge
from memory.long_term.extraction.proposals import Findings, Proposal
from memory.long_term.facts import Fact, Facts, as_text
from memory.long_term.keys import holds_one_value, kind_of
from memory.text.words import is_question, keywords, mentions, sentences

MAX_SENTENCES = 8  # Each takes the local model a second or more.
MAX_SENTENCE_CHARACTERS = 400
MAX_EARLIER_CHARACTERS = 200
ENDS_FROM, MAY_END_FROM = 0.5, 0.25

AnyJudge = Judge | OneCallJudge

NO_MODEL = "With no model, only exact forms such as “My name is Ana” are read."
NOT_LASTING = "The model sees nothing lasting in it."
ASKED_NOT_TO = "You asked me not to save it."
NOT_FORGOTTEN = "Nothing was forgotten, whatever the reply says."
TOO_LONG = (
    f"Only {MAX_SENTENCES} sentences of a message are read for facts, each of up to "
    f"{MAX_SENTENCE_CHARACTERS} characters."
)
PRETEND = "The model takes it for a role-play, or for somebody else's words."
_REASONS = {"chat": NOT_LASTING, "pretend": PRETEND, "private": policy.PRIVATE}


def extract(
    message: str, before: str, facts: Facts, asking: Asking, *, one_call: bool = False
) -> Findings:
    """`before` is the user's previous message, and `facts` are those that hold now."""
    prose = " ".join(message.split("```")[::2])  # Code is not about the user.
    every = sentences(unicodedata.normalize("NFC", prose))
    short = [each for each in every if len(each) <= MAX_SENTENCE_CHARACTERS]
    to_read, responder = short[:MAX_SENTENCES], asking.responder

    judge: AnyJudge | None = None
    if to_read and (one_call or (responder.can_judge and not responder.gives_odds)):
        related = asking.related(facts, f"{message}\n{before}")
        judge = OneCallJudge(asking, to_read, _last_words(before), related)
    elif responder.can_judge:
        judge = Judge(asking)

    reader = _Reader(judge, asking, facts, before, previous=before)
    for sentence in to_read:
        reader.read(sentence)
    found = reader.found
    if len(to_read) < len(every):
        found.decline("…", TOO_LONG, offer=False)
    if forms.says_not_to_save(message):
        found.proposals = [replace(p, objection=ASKED_NOT_TO) for p in found.proposals]
    return found


@dataclass
class _Reader:
    """Reads the sentences of one message, in order."""

    judge: AnyJudge | None
    asking: Asking
    facts: Facts
    earlier: str  # The previous message, and this one so far.
    previous: str  # What "remember that" would point at.
    found: Findings = field(default_factory=Findings)

    def read(self, sentence: str) -> None:
        name = forms.name_to_forget(sentence)
        if name and (named := forms.facts_named(name, self.facts)):
            self.found.forget += named
        elif policy.is_secret(sentence) or not self.judge:
            self._by_form(sentence)
        else:
            self._by_meaning(sentence, self.judge)
        self.earlier, self.previous = f"{self.earlier} {sentence}".strip(), sentence

    def _by_form(self, sentence: str) -> None:
        note = forms.note_in(sentence)
        for clause in [note] if note else forms.clauses(sentence):
            if proposal := forms.fact_in(clause):
                self.found.proposals.append(proposal)
            elif policy.is_secret(clause):
                self.found.decline(clause, policy.SECRET)
            elif note:
                self.found.proposals.append(Proposal("note", note, note))
            elif forms.name_to_forget(clause):
                self._nothing_to_forget(clause)
            elif not is_question(sentence):
                self.found.decline(clause, policy.SECRET if self.judge else NO_MODEL)

    def _by_meaning(self, sentence: str, judge: AnyJudge) -> None:
        earlier, note = _last_words(self.earlier), forms.note_in(sentence)
        verdict = judge.kind(note) if note else self._in_context(sentence, judge)
        kind, confidence = verdict
        if note and kind != "private":  # The user has said that it will last.
            self._store(note, Verdict("fact"), judge)
        elif kind == "correction":
            old = self._just_said()[0]
            new = Proposal(old.key, sentence, sentence, confidence, own_words=True)
            self.found.proposals.append(self._replacing([(1.0, old)], new))
        elif kind == "fact":
            self._store(sentence, Verdict(kind, confidence), judge)
        elif kind == "remember":
            self._store_previous(judge)
        elif kind == "forget":
            nearest = self._nearest(sentence, only_related=False)
            meant = judge.to_forget(sentence, earlier, nearest) if nearest else ()
            self.found.forget += meant
            if not meant:
                self._nothing_to_forget(sentence)
        elif kind == "private" or not is_question(sentence):
            self.found.decline(note or sentence, _REASONS[kind])

    def _in_context(self, sentence: str, judge: AnyJudge) -> Verdict:
        """The words before can turn chatter into a correction, or a fact into a role."""
        verdict, follows_a_fact = judge.kind(sentence), bool(self._just_said())
        is_exact = any(map(forms.fact_in, forms.clauses(sentence)))
        if verdict.kind == "fact" and not is_exact and judge.is_general(sentence):
            verdict = Verdict("chat")
        if not self.earlier or is_question(sentence):
            return verdict
        if verdict.kind == "chat" and follows_a_fact:
            possible = "correction"
        elif verdict.kind == "fact" and not follows_a_fact:
            possible = "pretend"
        else:
            return verdict
        link = judge.link(_last_words(self.earlier), sentence)
        return link if link.kind == possible else verdict

    def _store_previous(self, judge: AnyJudge) -> None:
        """For "Can you remember that?". Saying so does not make a secret safe."""
        said, found = self.previous, self.found
        kept = [p.words for p in found.proposals if p.objection != NOT_LASTING]
        if any(mentions(said, x) for x in (*kept, *(f.words for f in self.facts))):
            return
        if not said or is_question(said) or len(said) > MAX_SENTENCE_CHARACTERS:
            return
        found.proposals = [each for each in found.proposals if each.words != said]
        if forms.says_not_to_save(said) or judge.kind(said).kind == "private":
            found.decline(said, policy.PRIVATE)
        else:
            self._store(said, Verdict("fact"), judge)

    def _store(self, text: str, verdict: Verdict, judge: AnyJudge) -> None:
        clauses = forms.clauses(text)
        is_exact = all(map(forms.fact_in, clauses))  # Then it needs no key.
        for part in [Part("", x) for x in clauses] if is_exact else judge.parts(text):
            if part.kind != "fact":
                self.found.decline(part.words, _REASONS[part.kind])
                continue
            words = re.sub(r"(?i)^(?:and|but) ", "", part.words)
            statement = Proposal(part.key, words, words, own_words=True)
            proposal = forms.fact_in(words) or statement
            proposal = replace(proposal, confidence=verdict.confidence)
            self.found.proposals.append(self._with_what_it_ends(proposal, judge))

    def _with_what_it_ends(self, new: Proposal, judge: AnyJudge) -> Proposal:
        """Ask the judge about the few stored facts that are nearest."""
        if any(fact.has_value(new.value) for fact in self.facts):
            return new
        same_key = tuple(fact for fact in self.facts if fact.has_key(new.key))
        if not new.own_words and any(fact.type != "statement" for fact in same_key):
            return new  # Exact forms replace or join each other, as with no model.
        taken = [each.replaces for each in self.found.proposals]
        related = (*same_key[-2:], *self._nearest(new.words, only_related=True))
        by_id = {f.id: f for f in related if as_text(f.value) not in taken}
        chances = judge.ends(new.words, tuple(by_id.values()))
        return self._replacing([(min(c, _limit(f, new)), f) for c, f in chances], new)

    def _replacing(self, chances: list[tuple[float, Fact]], new: Proposal) -> Proposal:
        """Replace the fact that this surely ends. If that is in doubt, keep both."""

        def rank(pair: tuple[float, Fact]) -> tuple[bool, float]:
            chance, fact = pair
            return chance >= ENDS_FROM and fact.has_key(new.key), chance

        chance, old = max(chances, key=rank, default=(0, None))
        if old is None or chance < MAY_END_FROM:
            return new
        is_single = holds_one_value(new.key) and old.has_key(new.key)
        is_trusted = is_single or self.asking.responder.judges_changes
        if chance < ENDS_FROM or not is_trusted:
            return replace(new, may_replace=old)
        # "Oops, it is 381" says nothing without the key of the fact that it ends.
        key = old.key if new.own_words else new.key
        return replace(new, key=key, replaces=as_text(old.value))

    def _nearest(self, text: str, *, only_related: bool) -> Facts:
        """What was just said comes first, since a correction rarely names its topic."""
        just_said = self._just_said()
        others = self.asking.nearest(self.facts, text, only_related=only_related)
        return (*just_said, *(fact for fact in others if fact not in just_said))

    def _just_said(self) -> list[Fact]:
        """The last fact that came from the earlier words, if there is one."""
        said = [f for f in self.facts if f.words and mentions(self.earlier, f.words)]
        return said[-1:]

    def _nothing_to_forget(self, sentence: str) -> None:
        keys = ", ".join(list(dict.fromkeys(fact.key for fact in self.facts))[:12])
        how = f"To name a fact, say “forget” and its key: {keys}."
        reason = f"{NOT_FORGOTTEN} {how}" if keys else "Nothing is stored."
        self.found.decline(sentence, reason, offer=False)


def _limit(old: Fact, new: Proposal) -> float:
    """A judge often thinks that a second allergy ends the first. Then ask the user."""
    is_named = set(keywords(as_text(old.value))) <= set(keywords(new.words))
    return MAY_END_FROM if kind_of(old.key).vital and not is_named else 1.0


def _last_words(text: str) -> str:
    return " ".join(text[-MAX_EARLIER_CHARACTERS:].split())
