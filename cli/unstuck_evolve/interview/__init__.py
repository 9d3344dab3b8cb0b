"""`evolve start`: finding out what went wrong, and writing the change contract."""
