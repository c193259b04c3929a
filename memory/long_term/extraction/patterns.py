"""The phrasings that give a fact a precise key. `rules.py` takes the first to fit."""

from collections.abc import Callable
from dataclasses import dataclass

from memory.long_term.extraction import values
from memory.long_term.extraction.policy import SECRET_LABEL
from memory.long_term.extraction.vocabulary import DIETS, JOBS, LANGUAGES, MOODS, STYLES
from memory.long_term.keys import PETS


@dataclass(frozen=True)
class Rule:
    key: str  # "{what}" stands for the pattern's group of that name.
    pattern: str  # Its group "value" is the value, or the text that starts with it.
    cut: Callable[[str], str | list[str]] = values.trimmed
    confidence: float = 0.95


ADVERBS = (
    r"(?:(?:also|actually|now|currently|really|still|just|recently|always|definitely|"
    r"much|very|severely) )*"
)
NOT = r"(?P<not>not |no longer |don'?t |do not )?"
I_AM = rf"(?:i'm|i am|im|am) {ADVERBS}{NOT}{ADVERBS}"
I_DO = rf"(?:i |i'?ve |i have |we )?{ADVERBS}{NOT}{ADVERBS}"
IS = rf"(?: is|'s|:) {ADVERBS}"
REST = r"(?P<value>.+)"
ENDS = (
    r"(?=$|[,(]| (?:and|with|since|for|who|at|in|from|by|over|to|not|rather than|"
    r"living|based)\b)"
)
LIKE = rf"(?:i|i'd|i would) {ADVERBS}{NOT}(?:like|love|prefer|enjoy|want)"
TAKE_UP = r"(?:been|went|gone|became|become|turned|(?:only )?eat|keep)"
ANSWERS = r"(?:explanations|answers|replies|responses)"
FAVOURITE = (
    r"my (?:all-time |new |absolute )?fav(?:ou?rite|e)? (?P<what>\w+(?: \w+){0,2}?)"
)
PET = rf"(?:pet |other |new )?(?P<what>{PETS})"

