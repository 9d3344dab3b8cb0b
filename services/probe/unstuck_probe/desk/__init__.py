"""The desk: it answers where the probe has nothing to say and nobody else will, and it fetches a person.

rules     which step follows, given the probe's own, and what the desk adds to it
replies   the events of what it adds, with their words
rounds    a round as a short offer, or with the offer of a person
"""
