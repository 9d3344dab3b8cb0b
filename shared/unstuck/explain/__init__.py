"""What happened at a turn: its account, its hash, and the turns that would repeat it. Nothing here does I/O."""
