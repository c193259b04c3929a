"""How far /forget, /audit and /erase reach in the app: to all that a user has."""

from collections.abc import Iterator
from dataclasses import dataclass

from memory.errors import LabError
from memory.long_term.forgetting import phrases_of
from memory.long_term.learning import Learned
from memory.long_term.store import Store
from memory.runtime import read_ahead, turns
from memory.runtime.workspace import Workspace
from memory.saving import copies
from memory.saving.copies import Copy, Holder
from memory.saving.erasing import Eraser


@dataclass(frozen=True)
class WholeWorkspace:
    """A `Reach`, which privacy.py describes."""

    workspace: Workspace

    def audit(self, eraser: Eraser) -> list[Copy]:
        """Every copy of a phrase, in what is open and in what is saved."""
        return [*self._open_copies(eraser), *self.workspace.saving.copies(eraser)]

    def erase(self, eraser: Eraser) -> str:
        """Returns what was done. If the phrase is nowhere, nothing changes."""
        workspace, saving = self.workspace, self.workspace.saving
        with saving.holding_still():
            found = self.audit(eraser)
            if any(copy.erase for copy in found):
                self._keep_from_returning(eraser)
            copies.erase(self._open_copies(eraser))
            found += saving.erase(eraser)
        workspace.news.publish()
        # The erase has emptied the model's cache.
        read_ahead.fixed_prompts(workspace.responder)

        if saving.problem:
            half_done = "Erased from what is open, but not yet from the saved copies."
            return f"{half_done} {saving.problem}"
        return copies.report(eraser, found)

    def after_forgetting(self, values: tuple[str, ...], store: Store) -> str:
        """The page shows the audit of these."""
        review = self.workspace.fact_review
        review.note(Learned(erased=values))
        return review.still_set_aside(values)

    def _keep_from_returning(self, eraser: Eraser) -> None:
        """A reply that is on its way, or an open editor, could bring the phrase back."""
        workspace = self.workspace
        for worker in workspace.workers:
            worker.interrupt()  # Its message stays, as unsent.
        workspace.close_why()
        for drafts in workspace.drafts.values():
            drafts.erase(eraser)
        workspace.erasures += 1

    def _open_copies(self, eraser: Eraser) -> Iterator[Copy]:
        workspace = self.workspace
        for worker in workspace.workers:
            yield from worker.copies(eraser, "Chat")
        for store in dict.fromkeys((workspace.store, workspace.own_store)):
            yield from copies.in_store(eraser, store)
        holders: list[Holder] = [
            *dict.fromkeys((workspace.fact_review, workspace.own_review)),
            *workspace.drafts.values(),
            *workspace.holders,
        ]
        for holder in holders:
            yield from holder.copies(eraser)


def erase_store(workspace: Workspace) -> None:
    """Forget every saved fact at once."""
    for worker in workspace.workers:
        worker.interrupt()
    turns.give_up_learning(workspace.chat)
    try:
        values = phrases_of(workspace.store.load())
    except LabError:  # A broken file can be erased too.
        values = ()
    workspace.store.start_afresh((), erase=True)
    workspace.fact_review.held = []
    workspace.fact_review.note(Learned(erased=values))
    workspace.news.publish()
