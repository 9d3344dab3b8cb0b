"""The gatherer's move: a turn's attachments become evidence."""

from unstuck.contract.events import AttachmentsRead, EvidenceGathered
from unstuck.contract.moves import Move, ReadAttachments
from unstuck.contract.state import State
from unstuck.contract.turns import Origin
from unstuck.store.intake import ATTACHMENTS
from unstuck.store.log import Change, Log
from unstuck.store.worker import Service


class Gatherer(Service):
    name = "gatherer"

    async def make(self, log: Log, move: Move) -> Log:
        assert isinstance(move, ReadAttachments)
        key = self.store.partition(log.conversation).attachments(log.conversation)
        attachments = ATTACHMENTS.validate_json(await self.store.redis.hget(key, move.turn) or "[]")
        # What a turn that grounds nothing attaches grounds nothing either.
        origin = Origin.EXTERNAL if log.state.turns[move.turn].origin.may_ground else Origin.INJECTED

        def change(now: State) -> Change:
            evidence = [
                EvidenceGathered(turn=turn, source=each.name, text=each.text, origin=origin, brought_by=move.turn)
                for turn, each in enumerate(attachments, len(now.turns))
            ]
            return Change([*evidence, AttachmentsRead(of_turn=move.turn)], [("HDEL", key, [move.turn])])

        return await self.commit(log, move, change)
