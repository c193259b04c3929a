"""“Why did it say that?” in the app: the trials run beside the chat, and can be stopped."""

from memory.conversation import Conversation
from memory.history import Exchange
from memory.models.responder import Responder
from memory.news import News
from memory.runtime import why
from memory.runtime.jobs import Job, Live, until_ready
from memory.runtime.why import Why
from memory.runtime.worker import Worker


class Inquiry(Worker):
    def __init__(
        self, responder: Responder, exchange: Exchange, place: range | None, news: News
    ) -> None:
        """With no `place`, it looks for the word that depended most on the past."""
        super().__init__(Conversation(responder), news=news)
        self.exchange, self.place = exchange, place
        self.result: Why | None = None
        self.submit(Job(self._run))

    def _run(self, chat: Conversation, live: Live) -> None:
        until_ready(chat, live)
        trials = why.explain(
            chat.responder, self.exchange, self.place, lambda _: live.check()
        )
        for result in trials:
            live.check()
            self.result, self.place = result, result.place
            self.news.publish()
