"""The words that the app uses, in the order in which a beginner meets them."""

WORDS = {
    "request, or prompt": "Everything that the app sends to the model for one reply.",
    "token": "A word or a piece of one. Models read text, and are paid, by the token.",
    "context window": "The most tokens that a model can take in one request.",
    "turn": "One message from you, and its reply.",
    "session": "One chat, from its start to its end.",
    "strategy": "The app's rule for which past turns to send.",
    "window, or rolling window": "The last few turns, which are sent word for word. "
    "The app chooses its size. It is not the context window.",
    "Trim": "The strategy that sends only the window.",
    "Summarize": "The strategy that sends the window, and a summary of older turns.",
    "summary": "Notes on older turns. The model writes them, in an extra call.",
    "waiting": "A turn that has left the window and is not yet in the summary. It is "
    "still sent.",
    "retrieval": "Searching older messages, and sending those that match the question.",
    "saved fact": "Something about you that outlasts the session, such as your name.",
    "store": "The JSON file that holds the saved facts. It is the long-term memory.",
    "lane": "A copy of a chat, with its own strategy and its own replies.",
}
