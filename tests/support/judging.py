"""A model whose judgement the test dictates."""

import json

from memory.long_term.extraction import questions
from memory.models.responder import Answer
from tests.support.fakes import Fake


class Judging(Fake):
    """Unless it is told otherwise, a sentence is one lasting fact and ends nothing.

    `kinds` maps a sentence to its kind, or to the odds of several. `keys` maps it to
    the model's answer about its keys. `ends` maps (old, new) to the odds of "update".
    `links` says how a sentence belongs to the words before it.
    """

    can_extract = can_judge = gives_odds = judges_changes = True
    general = ()  # The sentences that it takes for general knowledge.

    def __init__(self, kinds=None, keys=None, ends=None, links=None, forget="none"):
        super().__init__()
        self.kinds, self.keys, self.ends = kinds or {}, keys or {}, ends or {}
        self.links, self.forget = links or {}, forget

    def answer(self, context, on_text):
        if context.purpose != "extraction" or self.next["extraction"]:
            return super().answer(context, on_text)
        self.seen.append(context)
        task, question = context.notes[0].text, context.question
        if task == questions.KEYS:
            return Answer(self.keys.get(question, f"topic: {question}"))
        if task == questions.ENDS:
            pair = tuple(question.removeprefix("Old: ").split("\nNew: "))
            given = {"update": self.ends.get(pair, 0.0)}
            given["keep"] = 1 - given["update"]
        elif task == questions.SUBJECT:
            is_general = question.split("Sentence: ")[-1] in self.general
            given = self._as_odds("general" if is_general else "personal")
        elif task == questions.LINK:
            given = self._as_odds(
                self.links.get(question.split("Second: ")[-1], "real")
            )
        elif task == questions.FORGET:
            given = self._as_odds(self._number_of(self.forget, question))
        else:
            sentence = question.split("Sentence: ")[-1]
            given = self._as_odds(self.kinds.get(sentence, "fact"))
        odds = dict.fromkeys(json.loads(context.extras.schema)["enum"], 0.0) | given
        return Answer(max(odds, key=odds.get), odds=odds)

    @staticmethod
    def _as_odds(answer):
        return answer if isinstance(answer, dict) else {answer: 0.9}

    @staticmethod
    def _number_of(answer, question):
        """A test names a stored fact by its line, and the model by its number."""
        listed = (line.split(". ", 1) for line in question.splitlines())
        return next((pair[0] for pair in listed if pair[1:] == [answer]), answer)
