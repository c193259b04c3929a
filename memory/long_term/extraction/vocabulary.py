"""Word lists for the careful rules.

They are English only, and a word that is missing means no fact.
"""

import re


def _either(listed: str) -> str:
    return "|".join(
        re.escape(word.replace("_", " "))
        for word in sorted(listed.split(), key=len, reverse=True)
    )


RESTRICTIONS = _either(
    "halal kosher gluten-free gluten_free dairy-free dairy_free low-carb "
    "lactose_intolerant lactose-intolerant"
)
DIETS = (
    _either(
        "vegetarian vegan pescatarian pescetarian flexitarian keto paleo plant-based"
    )
    + "|"
    + RESTRICTIONS
)
STYLES = _either(
    """
    concise short brief succinct terse detailed thorough long in-depth step-by-step
    simple technical formal casual shorter longer simpler
    """
)
LANGUAGES = _either(
    """
    Python Rust Java JavaScript TypeScript C C++ C# Go Golang Ruby Kotlin Swift Scala
    Haskell Elixir Erlang Clojure PHP Perl Lua Julia R SQL Dart Zig OCaml F# Fortran
    Lisp MATLAB Bash
    """
)
JOBS = _either(
    """
    accountant actor actress administrator analyst architect artist assistant attorney
    baker banker barber barista bartender biologist builder butcher carpenter cashier
    chef chemist cleaner clerk coach consultant dentist designer developer dietitian
    director doctor driver economist editor electrician engineer farmer firefighter
    florist freelancer gardener hairdresser illustrator instructor journalist lawyer
    lecturer librarian manager mathematician mechanic midwife musician nurse officer
    painter paramedic pharmacist photographer physician physicist physiotherapist pilot
    plumber professor programmer psychologist receptionist researcher scientist soldier
    solicitor statistician student surgeon tailor teacher technician therapist
    translator tutor vet veterinarian waiter waitress welder worker writer
    """
)
MOODS = _either(
    "tired hungry bored sad happy busy sleepy stressed angry excited sick ill late "
    "cold confused lost"
)

# Capitalised words that follow "I'm" or "my cat is" and are not names.
NOT_NAMES = frozenset(
    """
    african american arab argentinian asian australian austrian belgian brazilian
    british canadian chilean chinese colombian croatian cuban czech danish dutch
    egyptian english ethiopian european filipino finnish french german ghanaian greek
    hispanic hungarian icelandic indian indonesian iranian iraqi irish israeli italian
    jamaican japanese kenyan korean latina latino lebanese malaysian mexican moroccan
    nigerian norwegian pakistani persian peruvian polish portuguese romanian russian
    scottish serbian spanish swedish swiss syrian taiwanese thai turkish ukrainian
    vietnamese welsh atheist buddhist catholic christian hindu jewish mormon muslim
    protestant sikh aries taurus gemini virgo libra scorpio sagittarius capricorn
    aquarius pisces black white siamese bengal batman superman spartacus groot coeliac
    celiac diabetic deaf blind monday tuesday wednesday thursday friday saturday sunday
    """.split()  # noqa: SIM905
)

# Everyday words. A name or a place that is typed in lower case is believed only if it
# has none of these.
EVERYDAY = frozenset(
    """
    anonymous anytime asap awful bad beautiful boring broken chaos common complicated
    constant crazy curious cute debt denial different difficult done easy embarrassing
    everywhere fear fine foreign french funny good great hard harmony hidden home hope
    important incorrect irrelevant lazy listed long looking luxury maybe misspelled mine
    missing naive names never new nice nobody none nothing nowhere often old
    old-fashioned online paranoid peace poverty pretty private probably pronounced rare
    ready right same secret short silly similar simple sometime soon spelled spelt still
    strange stupid sure terrible today tomorrow tonight town ugly uncommon unimportant
    unique unknown unusual weird whatever whenever written wrong after always another
    both can't either every next over there under usually without
    """.split()  # noqa: SIM905
)
NOT_PLACES = _either(
    "Linux Windows Mac macOS Ubuntu Android iPhone Vim Emacs Slack Zoom Gmail Google "
    "Chrome Excel Plan"
)

# The rest is for statements that are kept in the user's own words.
ADVERBS = _either(
    """
    also actually now currently really still just recently always definitely much very
    so too quite pretty usually often sometimes mostly only rarely hardly totally
    absolutely honestly kinda kind_of sort_of a_bit a_little super already even both all
    finally
    """
)
STATES = _either(
    """
    fine good great well ok okay alright awesome fantastic wonderful terrible awful bad
    better glad sorry sure here back home done ready finished kidding joking serious
    curious interested_to stuck exhausted thirsty starving upset nervous worried anxious
    annoyed frustrated mad jealous surprised impressed drunk hot warm full free scared
    afraid terrified dead broken slow empty missing down off out on_my_way about_to
    at_work at_home in_bed on_the_bus on_the_train on_a_break unsure wrong right
    new_here the_same
    """
)
LONG_ACTIVITIES = _either(
    """
    studying learning majoring attending graduating training working teaching living
    staying_with renting moving saving writing building developing researching preparing
    planning applying starting expecting raising dating recovering losing_weight
    trying_to_lose trying_to_quit trying_to_learn trying_to_get trying_to_become
    looking_for_a_job looking_for_work getting_married getting_divorced getting_a
    going_to_be going_to_become going_to_school going_to_college going_to_uni
    going_to_university going_back_to taking_a_course taking_classes taking_lessons
    doing_a doing_my pursuing growing retiring volunteering hoping_to outgoing easygoing
    caring
    """
)
CHAT_VERBS = _either(
    """
    see bet mean meant guess suppose wonder wondering agree disagree understand hear
    heard said asked asking told forgot apologize apologise appreciate doubt imagine
    hope_so hope_not hope_it hope_that hope_the hope_all hope_everything know_what
    know_that know_right know_the know_it know_why know_if know_which know_where
    know_who know_about know_how_it know_how_that get_it got_it give_up thought think_so
    check try_that have_a_question have_another_question have_no_idea have_no_clue typed
    testing
    """
)
CHAT_WORDS = frozenset(
    """
    question questions bad mistake fault pleasure apologies condolences goodness gosh
    god point guess turn message name idea lol haha sure yeah dont cant didnt im ive
    stuff things thing
    """.split()  # noqa: SIM905
)
PEOPLE = _either(
    """
    mother mom mum mommy father dad daddy parent sister brother sibling twin son
    daughter child children kid baby wife husband spouse partner boyfriend girlfriend
    fiance fiancee ex grandmother grandma gran granny grandfather grandpa grandad
    grandparent aunt uncle cousin niece nephew family friend roommate flatmate housemate
    neighbour neighbor boss colleague
    """
)
# The key for a statement whose verb starts like this.
TOPICS = {
    key: _either(openings)
    for key, openings in {
        "goals": (
            "want wanna gonna hope hoping plan planning dream aim like_to_be "
            "love_to_be going_to_be"
        ),
        "tastes": (
            "like love enjoy prefer adore hate dislike stand into a_fan a_big_fan "
            "a_huge_fan"
        ),
        "origin": "from born grew come_from originally raised",
        "home": "live lived living moved moving rent",
        "work": "work worked working teach retired unemployed employed",
        "studies": (
            "study studied studying learn learned learning major majoring graduated "
            "a_student"
        ),
        "vehicle": "drive drove ride cycle",
        "food": "eat drink cook bake",
        "plays": "play played",
        "languages": "speak fluent",
        "has": "have had has got own bought",
    }.items()
} | {"age": r"(?:turned )?\d\d?(?: years? old|$)"}
