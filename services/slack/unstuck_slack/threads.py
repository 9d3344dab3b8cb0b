"""What was said in a thread before the app was called into it."""

import asyncio
import logging
import time
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from unstuck.contract.events import Address
from unstuck.sdk.requests import MAX_ATTACHMENTS
from unstuck_slack.messages import SlackMessage
from unstuck_slack.workspace import SlackBusy, SlackRefused, Workspace

logger = logging.getLogger(__name__)

_MAX_EARLIER = 200


@dataclass(frozen=True, slots=True)
class Earlier:
    messages: tuple[SlackMessage, ...] = ()
    read: Literal["all", "part", "none"] = "all"


async def before(call: SlackMessage, workspace: Workspace, deadline: float) -> Earlier:
    found: list[SlackMessage] = []
    whole = True
    try:
        async with asyncio.timeout(deadline - time.monotonic()):
            async for each in workspace.messages(Address(channel=call.channel, thread=call.thread)):
                if Decimal(each["ts"]) >= Decimal(call.ts):
                    break
                if not (whole := len(found) < _MAX_EARLIER):
                    break
                if message := SlackMessage.of({**each, "channel": call.channel}, workspace.user):
                    found.append(message)
    except (SlackRefused, SlackBusy, TimeoutError) as error:
        logger.warning("A thread was not read to its end: %r.", error)
        whole = False
    return Earlier(_with_newest_files(found), "all" if whole else "part" if found else "none")


def _with_newest_files(messages: list[SlackMessage]) -> tuple[SlackMessage, ...]:
    """The answer waits for the downloads, so older files lose their addresses and are named as left out."""
    newest = [address for each in messages for address in each.files.values() if address][-MAX_ATTACHMENTS:]
    return tuple(
        replace(each, files={name: address if address in newest else "" for name, address in each.files.items()})
        for each in messages
    )
