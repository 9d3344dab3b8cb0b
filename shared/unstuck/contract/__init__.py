"""The probe contract. A judge proposes, code decides, the log remembers.

Nothing here does I/O, reads a clock or draws a random number. A judge's reading is an argument.

    turns, skills, rounds, results   what a conversation is made of
    readings, scene                  what a judge proposes, and what it may see
    utterance, step, steps           what code makes of that proposal
    commands, consent, checks,       the rules that it goes by
    quoting
    events, state, fold              what the log holds, and where it leaves the conversation
    moves, outbox                    whose move it is, and what an adapter has yet to post
"""
