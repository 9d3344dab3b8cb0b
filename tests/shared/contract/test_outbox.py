from unstuck.contract import events as e
from unstuck.contract.fold import fold
from unstuck.contract.moves import Fetch, Read, ReadAttachments, moves
from unstuck.contract.outbox import Outgoing

STARTED = e.ConversationStarted(shared=True, slack=e.Address(channel="C1", thread="1.1"))
FILE = {"attachments": ("a.log",), "fetch": {"a.log": "address"}}
EARLIER = e.TurnReceived(turn=0, id="0", text="look", origin="external", **FILE)


def joined(read="all", **call):
    received = e.TurnReceived(turn=1, id="1", text="/probe", **call)
    return fold([STARTED, EARLIER, received, e.ThreadJoined(of_turn=1, read=read)])


def test_the_turn_that_joins_a_thread_is_read_after_the_threads_files():
    assert moves(joined()) == moves(joined(**FILE)) == [Fetch(0), Fetch(1)]
    fetched = fold([e.AttachmentsFetched(of_turn=0), e.AttachmentsFetched(of_turn=1)], joined())
    assert moves(fetched) == [ReadAttachments(0), ReadAttachments(1)]
    assert moves(fold([e.AttachmentsRead(of_turn=0), e.AttachmentsRead(of_turn=1)], fetched)) == [Read(None, (1,))]


def test_a_joined_threads_missed_files_share_one_notice():
    missed = [e.AttachmentsFetched(of_turn=turn, missed=(name,)) for turn, name in enumerate("abc")]
    assert fold(missed, joined()).outbox.due == (
        Outgoing("missed", 1, names=("a", "b")),
        Outgoing("missed", 2, names=("c",)),
    )


def test_a_thread_that_was_not_read_whole_gets_a_notice():
    kinds = [[each.kind for each in joined(read).outbox.due] for read in ("all", "part", "none")]
    assert kinds == [[], ["thread_partly_read"], ["thread_unread"]]


def test_attempts_at_a_post_are_known_until_it_is_recorded():
    state = fold([e.PostBegun(at=1), e.PostBegun(at=2)], joined("none"))
    assert (state.outbox.begun, fold([e.Posted()], state).outbox.begun) == ((1, 2), ())
