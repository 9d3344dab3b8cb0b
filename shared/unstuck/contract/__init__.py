"""The probe contract. A judge proposes, code decides, the log remembers.

Nothing here does I/O, reads a clock or draws a random number. A judge's reading is an argument.

    turns, skills, rounds   what a conversation is made of
    readings, scene         what a judge proposes, and what it may see
    events, state           what the log holds, and its fold
    moves                   whose move it is
    checks, step            what code makes of a judge's proposal
"""
