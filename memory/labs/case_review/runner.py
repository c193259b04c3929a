"""One person's reviews: the run in hand, the tips that carry over, and the memo."""

from dataclasses import dataclass, field, replace

from memory.conversation import Conversation
from memory.labs.case_review import prompts, tips
from memory.labs.case_review.case import Answer, Case
from memory.labs.case_review.memo import Memo, write_memo
from memory.labs.case_review.review import Review
from memory.labs.case_review.state import Open, State
from memory.labs.case_review.tips import Proposed, stored_tips
from memory.models.responder import Responder, Wrapper
from memory.runtime.jobs import Job, Live, until_ready
from memory.runtime.worker import Worker
from memory.saving.work import Work
from memory.settings import Settings

USUAL = Settings(
    instructions=prompts.INSTRUCTIONS,
    strategy="summarize",
    max_turns=0,
    trigger="phase",
    refresh_every=3,
    max_summary_tokens=80,
    summary_prompt=prompts.SUMMARY,
    # Here the working state does the guard's job, and the page can turn that off.
    guard=False,
    long_term=False,
)


@dataclass(frozen=True)
class Plan:
    case: Case
    settings: Settings = USUAL
    preserve: bool = True
    limit_tokens: int = 700

    def limited(self, responder: Responder) -> Responder:
        """With less room, so that even a short case needs compaction."""
        small, limit = Wrapper(responder), self.limit_tokens + responder.reply_tokens
        small.context_limit = min(responder.context_limit, limit)
        return small

    def start(self, responder: Responder, learned: tuple[str, ...] = ()) -> Review:
        chat = Conversation(self.limited(responder), self.settings)
        review = Review(chat, self.case, self.preserve, learned)
        all_open = tuple(map(Open, self.case.questions))
        review.begin(State(1, (), all_open, ("manifest.csv",), self.case.concerns))
        return review


@dataclass
class ReviewRunner:
    plan: Plan
    responder: Responder
    work: Work  # Where the tips are kept.
    instruction: str = prompts.DO_NOT_STORE
    proposed: list[Proposed] | None = None  # None until the run has been reflected on.
    approved: Memo | None = None  # It outlives its run, until another is approved.
    pending: Plan | None = None  # It would replace the run in hand, if the user agrees.
    review: Review = field(init=False)
    worker: Worker = field(init=False)

    def __post_init__(self) -> None:
        self.worker = Worker(Conversation(self.responder))
        self.start_over()

    @property
    def memo(self) -> Memo:
        complete = self.review.ending == "finished"
        return write_memo(self.plan.case, self.review.state, complete=complete)

    @property
    def is_approved(self) -> bool:
        """Any change makes it a draft again."""
        return self.approved == self.memo

    def replan(self, plan: Plan) -> None:
        """A run that has begun is not thrown away unasked."""
        if self.review.events:
            self.pending = plan
        else:
            self.start_over(plan)

    def use(self, responder: Responder) -> None:
        self.responder = responder
        self.review.chat.use(self.plan.limited(responder))

    def start_over(self, plan: Plan | None = None) -> None:
        """A new run has nothing of the last one but its tips."""
        self.plan = plan or self.plan
        self.proposed = self.pending = None
        self.review = self.plan.start(self.responder, stored_tips(self.work))
        self.worker.interrupt(self.review.chat)

    def stop(self) -> None:
        """The stopped thread keeps the old review, where it can do no harm."""
        self.review = self.review.snapshot()
        self.worker.interrupt(self.review.chat)

    def run(self, *, one_step: bool = False) -> None:
        def work(chat: Conversation, live: Live) -> None:
            until_ready(chat, live)
            review.chat.use(caller=live.caller)
            while not review.ending:
                review.step(live.add_text)
                live.end_reply()
                if one_step and not review.ending:
                    return
            live.set_status("Looking back on the run")
            learned = tips.reflect(review, self.instruction)
            live.check()
            self._consider(learned)

        if any(finding.by_reviewer for finding in self.review.state.facts):
            self.pending = self.pending or self.plan
            return
        if self.review.ending:
            self.start_over(self.pending)
        review = self.review
        self.worker.submit(Job(work))

    def suggest(self, tip: str) -> None:
        if tip := " ".join(tip.split()):
            self._consider([tip])

    def instruct(self, instruction: str) -> None:
        """A phrase that is ruled out now goes from the stored tips too."""
        self.instruction = instruction
        stored = stored_tips(self.work)
        allowed = [tip for tip in stored if not tips.ruled_out(tip, instruction)]
        self.work.put("lessons", tuple(allowed))

    def judge(self, place: int, answer: Answer) -> None:
        """A person's own answer for one of the cited facts, once the run has ended."""
        facts = list(self.review.state.facts)
        if self.review.ending and place < len(facts):
            facts[place] = replace(facts[place], answer=answer, by_reviewer=True)
            self.review.state = replace(self.review.state, facts=tuple(facts))

    def _consider(self, offered: list[str]) -> None:
        """A person's tip is held to the same rule as the model's."""
        case, instruction = self.plan.case, self.instruction
        proposed = [Proposed(x, tips.refusal(x, case, instruction)) for x in offered]
        tips.store(self.work, [each.text for each in proposed if not each.refusal])
        self.proposed = [*(self.proposed or ()), *proposed]
