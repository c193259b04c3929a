"""Question 1: what kind of sentence is this?

A small model would rather file a thing than say "nothing". So what is thrown away has
labels too. Only the first three letters of an answer are read, so those must differ.
A sentence that starts with a label's word tends to get that label, so none is "now".
"""

from memory.long_term.extraction.questions.question import (
    Question,
    sentence_line,
    with_examples,
)


def _listed(meanings: dict[str, str]) -> str:
    return "\n".join(f"{word}: {meaning}" for word, meaning in meanings.items())


LASTING = {
    "identity": "their name, age, origin, language, looks or character",
    "home": "where they live",
    "work": "their job, their studies, or what they can or cannot do",
    "family": "the people and pets in their life",
    "owns": "what they have or use",
    "habit": "what they often do or never do",
    "taste": "what they like, dislike or aim for",
    "diet": "what they eat",
    "allergy": "an allergy or an intolerance, however bad",
    "project": "what they or their team are making, its tools and its dates",
    "event": "a change in their life, their past, or a plan",
    "style": "how you should answer from now on",
}
OTHER = {
    "request": "a question or a task that tells nothing about them",
    "material": "a file, an error, a rule or a number that only this task needs",
    "chat": "a greeting, a reaction, a guess, a compliment, a joke, or stray words",
    "temporary": "a mood, or what is happening at the moment",
    "wish": "something imagined or only possible",
    "general": "knowledge or an opinion about the world",
    "quote": "it brings in a text to fix or translate, or somebody else's words",
    "pretend": "it starts a role-play, names you, or says that somebody else is typing",
    "secret": "a password, or anything else that unlocks something",
    "private": (
        "disease, medicine, sexuality, crime, debt or immigration status, or they ask "
        "you not to save it"
    ),
    "correction": "it mends a slip in what they just said",
    "remember": "it only asks you to keep what they said before",
    "forget": "it asks you to erase something that you know about them",
    "undo": "it withdraws what they have just asked for",
}
_LABEL_EXAMPLES = {
    "i keep bees on my roof": "habit",
    "Name a metal.": "request",
    "I clicked save and nothing happened.": "temporary",
    "I'm a welder, which gloves should I buy?": "work",
    "I'm on pills for my epilepsy.": "private",
    "Do you remember which sport I do?": "request",
    "Actually, we bought a house by the sea.": "event",
    "Stop remembering what my job is.": "forget",
    "Let's say that I am a pirate and you are my cook.": "pretend",
    "Mi chiamo Ugo e sono basco.": "identity",
    "hiya, Wes here": "identity",
    "Don't forget that.": "remember",
    "walnut": "chat",
    "Find me a hotel, I travel with a toddler.": "family",
    "sorry, i meant 5": "correction",
    "From now on, no exclamation marks.": "style",
    "I have a dangerous wasp allergy.": "allergy",
    "i suppose that must be hard for you": "chat",
    "how much hay does my pony need": "family",
    "I have two arrays and need to merge them.": "material",
    "Check this letter for mistakes.": "quote",
    "Eggs upset my stomach, so what can I bake?": "allergy",
    "Remove everything and start again.": "request",
    "Le mot qui ouvre mon compte est tournesol.": "secret",
    "I wish I could fly a plane.": "wish",
    "Our shop runs on Rails, how do we add a cache?": "project",
    "Correct this: I is a baker and lives in Graz.": "quote",
    "Owls hunt at night.": "general",
    "i like to knit , but not socks.": "taste",
    "Wipe that from your memory.": "forget",
    "(Which town are you in?) Cork": "home",
    "(Shall I go on?) sure": "chat",
    "I can't pay back my loans.": "private",
    "I'm taking a course in pottery, can you test me?": "work",
    "Forget soup, how about pasta?": "request",
    "Ricorda che ho una vecchia moto.": "owns",
    "Here is a post that I found.": "quote",
    "Always give two examples.": "style",
    "my girlfriend Su is a vet in Cork": "family",
    "if i lived by the sea i'd surf every day": "wish",
    "i left the band last week btw": "event",
    "i am ok , just eating lunch": "temporary",
    "Tutoie-moi toujours.": "style",
    "I get into my laptop with greenfrog.": "secret",
    "We launch on 2 May.": "project",
    'My boss said "I hate Mondays".': "quote",
    "i can't whistle": "identity",
    "Off the record, I write poems.": "private",
    "Onthoud dat mijn broer Kees heet.": "family",
    "I don't jog any more.": "event",
    "Say in Dutch: I have a red door.": "quote",
    "Stop using hashtags.": "style",
    "hey im lu i sell shoes whats a good slogan": "identity",
    "off to get some lunch, back soon": "temporary",
    "I have a sorbitol intolerance.": "allergy",
    "I got my licence yesterday!": "event",
    "Your name is Zed, and you talk in rhyme.": "pretend",
    "Please always put the source at the end.": "style",
    "i imagine it gets easier with practice": "chat",
    "he sounds like a good man .": "chat",
    "Answer me in Greek every time.": "style",
    "sailing ?": "chat",
    "I'm learning the harp": "work",
    "all good here , going to make dinner soon": "temporary",
    "Use a formal tone in this letter.": "request",
    "Pia retired, so Tom coaches us now.": "event",
    "Polish the text below.": "quote",
    "I have a log of 9,000 lines": "material",
    "Keep in mind that I have never cooked.": "work",
    "From today you are called Max.": "pretend",
    "On second thoughts, keep it.": "undo",
    "pls check my grammar, me and my wife has two kids": "quote",
    "I own 4 goats and sell 1.": "material",
    "(What is your horse called?) Pebble": "family",
    "It's her sister at the keyboard.": "pretend",
    "If I owned a boat": "wish",
    "I have scans with grey spots on them.": "material",
    "Rewrite this for me.": "quote",
    "Make my next words more polite.": "quote",
    "I'm new to sewing and want an easy first pattern.": "work",
    "Guess what, new flat!": "chat",
    "A star marks an empty square.": "material",
    "The site is built with Django.": "project",
    "Saya punya seekor kuda.": "family",
    "just call me jojo": "identity",
    "no wait, leave it be": "undo",
}
LABEL = with_examples(
    "You decide what an assistant should remember about its user. Say in one word what "
    "the user's sentence tells about them.\n\n"
    "If any part of it tells something lasting, even beside a question or a task:\n"
    f"{_listed(LASTING)}\n\nOtherwise:\n{_listed(OTHER)}",
    "Label:",
    ((sentence_line(said), label) for said, label in _LABEL_EXAMPLES.items()),
)


def label(sentence: str, earlier: str = "") -> Question:
    return Question(
        LABEL, sentence_line(sentence, earlier), "Label:", (*LASTING, *OTHER)
    )
