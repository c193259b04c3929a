"""Mem0's own extraction, with its own prompt, on our responder.

It runs on a scratch Mem0 that holds the related facts. What it adds there is only
proposed, so the policy applies and a failed turn changes nothing.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from memory.errors import LabError
from memory.extras import ANY_OBJECT, with_extras
from memory.long_term.extraction.asking import NOT_JSON, Asking, json_in
from memory.long_term.extraction.proposals import Proposal
from memory.long_term.facts import Facts
from memory.long_term.in_mem0.engine import explained, open_mem0
from memory.long_term.wording import as_sentence


def proposals(message: str, related: Facts, asking: Asking) -> list[Proposal]:
    def generate_response(messages: list[dict[str, str]], **_: Any) -> str:
        system, user = (each["content"] for each in messages)
        request = asking.responder.one_off("extraction", system, user)
        # Mem0 would take an answer that it cannot read for one with no facts.
        found = json_in(asking.ask(with_extras(request, schema=ANY_OBJECT)).text)
        if found and not isinstance(found.get("memory"), list):
            raise LabError(NOT_JSON)
        return json.dumps(found)

    with TemporaryDirectory() as folder, explained():
        mem0 = open_mem0(Path(folder), {"path": ":memory:"}, ":memory:")
        mem0.llm = SimpleNamespace(generate_response=generate_response)
        try:
            for fact in related:
                mem0.add(as_sentence(fact), user_id="user", infer=False)
            added = mem0.add(message, user_id="user", infer=True)["results"]
        except Exception as error:  # It wraps our refusal in an error of its own.
            cause = error.__cause__
            raise (cause if isinstance(cause, LabError) else error) from None
        finally:
            mem0.close()
    return [Proposal("memory", str(each["memory"]), message[:300]) for each in added]
