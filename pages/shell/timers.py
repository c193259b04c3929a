"""Keeps a fragment's timer from repeating a click or a message.

The browser sends a click a moment after it happens. A timer that ticks within that
moment sends it too, and Streamlit (1.69) then acts on it twice. While a reply streams,
a timer ticks ten times a second, so this is common. There is no setting for it.
"""

from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime.app_session import AppSession

# How the browser reports a button, a message, and an event of a component.
ACTIONS = ("trigger_value", "chat_input_value", "json_trigger_value")
_request_rerun = AppSession.request_rerun


def skip_ticks_that_carry_an_action() -> None:
    """Nothing is lost: the action's own request is right behind the tick."""
    AppSession.request_rerun = _unless_repeated  # type: ignore[method-assign]


def _unless_repeated(self: AppSession, client_state: ClientState | None) -> None:
    if client_state and client_state.is_auto_rerun:
        widgets = client_state.widget_states.widgets
        if any(widget.WhichOneof("value") in ACTIONS for widget in widgets):
            return
    _request_rerun(self, client_state)
