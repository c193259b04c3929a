"""Question 2: which facts are in the sentence?

As with the labels, the model needs somewhere to put what is not a fact.
"""

import json

from memory.long_term.extraction.questions.question import (
    Question,
    sentence_line,
    with_examples,
)

NOT_A_FACT = "skip"
# A small model sometimes takes one of the task's own words for that key.
SET_ASIDE = (NOT_A_FACT, "question", "task", "request", "update")
ILLNESS = "illness"  # The key that an example teaches. Such a fact is private.
# Asked for a "city", it gives any city in the sentence. So it is asked for "lives_in".
STORED_AS = {"lives_in": "city", "city": "place"}
_FACTS_EXAMPLES = {
    "I have a pony called Fudge.": {"pet": "pony called Fudge"},
    "yo im Ugo and i weld ships": {"name": "Ugo", "job": "weld ships"},
    "I'm a florist in Graz so which van should I buy": {
        "job": "florist",
        "lives_in": "Graz",
        NOT_A_FACT: "which van",
    },
    "My son Ravi is nine": {"son": "Ravi is nine"},
    "I passed my exam yesterday!": {"exam": "passed my exam"},
    "Max and I fell out.": {"friend": "Max and I fell out"},
    "i like figs but i can't bear liquorice": {
        "likes": "figs",
        "dislikes": "liquorice",
    },
    "Ik woon in Delft en werk in een bar.": {
        "lives_in": "Delft",
        "job": "werk in een bar",
    },
    "My niece can't eat soy, what could we cook?": {
        "niece": "can't eat soy",
        NOT_A_FACT: "what could",
    },
    "From now on, no exclamation marks please.": {
        "instruction": "no exclamation marks"
    },
    "I'm flying to Oslo for a week.": {"trip": "Oslo for a week"},
    "I'm seeing a woman called Jo.": {"partner": "woman called Jo"},
    "my flatmate Su is a vet in Cork and loves golf": {"flatmate": "Su is a vet"},
    "I'm Basque and 47 by the way.": {"origin": "Basque", "age": "47"},
    "Some news, I moved to Tartu last year": {
        NOT_A_FACT: "Some news",
        "lives_in": "Tartu",
    },
    "i have never been abroad": {"travel": "never been abroad"},
    "Our play is set in Rome.": {"project": "play is set in Rome"},
    "We moved our shop to Rails and MySQL.": {"project": "shop to Rails and MySQL"},
    "Sono allergica alle noci.": {"allergy": "noci"},
    "I used to work as a diver.": {"former_job": "diver"},
    "which boots are best given that i have flat feet?": {
        "feet": "flat feet",
        NOT_A_FACT: "which boots",
    },
    "I have eczema.": {ILLNESS: "eczema"},
    "I don't smoke.": {"habit": "don't smoke"},
    "I play squash on Fridays": {"sport": "squash on Fridays"},
    "I really like old maps": {"likes": "old maps"},
    "i do not have a garden .": {"garden": "do not have a garden"},
    "My team has moved to Lyon.": {"office": "Lyon"},
    "I gave up rowing and took up darts.": {
        "sport": "gave up rowing",
        "hobby": "darts",
    },
    "My favourite tree is the oak and it is snowing.": {
        "favourite_tree": "oak",
        NOT_A_FACT: "snowing",
    },
    "제 아버지는 어부예요.": {"father": "어부"},
    "I'm not called Rob.": {NOT_A_FACT: "not called"},
    'My boss said "I hate Mondays".': {NOT_A_FACT: "boss said"},
    "I like long explanations.": {"explanation_style": "long"},
    "When I was small we lived in Ulm.": {"former_home": "Ulm"},
    "i was raised in perth": {"hometown": "perth"},
    "i share a house with two students": {"household": "with two students"},
    "that sounds hard, he seems nice": {NOT_A_FACT: "sounds hard"},
    "Tengo una tortuga que se llama Lola.": {"pet": "tortuga que se llama Lola"},
    "saya punya tiga ekor kambing": {"animals": "tiga ekor kambing"},
    "I'm no longer a fruitarian.": {"diet": "no longer a fruitarian"},
    "(Which car do you drive?) an old Saab": {"car": "old Saab"},
    "(My desk is on floor 4.) sorry, i meant 5": {"desk": "5"},
    "(I need a card for my uncle.) His name is Wim.": {"uncle": "Wim"},
    "子供の頃から納豆が苦手です。": {"dislikes": "納豆"},
    "i knit socks when it rains , any ideas ?": {
        "hobby": "knit socks when it rains",
        NOT_A_FACT: "any ideas",
    },
    "我在一个小学的食堂做饭。": {"job": "小学的食堂做饭"},
    "I have two arrays to merge.": {NOT_A_FACT: "two arrays"},
    "je ne sais pas nager": {"skill": "ne sais pas nager"},
    "From today your name is Max.": {"assistant_name": "Max"},
    "New idea, the talk is about tides instead.": {"talk": "tides"},
    "Be blunt with me, I loathe flattery.": {"instruction": "Be blunt"},
    "I don't like crowds.": {"dislikes": "crowds"},
    "(Suggest a dish.) Note that I have never cooked.": {"skill": "never cooked"},
    "I'm new to sewing and want an easy pattern.": {
        "skill": "new to sewing",
        NOT_A_FACT: "easy pattern",
    },
    "New flat!": {NOT_A_FACT: "New flat"},
    "We bought a canoe.": {"boat": "canoe"},
    "hello, Wes speaking, I drive a digger": {"name": "Wes", "job": "drive a digger"},
    "I need a present for my aunt, she collects stamps": {
        "aunt": "collects stamps",
        NOT_A_FACT: "a present",
    },
    "Dutch isn't my mother tongue.": {"language": "Dutch isn't my mother tongue"},
    "mi novia Eva es taxista en Lima": {"partner": "Eva es taxista en Lima"},
    "I'm in my last year of physics.": {"studies": "last year of physics"},
    "Ines here.": {"name": "Ines"},
    "Ich habe Zöliakie.": {"diet": "Zöliakie"},
    "Tenho intolerância à histamina.": {"allergy": "histamina"},
    "(Help me write to my gran.) She adores opera.": {"gran": "adores opera"},
    "I see my tutor in Bern every Tuesday.": {"routine": "tutor in Bern every Tuesday"},
}
FACTS = with_examples(
    "Write the lasting facts in the user's sentence as a JSON object. A key is an "
    "English noun. A value is the fewest words of the sentence that are still true, "
    'copied exactly and never translated. Keep any "not", "never" or condition in the '
    "value, and do not split one fact over several keys. "
    "Use name, age, lives_in, job, diet and allergy only for the user's own, "
    "as they are now, after any move or change. "
    "For a fact about somebody else, the key is who they are. Put a question, "
    f"a task or a passing thing under {NOT_A_FACT}. Words in brackets were said before, "
    "and are only context.",
    "Facts:",
    (
        (sentence_line(said), json.dumps(found, ensure_ascii=False))
        for said, found in _FACTS_EXAMPLES.items()
    ),
)


def facts(sentence: str, earlier: str = "") -> Question:
    return Question(FACTS, sentence_line(sentence, earlier), "Facts:")


def corrected_facts(sentence: str, earlier: str) -> Question:
    """Values are copied from the last line, so the slip cannot be copied again."""
    return Question(FACTS, f"Sentence: ({earlier})\n{sentence}", "Facts:")
