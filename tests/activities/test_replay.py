"""Reading other people's conversations, and sweeping strategies over them."""

import io
import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import strategies as st

from memory.activities.insight.evidence import at_budget, unsent
from memory.cli.main import main
from memory.config import load_config
from memory.errors import LabError
from memory.history import History
from memory.labs.replay import recording, sweep
from memory.labs.replay.loading import SAMPLE, conversations_in
from memory.labs.replay.player import Player
from memory.labs.replay.recording import Question
from memory.runtime.worker import Worker
from memory.short_term.chosen import ALL_STRATEGIES
from tests.support.fakes import Fake, chat_with, text_of
from tests.support.properties import some_open_and_some_are_refused
from tests.support.workspaces import open_workspace, tell

PLAIN = [
    ("user", "I'm Zoë."),
    ("assistant", "Hello.\n\nHow are you?"),
    ("user", "Well."),
    ("assistant", "Good."),
]
MESSAGES = [{"role": role, "content": text} for role, text in PLAIN]
TEXT = "\n".join(f"{role.capitalize()}: {text}" for role, text in PLAIN)


def read(data, number=0):
    data = (
        data
        if isinstance(data, bytes)
        else (data if isinstance(data, str) else json.dumps(data)).encode()
    )
    return conversations_in(data)[number].read()


def pairs(loaded):
    return [
        (message.role, message.text)
        for turn in loaded.transcript
        for message in turn.sent
    ]


def node(parent, role, parts, **more):
    return {
        "parent": parent,
        "message": {
            "author": {"role": role},
            "content": {"content_type": "text", "parts": parts},
        }
        | more,
    }


def chatgpt(**changes):
    hidden = {"metadata": {"is_visually_hidden_from_conversation": True}}
    mapping = {
        "d": node("c", "assistant", ["Good."]),
        "root": {"parent": None, "message": None},
        "s": node("root", "user", ["Custom instructions"], **hidden),
        "a": node("s", "user", [{"content_type": "image_asset_pointer"}, "I'm Zoë."]),
        "retry": node("a", "assistant", ["An answer that was thrown away."]),
        "b": node("a", "assistant", ["Hello.\n\nHow are you?"]),
        "c": node("b", "user", ["Well."]),
    }
    return {"title": "Greetings", "current_node": "d", "mapping": mapping | changes}


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_", "."), text)
    return buffer.getvalue()


