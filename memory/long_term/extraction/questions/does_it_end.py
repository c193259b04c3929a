"""Question 3: does the sentence end a stored fact?"""

from memory.long_term.extraction.questions.question import Question, with_examples


def _pair(old: str, new: str) -> str:
    return f"Old: {old}\nNew: {new}"


ENDS = with_examples(
    "The user said two things, the old one first. Answer with one word.\n"
    "update: the new one changes, corrects or ends the old one, so the old one is no "
    "longer true.\n"
    "keep: the new one is about another person or thing, or adds one more, so both can "
    "be true.\n"
    "other: they are on different subjects.",
    "Answer:",
    [
        (_pair("I rent a flat.", "We bought a house."), "update"),
        (_pair("I keep bees.", "I keep hens."), "keep"),
        (_pair("My uncle is a vet.", "My niece became a judge."), "keep"),
        (_pair("My desk is on floor 4.", "sorry, i meant 5"), "update"),
        (_pair("I'm single.", "I got married in May."), "update"),
        (_pair("I speak Dutch.", "I have started Greek."), "keep"),
        (_pair("I own a boat.", "The boat sank."), "update"),
        (_pair("My city is Cork.", "I used to live in Perth."), "keep"),
        (_pair("Ich wohne in Ulm.", "Ich bin nach Kiel gezogen."), "update"),
        (_pair("I see Jo on Tuesdays.", "I see Al on Thursdays."), "keep"),
        (_pair("My city is Graz.", "I moved to Tartu."), "update"),
        (_pair("I can't eat eggs.", "I can't eat soy."), "keep"),
        (_pair("The red key is in the hall.", "The blue key is in the car."), "keep"),
        (_pair("I have no car.", "I drive a van to work."), "update"),
        (_pair("I row on Sundays.", "I stopped eating sugar."), "other"),
        (_pair("I love jigsaws.", "I quit my job."), "other"),
        (_pair("I ski.", "I am a rower."), "keep"),
        (_pair("I am a cook.", "I own a Fiat."), "other"),
        (_pair("My city is Ulm.", "Our team moved to a new chat app."), "other"),
    ],
)


def ends(old: str, new: str) -> Question:
    return Question(ENDS, _pair(old, new), "Answer:", ("update", "keep", "other"))
