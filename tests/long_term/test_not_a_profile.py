"""Files that look like a profile, and profiles that look like something else."""

import json

import pytest

from memory.errors import LabError
from memory.long_term.file.reader import read_facts
from memory.long_term.selection import select
from memory.models.estimate import ESTIMATE

CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]


def facts_in(document):
    return read_facts(json.dumps(document).encode()).facts


@pytest.mark.parametrize(
    "document",
    [
        CHAT,
        {"model": "x", "messages": CHAT},
        {"conversations": [{"from": "human", "value": "Hi"}]},
        {"title": "Trip", "mapping": {}, "current_node": "a"},
        {"agents": [{"name": "helper", "llm_config": {}}], "blocks": [{"value": "Bo"}]},
    ],
)
def test_a_chat_or_an_agent_is_refused(document):
    with pytest.raises(LabError, match="not a memory file"):
        facts_in(document)


def test_a_profile_may_mention_a_role_or_keep_its_chat():
    assert len(facts_in({"name": "Bo", "job": {"role": "assistant"}})) == 2
    assert len(facts_in({"name": "Bo", "preferences": {}, "history": CHAT})) == 3


@pytest.mark.parametrize("key", ["name", "fullName"])
def test_the_name_is_sent_from_deep_inside_a_large_profile(key):
    hobbies = {f"hobby {n}": f"Pastime number {n}, at length. " * 3 for n in range(60)}
    groups = {"work": {"company": {"name": "Acme"}}, "about": {"self": {key: "Imke"}}}
    facts = facts_in({"id": 7, "user": {"hobbies": hobbies, **groups}})
    sent = select(facts, "Good morning!", "auto", ESTIMATE, lambda: None).sent
    assert "Imke" in [fact.value for fact in sent]