SAME = {
    "list": json.dumps(MESSAGES),
    "object": json.dumps({"Messages": MESSAGES}, indent=2),
    "lines": "\n\n".join(map(json.dumps, MESSAGES)),
    "parts": json.dumps(
        [
            {"Role": r.upper(), "Content": [{"type": "text", "text": t}]}
            for r, t in PLAIN
        ]
    ),
    "titled": "My chat\n" + json.dumps(MESSAGES),
    "fenced": f"```json\n{json.dumps(MESSAGES)}\n```",
    "printed": str(MESSAGES),
    "text": TEXT,
    "shouted": "# A title\n\n"
    + TEXT.replace("User:", "\nUSER :").replace("Assistant:", "assistant:"),
    "bold": TEXT.replace("User:", "**User:**").replace("Assistant:", "**Assistant**:"),
    "copied": TEXT.replace("User: ", "You said:\n").replace(
        "Assistant: ", "ChatGPT said:\n"
    ),
    "chatgpt": json.dumps([chatgpt()]),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", SAME)
def test_every_format_and_variation_gives_the_same_conversation(name, encoding):
    assert pairs(read(SAME[name].replace("\n", "\r\n").encode(encoding))) == PLAIN


def test_a_chatgpt_zip_offers_each_conversation_and_counts_what_it_leaves_out():
    broken = chatgpt() | {"title": "Broken", "current_node": "nowhere"}
    data = zipped(user_json="{}", conversations_json=json.dumps([broken, chatgpt()]))
    assert [choice.title for choice in conversations_in(data)] == [
        "Broken",
        "Greetings",
    ]
    assert read(data, 1).remarks == (
        "messages on other branches: 1",
        "hidden messages: 1",
        "parts that are not text: 1",
    )


def test_our_own_export_opens():
    workspace = tell(open_workspace(load_config()), "One.", "Two.")
    assert (
        read(workspace.saving.export(workspace.saving.session.info.id)).transcript
        == workspace.chat.conversation.history.transcript
    )


@pytest.mark.parametrize(
    ("call", "result"),
    [
        (
            {
                "role": "assistant",
                "content": None,
                "tool_calls": [
                    {"id": "c", "function": {"name": "sky", "arguments": "{}"}}
                ],
            },
            {"role": "tool", "tool_call_id": "c", "content": "Hail"},
        ),
        (
            {"type": "function_call", "call_id": "c", "name": "sky", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "c", "output": "Hail"},
        ),
    ],
)
def test_a_tool_call_stays_in_its_turn_even_if_the_user_interrupts(call, result):
    loaded = read(
        [
            {"role": "system", "content": "Be kind."},
            MESSAGES[0],
            call,
            MESSAGES[2],
            result,
            *MESSAGES[1:],
        ]
    )
    assert len(loaded.transcript) == 2
    assert (
        loaded.transcript[0]
        .sent[1]
        .text.startswith("(Called sky with {})\nTool: (Tool result: Hail)")
    )
    assert loaded.remarks[0].startswith("system messages")


def test_a_label_in_code_or_of_another_family_starts_no_message():
    reply = "Like this:\n```\nUser: hi\n```\nAI: short for artificial intelligence"
    assert pairs(read(f"User: Show me.\nAssistant: {reply}"))[1:] == [
        ("assistant", reply)
    ]


def test_in_locomo_either_may_speak_first_or_twice_and_labels_are_optional():
    def said(who, id):
        return {"speaker": who, "dia_id": id, "text": f"Said {id}."}

    talk = {"speaker_a": "Ana", "speaker_b": "Bo", "session_10": [said("Ana", "D10:1")]}
    talk |= {
        "session_2": [
            said("Bo", "D2:1"),
            said("Ana", "D2:2"),
            said("ana", "D2:3"),
            said("Bo", "D2:4"),
        ]
    }
    qa = [
        {"question": "A?"},
        {"question": "B?", "evidence": ["D2:1; D2:4"], "answer": 7},
        {"question": "C?", "evidence": ["D9"]},
    ]
    loaded = read(
        [
            {
                "conversation": talk
                | {"session_2_date_time": "1:56 pm on 8 May, 2023"},
                "qa": qa,
            }
        ]
    )
    assert [text for _, text in pairs(loaded)] == [
        *("(The conversation starts.)", "[8 May 2023] Bo: Said D2:1."),
        *(
            "[8 May 2023] Ana: Said D2:2.\nAna: Said D2:3.",
            "Bo: Said D2:4.",
            "Ana: Said D10:1.",
            "(No reply.)",
        ),
    ]
    assert loaded.questions == (
        Question("A?"),
        Question("B?", ("Said D2:1.", "Said D2:4."), "7"),
        Question("C?"),
    )
    assert "missing message: 1" in loaded.remarks[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (" \n", "empty"),
        ("Dear diary,\ntoday it rained.", "From line 1 on, this is not a format"),
        (SAME["lines"].replace('"Well."}', '"Well."'), "Line 7"),
        (
            [MESSAGES[0], {"role": "narrator", "content": "x"}],
            "Item 2 has the role “narrator”",
        ),
        ([MESSAGES[0], {"content": "x"}], 'Item 2 has no "role"'),
        ([MESSAGES[0], 7], "Item 2 should be an object"),
        (f"[{json.dumps(MESSAGES[0])},]\n\n7 oops", "Line"),
        ({"name": "Bo"}, "not a format that Replay reads"),
        (chatgpt(root={"parent": "d"}), "its own ancestor"),
        ('[{"a":' * 50_000, "nests"),
        (zipped(a_txt="", b_txt=""), "no conversations.json"),
        (zipped(conversations_json=SAME["chatgpt"])[:-30], "zip could not be opened"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_anything_else_is_refused_by_its_cause_and_place(data, cause):
    with pytest.raises(LabError, match=cause):
        read(data)


def test_the_limits_hold_for_a_file_a_zips_contents_and_turns(monkeypatch):
    bomb = zipped(conversations_json=" " * 2_000_000)
    for data, cause in (
        (b" " * 1_000_001, "over the limit of 1 MB"),
        (bomb, "unpacks to more than"),
    ):
        with pytest.raises(LabError, match=cause):
            conversations_in(data, 1_000_000)
    monkeypatch.setattr(recording, "MAX_TRANSCRIPT_TURNS", 2)
    assert len(read(MESSAGES).transcript) == 2
    with pytest.raises(LabError, match="Item 5: the conversation is over the limit"):
        read(MESSAGES * 2)


KEYS = (
    "role content messages mapping current_node parent message author parts type text "
    "tool_calls qa conversation"
)
KEYS += " speaker_a speaker session_1 evidence question questions date output function"
JSON = st.recursive(
    st.sampled_from(
        [
            None,
            True,
            1e99,
            -1,
            "",
            "user",
            "assistant",
            "tool",
            "parent",
            "function_call",
            "\ud83d",
        ]
    ),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5)
    ),
)


def test_any_file_gives_a_well_formed_request_or_a_clear_refusal():
    def opens(data):
        try:
            turns = read(
                data if isinstance(data, bytes) else json.dumps(data)
            ).transcript
        except LabError:
            return False
        request = (
            replace(chat_with(strategy="full"), history=History(turns))
            .build_context("Next?")
            .request()
        )
        assert [message.role for message in request] == [
            "system",
            *["user", "assistant"] * len(turns),
            "user",
        ]
        assert all(message.text.encode() for message in request)
        return True

    some_open_and_some_are_refused(
        JSON
        | st.binary()
        | st.lists(st.text().map(lambda text: {"role": "user", "content": text}))
        | st.lists(
            st.fixed_dictionaries(
                {"role": st.just("user")},
                optional=dict.fromkeys(("content", "date", "tool_calls"), JSON),
            )
        ),
        opens,
    )


@pytest.fixture
def player():
    opened = Player(Worker(chat_with(Fake(context_limit=900))))
    opened.open()
    return opened


def test_a_sweep_calls_the_model_only_to_summarize_and_as_often_as_it_said(player):
    plan = list(
        dict.fromkeys(
            at_budget(s, budget) for s in ALL_STRATEGIES for budget in (250, 500, 800)
        )
    )
    chat = player.worker.conversation
    promised = sweep.count_calls(chat, player.recording.questions, plan)
    assert chat.responder.seen == []
    player.start_sweep(plan)
    assert player.worker.wait(60)
    assert (
        len(chat.responder.seen) == len(chat.responder.calls("summary")) == promised > 3
    )
    share = {point.name: point.share for point in player.points}
    assert (
        0
        == share["None"]
        < share["Trim, 500 tokens"]
        < share["Retrieve, 500 tokens"]
        <= share["Full"]
        == 1
    )
    assert all(
        point.mean_tokens <= (point.settings.max_tokens or 9999)
        for point in player.points
        if point.settings.strategy != "hosted"  # The sweep does not offer it.
    )
    for point in player.points:  # Tracing a miss shows the very request that missed.
        for question in point.missed:
            player.trace(point, question)
            assert unsent(player.context(), *question.evidence)


def test_a_cancelled_sweep_makes_no_further_call(player):
    responder = player.worker.conversation.responder
    responder.may_finish.clear()
    player.start_sweep([at_budget("summarize", 250)])
    assert responder.started.wait(10)
    live = player.worker.live
    player.cancel()
    responder.may_finish.set()
    assert (live.discarded, player.worker.busy, len(responder.seen), player.points) == (
        True,
        False,
        1,
        [],
    )


def test_scrubbing_shows_only_the_past_and_answering_sends_what_was_shown(player):
    player.settings, player.position, player.question = (
        at_budget("full", None),
        2,
        None,
    )
    context = player.context()
    assert (
        context.question.endswith("code is 5082."),
        "5082" in text_of(context)[:-20],
    ) == (
        True,
        False,
    )
    player.ask(context)
    assert player.worker.wait(10)
    assert player.worker.conversation.responder.seen == [context]


def test_a_refused_file_leaves_the_open_one(player):
    with pytest.raises(LabError):
        player.open(b"[]")
    assert len(player.recording.transcript) == 48


def replayed(capsys, *arguments):
    status = main(["replay", *map(str, arguments), "--json"])
    out, err = capsys.readouterr()
    return (
        status,
        [line for line in map(json.loads, out.splitlines()) if "request" in line],
        err,
    )


@pytest.mark.parametrize("strategy", ["trim", "summarize", "full"])
def test_the_command_asks_each_question_on_its_own_fork(
    capsys, server, monkeypatch, strategy
):
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    status, lines, _ = replayed(capsys, SAMPLE, "--strategy", strategy)
    assert (status, len(lines), lines[-1]["evidence_sent"]) == (
        0,
        12,
        strategy != "trim",
    )
    assert "Which garden was I given" not in str(lines[1]["request"])
    assert len(server.bodies) == 12 + (strategy == "summarize")


def test_the_command_lists_the_conversations_until_one_is_chosen(capsys, tmp_path):
    (path := tmp_path / "export.json").write_text(
        json.dumps([chatgpt() | {"title": "Other"}, chatgpt()])
    )
    status, _, err = replayed(capsys, path, "--question", "Who am I? => Zoë")
    assert (status, "2. Greetings" in err) == (1, True)
    status, (line,), _ = replayed(
        capsys, path, "--question", "Who am I? => Zoë", "--conversation", "greetings"
    )
    assert (status, line["evidence_sent"]) == (0, True)


@pytest.mark.parametrize(
    ("user", "assistant"),
    [
        ("You said:\n", "ChatGPT said:\n"),
        ("Human: ", "Claude: "),
        ("[10:32] User: ", "2026-05-08 10:33 AI: "),
        ("## User\n", "## Assistant\n"),
    ],
)
def test_pasted_code_does_not_confuse_the_speakers(user, assistant):
    said = [
        "Why?\ndb:\n    user: postgres",
        "See ```yaml\nuser: root\n```",
        "And?",
        "```\nDone\n```",
    ]
    text = "\n".join(
        label + words for label, words in zip([user, assistant] * 2, said, strict=True)
    )
    assert [
        message.text for turn in read(text).transcript for message in turn.messages
    ] == said


def test_an_unknown_speaker_is_named():
    with pytest.raises(LabError, match="Line 2: is “Marvin” a speaker"):
        read("User: Hello.\nMarvin: Go away.")


@pytest.mark.parametrize(
    "reply",
    [{"output": MESSAGES[1:2]}, {"response": {"choices": [{"message": MESSAGES[1]}]}}],
)
def test_a_logged_call_keeps_its_reply_and_counts_its_instructions(reply):
    loaded = read({"instructions": "Be kind.", "input": MESSAGES[:1]} | reply)
    assert (pairs(loaded), len(loaded.remarks)) == (PLAIN[:2], 1)


def test_a_typed_phrase_is_matched_in_any_case_and_must_have_been_said(player):
    player.settings = at_budget("full", None)
    player.add_question(
        'Who? => "the woman in the next garden is called marisol. she has lent me her '
        'ladder"'
    )
    assert unsent(player.context(), *player.question.evidence) == []
    with pytest.raises(LabError, match="nowhere in this conversation"):
        player.add_question("Who? => zebra")
