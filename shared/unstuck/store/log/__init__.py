"""Appending to a conversation's log, reading it, and following its changes."""
