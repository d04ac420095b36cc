"""Matches the user's "yes" or "no" to what is waiting. No model has a part in this."""

from collections.abc import Sequence

from daemon.agent.chat.conversations import Thread
from daemon.agent.chat.replies import Draft, MadeCall
from daemon.domain.errors import NightwattError
from daemon.kernel.approvals import Approval
from daemon.kernel.kernel import Kernel


class Consent:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._waited: set[str] = set()  # when the last reply was given, in whichever conversation
        self._asked: set[str] = set()  # by that reply
        self._was_question = False

    def note(self, draft: Draft) -> None:
        self._waited = {approval.id for approval in self._kernel.approvals.pending}
        self._asked = {approval.id for approval in draft.approvals}
        self._was_question = draft.text.endswith("?")

    def withdraw_revised(self, draft: Draft, conversation_id: str) -> None:
        """A new proposal replaces the conversation's earlier one for that function, such as an email's first draft."""
        revised = {approval.call.function for approval in draft.approvals}
        for approval in self._kernel.approvals.pending:
            is_ours = approval.call.caller.conversation_id == conversation_id
            if is_ours and approval.call.function in revised and approval not in draft.approvals:
                self._kernel.deny(approval.id)

    async def answer(self, agreed: bool, thread: Thread, draft: Draft, *, fresh: bool, asked_back: bool) -> bool:
        """Say whether the word was an answer to an approval. Where it is unclear which, read one back first."""
        waiting = self._kernel.approvals.pending
        if thread.approval_ids:
            meant = [approval for approval in waiting if approval.id in thread.approval_ids]
        elif asked_back or not waiting:
            return False
        elif not (fresh and (meant := self._just_heard(waiting))):
            draft.ask_approval(draft.phrases.still_waiting, waiting[-1:])
            return True
        if not meant:
            draft.say(draft.phrases.expired)
        elif agreed:
            await self._approve(meant, draft)
        else:
            for approval in meant:
                self._kernel.deny(approval.id)
            draft.say(draft.phrases.declined)
        return True

    def _just_heard(self, waiting: Sequence[Approval]) -> list[Approval]:
        """A voice assistant opens a new conversation for "yes". It answers the last question, if there is only one."""
        announced = [approval for approval in waiting if approval.id not in self._waited]
        if not announced:
            return [approval for approval in waiting if approval.id in self._asked]
        return announced if len(waiting) == 1 and not self._was_question else []

    async def _approve(self, approvals: Sequence[Approval], draft: Draft) -> None:
        further: list[Approval] = []
        for approval in approvals:
            try:
                result = await self._kernel.approve(approval.id)
            except NightwattError as error:
                if inner := awaited_by(error, self._kernel):
                    further.append(inner)
                else:
                    draft.say(draft.phrases.failed.format(reason=error.message))
            else:
                draft.calls.append(MadeCall(approval.call.function, approval.call.arguments))
                await draft.state_result(draft.calls[-1], result)
        if further:
            draft.ask_approval(draft.phrases.needs_approval, further)


def awaited_by(error: NightwattError, kernel: Kernel) -> Approval | None:
    approval_id = error.details.get("approval_id")
    return next((approval for approval in kernel.approvals.pending if approval.id == approval_id), None)
