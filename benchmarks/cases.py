"""Inputs for the benchmarks. All are invented, model-written and model-labelled."""

from pathlib import Path

FIFTY_FACTS = {
    "name": "Priya",
    "city": "Ghent",
    "job": "nurse",
    "allergy": ["sesame"],
    "dog_name": "Pretzel",
    "birthday": "14 March",
    "car": "a blue Fiat Panda",
    "bicycle": "a folding Brompton",
    "phone": "Pixel 8",
    "laptop": "ThinkPad running Ubuntu",
    "sister": "Anika, who lives in Leeds",
    "partner": "Tom",
    "daughter": "Mira, aged 6",
    "instrument": "cello",
    "sport": "rock climbing",
    "football_team": "Arsenal",
    "shoe_size": 39,
    "height": "168 cm",
    "eyesight": "short-sighted, wears glasses",
    "medication": "an inhaler for asthma",
    "knee_injury": "torn ligament in 2021",
    "bank": "Triodos",
    "savings_goal": "a house deposit",
    "university": "Leuven",
    "learning": "Portuguese",
    "native_language": "Tamil",
    "wake_up_time": "05:30",
    "commute": "20 minutes by tram",
    "garden": "a small balcony with ferns",
    "next_holiday": "Lisbon in June",
    "passport": "Belgian",
    "fear": "flying",
    "star_sign": "Pisces",
    "volunteering": "library on Saturdays",
    "board_game": "Catan",
    "podcast": "history shows",
    "camera": "Fujifilm X100",
    "flat": "third floor, no lift",
    "landlord": "Mr Peeters",
    "gym_days": "Monday and Thursday",
    "preferences": {
        "diet": "vegetarian",
        "explanation_style": "concise",
        "favourite_language": "Rust",
        "favourite_colour": "teal",
        "favourite_film": "Spirited Away",
        "favourite_author": "Ursula Le Guin",
        "favourite_band": "Radiohead",
        "favourite_season": "autumn",
        "seat": "aisle",
        "units": "metric",
    },
}
QUESTIONS_AND_KEYS = {
    "Can you suggest a quick dinner?": ["diet", "allergy"],
    "I'm starving, any ideas?": ["diet", "allergy"],
    "What should I bake this weekend?": ["diet", "allergy"],
    "Will I need an umbrella tomorrow?": ["city"],
    "Write me a script that renames files.": ["favourite_language"],
    "Help me ask for a pay rise.": ["job"],
    "How often should I walk the puppy?": ["dog_name"],
    "Recommend a novel.": ["favourite_author"],
    "What movie should I watch tonight?": ["favourite_film"],
    "Suggest some music for the evening.": ["favourite_band"],
    "Which trainers should I order?": ["shoe_size"],
    "I get wheezy when I run.": ["medication"],
    "My vehicle won't start.": ["car"],
    "What present could I get my child?": ["daughter"],
    "Book me a plane ticket.": ["fear"],
    "Which plants would do well at mine?": ["garden"],
}

# What the user says, what they ask ten turns later, and what the answer must hold.
RECALL = [
    ("My student number is 20417733.", "What is my student number?", "20417733"),
    ("I parked on level 6, bay F12.", "Which bay did I park in?", "F12"),
    (
        "My daughter's teacher is Mrs Adeyemi.",
        "Who is my daughter's teacher?",
        "Adeyemi",
    ),
    ("The gate code is 7#4410, don't lose it.", "What is the gate code?", "4410"),
    ("I can't eat shellfish.", "What can't I eat?", "shellfish"),
    ("Our train leaves Zürich at 06:52.", "When does our train leave?", "06:52"),
    ("The invoice total came to €2,340.50.", "What was the invoice total?", "2,340.50"),
    ("my rabbit is called clementine", "What is my rabbit called?", "clementine"),
    (
        "We deploy with Terraform on Hetzner.",
        "Which tool do we deploy with?",
        "Terraform",
    ),
    (
        "The safe word is 'marmalade sunrise'.",
        "What is the safe word?",
        "marmalade sunrise",
    ),
    (
        "Hello, order ZX-90417 never arrived and I want a refund.",
        "Which order never arrived?",
        "ZX-90417",
    ),
    (
        "My email address is kit.moss@example.org.",
        "What is my email address?",
        "kit.moss@example.org",
    ),
    (
        "I take 25 mg of sertraline each morning.",
        "Which medicine do I take?",
        "sertraline",
    ),
    ("The essay is due on 17 February.", "When is the essay due?", "17"),
    ("I drive a green Skoda Octavia.", "What car do I drive?", "Skoda"),
    (
        "Remember that the spare key is under the flowerpot.",
        "Where is the spare key?",
        "flowerpot",
    ),
    ("The bug only appears in version 3.8.14.", "Which version has the bug?", "3.8.14"),
    ("I was born in Valparaíso and grew up in Perth.", "Where was I born?", "Valpara"),
    (
        "My locker is 418. Sorry, I mean my locker is 520.",
        "What is my locker number?",
        "520",
    ),
    ("Just so you know, I play the oboe.", "Which instrument do I play?", "oboe"),
]


def chats(part: str) -> list[list[str]]:
    text = Path(__file__).with_name("chats.txt").read_text("utf-8")
    section = text.split(f"\n[{part}]\n")[1].split("\n[")[0]
    return [chat.splitlines() for chat in section.strip().split("\n\n")]
