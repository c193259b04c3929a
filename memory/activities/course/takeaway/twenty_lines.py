import json
from pathlib import Path

store = Path("memory.json")  # Long-term memory: a file.
facts = json.loads(store.read_text()) if store.exists() else {}
turns = []  # Short-term memory: a list.


def chat(message, ask_the_model):
    request = [{"role": "system", "content": f"Facts: {facts}"}]
    for said, reply in turns[-2:]:  # The window.
        request.append({"role": "user", "content": said})
        request.append({"role": "assistant", "content": reply})
    request.append({"role": "user", "content": message})
    reply = ask_the_model(request)  # The model sees only this.
    turns.append((message, reply))
    if message.startswith("My name is "):
        facts["name"] = message.removeprefix("My name is ")
        store.write_text(json.dumps(facts))
    return reply
