"""Trains the reader's model. `make train` runs it; nothing here is needed to run Unstuck."""
