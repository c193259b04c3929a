"""A model whose judgement the test dictates."""

import json

from memory.extras import extras_of
from memory.long_term.extraction import questions
from memory.models.responder import Answer
from tests.support.fakes import Fake


class Judging(Fake):
    """Its answers are looked up by the sentence, with any context in brackets before it.

    `facts` maps a sentence to the model's JSON for it. `labels` maps it to its label, or
    to the odds of several. With none given, it is lasting if it has facts, and otherwise
    chat. `ends` maps (old, new) to the odds of "update". `doubts` maps a key to the odds
    of its pair.
    """

    can_extract = can_judge = gives_odds = judges_changes = True

    def __init__(self, facts=None, labels=None, ends=None, forget="none", doubts=None):
        super().__init__()
        self.facts, self.labels, self.ends = facts or {}, labels or {}, ends or {}
        self.forget, self.doubts = forget, doubts or {}

    def answer(self, context, on_text, caller=None):
        if context.purpose != "extraction" or self.next["extraction"]:
            return super().answer(context, on_text)
        self.seen.append(context)
        task, question = context.notes[0].text, context.question
        sentence = question.split("Sentence: ")[-1].replace("\n", " ")
        if task == questions.FACTS:
            alone = self.facts.get(sentence.split(") ")[-1], {})
            found = self.facts.get(sentence, alone)
            if isinstance(found, str):
                return Answer(found)
            odds = {
                f"pair {n}": self.doubts.get(key, 1.0) for n, key in enumerate(found, 1)
            }
            return Answer(json.dumps(found), odds=odds if self.doubts else {})
        if task == questions.ENDS:
            pair = tuple(question.removeprefix("Old: ").split("\nNew: "))
            given = {"update": self.ends.get(pair, 0.0)}
            given["keep"] = 1 - given["update"]
        elif task == questions.FORGET:
            given = self._as_odds(self._letter_of(self.forget, question))
        else:
            usual = "identity" if sentence in self.facts else "chat"
            given = self._as_odds(self.labels.get(sentence, usual))
        odds = dict.fromkeys(json.loads(extras_of(context).schema)["enum"], 0.0) | given
        return Answer(max(odds, key=odds.get), odds=odds)

    def asked(self, prompt):
        calls = self.calls("extraction")
        return [each.question for each in calls if each.notes[0].text == prompt]

    @staticmethod
    def _as_odds(answer):
        return answer if isinstance(answer, dict) else {answer: 0.9}

    @staticmethod
    def _letter_of(answer, question):
        """A test names a stored fact by its line, and the model by its letter."""
        listed = (line.split(". ", 1) for line in question.splitlines())
        return next((pair[0] for pair in listed if pair[1:] == [answer]), answer)
