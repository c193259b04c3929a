"""Short strategies that work, to start from."""

EXAMPLES = {
    "Trim": """\
def choose(turns, question):
    # A turn has .number, .user and .assistant.
    # Return a list of the turns to send.
    return turns[-2:]
""",
    "First and last": """\
def choose(turns, question):
    # People often say what matters first.
    return turns[:1] + turns[-2:]
""",
    "Pin": """\
def choose(turns, question):
    pinned = []
    for turn in turns:
        if "remember" in turn.user.lower():
            pinned.append(turn)
    return pinned + turns[-2:]
""",
    "Keywords": """\
def choose(turns, question):
    # score() is the share of the question's
    # keywords that a turn has, from 0 to 1.
    chosen = turns[-1:]
    for turn in turns:
        match = score(turn, question)
        print(turn.number, round(match, 2))
        if match > 0.3:
            chosen.append(turn)
    return chosen
""",
    "Notes": """\
def choose(turns, question):
    # A string is sent as a note.
    notes = []
    for turn in turns[:-1]:
        if count_tokens(turn.user) < 30:
            notes.append(turn.user)
    return notes + turns[-1:]
""",
}
STARTER = EXAMPLES["Trim"]
