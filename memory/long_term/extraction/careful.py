"""The default extractor. It asks the judge two rounds of questions.

1. What kind of sentence is each? Most hold nothing to keep. (labelling.py)
2. Which facts does it hold, and does it end a stored fact? (inquiries.py)

Code then leaves out what is doubtful (doubts.py), checks that the user really wrote each
value (copying.py), and decides what it replaces (changes.py). With no model, only exact
forms are read (by_form.py).
"""

import textwrap
import unicodedata
from dataclasses import dataclass, replace

from memory.long_term.extraction import by_form, changes, forms, policy, questions
from memory.long_term.extraction.asking import Asking
from memory.long_term.extraction.copying import copied, whole
from memory.long_term.extraction.doubts import believed, guessed_keys
from memory.long_term.extraction.inquiries import Inquiry, inquiry_about
from memory.long_term.extraction.judge import Verdict, Verdicts, ask_round
from memory.long_term.extraction.labelling import Sentence, labelled
from memory.long_term.extraction.proposals import Findings, Proposal, Said
from memory.long_term.facts import Facts
from memory.text.words import is_question, mentions, sentences

MAX_SENTENCES = 24  # Each takes the local model about a second.
MAX_SENTENCE_CHARACTERS = 400
FORGET_FROM = 0.7

ASKED_NOT_TO = "You asked me not to save it."
BORROWED = "It seems to be part of a role-play, or of somebody else's text."
NOT_COPIED = "There may be a fact in it, but the model did not pick one out."
TOO_LONG = f"Only the first {MAX_SENTENCES} sentences of a message are read for facts."


def extract(said: Said, facts: Facts, asking: Asking) -> Findings:
    """`facts` are those that hold now."""
    found, to_judge = Findings(), []
    texts = _sentences_of(said.message)
    for text in texts[:MAX_SENTENCES]:
        name = forms.name_to_forget(text)
        if name and (named := forms.facts_named(name, facts)):
            found.forget += named
        elif not asking.responder.can_judge:
            by_form.read(text, facts, found)
        elif policy.is_secret(text):
            by_form.read(text, facts, found, why_not=policy.SECRET)
        else:
            to_judge.append(text)

    if to_judge:
        # After a sentence that the judge does not see, "that" is not the last message.
        before = said.before if to_judge[0] == texts[0] else ""
        recent = Said(said.message, _last_words(before), _last_words(said.reply))
        first_round = labelled(to_judge, recent, asking)
        inquiries = [inquiry_about(sentence, facts, asking) for sentence in first_round]
        verdicts = ask_round(asking, (q for each in inquiries for q in each.questions))
        reader = _Reader(facts, verdicts, asking.responder.judges_changes, found)
        for inquiry in inquiries:
            reader.read(inquiry)

    if len(texts) > MAX_SENTENCES:
        found.decline("…", TOO_LONG, offer=False)
    if forms.says_not_to_save(said.message):
        found.proposals = [replace(p, objection=ASKED_NOT_TO) for p in found.proposals]
    return found


def _sentences_of(message: str) -> list[str]:
    prose = " ".join(message.split("```")[::2])  # Code is not about the user.
    return [
        piece
        for sentence in sentences(unicodedata.normalize("NFC", prose))
        for piece in textwrap.wrap(sentence, MAX_SENTENCE_CHARACTERS)
    ]


def _last_words(text: str) -> str:
    """Its last sentence, and as many before that as are quick to read."""
    kept = ""
    for sentence in reversed(_sentences_of(text[-2 * MAX_SENTENCE_CHARACTERS :])):
        if kept and len(sentence) + len(kept) > MAX_SENTENCE_CHARACTERS // 2:
            break
        kept = f"{sentence} {kept}".strip()
    return kept


def _held_if_private(proposal: Proposal) -> Proposal:
    is_private = proposal.key == questions.ILLNESS
    return replace(proposal, objection=policy.PRIVATE) if is_private else proposal


