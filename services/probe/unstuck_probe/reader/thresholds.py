"""How sure the model must be. These were chosen on `training/tuning.jsonl`."""

RUN = 0.97
"""How sure the model must be of a take for the skill to run at once."""
LINE = 0.88
"""How sure it must then be that they mean this line and no other."""
ASK = 0.2
"""How likely a lean to one line must be for the person to be asked about it."""
CLOSE = 0.7
"""For an answer that ends a run and runs nothing, and for a yes to our own question about one line."""
LIKELY = 0.5
