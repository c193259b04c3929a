"""Most logs are a list of messages under other names. These are the names."""

# The field of a conversation that holds its messages.
LISTS = (
    "messages",  # OpenAI, Anthropic, Open WebUI
    "input",  # OpenAI's Responses
    "chat_messages",  # Claude.ai
    "conversations",  # ShareGPT
    "contents",  # Gemini
    "conversation",
    "history",
)
# A field that wraps a whole conversation, and one that wraps a single message.
AROUND_A_CHAT = ("request", "body", "chat")
AROUND_A_MESSAGE = ("message", "data", "kwargs")  # Claude Code, and LangChain twice.

WHO = ("role", "sender", "from", "author", "type")
ROLES: dict[str, str] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "gpt", "chatgpt"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "observation", "function_response"), "tool"),
}
WORDS = ("content", "parts", "text", "value", "mes", "refusal", "message")
WHEN = ("time", "timestamp", "created_at", "create_time", "date", "send_date")
SETUP = ("system", "instructions", "systeminstruction", "system_instruction")

# In a tree: a message's id, its parent's, and the id of the last message on screen.
ID = ("uuid", "messageid", "message_id", "id")
PARENT = (
    *("parent_message_uuid", "parentuuid", "logicalparentuuid"),
    *("parentid", "parent_id", "parentmessageid", "parent_message_id", "parent"),
)
LEAF = ("current_leaf_message_uuid", "currentid", "current_node")

# Within a message: where a tool's call and its result keep their parts.
ARGUMENTS = ("arguments", "input", "args", "action")
RESULT = ("output", "content", "response")
CALLERS = ("function_call", "tool_call")  # ShareGPT has these as speakers.
CALL_ID = ("call_id", "tool_call_id", "tool_use_id", "id")
REASONING = ("thinking", "redacted_thinking", "reasoning")
# Lines that a tool writes into its log for itself.
NOT_THE_CHAT = ("issidechain", "ismeta", "is_system")