@dataclass
class _Reader:
    """Turns the second round's verdicts into findings."""

    facts: Facts
    verdicts: Verdicts
    is_trusted: bool
    found: Findings

    def read(self, inquiry: Inquiry) -> None:
        sentence = inquiry.sentence
        if new := self._facts_in(inquiry):
            self.found.proposals += new
        elif sentence.kind in ("private", "health"):
            if not is_question(sentence.text):  # That may only ask for a secret.
                self.found.decline(sentence.text, policy.PRIVATE)
        elif sentence.is_dictated:
            self.found.proposals.append(Proposal("note", sentence.text, sentence.text))
        elif sentence.kind == "remember":
            self._keep_earlier_words(sentence.earlier)
        elif sentence.kind == "forget":
            self._forget(inquiry)
        elif sentence.kind == "undo":
            self.found.is_withdrawn = True
        elif self._lost_a_fact(inquiry):
            self.found.decline(sentence.text, NOT_COPIED)

    def _facts_in(self, inquiry: Inquiry) -> list[Proposal]:
        if not inquiry.which_facts:
            return []
        sentence, verdict = inquiry.sentence, self.verdicts[inquiry.which_facts]
        new = self._values_in(sentence, verdict)
        chances = [
            (old, self.verdicts[inquiry.ends(old)].chance("update"))
            for old in inquiry.stored
        ]
        if inquiry.otherwise:
            mended = changes.corrections(new, chances, self.facts)
            return mended or self._facts_in(inquiry.otherwise)
        if not new:
            return []
        if not sentence.is_dictated:  # Then the user has said that it will last.
            objection = BORROWED if sentence.is_borrowed else ""
            # For these two, the odds went to a label that is not among the lasting ones.
            is_unrated = sentence.kind in ("health", "correction")
            confidence = None if is_unrated else sentence.confidence
            new = [replace(p, confidence=confidence, objection=objection) for p in new]
        # The label may have missed what the second question then saw.
        new = [_held_if_private(each) for each in new]
        new = changes.placed(new, sentence.text, chances, self.facts, self.is_trusted)
        new = changes.held_if_clashing(new, chances, guessed_keys(verdict))
        if sentence.kind in ("fact", "health"):
            return new
        return [each for each in new if each.replaces]  # Otherwise it is not news.

    def _values_in(self, sentence: Sentence, verdict: Verdict) -> list[Proposal]:
        pairs = believed(verdict, sentence)
        new = copied(pairs, sentence.text)
        if sentence.kind == "health":
            return [each for each in new if each.key in policy.NOT_PRIVATE]
        # With earlier words in view, the model's fact may have come from those.
        stands_alone = not (sentence.earlier or sentence.is_dictated)
        return new or (whole(pairs, sentence.text) if stands_alone else [])

    def _lost_a_fact(self, inquiry: Inquiry) -> bool:
        """The model named a fact, but was unsure of it or did not copy it."""
        sentence = inquiry.sentence
        if sentence.kind != "fact" or not inquiry.which_facts:
            return False
        if is_question(sentence.text):  # Remember this would store the question.
            return False
        pairs = self.verdicts[inquiry.which_facts].pairs
        return any(key not in questions.SET_ASIDE for key, _ in pairs)

    def _keep_earlier_words(self, earlier: str) -> None:
        """For "Can you remember that?"."""
        found = self.found
        known = [*(p.words for p in found.proposals), *(f.words for f in self.facts)]
        is_known = any(words and mentions(earlier, words) for words in known)
        if not earlier or is_question(earlier) or is_known:
            return
        if forms.says_not_to_save(earlier):
            found.decline(earlier, ASKED_NOT_TO)
        else:
            found.proposals.append(Proposal("note", earlier, earlier))

    def _forget(self, inquiry: Inquiry) -> None:
        meant: Facts = ()
        if inquiry.which_to_forget:
            verdict = self.verdicts[inquiry.which_to_forget]
            lettered = zip(questions.LETTERS, inquiry.stored, strict=False)
            meanings: dict[str, Facts] = {letter: (old,) for letter, old in lettered}
            if inquiry.sentence.is_plainly_to_forget:
                meanings["all"] = inquiry.stored
            if verdict.chance(verdict.choice) >= FORGET_FROM:
                meant = meanings.get(verdict.choice, ())
        self.found.forget += meant
        if not meant:
            self.found.nothing_to_forget(inquiry.sentence.text, self.facts)
