"""The probe contract. A judge proposes, code decides, the log remembers.

Nothing here does I/O, reads a clock or draws a random number. A judge's reading of a turn is an argument.

    values/      what a conversation is made of, and what a judge sees and proposes
    rules/       which step follows from a proposal, and which of its lines may be shown
    events       what the log holds; a new event is declared here, and given its effect in `fold`
    run          a person's run, and every transition of it
    state, fold  where the events leave the whole conversation
    moves        which service has work to do next
    outbox       what an adapter has yet to post
    redaction    a log without someone's words
"""