RULES = (
    Rule(
        "name",
        rf"my name(?: is not| isn't|'s not) \S+, it(?:'s| is) {REST}",
        values.name,
    ),
    Rule(
        "name",
        rf"(?:my (?:first |full |real )?name{IS}|(?:the )?name's |"
        rf"my names )(?P<not>not )?{REST}",
        values.name,
    ),
    Rule(
        "name",
        r"(?:(?:you can|you may|people|friends|my friends) (?:just )?call|"
        rf"everyone calls) me {REST}",
        values.name,
    ),
    Rule(
        "name", rf"(?:call me|i go by|i'?m called|i am called) {REST}", values.name, 0.9
    ),
    Rule("name", rf"(?:{I_AM}|names ){REST}", values.capitalised_name, 0.8),
    Rule(
        "diet",
        rf"(?:{I_AM}|my diet is )(?:an? )?(?:strict |strictly |"
        rf"fully )?(?P<value>{DIETS}){ENDS}",
    ),
    Rule("diet", rf"{I_DO}{TAKE_UP} (?:an? )?(?P<value>{DIETS})(?: food)?{ENDS}"),
    Rule(
        "diet",
        rf"(?:i {ADVERBS}(?:follow|eat)|i'm on|"
        rf"i am on) an? (?:strict )?(?P<value>{DIETS}) diet{ENDS}",
    ),
    Rule("diet", rf"as an? (?P<value>{DIETS})$", confidence=0.7),
    Rule(
        "diet",
        rf"i (?P<not>stopped|quit|gave up) being (?:an? )?(?P<value>{DIETS}){ENDS}",
    ),
    Rule(
        "explanation_style",
        rf"{LIKE} (?:more |very )?(?P<value>{STYLES})(?:,? (?:and )?[\w-]+)? {ANSWERS}",
    ),
    Rule(
        "explanation_style",
        rf"(?:{LIKE}|(?:always )?keep) (?:my |your |"
        rf"the )?{ANSWERS} (?:to be )?(?P<value>{STYLES})\b",
    ),
    Rule(
        "explanation_style",
        rf"always (?:give me |be )(?P<value>{STYLES})(?: {ANSWERS}|$)",
    ),
    Rule(
        "explanation_style",
        r"(?:be|keep it) (?P<value>concise|brief|succinct)$",
        confidence=0.7,
    ),
    Rule(
        "favourite_language",
        rf"{LIKE} (?:(?:coding|programming|to code) in )?(?P<value>{LANGUAGES}){ENDS}",
        confidence=0.8,
    ),
    Rule(
        "favourite_language",
        rf"my preferred (?:programming )?language{IS}{REST}",
        values.phrase,
    ),
    Rule(
        "favourite_{what}",
        rf"{FAVOURITE}(?:{IS}| are )(?P<not>not |no longer )?{REST}",
        values.phrase,
    ),
    Rule(
        "favourite_{what}",
        rf"(?P<value>\S+(?: \S+){{0,3}}?) is {FAVOURITE}$",
        values.subject,
    ),
    Rule(
        "city",
        rf"(?=i |live |we ){I_DO}live in (?:an? (?:\w+ )?(?:flat|apartment|"
        rf"house) in )?{REST}",
        values.place,
    ),
    Rule("city", rf"{I_AM}(?:living|based) in {REST}", values.place),
    Rule(
        "city",
        rf"(?=i|we ){I_DO}(?:moved|"
        rf"relocated) (?:back )?(?:from \S+(?: \S+)? )?to {REST}",
        values.place,
        0.85,
    ),
    Rule("city", rf"my (?:home )?city{IS}{REST}", values.place),
    Rule(
        "job",
        rf"{I_DO}work (?:(?:at|for|in) \S+(?: \S+){{0,2}} )?as an? {REST}",
        values.job,
    ),
    Rule("job", rf"{I_AM}(?:working|employed) as an? {REST}", values.job),
    Rule(
        "job", rf"my (?:job title|occupation|profession){IS}(?:an? )?{REST}", values.job
    ),
    Rule(
        "job",
        rf"(?:{I_AM}|my job is )an? (?P<value>(?:[\w-]+ ){{0,2}}(?:{JOBS})){ENDS}",
        values.title,
        0.85,
    ),
    Rule(
        "allergy",
        rf"(?:(?:{I_AM})?(?:highly |mildly )?allergic|i have an allergy) to {REST}",
        values.items,
    ),
    Rule(
        "allergy",
        rf"(?=i|have){I_DO}(?:have|got) an? (?:severe |mild |"
        r"bad )?(?P<value>\w+(?: \w+)?) allergy",
        values.allergen,
    ),
    Rule(
        "{what}_name",
        rf"(?:my|our) {PET}(?:'?s name{IS}|{IS}(?:called|named) ){REST}",
        values.name,
    ),
    Rule(
        "{what}_name",
        rf"{I_DO}(?:have|got|adopted|own) (?:an?|another) {PET},? (?:called|"
        rf"named) {REST}",
        values.name,
    ),
    Rule("{what}_name", rf"(?:my|our) {PET} is {REST}", values.capitalised_name, 0.8),
    Rule(
        "pet",
        rf"(?=i ){I_DO}(?:have|own) an? (?:pet )?(?P<value>{PETS})$",
        confidence=0.8,
    ),
    # These two are proposed so that the policy can be seen to decline them.
    Rule(
        "{what}",
        rf"(?:my|our|the) (?P<what>(?:[\w-]+ ){{0,2}}?(?:{SECRET_LABEL})){IS}{REST}",
    ),
    Rule("mood", rf"{I_AM}(?:so |feeling |a bit )?(?P<value>{MOODS})$"),
)
