"""Word lists for the careful rules. They are English only, and a word that is missing means no fact."""

import re


def _either(listed: str) -> str:
    return "|".join(
        re.escape(word.replace("_", " ")) for word in sorted(listed.split(), key=len, reverse=True)
    )


RESTRICTIONS = _either(
    "halal kosher gluten-free gluten_free dairy-free dairy_free low-carb lactose_intolerant lactose-intolerant"
)
DIETS = (
    _either("vegetarian vegan pescatarian pescetarian flexitarian keto paleo plant-based")
    + "|"
    + RESTRICTIONS
)
STYLES = _either(
    """concise short brief succinct terse detailed thorough long in-depth step-by-step simple technical formal
    casual shorter longer simpler"""
)
LANGUAGES = _either(
    """Python Rust Java JavaScript TypeScript C C++ C# Go Golang Ruby Kotlin Swift Scala Haskell Elixir Erlang
    Clojure PHP Perl Lua Julia R SQL Dart Zig OCaml F# Fortran Lisp MATLAB Bash"""
)
JOBS = _either(
    """accountant actor actress administrator analyst architect artist assistant attorney baker banker barber
    barista bartender biologist builder butcher carpenter cashier chef chemist cleaner clerk coach consultant
    dentist designer developer dietitian director doctor driver economist editor electrician engineer farmer
    firefighter florist freelancer gardener hairdresser illustrator instructor journalist lawyer lecturer
    librarian manager mathematician mechanic midwife musician nurse officer painter paramedic pharmacist
    photographer physician physicist physiotherapist pilot plumber professor programmer psychologist
    receptionist researcher scientist soldier solicitor statistician student surgeon tailor teacher technician
    therapist translator tutor vet veterinarian waiter waitress welder worker writer"""
)
MOODS = _either(
    "tired hungry bored sad happy busy sleepy stressed angry excited sick ill late cold confused lost"
)

# Capitalised words that follow "I'm" or "my cat is" and are not names.
NOT_NAMES = frozenset(
    """african american arab argentinian asian australian austrian belgian brazilian british canadian chilean
    chinese colombian croatian cuban czech danish dutch egyptian english ethiopian european filipino finnish
    french german ghanaian greek hispanic hungarian icelandic indian indonesian iranian iraqi irish israeli
    italian jamaican japanese kenyan korean latina latino lebanese malaysian mexican moroccan nigerian
    norwegian pakistani persian peruvian polish portuguese romanian russian scottish serbian spanish swedish
    swiss syrian taiwanese thai turkish ukrainian vietnamese welsh atheist buddhist catholic christian hindu
    jewish mormon muslim protestant sikh aries taurus gemini virgo libra scorpio sagittarius capricorn aquarius
    pisces black white siamese bengal batman superman spartacus groot coeliac celiac diabetic deaf blind
    monday tuesday wednesday thursday friday saturday sunday""".split()  # noqa: SIM905
)

# Everyday words. A name or a place that is typed in lower case is believed only if it has none of these.
EVERYDAY = frozenset(
    """anonymous anytime asap awful bad beautiful boring broken chaos common complicated constant crazy curious
    cute debt denial different difficult done easy embarrassing everywhere fear fine foreign french funny
    good great hard harmony hidden home hope important incorrect irrelevant lazy listed long looking
    luxury maybe misspelled mine missing naive names never new nice nobody none nothing nowhere often old
    old-fashioned online paranoid peace poverty pretty private probably pronounced rare ready right same secret
    short silly similar simple sometime soon spelled spelt still strange stupid sure terrible today tomorrow
    tonight town ugly uncommon unimportant unique unknown unusual weird whatever whenever written wrong
    after always another both can't either every next over there under usually without""".split()  # noqa: SIM905
)
NOT_PLACES = _either(
    "Linux Windows Mac macOS Ubuntu Android iPhone Vim Emacs Slack Zoom Gmail Google Chrome Excel Plan"
)
