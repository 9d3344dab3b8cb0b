"""Erasing a conversation. Its tombstone holds digests of turn ids, so that a retry brings nothing back."""

from importlib.resources import files

from unstuck.store import keys
from unstuck.store.log import Store

_ERASE = files(__package__).joinpath("erase.lua").read_text()


async def erase(store: Store, conversation: str) -> bool:
    """Erase it and its branches. Whether there was anything to erase."""
    erased, copies = await _erase_log(store, conversation), store.partition(conversation).copies(conversation)
    for copy in await store.redis.smembers(copies):
        await erase(store, copy)
        await store.redis.srem(copies, copy)
    return erased


async def _erase_log(store: Store, conversation: str) -> bool:
    partition = store.partition(conversation)
    while (log := await store.load(conversation)).state.started:
        state, owner = log.state, log.state.started.owner
        authors = {turn.author for turn in state.received.values() if turn.author}
        indexes = [
            partition.by_time,
            *map(partition.by_author, authors),
            *([partition.by_owner(owner)] if owner else []),
        ]
        skills = {partition.skill(delivery.dispatched.skill) for delivery in state.deliveries.values()}
        names = [partition.head(conversation), partition.log(conversation), partition.tombstone(conversation)]
        names += [partition.feed, partition.attachments(conversation), partition.dead_letters]
        names += [partition.audit(conversation), partition.audit_head(conversation), *indexes, *skills]
        arguments = [conversation, log.incarnation, log.position, len(indexes), *map(keys.digest, state.ids)]
        if await store.redis.eval(_ERASE, len(names), *names, *arguments):
            await store.load(conversation)  # drops it from this process's cache
            return True
    return False
